"""The one reader of replies. An `AnswerKind` tells it what an answer looks like.

It sets aside what is not the agent's own conclusion, prefers a structured answer, then ranks the
statements left, and last of all looks at the answers that the reply only mentions. An answer that
is taken back counts no more, however firmly it was stated.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from herdlib.parsing import cues, stance
from herdlib.parsing.own_words import sections, spoken, without_quotations
from herdlib.parsing.statements import (
    CONCLUDES,
    MOST_STATEMENTS,
    Statement,
    Strength,
    json_answers,
    statements,
)

# A hedge, a refusal or an answer that is not allowed. Unlike None, it overrules earlier answers.
UNCLEAR = ""
FILLER = re.compile(
    rf"(?:[\s:\"]|[-–•] (?!\d)|\(X\)|\*(?!\w\*\w)|{cues.FILLER},?| ?a(?= [A-Z]\b)|l')*"
)
CORRECTED = re.compile(
    r"(?i:not|n't) [^;]{1,60}?[,;.]? (?i:but(?: rather)?|it is|it's|rather|it should be)\b,?"
)
DENIED = re.compile(r"(?:not|never) ")
REFUSAL = re.compile(rf"(?:\S+ ){{0,3}}?\W?{cues.REFUSES}")
NEGATED = re.compile(cues.NOT)
PASSED_OVER = re.compile(
    rf"{cues.PASSES_OVER} (?:(?:the|in|be|{cues.CHOICE}|answer|case) )*$"
    r"|(?:rather than|instead of|unlike) (?:\S+ ){1,3}$|[Nn]one of "
)
DISMISSED = re.compile(
    rf",? (?:(?:{cues.IS}|was|can be)(?: also| clearly)? (?:{cues.WRONG}|not\b)"
    rf"|(?:is|does|do|would)n't|(?:does|do|would|should) not\b|fails\b)"
    rf"|.*\b[Tt]his (?:\w+ )?is (?:also )?(?:not\b|{cues.WRONG})"
)
JUDGES = re.compile(rf"\[\[|(?:{cues.VERDICT}|{cues.SCORE})\W? ?[:=\n]|{cues.RATE}")
STEP = re.compile(r"^\d\d?\. (?=\()")
HEDGED = re.compile(rf"\W{{0,3}}{cues.OR}")
# A sentence that opens with second thoughts, or `withdraws` what went before. After a question, it
# only answers that.
AFTERTHOUGHT = re.compile(
    r"(?:\n(?<!\?\n)(?<!\?\n\n)|[.!…] )(?:But )?(?=\w)"
    rf"(?:(?P<withdraws>(?:{cues.PAUSES}[,.:!… ]{{1,4}}){{1,3}}{cues.UNSAYS}"
    rf"|(?:{cues.PAUSES},? )?{cues.WITHDRAWS}|No, wait)(?:[.!,;:…]+(?:\s|$)| ?[-–—] ?|\n|$)"
    rf"|{cues.PAUSES}[,:]? )"
)


class Mention(NamedTuple):
    answer: str
    start: int
    end: int
    # Written as a label, like "(B)". A "not" further back in the clause is then about other things.
    labelled: bool = False


class AnswerKind(ABC):
    @abstractmethod
    def opening(self, said: str, stated: bool) -> str | None:
        """The answer that a line opens with. `stated` if it follows a cue such as "Answer:"."""

    def whole(self, said: str) -> str | None:
        """The answer in a box or a JSON field."""
        return self.opening(said, stated=True)

    def mentions(self, sentence: str) -> Iterable[Mention]:
        """The answers that a sentence names."""
        return ()

    def heeds(self, statement: Statement, text: str) -> bool:
        return True

    def unstated(self, text: str) -> str | None:
        """The answer of a reply that states none."""
        return _mentioned(text, self)


def read(reply: str, kind: AnswerKind) -> str | None:
    """The answer that a reply gives as its own, or None."""
    text = spoken(reply)
    answer = _given(text, kind)
    if not AFTERTHOUGHT.search(text):
        return answer
    own = without_quotations(sections(text)[0])
    after_json = own.rfind("}") + 1 if next(json_answers(own), None) else 0
    for turn in list(AFTERTHOUGHT.finditer(own, after_json))[:-4:-1]:
        before, rest = own[: turn.start() + 1].strip(), own[turn.end() :].strip()
        later = _given(rest, kind)
        if later and later == answer:
            break
        if (later or turn["withdraws"]) and _given(before, kind):
            # A judge's "Actually, the answer is 12" is about what it judges.
            return later if _stated(rest, kind) and not JUDGES.search(before) else None
    return answer


def _given(text: str, kind: AnswerKind) -> str | None:
    for place, said in reversed(list(json_answers(text))):
        if stance.is_own(text, place):
            answer = _in_prose(f"Answer: {said}", kind)
            return answer or (kind.whole(said) if said and not REFUSAL.match(said) else "") or None
    return _in_prose(text, kind)


def _in_prose(text: str, kind: AnswerKind) -> str | None:
    parts = [without_quotations(part) for part in sections(text)[:MOST_STATEMENTS]]
    for part in parts:
        answer = _stated(part, kind)
        if answer is None and "\n" not in part:
            answer = kind.opening(_corrected(part), stated=False)
        if answer is not None:
            return answer or None
    return kind.unstated("\n".join(parts)) or None


def _stated(text: str, kind: AnswerKind) -> str | None:
    """The last statement counts. But a judge's "the answer is 12" is about what it judges."""
    found: list[tuple[Strength, str]] = []
    denied = set()
    for statement in statements(text):
        said = _without_filler(statement.said or "")
        if DENIED.match(said) and kind.opening(said, stated=True) is None:
            denied.add(kind.opening(_without_filler(said.partition(" ")[2]), stated=True))
        answer = _answer_of(statement, text, kind) if kind.heeds(statement, text) else None
        if answer is not None and stance.is_own(text, statement.place):
            found.append((statement.form, UNCLEAR if answer in denied else answer))
            if statement.form is Strength.FIELD:
                return next(
                    x for form, x in found if form not in (Strength.PASSING, Strength.SCORE)
                )
            if statement.form is Strength.PROSE and not JUDGES.search(text):
                return found[-1][1]
    strongest = max((form for form, _ in found), default=None)
    answers = [answer for form, answer in found if form is strongest]
    if strongest is Strength.SCORE and len(set(answers)) > 1:  # of two candidates, or two criteria
        return UNCLEAR
    if strongest is Strength.PASSING and len(set(answers)) > 1:
        return None
    return answers[0] if answers else None


def _answer_of(statement: Statement, text: str, kind: AnswerKind) -> str | None:
    if statement.said is None:
        before = stance.lead(text, statement.place)
        start = statement.place - len(before)
        named = list(own_mentions(text, start, statement.place, kind))
        near = [x for x in named if x.start >= statement.place - len(stance.clause(before))]
        return _only(near or named) or None
    if statement.whole:
        return kind.whole(statement.said) if statement.said else UNCLEAR
    said = _corrected(statement.said)
    if statement.form is Strength.PROSE and stance.rest(said, 0).endswith("?"):
        return None
    for reading in dict.fromkeys([statement.said, said]):  # "The Hague" opens with a filler
        if (answer := kind.opening(reading, stated=True)) is not None:
            return answer
    if REFUSAL.match(said):
        return UNCLEAR
    sentence = stance.rest(said, 0)
    named = [x for x in own_mentions(sentence, 0, len(sentence), kind) if x.labelled]
    if answer := _only(named):
        return answer
    is_last_word = statement.form is Strength.FIELD and text.endswith(statement.said)
    return UNCLEAR if is_last_word and 0 < len(said.split()) < 5 and said[0].isalnum() else None


def _mentioned(text: str, kind: AnswerKind) -> str | None:
    """The answer of a closing sentence, else of the first line, else the only one named."""
    lines = [STEP.sub("", line.strip()) for line in text.splitlines() if line.strip()]
    openings = [kind.opening(_without_filler(line), stated=False) for line in lines[:200]]
    is_list = len(set(filter(None, openings))) > 1
    spans = stance.sentences(text)[-4 * MOST_STATEMENTS :]
    is_finished = text.endswith(tuple('.!)"')) or len(spans) == 1
    named: list[Mention] = []
    for start, end in reversed(spans):
        meant = list(own_mentions(text, start, end, kind))
        named += meant
        if not meant or (is_list and not text[start : meant[0].start].strip("-*•. 0123456789")):
            continue
        closes = not re.search(r"\w", text[meant[-1].end : meant[-1].end + 80]) or (
            is_finished and end == len(text) and meant[0].labelled and meant[0].start > start + 20
        )
        conclusions = [x.end() for x in CONCLUDES.finditer(text, start, meant[-1].start)]
        if closes or conclusions:
            return _only(x for x in meant if x.start >= max(conclusions, default=0))
    if is_list:
        return None
    return next(filter(None, openings[:1] + openings[-1:]), _only(named) if is_finished else None)


def own_mentions(text: str, start: int, end: int, kind: AnswerKind) -> Iterator[Mention]:
    """The mentions in a sentence that are the agent's own, and not denied or passed over."""
    sentence = text[start:end]
    if sentence.rstrip().endswith("?"):
        return
    for mention in list(kind.mentions(sentence))[-MOST_STATEMENTS:]:
        before = sentence[max(0, mention.start - stance.NEARBY) : mention.start]
        after = sentence[mention.end : mention.end + stance.NEARBY]
        if PASSED_OVER.search(before[-40:]) or DISMISSED.match(after):
            continue
        if not mention.labelled and NEGATED.search(stance.clause(before)):
            continue
        if stance.is_own(text, start + mention.start):
            answer = UNCLEAR if HEDGED.match(after) else mention.answer
            yield Mention(answer, start + mention.start, start + mention.end, mention.labelled)


def _only(mentions: Iterable[Mention]) -> str | None:
    answers = {mention.answer for mention in mentions}
    return answers.pop() if len(answers) == 1 else None


def _corrected(said: str) -> str:
    """Of "not 14 but 16", the 16."""
    said = _without_filler(said)
    correction = CORRECTED.match(said)
    return _without_filler(said[correction.end() :]) if correction else said


def _without_filler(said: str) -> str:
    return FILLER.sub("", said, count=1)
