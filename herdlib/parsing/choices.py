"""The option that a reply chooses, by its letter or by its own words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from herdlib.parsing import cues
from herdlib.parsing.own_words import spoken
from herdlib.parsing.reader import UNCLEAR, AnswerKind, Mention, read
from herdlib.questions.question import LABELS

MARKUP = re.compile(r"\\(?:text\w*|math\w*|boxed)|\\[()\[\]]|</?\w{1,8}>|[*_`${}\"]")
LETTER = re.compile(
    rf"(?P<open>[(\['])?(?P<letter>[A-Za-z])(?(open)[)\]']|{cues.END}(?![\d'+#-]|\.\w))"
)
A_LABEL = r"(?:[Oo]ptions? )?\(?[A-Z](?![A-Za-z\d])\)?"
JOIN = rf"(?: ?[,/&+] ?|,? ?(?:{cues.OR}|{cues.AND}| o ) ?|(?<=\)) ?(?=\())"
SEVERAL = re.compile(
    rf"(?:{cues.SEVERAL} )?(?:{A_LABEL}(?:{JOIN}{A_LABEL}){{1,9}}"
    r"(?= ?[^\w\s']| are |$|(?<=\)) |[^ -~])"
    # Each with its text: "(B) a flood, (C) a drought". But not "(B) a flood, and (C) is wrong".
    r"|\(?[A-Z]\) (?:[^()]{4,200}?(?:,|,? and|,? or| AND) \(?[B-Z]\) (?!is|are|does|was)){1,9})"
)
CHOSEN = re.compile(r"(?<![A-Za-z])[A-Z](?:(?=\))|(?![A-Za-z'])(?![^()]{4,}\(?[A-Z]\) $))")
HEDGE = re.compile(rf"/|^[Ee]ither|(?:{cues.OR}|\bo) ?(?:option )?\(?[A-Z]")
NAMED_LETTER = re.compile(
    r"(?<![\w)])(?:\((?P<a>[A-Z])\)|\((?P<b>[a-z])\)(?=\W*$)|(?<![(-])(?P<c>[A-Z])\)"
    r"|(?i:option|choice|answer|solution) \(?(?P<d>[A-Z])\b\)?"
    r"|(?P<e>[A-HJ-Z])(?= (?:is|seems|would be)\b)"
    r"|(?:(?<=^)|(?<=[,:] )|(?<=[Ss]o ))(?P<f>[A-Z])(?=\.?$))"
)
REASON = re.compile(r" (?:because|since)\b| ?[(–—]| - | = (?:\w+ )?[^\W\d]{3,}[^=/*^]*$")
# "A" and "I" are also words, but not before one of these.
LINK = re.compile(r" (?:is|as|and|but|for|in|with|which|that|given|due|based)\b")
DENIAL = re.compile(rf"\)? (?:is|seems)(?:n't| not| {cues.WRONG})|\)?{cues.NOT_AFTER}")
AFTER_A_NAME = re.compile(r"$|[.,;:!](?!\d)| ?[(–—]| - | (?:because|since|as|for)\b")
ENDS_A_CLAUSE = re.compile(r"[^\w\n]{0,9}(?:$|\n)|[,;]|[.!] ")
# A name that is a key, as in "Safe: no", unless its value is yes or a reason with no "not" in it.
DENIED_KEY = re.compile(
    r"[\"']? ?[:=?>|](?! ?[\"']?(?i:yes|true)\b)"
    rf"(?:[^.,;\n]{{0,40}}?(?:{cues.NOT}|{cues.WRONG})"
    r"|\s{0,3}[^\s,;]+(?: \S+)? ?(?:[,;(\n]|\. |$))"
)
JOINT = re.compile(r"(?<=[^\W\d_]{2})[ _-](?=[^\W\d_])")
DECIDES = re.compile(cues.DECIDES)


def parse_choice(text: str, options: Sequence[str]) -> int | None:
    """The 0-based position of the option that a reply chooses, or None.

    Options are labelled A, B, ... in the order given, and a reply may name one by its label or by
    its text. The last stated answer counts ("Answer: B", "the answer is (b)", "I choose Jane").
    Failing that, a reply may open or conclude with one. Reasoning blocks, quotations and the
    answers of other agents are set aside.
    """
    letter = read(text, _lettered(tuple(options)))
    return LABELS.index(letter) if letter and len(letter) == 1 else None


class Options(AnswerKind):
    """Answers from a list.

    `names` gives the words of each answer, and `letters` are those that are answers too. Where any
    letter may be stated, only the `usual` ones count in passing: (N) may be a unit. Several letters
    that are stated together are one answer, such as "B, C".
    """

    def __init__(
        self, names: Mapping[str, str], letters: str = "", usual: str = "", forms: bool = False
    ) -> None:
        """With `forms`, "approved" is "approve" too, and "true" is "yes"."""
        self.letters, self.usual = letters, usual or letters
        self.names = {answer: _plain(spoken(name)).rstrip(".! ") for answer, name in names.items()}
        self.answers: dict[str, str] = {}
        for answer, name in self.names.items():
            self.answers[_key(name)] = UNCLEAR if _key(name) in self.answers else answer
        others = {x: answer for answer, name in self.names.items() if forms for x in _forms(name)}
        self.answers = others | self.answers
        words = sorted(filter(None, [*self.names.values(), *others]), key=len, reverse=True)
        listed = "|".join("[ _-]?".join(map(re.escape, JOINT.split(x))) for x in words) or "(?!)"
        self.name = re.compile(
            rf"{cues.START}(?<![\d-])(?<!\d[.,/])(?<!\w_)(?:{listed})"
            rf"{cues.END}(?![\d+#]|['_-]\w|[.,/]\d)",
            re.IGNORECASE,
        )

    def whole(self, said: str) -> str | None:
        answer = self.opening(said, stated=False)
        is_formula = re.match(r"[A-Za-z](?:\(| - \w$)", _plain(said))
        return None if is_formula or (answer == UNCLEAR and said.islower()) else answer

    def opening(self, said: str, stated: bool) -> str | None:
        line = _plain(said)
        exact = self.answers.get(_key(line.rstrip(".! "))) if line.strip(".! ") else None
        match = LETTER.match(line) if self.letters else None
        if match and match["letter"] == "X" and "X" not in self.usual:  # a prompt's placeholder
            match = None
        if match and not line[match.end() :].strip(".! "):
            letter = match["letter"].upper()  # a bare letter is a label before it is a name
            return letter if letter in self.letters else exact or UNCLEAR
        if exact is not None:
            return exact
        if self.letters and (several := SEVERAL.match(line)):
            chosen = sorted(set(CHOSEN.findall(several[0])) - {"X"})
            # "(C) both (A) and (B)" is one option, and "(B) B" too.
            if len(chosen) > 1 and not re.match(rf"\W?\w\) {cues.SEVERAL}", line):
                is_hedge = HEDGE.search(several[0]) or not set(chosen) <= set(self.usual)
                return None if not stated else UNCLEAR if is_hedge else ", ".join(chosen)
        by_letter = self._letter(match, stated) if match else None
        return self._name(line, stated) if by_letter is None else by_letter

    def mentions(self, sentence: str) -> Iterator[Mention]:
        for match in NAMED_LETTER.finditer(sentence.rstrip()):
            if (letter := match[match.lastgroup or 0].upper()) in self.usual:
                yield Mention(letter, *match.span(), labelled=not (match["e"] or match["f"]))
            elif self.letters and letter == chr(ord(max(self.letters)) + 1):  # one past the last
                yield Mention(UNCLEAR, *match.span())
        for mention in self.named(sentence):
            is_meant = mention.start == 0 or DECIDES.search(sentence[:400])
            if is_meant and not DENIED_KEY.match(sentence, mention.end):
                yield mention

    def named(self, text: str) -> Iterator[Mention]:
        for match in self.name.finditer(text) if self.names else ():
            name = _key(match[0])
            # "No" and numbers turn up in any prose, so they must end a clause.
            is_common = name == "no" or len(name) == 1 or not re.search(r"[^\W\d]", name)
            if not is_common or ENDS_A_CLAUSE.match(text, match.end()):
                yield Mention(self.answers.get(name, UNCLEAR), *match.span())

    def unstated(self, text: str) -> str | None:
        answer = super().unstated(text)
        is_lettered = re.search(r"\b[A-Z][).]", text)
        return (
            None if answer and not is_lettered and self.hints_at_another(answer, text) else answer
        )

    def hints_at_another(self, answer: str, text: str) -> bool:
        """Whether another answer hides in a longer word, as "approve" does in "disapproval"."""
        rest = _key(self.name.sub(".", text))
        stems = (_stem(_key(name)) for other, name in self.names.items() if other != answer)
        return any(stem in rest for stem in stems if len(stem) > 3)

    def _letter(self, match: re.Match[str], stated: bool) -> str | None:
        letter, after = match["letter"], match.string[match.end() :]
        if DENIAL.match(after):
            return None
        own_name = self.names.get(letter.upper(), "").casefold()
        is_label = (
            match["open"]
            or after[0] in ").:"
            or (own_name and after.strip(" =,.!").casefold() == own_name)
            or (letter.isupper() and REASON.match(after))
            or (stated and after[0] in ",;")
            or (
                stated
                and letter.isupper()
                and not re.match(r" ?[=+*/^<>]", after)
                and (letter not in "AI" or LINK.match(after) or not after[0].isascii())
            )
        )
        if not is_label:
            return None
        if letter.upper() in self.letters:
            return letter.upper()
        return UNCLEAR if stated or (letter in LABELS[:8] and match["open"]) else None

    def _name(self, line: str, stated: bool) -> str | None:
        if not (match := self.name.match(line.lstrip("'[("))):
            return None
        after = match.string[match.end() :].lstrip("'])")
        joined = re.match(rf",? ?(?:{cues.OR}|and|[/,]) ?", after)
        if joined and self.name.match(after, joined.end()):
            return UNCLEAR
        is_alone = AFTER_A_NAME.match(after) if stated else re.match(r"$|[.,;:!](?!\d)", after)
        is_meant = is_alone and not DENIED_KEY.match(after)
        return self.answers.get(_key(match[0])) if is_meant else None


@lru_cache(maxsize=256)
def _lettered(options: tuple[str, ...]) -> Options:
    return Options(dict(zip(LABELS, options, strict=False)), "".join(LABELS[: len(options)]))


def _plain(text: str) -> str:
    return " ".join(MARKUP.sub("", text).split())


def _key(name: str) -> str:
    return JOINT.sub("", name.casefold())


def _stem(word: str) -> str:
    return re.sub("(?<=...)(?:e|ed|ing)$", "", word)


def _forms(name: str) -> list[str]:
    stem = _stem(word := name.casefold())
    if word in cues.SAME_TRUTH:
        return [cues.SAME_TRUTH[word]]
    if not re.fullmatch("[a-z]{3,}", word):
        return []
    bare = [stem, f"{stem}e"] if word.endswith("ed") else []
    return bare + [x + end for x in (stem, stem + stem[-1]) for end in ("ed", "ing")]
