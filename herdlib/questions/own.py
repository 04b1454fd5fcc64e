"""A user's own questions, from a table. Any row that cannot be understood stops the load."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.questions.answers import FROM_1, TEXT, Answered, Golds, find_golds
from herdlib.questions.columns import Columns, find_columns, missing_columns
from herdlib.questions.nesting import flat_questions
from herdlib.questions.open_question import OpenQuestion
from herdlib.questions.options import check_options, labelled_options, listed_options
from herdlib.questions.question import LABELS, Question
from herdlib.questions.records import RECORD_KEYS
from herdlib.tables import Row, Table, cell_text, is_blank, tidy_text
from herdlib.tables.names import plain_name

AsText = Callable[[Any], str]


def own_questions(table: Table, source: str) -> list[Question] | list[OpenQuestion]:
    if not table.columns:
        raise HerdError(f"{table.name} is empty. Give a header and at least one question.")
    table = flat_questions(table)
    columns = find_columns(table)
    is_open = _is_open(table, columns)
    if not columns.options and not is_open:
        fix = "Name them A, B, ... or option_1, option_2, ..., or list them under options."
        raise missing_columns(table, "options", fix)
    if not table.rows:
        raise HerdError(f"{table.name} has a header but no rows. Add at least one question.")
    long = [row for row in table.rows if row.long] if columns.evidence else []
    if 0 < len(long) < len(table.rows):  # half of a clue may have moved on to the next seat
        cause = "there is a separator too many. Remove it, or put quotes around text that holds it."
        raise table.fault(long[0], cause)

    # Tidying a printed benchmark would change its questions, and so their digests.
    as_text = cell_text if _has_record_keys(table, RECORD_KEYS) else tidy_text
    questions: list[Any] = []
    answers: dict[str, list[Answered]] = {name: [] for name in columns.answers}
    for row, id in zip(table.rows, _ids(table, columns), strict=True):
        try:
            text = _question_text(row, columns, as_text)
            domain = (columns.domain and as_text(row.cells.get(columns.domain))) or None
            told = {seat: as_text(row.cells.get(name)) for seat, name in columns.evidence.items()}
            # It could be one question or two, and one seat's clue or several seats'.
            unsure = [columns.question, *(x for n, x in columns.evidence.items() if not told[n])]
            if merged := next((name for name in unsure if name in row.covered), None):
                raise HerdError(f"its {merged!r} is part of a merged cell. Unmerge it.")
            if is_open:
                if any(told.values()):
                    raise HerdError("only a question with options can have evidence. Add them.")
                accepted = _accepted_answers(row.cells.get(columns.answers[0]), as_text)
                questions.append(OpenQuestion(id, text, accepted, domain, source))
                continue
            options, letters = _options(row, columns, as_text)
            evidence = tuple(map(told.get, range(max(told, default=-1) + 1)))
            questions.append(Question(id, text, options, None, domain, source, evidence=evidence))
            for name, column in answers.items():
                answer = _answer(row, name, as_text)
                column.append(Answered(row, options, letters.get(answer, answer)))
        except HerdError as error:
            raise table.fault(row, error) from None
    if is_open:
        return questions
    golds = _golds(table, columns, answers)
    _report_unread(table, columns)
    return [replace(question, gold=gold) for question, gold in zip(questions, golds, strict=True)]


def _is_open(table: Table, columns: Columns) -> bool:
    """Only on clear signs, since misnamed option columns must not pass for having none."""
    if not columns.answers:
        return False
    if columns.options:
        return _has_record_keys(table, RECORD_KEYS) and all(
            row.cells.get("options") is None for row in table.rows
        )
    names = plain_name(columns.question), plain_name(columns.answers[0])
    return names in (("problem", "answer"), ("input", "target"))  # MATH's and BIG-bench's


def _has_record_keys(table: Table, keys: tuple[str, ...]) -> bool:
    """Whether the table has these keys of `question_record`, with the types that it writes."""
    return set(keys) <= set(table.columns) and not any(
        isinstance(row.cells.get("options"), str) or isinstance(row.cells.get("answer"), str)
        for row in table.rows
    )


def _ids(table: Table, columns: Columns) -> list[str]:
    """The table's ids, or else 1, 2, 3, which titles and empty rows do not shift."""
    if columns.id is None or all(is_blank(row.cells.get(columns.id)) for row in table.rows):
        return [str(number) for number in range(1, len(table.rows) + 1)]
    places: dict[str, str] = {}
    for row in table.rows:
        try:
            id = tidy_text(row.cells.get(columns.id))
        except HerdError as error:
            raise table.fault(row, error) from None
        if not id or id in places:
            cause = f"the id {id!r} is also on {places[id]}" if id else "the id is empty"
            raise table.fault(
                row, f"{cause}. Give each row its own, or remove the column {columns.id!r}."
            )
        places[id] = row.place
    return list(places)


def _question_text(row: Row, columns: Columns, as_text: AsText) -> str:
    text = as_text(row.cells.get(columns.question))
    if not text:
        raise HerdError("the question is empty. Fill it in, or remove the row.")
    context = as_text(row.cells.get(columns.context)) if columns.context else ""
    return f"{context} {text}" if context else text


def _options(row: Row, columns: Columns, as_text: AsText) -> tuple[tuple[str, ...], dict[str, str]]:
    """A row's options, and the letter for each label that the row itself gives them."""
    cells = [row.cells.get(name) for name in columns.options]
    labelled = None
    if len(cells) == 1:
        labelled = labelled_options(cells[0])
        cells = listed_options(cells[0]) if labelled is None else list(labelled.values())
    else:
        while cells and is_blank(cells[-1]):
            cells.pop()
    options = tuple(map(as_text, cells))
    check_options(options)
    return options, dict(zip(labelled or (), LABELS, strict=False))


def _answer(row: Row, column: str, as_text: AsText) -> str:
    if row.short and column not in row.cells:
        # Its last option could be its answer, a few cells early.
        raise HerdError(
            f"the line ends before the column {column!r}. Add a separator for each empty cell."
        )
    return as_text(row.cells.get(column))


def _accepted_answers(cell: Any, as_text: AsText) -> tuple[str, ...]:
    answers = tuple(map(as_text, cell if isinstance(cell, list) else [cell]))
    if not answers or "" in answers:
        raise HerdError("there are no options and no answer. Give one or the other.")
    return answers


def _golds(table: Table, columns: Columns, answers: dict[str, list[Answered]]) -> Golds:
    answers = {name: rows for name, rows in answers.items() if any(row.answer for row in rows)}
    if not answers:
        return [None] * len(table.rows)
    # Our own records count from 0. Without `domain` they are hand-made, and 2 may be a text.
    zero_beats = [FROM_1] if _has_record_keys(table, RECORD_KEYS[:4]) else []
    if _has_record_keys(table, RECORD_KEYS):
        zero_beats.append(TEXT)
    golds = find_golds(table, columns, answers, zero_beats)
    if None in golds:
        notice(
            f"{table.name}: {golds.count(None):,} of {len(golds):,} questions have no answer "
            f"and count as opinions. The first is on {table.rows[golds.index(None)].place}."
        )
    return golds


def _report_unread(table: Table, columns: Columns) -> None:
    """A misspelt option or answer column would otherwise go unnoticed."""
    read = {columns.question, columns.id, columns.domain, columns.context}
    read |= {*columns.options, *columns.answers, *columns.evidence.values()}
    unread = [x for x in table.columns if x not in read and not x.startswith("Unnamed: ")]
    if unread:
        opinions = "" if columns.answers else " With no answer column, all count as opinions."
        notice(f"{table.name}: columns not read: {', '.join(unread[:12])}.{opinions}")
