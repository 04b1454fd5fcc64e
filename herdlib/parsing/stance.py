"""Whether an answer named at some place in a reply is one that the agent itself gives."""

import re
from itertools import pairwise

from herdlib.parsing import cues

NEARBY = 300
# A colon carries a sentence over to the next line. "B." is a label, unless a new statement follows.
SENTENCE_END = re.compile(
    r"[.!?](?<!\b[A-Z]\.)(?<!\bv\.)[\"']? |\n(?<![:\n]\n)(?<!: \n)"
    rf"|\. (?=[A-Z])(?!Its |Their |His |Her )(?=(?:[\w,]+ ){{0,3}}(?:{cues.ANSWER}|{cues.VERDICT})"
    rf"(?::| {cues.IS} \W?[A-Z]\b))"
)
CLAUSE_END = re.compile(r"[,;]|: | but ")
REPORTED = re.compile(
    rf"{cues.PEER}(?:[^,;:]{{0,40}}?(?:, wh[^,;]{{1,80}}, )?(?:{cues.SAYS}|{cues.FINDS}),?"
    rf"|(?: \w{{1,2}})?(?:'s|(?<=s)')(?: \w+)? (?:{cues.ANSWER}|{cues.CHOICE}|{cues.VERDICT}))"
    rf"|{cues.SOMEONE}[^,;:]{{0,30}}?{cues.SAYS},?|{cues.ATTRIBUTES},?"
    rf"|[Aa]ccording to (?:\w+ ){{0,2}}{cues.PEER}[^,]{{0,30}},?"
    rf"|{cues.NOT_MINE} (?:\w+ )?(?:{cues.ANSWER}|{cues.CHOICE}|{cues.VERDICT})"
    rf"(?:\W{{1,4}}| of | was | {cues.IS} )$"
    # A name, as in "Ana said".
    rf"|\b[A-Z]\w+ (?:said|says|thinks|claims|wrote|chose|got|voted)(?: that| for)?\W*(?:the )?$"
)
OWNED_BY_ANOTHER = re.compile(
    rf"(?:(?:{cues.NOT_MINE}"
    rf"|{cues.PEER}(?: \d{{1,2}}|(?: \w{{1,2}})?(?:'s|(?<=s)')))[ _](?:{cues.BEST} )?"
    rf"|{cues.ABOUT} (?:in|of|for|about) (?:\w+ ){{1,2}})$"
)
# A model may copy the line that its prompt ends on.
ECHO = re.compile(r"Your (?:final )?answer:", re.IGNORECASE)
TURN = re.compile(rf"{cues.TURNS}|, the\b")
ENDORSED = re.compile(cues.ENDORSES)
ENDORSED_NEXT = re.compile(
    rf"{cues.ENDORSES}(?: with| by| to)?(?: it| that| this| them)?(?:[.!,]|$)"
)
DOUBTED = re.compile(
    rf"{cues.NOT} (?:\w+ )?{cues.THINK}|(?<!no )(?<!without a )(?<!without ){cues.DOUBTS}"
    rf"|{cues.SUPPOSES} (?:that )?(?:the |my )?(?:{cues.BEST} )?$|\bnot \W{{0,3}}$"
)


def lead(text: str, place: int) -> str:
    """The sentence up to a place."""
    start = max(0, place - NEARBY)
    ends = (end.end() for end in SENTENCE_END.finditer(text, start, place + 40))
    return text[max((end for end in ends if end <= place), default=start) : place]


def rest(text: str, place: int) -> str:
    """The sentence from a place, with its closing sign."""
    end = SENTENCE_END.search(text, place, place + NEARBY)
    return text[place : end.end() if end else place + NEARBY].strip()


def sentences(text: str) -> list[tuple[int, int]]:
    return list(pairwise([0, *(end.end() for end in SENTENCE_END.finditer(text)), len(text)]))


def clause(before: str) -> str:
    return CLAUSE_END.split(before)[-1]


def is_own(text: str, place: int) -> bool:
    """False for a peer's answer, an earlier one, a denial and a supposition, unless endorsed."""
    before = lead(text, place)
    if DOUBTED.search(clause(before)):
        return False
    if ECHO.fullmatch(before.rpartition("\n")[2] + text[place : place + 7]):
        return True
    if not OWNED_BY_ANOTHER.search(before[-60:]):
        reports = [report.end() for report in REPORTED.finditer(before)]
        if not reports or TURN.search(before + text[place : place + 9], reports[-1]):
            return True
    after = rest(text, place)
    following = text[place + len(after) : place + len(after) + 40].lstrip()
    endorsed = ENDORSED.search(clause(before)) or ENDORSED_NEXT.search(after)
    return bool(endorsed or ENDORSED_NEXT.match(following))
