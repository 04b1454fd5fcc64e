"""Whether two mathematical answers are the same."""

import re
from collections.abc import Iterable
from fractions import Fraction

from herdlib.parsing import algebra, cues

LONGEST_COMPARED = 400
MOST_COMPARED = 30
DRESSING = re.compile(r"\\(?:left|right|displaystyle)(?![A-Za-z])|\\!|\\?\$")
SPACE = re.compile(r"(?:\\[,;: ]|\\q?quad|[\s~])+")
WORDS = re.compile(r"\\(?:text|textbf|textrm|mathrm|mbox) ?\{([^{}]*)\}")
SPELLINGS = {
    r"(?<![\\A-Za-z])[Pp]i(?![A-Za-z])|π": r"\\pi ",
    r"(?<![\\a-z])sqrt\(([^()]*)\)": r"\\sqrt{\1}",
    r"√\(([^()]*)\)|√(\w+)": r"\\sqrt{\1\2}",
    r"\\[dt]frac": r"\\frac",
    r"\^\{?\\circ\}?|\\degree": "°",
    r"±|\+/-": r"\\pm ",
    r"\\%": "%",
    r"\{,\}": ",",
    "−": "-",
    "²": "^2",
    "³": "^3",
    r"(?<=\d) ?(?:\\times|\\cdot|[×*x]) ?10\^[{(]?([-+]?\d{1,3})[})]?(?![\d.])": r"e\1",
}
NUMBER = re.compile(
    r"[-+]?(?:\d{1,60}(?:\.\d{0,60})?|\.\d{1,60})(?:[eE][-+]?\d{1,3})?(?:/0*[1-9]\d{0,60})?"
)
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:[,&']\d{3})+(?:\.\d+)?")
# Written as text, or after a space, or too long to be a variable. So 2m is twice m.
UNIT = re.compile(
    rf"(?<=[\d}})i])(?: ?(?:[°%][CF]?|{WORDS.pattern}|(?<=\d){cues.UNITS})"
    rf"| (?!\\|(?:sin|cos|tan|log|ln)\b)(?:[A-Za-z]{{3,}}|{cues.UNITS}|(?:[kmM]?[mgslhLNJWVKA])\b))"
    rf"(?:[ /]|\^\{{?-?\d\}}?|\\cdot|{WORDS.pattern}|[A-Za-z]+\b)*$"
)
NAMED = re.compile(r"(\\?[A-Za-z]+(?:_\{?\w+\}?)?(?:\([a-z, ]+\))?|\([a-z, ]+\)) ?=(?!.*=)(.+)")
# Powers of powers, long exponents and large factorials: too big to work out.
ENORMOUS = re.compile(r"\^[{(]?\w+\^|\^[{(]?-?\d{5}|\d{4}\)?!|\)?!\)?!|\d[eE]\+?\d{4}")


def same_math(a: str | None, b: str | None) -> bool:
    r"""Whether two answers have the same value, as \frac{1}{2}, 1/2 and 0.5 do.

    A pair is in order, and a set or a list is not. A unit or an "x =" may be left out, but two
    different ones differ. None equals nothing. Answers that are too big to compare in three seconds
    are the same only if they are written the same.
    """
    if a is None or b is None:
        return False
    a, b = str(a).strip(), str(b).strip()
    if a == b or max(len(a), len(b)) > LONGEST_COMPARED:
        return bool(a) and a == b
    return _same(_tidy(a), _tidy(b))


def spelt_alike(answers: Iterable[str]) -> dict[str, str]:
    """For each answer, the first spelling of its value."""
    groups: list[list[str]] = []
    spellings = {}
    for answer in dict.fromkeys(answers):
        # Every member is asked, or 7 would join 7 cm to 7 km.
        equal = (g for g in groups[:MOST_COMPARED] if all(same_math(x, answer) for x in g[:3]))
        if (group := next(equal, None)) is None:
            groups.append(group := [])
        group.append(answer)
        spellings[answer] = group[0]
    return spellings


def number_in(answer: str) -> Fraction | None:
    """The value of an answer that is a whole number, a decimal or a simple fraction."""
    return _number(_tidy(answer).strip("%°€£¥₹ ")) if len(answer) <= LONGEST_COMPARED else None


def _same(a: str, b: str) -> bool:
    if not (_compact(a) and _compact(b)) or _compact(a) == _compact(b):
        return bool(_compact(a) and _compact(b))
    (name_a, a), (name_b, b) = _named(a), _named(b)
    if name_a and name_b and name_a != name_b:
        return False
    (brackets_a, parts_a), (brackets_b, parts_b) = _parts(a), _parts(b)
    if len(parts_a) > 1 or len(parts_b) > 1:
        if any(re.search(r"[<>]|\\[lg]eq?\b|\\in\b", x) for x in (a, b)):
            return _by_algebra(a, b)  # an interval, written as an inequality
        if brackets_a != brackets_b or not len(parts_a) == len(parts_b) <= MOST_COMPARED:
            return False
        return all(map(_same, parts_a, parts_b)) if brackets_a else _same_set(parts_a, parts_b)
    (a, unit_a), (b, unit_b) = _measured(parts_a[0]), _measured(parts_b[0])
    if unit_a and unit_b and unit_a != unit_b:
        return False
    if ("=" in a) != ("=" in b):
        return bool(name_a or name_b) and _by_algebra(
            f"{name_a}={a}" if name_a else a, f"{name_b}={b}" if name_b else b
        )
    first, second = _number(a), _number(b)
    if first is not None and second is not None:
        return first == second
    return _compact(a) == _compact(b) or _by_algebra(a, b)


def _same_set(first: list[str], second: list[str]) -> bool:
    left = list(second)
    for part in first:
        if (match := next((other for other in left if _same(part, other)), None)) is None:
            return False
        left.remove(match)
    return True


def _by_algebra(*answers: str) -> bool:
    if any(ENORMOUS.search(_compact(x)) for x in answers):
        return False
    if all(re.fullmatch(r"[A-Za-z]{3,}", _compact(x)) for x in answers):  # east is not seat
        return len({_compact(x).lower() for x in answers}) == 1
    spelt = (re.sub(r"(?<=\d)e([-+]?\d+)\b", r"\\times 10^{\1}", x) for x in answers)
    return algebra.same_value(*sorted(spelt))


def _tidy(answer: str) -> str:
    answer = SPACE.sub(" ", DRESSING.sub("", answer))
    for pattern, spelling in SPELLINGS.items():
        answer = re.sub(pattern, spelling, answer)
    return answer.strip().removesuffix(".")


def _compact(answer: str) -> str:
    answer = re.sub(r"(?<=\d)(,?) +(?=\d)", r"\1&", answer)  # 1 1/2 is not 11/2, nor 1, 100 1100
    return WORDS.sub(r"\1", answer).replace(" ", "")


def _named(answer: str) -> tuple[str, str]:
    """The x and the 11 of "x = 11"."""
    match = NAMED.fullmatch(answer)
    return (_compact(match[1]), match[2].strip()) if match else ("", answer)


def _parts(answer: str) -> tuple[str, list[str]]:
    """The brackets of a pair or an interval (none for a set or a list), and the members."""
    if THOUSANDS.fullmatch(_measured(answer)[0]):
        return "", [answer]
    if len(parts := _split(answer) or [answer]) == 1:
        enclosed = re.fullmatch(r"(\\?[(\[{])(.+?)(\\?[)\]}])", answer)
        if enclosed and len(inside := _split(enclosed[2]) or []) > ("{" not in enclosed[1]):
            if "{" not in enclosed[1]:
                return enclosed[1] + enclosed[3], inside
            parts = inside
    signed = (part.replace(r"\pm", sign) for part in parts for sign in "+-"[: 1 + (r"\pm" in part)])
    return "", list(signed)


def _split(answer: str) -> list[str] | None:
    """At the commas outside any bracket. None if a bracket closes that was not opened."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[{}\])]|,? ?\\text\{ ?(?:and|or) ?\}|,? (?:and|or) |[,;]", answer):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0:
            return None
        if depth == 0 and mark[0] not in ")]}":
            parts.append(answer[start : mark.start()].strip())
            start = mark.end()
    return [*parts, answer[start:].strip()]


def _measured(answer: str) -> tuple[str, str]:
    """The amount and its unit, if it has one."""
    unit = UNIT.search(answer)
    if not unit or re.search(cues.SCALES, unit[0]):
        return answer, ""
    words = re.findall(r"[A-Za-z]+|[^\s{}]", WORDS.sub(r" \1", unit[0]))
    spelt = (x.lower().removesuffix("s") if len(x) > 2 else x for x in words)
    return answer[: unit.start()].strip(), "".join(cues.UNIT_SIGNS.get(x, x) for x in spelt)


def _number(answer: str) -> Fraction | None:
    plain = _compact(answer)
    plain = re.sub("[,&']", "", plain) if THOUSANDS.fullmatch(plain) else plain
    plain = re.sub(r"^([-+]?)\\frac\{(-?\d+)\}\{(\d+)\}$", r"\1\2/\3", plain)
    if not NUMBER.fullmatch(plain):
        return None
    top, _, bottom = plain.partition("/")
    return Fraction(top) / int(bottom or 1)
