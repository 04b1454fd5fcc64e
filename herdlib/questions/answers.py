"""From a column of answers to the positions of the right options.

An answer of 2 may be an option's text, the second option or the third. So a whole column is read
one way: the way that fits every row. Where several fit and disagree, the header must choose.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from herdlib.base.progress import notice
from herdlib.questions.columns import Columns
from herdlib.questions.question import LABELS
from herdlib.tables import Row, Table
from herdlib.tables.names import plain_name

LETTER, TEXT = "a letter", "an option's text"
FROM_0, FROM_1 = "a position counted from 0", "a position counted from 1"

# What the end of a column's name allows, the likeliest first.
_WAYS_BY_NAME = {
    "letter": [LETTER],
    "text": [TEXT],
    "index|idx": [FROM_0, FROM_1, LETTER],
    "number|num|no|position": [FROM_1, FROM_0, LETTER],
}
_NAME_FOR = {
    LETTER: "answer_letter",
    TEXT: "answer_text",
    FROM_0: "answer_index",
    FROM_1: "answer_number",
}
_LETTER = re.compile(r"(?:(?:option|choice|answer)[ _]?)?\(?([a-z])(?:[.):]+ ?(.*))?", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?")

Golds = list[int | None]
Matches = list[list[int]]  # for each row, the options that its answer could name


class Answered(NamedTuple):
    """A row's options, and its answer in one column ("" if it has none)."""

    row: Row
    options: Sequence[str]
    answer: str


def find_golds(
    table: Table,
    columns: Columns,
    by_column: dict[str, list[Answered]],
    zero_beats: Collection[str],
) -> Golds:
    """The right option of each row. Counting from 0 wins a tie with the ways in `zero_beats`."""
    (name, rows), *others = by_column.items()
    ways = _readings(table, name, rows, columns)
    for other, other_rows in others:
        other_ways = _readings(table, other, other_rows, columns)
        agreeing = {way: found for way, found in ways.items() if found in other_ways.values()}
        if not agreeing:
            row = _first_difference(rows, _first(ways), _first(other_ways)).row
            raise table.fault(
                row, f"{name!r} and {other!r} disagree. Correct one, or remove a column."
            )
        ways = agreeing

    matches = _first(ways)
    rival = next((found for found in ways.values() if found != matches), None)
    if rival and FROM_0 in ways and set(ways) <= {FROM_0, *zero_beats}:
        notice(f"{table.name}: answers are counted from 0, as `herdlib questions` writes them.")
        matches = ways[FROM_0]
    elif rival:
        unsettled = _first_difference(rows, matches, rival)
        names = ", or ".join(f"{_NAME_FOR[way]} if it is {way}" for way in ways)
        raise table.fault(
            unsettled.row,
            f"the answer {unsettled.answer!r} is ambiguous, and no other row settles it. "
            f"Rename the column {name!r} to {names}.",
        )
    return [_only(table, row, found) for row, found in zip(rows, matches, strict=True)]


def _readings(
    table: Table, name: str, rows: list[Answered], columns: Columns
) -> dict[str, Matches]:
    """Each way of reading a column that its rows and the header allow."""
    named = [w for end, w in _WAYS_BY_NAME.items() if re.search(f"({end})$", plain_name(name))]
    ways = named[0] if named else list(_MATCHERS)
    fitting = [way for way in ways if all(_MATCHERS[way](row) for row in rows if row.answer)]
    if not fitting:
        return {TEXT: _mixed(table, rows, ways)}
    if named:
        fitting = fitting[:1]
    elif FROM_0 in fitting and FROM_1 in fitting and columns.first_number is not None:
        fitting.remove(FROM_0 if columns.first_number else FROM_1)
    return {way: [_MATCHERS[way](row) for row in rows] for way in fitting}


def _mixed(table: Table, rows: list[Answered], ways: list[str]) -> Matches:
    """Letters and texts can share a column, since each row shows which it has. Positions cannot."""
    mixable = [way for way in ways if way in (LETTER, TEXT)]
    matches = [sorted({at for way in mixable for at in _MATCHERS[way](row)}) for row in rows]
    misfits = [row for row, found in zip(rows, matches, strict=True) if row.answer and not found]
    if not misfits:
        return matches
    # Blame a row that breaks the column's habit, not one that follows it.
    fits = {way: sum(bool(_MATCHERS[way](row)) for row in rows) for way in ways}
    usual = max(fits, key=fits.__getitem__)
    suspects = misfits if usual in mixable else rows
    misfit = next(row for row in suspects if row.answer and not _MATCHERS[usual](row))
    habit = f" Other rows give {usual}." if fits[usual] else ""
    raise table.fault(
        misfit.row,
        f"the answer {misfit.answer[:60]!r} names none of the {len(misfit.options)} options."
        f"{habit} Give one option, the same way in every row, or leave it empty for an opinion.",
    )


def _only(table: Table, row: Answered, matches: list[int]) -> int | None:
    if len(matches) > 1:
        raise table.fault(
            row.row,
            f"the answer {row.answer[:60]!r} is ambiguous: it could be option "
            f"{' or '.join(LABELS[at] for at in matches)}. "
            "Give letters, in a column named answer_letter.",
        )
    return matches[0] if matches else None


def _first(ways: dict[str, Matches]) -> Matches:
    return next(iter(ways.values()))


def _first_difference(rows: list[Answered], one: Matches, other: Matches) -> Answered:
    return next(row for row, a, b in zip(rows, one, other, strict=True) if a != b)


def _loose(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def _number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def _by_letter(row: Answered) -> list[int]:
    """Reads B, b, (B), "Option B", and "B) Paris" if that is what option B says."""
    match = _LETTER.fullmatch(_loose(row.answer))
    at = LABELS.index(match[1].upper()) if match else len(row.options)
    fits = match and at < len(row.options) and (not match[2] or match[2] == _loose(row.options[at]))
    return [at] if fits else []


def _by_text(row: Answered) -> list[int]:
    """The options that match most strictly, so that "CO" and "Co" stay different."""
    spellings: tuple[Callable[[str], object], ...] = (str, _loose, _number)
    for spell in spellings:
        answer = spell(row.answer) if row.answer else None
        if answer is not None and (
            found := [at for at, x in enumerate(row.options) if spell(x) == answer]
        ):
            return found
    return []


def _by_position(row: Answered, first: int) -> list[int]:
    number = _number(re.sub(r"^(option|choice)[ _]?", "", _loose(row.answer)))
    return [at for at in range(len(row.options)) if at + first == number]


_MATCHERS: dict[str, Callable[[Answered], list[int]]] = {
    LETTER: _by_letter,
    TEXT: _by_text,
    FROM_0: lambda row: _by_position(row, 0),
    FROM_1: lambda row: _by_position(row, 1),
}
