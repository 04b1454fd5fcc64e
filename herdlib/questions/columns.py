"""Which column of a user's table holds what."""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass

from herdlib.errors import HerdError
from herdlib.tables import Table, is_blank
from herdlib.tables.names import best_named, plain_name

# Patterns for names as `plain_name` spells them. A later pattern counts only if no column fits
# an earlier one: "solution" is the answer only where there is no "answer".
_NAMES = {
    "question": (
        "questions?|question(text|stem)",
        "prompt|stem|problem|query",
        "text|input|q|item",
    ),
    "options": ("(answer|possible)?(options|choices)|optionlist|alternatives", "answers|endings"),
    "answer": (
        "((correct|right|gold|true)?answer|(correct|right|gold)(option|choice|label)?)"
        "(key|letter|text|index|idx|number|num|no|position)?|groundtruth",
        "ans|label|target",
        "solution|answers",
    ),
    "id": ("id", "(question|q|item|record)id", "uid|no|number|question(no|number)"),
    "domain": ("domain", "category", "subject", "topic"),
    "context": ("context", "passage"),
}
_OPTION = re.compile(
    r"(?:(?:answer)?(?:option|choice)|opt|op|answer|ans|alternative|ending)?([a-z]|[0-9]{1,3})"
)


@dataclass(frozen=True)
class Columns:
    """`options` is one column of lists, or several of one option each.

    `first_number` is 0 or 1 if the option columns are numbered.
    """

    question: str
    options: list[str]
    first_number: int | None
    answers: list[str]
    id: str | None
    domain: str | None
    context: str | None
    evidence: dict[int, str]  # by seat, from 0


def is_header(names: Sequence[str]) -> bool:
    """Whether these could be the column names of a table of questions."""
    labels = {label for _, label, _ in _labelled(names)}
    has_options = {"a", "b"} <= labels or {"0", "1"} <= labels or {"1", "2"} <= labels
    has_more = has_options or named("options", names) or named("answer", names)
    return bool(has_more and named("question", names))


def find_columns(table: Table) -> Columns:
    def one(role: str) -> str | None:
        found = named(role, table.columns)
        if len(found) > 1:
            raise _twice(table, role, found)
        return found[0] if found else None

    question = one("question")
    if question is None:
        raise missing_columns(
            table, "question", "Put a header row on top, with a column named question."
        )
    options, first_number = _option_columns(table, besides=question)
    if not options and (listed := one("options")):
        options = [listed]
    others = [name for name in table.columns if name not in options]
    answers = named("answer", others) or _answer_key(table)
    return Columns(
        question, options, first_number, answers, one("id"), one("domain"), one("context"),
        _evidence_columns(table),
    )  # fmt: skip


def _evidence_columns(table: Table) -> dict[int, str]:
    """evidence_1 is what seat 0 alone is told. A seat with no column is told nothing."""
    found: dict[int, str] = {}
    for name in table.columns:
        if match := re.fullmatch(r"evidence0*(\d{1,3})", plain_name(name)):
            if (seat := int(match[1]) - 1) < 0:
                raise HerdError(f"{table.name} has the column {name!r}. Number evidence from 1.")
            if found.setdefault(seat, name) != name:
                raise _twice(table, f"evidence {seat + 1}", [found[seat], name])
    return found


def missing_columns(table: Table, role: str, fix: str) -> HerdError:
    found = ", ".join(repr(name[:30]) for name in table.columns[:12])
    return HerdError(f"{table.name} has no {role} column among {found}. {fix}")


def _twice(table: Table, role: str, columns: Sequence[str]) -> HerdError:
    return HerdError(
        f"{table.name} has the {role} in both {columns[0]!r} and {columns[1]!r}. "
        "Remove or rename one."
    )


def named(role: str, columns: Sequence[str]) -> list[str]:
    return best_named(_NAMES[role], columns)


def _labelled(columns: Sequence[str]) -> list[tuple[str, str, str]]:
    """The prefix, label and name of each column like A, option_1 or Choice B."""
    matches = ((_OPTION.fullmatch(plain_name(name)), name) for name in columns)
    return [
        (match[0].removesuffix(match[1]), match[1].lstrip("0") or "0", name)
        for match, name in matches
        if match and not named("options", [name])  # "options" is not option S
    ]


def _option_columns(table: Table, besides: str) -> tuple[list[str], int | None]:
    """The columns of one option each, in the order of their labels, and their first number."""
    labelled = _labelled([name for name in table.columns if name != besides])
    lettered = _in_order(table, labelled, list(string.ascii_lowercase))
    first_number = 0 if any(label == "0" for _, label, _ in labelled) else 1
    numbered = _in_order(table, labelled, [str(number) for number in range(first_number, 1000)])
    if lettered and numbered:
        raise _twice(table, "options", [lettered[0], numbered[0]])
    return (numbered, first_number) if numbered else (lettered, None)


def _in_order(table: Table, labelled: list[tuple[str, str, str]], labels: list[str]) -> list[str]:
    """The columns with these labels. A gap would shift the answers, so it is a fault."""
    found: dict[int, str] = {}
    for rank, prefix, name in sorted(
        (labels.index(x), p, n) for p, x, n in labelled if x in labels
    ):
        if rank in found:
            raise _twice(table, f"option {labels[rank].upper()}", [found[rank], name])
        if prefix or rank <= len(found) + 1:  # a lone "n" or "x" is some other column
            found[rank] = name
    if len(found) < 2:
        return []
    if gaps := [rank for rank in range(max(found)) if rank not in found]:
        raise HerdError(
            f"{table.name} has the column {found[max(found)]!r} but none for option "
            f"{labels[gaps[0]].upper()}. Label the option columns without a gap."
        )
    return list(found.values())


def _answer_key(table: Table) -> list[str]:
    """A "key" is the answer in an exam, where it is short, and a question's code in a survey."""
    return [
        name
        for name in table.columns
        if plain_name(name) == "key"
        and all(
            is_blank(key := row.cells.get(name)) or len(str(key).strip()) <= 3 for row in table.rows
        )
    ]
