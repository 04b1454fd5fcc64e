"""The places where a reply states an answer, whatever kind of answer it is."""

import json
import re
from collections.abc import Iterator
from enum import IntEnum
from heapq import merge
from itertools import islice
from typing import Any, NamedTuple

from herdlib.parsing import cues
from herdlib.parsing.stance import lead

LONGEST_ANSWER = 200
MOST_STATEMENTS = 50


class Strength(IntEnum):
    """From the weakest to the strongest."""

    PASSING = 0  # "B is correct", or a boxed equation
    PROSE = 1  # "the answer is B"
    SCORE = 2  # "Score: 4"
    VERDICT = 3  # "Verdict: B", "[[B]]"
    FIELD = 4  # "Answer: B", "\boxed{B}", "#### 4"


class Statement(NamedTuple):
    form: Strength
    place: int
    # What follows the cue. None where the answer comes first: "B is the best choice".
    said: str | None
    # Whether `said` is set off, as in a box, and so is the answer with nothing around it.
    whole: bool = False


NOUN = f"(?:{cues.ANSWER}|{cues.CHOICE})"
COLON = r"[\"'*_]?(?: ?\([^()\n]{1,20}\))? ?[:=]"
LINK = rf"(?:(?:,| {cues.ASIDE})[^.!?:\n]{{0,120}}?)? ?{cues.IS}(?:(?: {cues.FILLER})?:)?"
PHRASES = (
    rf"(?P<answer>{cues.ANSWER})(?:(?P<field>{COLON}| [-–—](?= )|>| ?(?=\n))|{LINK}| is(?=n't))",
    rf"(?P<verdict>{cues.VERDICT})(?:{COLON}| ?(?=\n))",
    rf"(?P<score>{cues.SCORE}(?:{COLON}| is| of(?= \W?\d))|I(?:'d| would)? {cues.RATE}(?: an?)?)",
    r"(?P<ranking>(?i:ranking))(?::\s{0,3}|\s{1,3}(?=1[.)] ))(?:1[.)] )?",
    rf"(?:{cues.BEST} ?(?:{cues.CHOICE}|{cues.VERDICT})|[Tt]he (?:solution|verdict))"
    rf"(?:{COLON}|{LINK})",
    rf"I(?:'ll|'d|'m| will| would| am| still| now| must| also){{0,2}} {cues.CHOOSE}(?: my \w+)?:?",
    rf"(?i:answer|vote|choice) from \S{{1,20}} to\b|{cues.CHOOSE_ALONE}",
    rf"{cues.RETRACTS}[,:]? (?:it is|it's|it should be|make that)",
    # "B is the best choice", "making (B) the best choice" and "B is correct"
    rf"(?P<praise>(?:{cues.IS} |as (?=the most|the {cues.BEST})|it |(?<=\) ))"
    r"(?:\w+ly |indeed |still )?"
    rf"(?:(?:the |my )(?:most |more |only )?(?:{cues.BEST} )?(?=(?P<noun>{NOUN}))"
    rf"|(?:the )?(?:most {cues.BEST}|(?:correct|right|best)\b)))",
    # "The safest metal is (B)"
    rf"(?P<link>{cues.IS})(?: \w+ly)?:?(?=\s{{1,3}}\(?[A-Z]\))",
)
CUE = re.compile(rf"{cues.START}(?=\w)(?:{'|'.join(PHRASES)})")
# A label after the last sentence, unless it ends one of a list of options.
TAG = re.compile(
    r"\((?<=[.!?] \()[A-WYZ](?:(?:[ ,&+/()]|and|or){1,7}[A-Z]){0,9}\)(?: \w+)?\.?(?:\s+\(X\))?$",
    re.MULTILINE,
)
LISTED = re.compile(r"\W{0,3}(?:[A-Z]\)|\d[.)])")
CONCLUDES = re.compile(cues.CONCLUDES)
MARK = re.compile(
    r"\\(?P<box>boxed|fbox)(?![A-Za-z]) ?|\[\[(?P<judged>[^\[\]\n]{1,40})\]\]"
    r"|#### ?(?P<hashed>[-$]{0,2}\d(?:[\d,./]{0,40}\d)?)(?: [a-z]+)? ?(?=\n|\.?$)"
    # The form that Du et al.'s prompt asks for, which models copy: "(X) B".
    r"|\((?P<form>X)\)"
)
BETWEEN_MARKS = re.compile(
    rf"(?:[\s$,]|\\[()\[\],]|\\q?quad|\\text|[{{}}]|and|(?P<hedge>{cues.OR})|\w{{1,3}} ?=){{0,16}}"
)
OF_A_PEER = re.compile(
    rf"(?:given|proposed|chosen|provided) by|^\w+ (?:for|according to) {cues.PEER}"
)
STEPS_FOLLOW = re.compile(r"\s{1,9}1[.)] ")
OPTIONS_FOLLOW = re.compile(r" ?\n\W{0,6}A[.)](?s:.{0,900}?)\n\W{0,6}B[.)]")
TEMPLATE = re.compile(rf"[. ]*|(?:\\text)?\W*(?:your |final )*{cues.ANSWER}\W*")
OUT_OF = re.compile(r"^\W{0,3}?(-?\d+(?:\.\d+)?)(?: ?/ ?| out of )\d+.*")
OVERALL = re.compile(r"(?i:overall|final|total) $")
KEYS = [re.compile(x) for x in (cues.ANSWER, cues.VERDICT, cues.SCORE, cues.CHOICE)]
NOT_A_KEY = re.compile(f"{cues.NOT_MINE}|{cues.PEER}|{cues.ABOUT}")


def statements(text: str) -> Iterator[Statement]:
    """The last statements, latest first."""
    marked = reversed(_marked(text) + _tagged(text))
    worded = filter(None, map(_worded, islice(_cues(text), MOST_STATEMENTS)))
    return merge(marked, worded, key=lambda statement: -statement.place)


def json_answers(text: str) -> Iterator[tuple[int, str]]:
    """The place and the answer of each JSON object that has one."""
    end = 0
    for brace in islice(re.finditer(r'\{\s{0,20}"', text), MOST_STATEMENTS):
        if brace.start() < end:
            continue
        # Models leave LaTeX unescaped, and JSON would take the \f of \frac for a page break.
        source = re.sub(
            r'\\(["\\/nu])|\\', lambda x: x[0] if x[1] else r"\\", text[brace.start() :]
        )
        try:
            fields, length = json.JSONDecoder(strict=False, parse_float=str).raw_decode(source)
            answer = _answer_field(fields)
        except (ValueError, RecursionError):
            continue
        end = brace.start() + length - (len(source) - len(text) + brace.start())
        if answer is not None:
            yield brace.start(), answer


def _answer_field(fields: dict[str, Any]) -> str | None:
    spaced = {re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key): value for key, value in fields.items()}
    own = {key: value for key, value in spaced.items() if not NOT_A_KEY.search(key)}
    for cue in KEYS:
        named = {key: value for key, value in own.items() if cue.search(key)}
        final = [value for key, value in named.items() if re.search("(?i)final|overall", key)]
        values = final or list(named.values())
        if values and not isinstance(value := values[0], dict):
            if value is None or (cue.pattern == cues.SCORE and values[1:]):  # of two candidates
                return ""
            return ", ".join(map(str, value if isinstance(value, list) else [value]))
    inner = (_answer_field(value) for value in own.values() if isinstance(value, dict))
    return next((answer for answer in inner if answer is not None), None)


def _cues(text: str) -> Iterator[re.Match[str]]:
    """A line at a time from the end, where most replies settle the matter."""
    end = len(text)
    while end > 0:
        start = text.rfind("\n", 0, end - 1) + 1
        # A cue may look a little way into the next line.
        yield from reversed([x for x in CUE.finditer(text, start, end + 6) if x.start() < end])
        end = start


def _tagged(text: str) -> list[Statement]:
    tags = list(TAG.finditer(text))
    if not tags or tags[-1].end() < len(text):
        return []
    if tags[1:] and LISTED.match(text, text.rfind("\n", 0, tags[-1].start()) + 1):
        return []
    return [Statement(Strength.PROSE, tags[-1].start(), tags[-1][0].removesuffix("(X)").strip())]


def _worded(cue: re.Match[str]) -> Statement | None:
    text, place = cue.string, cue.start()
    before = lead(text, place)
    passing = Strength.PROSE if cue["noun"] or CONCLUDES.search(before) else Strength.PASSING
    if cue["praise"]:
        return Statement(passing, place, None)
    is_title = len(before.strip("# ").split()) <= 2
    is_bare = cue[0].rstrip() in (cue["answer"], cue["verdict"])
    if is_bare and (not is_title or STEPS_FOLLOW.match(text, cue.end())):
        return None
    ends_a_sentence = not is_title and (cue["field"] or cue["verdict"])
    if OF_A_PEER.search(cue[0]) or (ends_a_sentence and OPTIONS_FOLLOW.match(text, cue.end())):
        return None
    said = text[cue.end() : cue.end() + 2 * LONGEST_ANSWER]
    said = re.sub(r"^\s*(\$\$|\\\[)\s*(.*)\s*", r"\1\2", said).strip().partition("\n")[0]
    said = re.sub(r"</\w+>.*", "", said).strip()
    if cue["link"]:
        return Statement(passing, place, said)
    if cue["score"]:
        form = Strength.VERDICT if OVERALL.search(before) else Strength.SCORE
        return Statement(form, place, OUT_OF.sub(r"\1", said))
    if cue["ranking"]:  # a vote for its first entry
        return Statement(Strength.VERDICT, place, re.split("[>,;]| 2[.)] ", said)[0].strip())
    if cue["verdict"] and is_title:
        return Statement(Strength.VERDICT, place, said)
    return Statement(Strength.PROSE if cue["field"] is None else Strength.FIELD, place, said)


def _marked(text: str) -> list[Statement]:
    found: list[Statement] = []
    said: str | None
    end = 0
    for mark in list(MARK.finditer(text))[-MOST_STATEMENTS:]:
        if mark["form"]:
            said = (
                text[mark.end() : mark.end() + 2 * LONGEST_ANSWER].strip(" :=").partition("\n")[0]
            )
            found.append(Statement(Strength.PROSE, mark.start(), said))
            continue
        said, length = (
            _boxed(text, mark.end()) if mark["box"] else (mark["judged"] or mark["hashed"], 0)
        )
        if said is not None and TEMPLATE.fullmatch(said):
            continue
        form = (
            Strength.VERDICT
            if mark["judged"]
            else Strength.PASSING
            if re.search(r"=.*(?<![\\A-Za-z])[A-Za-z]", said or "")
            else Strength.FIELD
        )
        place = mark.start()
        between = BETWEEN_MARKS.fullmatch(text, end, place) if found and found[-1].whole else None
        if between and found[-1].said != said:  # two roots, or a hedge
            _, place, first, _ = found.pop()
            said = f"{first}, {said}" if first and said and not between["hedge"] else None
        found.append(Statement(form, place, said or "", whole=True))
        end = mark.end() + length
    return found


def _boxed(text: str, start: int) -> tuple[str | None, int]:
    """What a box holds, or None if it is never closed, and the length of that."""
    inside = text[start : start + LONGEST_ANSWER + 2]
    if not inside.startswith("{"):
        bare = re.split(r"[\s$]", inside)[0]
        return bare.rstrip(".,"), len(bare)
    depth = 0
    for mark in re.finditer(r"\\.|[{}]", inside):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if depth == 0:
            return inside[1 : mark.start()].strip(), mark.end()
    return None, 0
