"""The result or the chess square that a reply ends on."""

import re
from collections.abc import Iterator

from herdlib.parsing import cues
from herdlib.parsing.reader import UNCLEAR, AnswerKind, Mention, read
from herdlib.parsing.statements import LONGEST_ANSWER

FORMULA = re.compile(r"\$\$?([^$]+)\$(?!\d)|\\\((.+?)\\\)|\\\[(.+?)\\\]")
# A word is prose unless it is a LaTeX command, sits in braces or names a function.
PROSE = re.compile(
    r"(?<![\\{A-Za-z])(?<!\\text\{ )(?!(?:sqrt|pi|sin|cos|tan|log|ln)\b)"
    r"(?:[A-Za-z]{3,}|(?:is|as|so|in|or|if|no|it|to|of|we|my)\b|I "
    r"|[À-ÖØ-öø-ɏЀ-\u1fff\u3000-\ud7ff])"
)
SCALE = re.compile(cues.SCALES)
ANOTHER = re.compile(r"\W{0,3}and \$?(-?\d[\d./]*?)\$?(?:\.?$|\. )")
HEDGE = re.compile(rf"\W*{cues.OR}|\W*to \d")
WORKED_IN_WORDS = re.compile(r"[a-z/ ]{1,30} [-+*/x×÷] \$?\d[^=,;]{0,60}= ?")
VARIABLE = re.compile(r"(?<![\\A-Za-z])(?!x \d)[A-Za-z]")
SQUARE = re.compile(
    r"(?<![A-Za-z0-9])(?<!\bon )(?<!\bat )(?<!\bfrom )"  # "the bishop on c1" is not where it goes
    r"(?:[KQRBN]?[a-h][1-8] ?(?:-|x|to|->|→)? ?|[KQRBN]x?|[a-h]x)?([a-hA-H][1-8])(?![A-Za-z0-9])"
)


def parse_math(text: str) -> str | None:
    r"""The final answer of a reply, as LaTeX or plain text, or None.

    The last statement counts: \boxed{7}, "Answer: 7", "the answer is 7" or "#### 7". A reply may
    also be a bare result. An unclosed box, a hedge or a result over 200 characters is unreadable.
    """
    return read(text, MathResult())


def parse_square(text: str) -> str | None:
    """The chess square that a reply settles on, such as "e4", or None.

    The last stated answer counts, or else the one square that the reply concludes with. Of a move
    such as e2-e4 or Nf3, it is the destination. Two squares are a hedge.
    """
    return read(text, Square())


class MathResult(AnswerKind):
    """A number or a formula. One that is only mentioned never counts: working is full of them."""

    def whole(self, said: str) -> str | None:
        return _worked_out(said) if len(said) <= LONGEST_ANSWER else UNCLEAR

    def opening(self, said: str, stated: bool) -> str | None:
        if said.startswith("#") or "\\boxed" in said[:12] or (not stated and PROSE.search(said)):
            return None
        if formula := FORMULA.match(said):
            result, after = formula[formula.lastindex or 0], said[formula.end() :]
        else:
            prose = PROSE.search(said)
            result, after = (said[: prose.start()], said[prose.start() :]) if prose else (said, "")
            result, stop, _ = result.lstrip("$").partition(". ")
            result, after = result.rstrip(' .,;!(*"'), "" if stop else after
            if not re.search(r"[\d\\π]|\bpi\b" + ("" if after else r"|^[a-z]\b"), result):
                return None
        if worked := WORKED_IN_WORDS.match(after):
            return self.opening(after[worked.end() :], stated)
        if HEDGE.match(after):
            return UNCLEAR
        if scale := SCALE.match(after):
            result += f" {scale[0]}"
        elif another := ANOTHER.match(after):
            result += f", {another[1]}"
        is_cut = result.count("{") != result.count("}") or result.endswith(tuple("=+-/^"))
        return None if is_cut else self.whole(result.strip())


class Square(AnswerKind):
    """A chess square."""

    def opening(self, said: str, stated: bool) -> str | None:
        clause = re.split(r"[.;(] | because | since |, (?:as|which|where|not) ", said)[0]
        if re.search(cues.NOT, clause) or not (stated or SQUARE.fullmatch(said.strip("(). +#"))):
            return None
        squares = {mention.answer for mention in self.mentions(clause)}
        return UNCLEAR if len(squares) > 1 else next(iter(squares), None)

    def mentions(self, sentence: str) -> Iterator[Mention]:
        return (Mention(match[1].lower(), *match.span()) for match in SQUARE.finditer(sentence))


def _worked_out(result: str) -> str:
    """Of "14 + 29 = 43", the 43. An equation such as "y = 2x + 1" stays whole."""
    *steps, last = result.split("=")
    if steps and "," not in steps[-1] and not VARIABLE.search(steps[-1]):
        return last.strip() or UNCLEAR
    return result
