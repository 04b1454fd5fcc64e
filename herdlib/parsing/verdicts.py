"""A verdict among a few labels, such as approve and reject, which are everyday words too."""

import re
from collections.abc import Iterator, Mapping

from herdlib.parsing import cues, stance
from herdlib.parsing.choices import DENIED_KEY, Options
from herdlib.parsing.reader import UNCLEAR, Mention, own_mentions
from herdlib.parsing.statements import MOST_STATEMENTS, Statement, Strength, statements

FIELD_OPENS = re.compile(r"(?:^|[{,<|]|\. )[-*\s\"']*(?i:is[ _]?)?$")
FLAG = re.compile(r"(?i)[\"']? ?[:=?>|]\s{0,9}[\"']?(?:(?P<set>true|yes)|false|no)(?! ?\w)")
# After a label that stands alone comes a full stop, or a reason.
ALONE = re.compile(rf"[*\"'\]).!\s]*$|[*\"']? ?[-–—,;:(] ?(?!{cues.NOT}|{cues.QUALIFIES})\w\S* \S+")
PREDICATED = re.compile(
    rf"(?:^|[,:;–—] ?|{cues.INTENDS} |(?i:\b(?:it|that)'s )"
    rf"|(?i:\b(?:it|this|that|(?:the|this) \w+) |^){cues.COPULAS} )(?:{cues.LEADS},? )*[*\"']?$"
)
COMPLETE = re.compile(
    rf"[*\"']?(?:[.!,;]|\s?$| (?:it|this|and|because|since|as|wins|is {cues.BEST})\b)"
)
QUALIFIED = re.compile(cues.QUALIFIES)
REVERSES = re.compile(f"{cues.CONCLUDES}|{cues.RETRACTS}")
NUMBERED = re.compile(r"^\d[.)] .*(?:\n+\d[.)] .*)+", re.MULTILINE)
WRAPPED = re.compile(r"(?<=[a-z,])\n(?=[a-z])")
# A judge's "the answer is correct" describes what it judges.
DESCRIBES = re.compile(
    r"(?<![Ff]inal )(?<![Mm]y )(?<!correct )answer is (?!\W*(?:(?i:yes|no)\b|\d|[A-Z]\b))"
)


class Verdicts(Options):
    def __init__(self, names: Mapping[str, str], letters: str = "") -> None:
        super().__init__(names, letters, forms=True)
        self.by_letter = Options({}, letters)

    def opening(self, said: str, stated: bool) -> str | None:
        return super().opening(said, stated) if stated else self.by_letter.opening(said, stated)

    def whole(self, said: str) -> str | None:
        return self.opening(said, stated=True)

    def mentions(self, sentence: str) -> Iterator[Mention]:
        yield from self.by_letter.mentions(sentence)
        yield from self.named(sentence)

    def heeds(self, statement: Statement, text: str) -> bool:
        return not DESCRIBES.match(text, statement.place)

    def unstated(self, text: str) -> str | None:
        """A label that is a flag, or opens or closes the reply alone, or has no rival at all."""
        fields = (x.place for x in statements(text) if x.form >= Strength.VERDICT)
        text = text[next((x for x in fields if stance.is_own(text, x)), 0) :]
        firm, passing = set(self._flags(text)), set()
        prose = "" if text.startswith("{") else WRAPPED.sub(" ", NUMBERED.sub("...", text))
        for start, end in stance.sentences(prose)[-4 * MOST_STATEMENTS :]:
            for answer, first, last, _ in own_mentions(prose, start, end, self):
                before, after = prose[start:first][-stance.NEARBY :], prose[last:end]
                if answer not in self.names or DENIED_KEY.match(after):
                    continue
                is_at_an_end = start == 0 or not prose[last : last + 9].strip(" .!*")
                if is_at_an_end and not before.strip("\n#*\"'[( ") and ALONE.match(after):
                    firm.add(answer)
                elif PREDICATED.search(before) and COMPLETE.match(after):
                    passing.add(UNCLEAR if QUALIFIED.search(prose, last) else answer)
                    if firm and REVERSES.search(before):
                        firm.add(answer)
        if firm:
            return firm.pop() if len(firm) == 1 else None
        found = passing.pop() if len(passing) == 1 else self.by_letter.unstated(text)
        is_alone = all(mention.answer == found for mention in self.named(text))
        return found if found and is_alone and not self.hints_at_another(found, text) else None

    def _flags(self, text: str) -> Iterator[str]:
        """Of two labels, {"safe": false} is the other."""
        for answer, start, end, _ in self.named(re.sub(r"(?i)(?<=\bis)_", " ", text)):
            line = text[max(0, start - stance.NEARBY) : start].rpartition("\n")[2]
            flag = FLAG.match(text, end)
            if flag and FIELD_OPENS.search(line) and stance.is_own(text, start):
                if flag["set"]:
                    yield answer
                elif len(self.names) == 2 and not self.letters:
                    yield from self.names.keys() - {answer}
