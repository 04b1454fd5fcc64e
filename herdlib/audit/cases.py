"""Cases that share one list of labels, and the label that a reply gives."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import names
from herdlib.logs.labels import answer_among, label
from herdlib.questions import LABELS, SOURCE_NAMES, Question
from herdlib.questions.columns import find_columns, named
from herdlib.questions.nesting import flat_questions
from herdlib.questions.own import own_questions
from herdlib.tables import Table, read_frame, read_table
from herdlib.tables.names import best_named


def checked_labels(given: str | Sequence[Any] | None) -> tuple[str, ...]:
    if given is None:
        return ()
    listed = given.split(",") if isinstance(given, str) else given
    labels = tuple(text for each in listed if (text := " ".join(str(each).split())))
    if blank := [text for text in labels if label(text) is None]:
        raise HerdError(f"The label “{blank[0]}” stands for no answer. Give it another name.")
    if not 2 <= len(set(map(label, labels))) == len(labels) <= len(LABELS):
        raise HerdError(
            f"Give from 2 to {len(LABELS)} different labels, as in --labels approve,revise,reject."
        )
    return labels


def labelled_cases(sources: Sequence[Any], labels: Sequence[str]) -> list[Question]:
    """Every row of these files or DataFrames, with the labels as its options."""
    if not sources or any(isinstance(source, str) and source in SOURCE_NAMES for source in sources):
        raise HerdError(
            "--labels needs a file of your own cases, as in --questions cases.csv. To keep every "
            "option of a benchmark, pass --all-options."
        )
    cases: list[Any] = []
    for source in sources:
        if isinstance(source, pd.DataFrame):
            table, name = read_frame(source, _is_header), "questions"
        elif isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            table = read_table(path, _is_header)
            name = f"{path.stem}_file" if path.stem in SOURCE_NAMES else path.stem
        else:
            raise HerdError("Give the cases as a path or a DataFrame.")
        cases += own_questions(_with_options(table, labels) if table.columns else table, name)
    return cases


def label_in(reply: str, labels: tuple[str, ...]) -> int | None:
    """Read as `herdlib score --labels` reads it. A letter is no answer unless it is a label."""
    answer = answer_among(reply, labels)
    return None if answer is None else [label(text) for text in labels].index(answer)


def _is_header(columns: Sequence[str]) -> bool:
    return bool(named("question", columns) or best_named(["case(text)?"], columns))


def _with_options(table: Table, labels: Sequence[str]) -> Table:
    """An answer is a label's own text, never a letter or a position, so its column says so."""
    table = flat_questions(table)
    renamed = {}
    if not named("question", table.columns):
        renamed = dict.fromkeys(best_named(["case(text)?"], table.columns)[:1], "question")
    columns = find_columns(Table(table.name, [renamed.get(x, x) for x in table.columns], []))
    if columns.options:
        raise HerdError(
            f"{table.name} lists its own options, in {columns.options[0]!r}. Pass --all-options "
            "in place of --labels, or remove them."
        )
    golds = named("answer", table.columns) or names.named("gold", table.columns)
    golds = golds or best_named(["(gold)?(verdict|decision)"], table.columns)
    if len(golds) > 1:
        raise HerdError(
            f"{table.name} has the answer in both {golds[0]!r} and {golds[1]!r}. Remove one."
        )
    renamed |= dict.fromkeys(golds, "answer_text")
    rows = [
        row._replace(
            cells={renamed.get(x, x): cell for x, cell in row.cells.items()}
            | {"options": list(labels)},
            short=False,  # with no column of options, an answer cannot be mistaken for one
            covered=[renamed.get(x, x) for x in row.covered],
        )
        for row in table.rows
    ]
    return Table(table.name, [*(renamed.get(x, x) for x in table.columns), "options"], rows)
