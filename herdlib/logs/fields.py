"""The fields that the entries of one list have or inherit, as columns of text."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from herdlib.base.progress import TERMINAL_COLOUR
from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.tables import Table, is_blank, tidy_text
from herdlib.tables.nested import Level

MOST_SHOWN = 40
SPOILT = "\x00"  # starts the text of a cell that lost its value, which matters only if it is used


def texts_of(table: Table, level: Level) -> pd.DataFrame:
    """A row for each entry, and a column for each field, with "" for a blank."""
    rows, columns = np.arange(len(level.places)), dict[str, Any]()
    level.check_size(table.name, sum(len(x.columns) for x in level.route))
    for each in reversed(level.route):
        for name, cells in each.columns.items():
            if isinstance(cells, range):  # a million numbers are slow to write out
                columns[name] = rows + 1
            elif name not in columns:
                columns[name] = _coded(cells, name in each.lists).take(rows)
        rows = np.asarray(each.parents, int)[rows] if each.parent else rows
    return pd.DataFrame(columns)


def _coded(cells: Sequence[Any], has_lists: bool) -> pd.Categorical:
    """A value is made text once, however many rows repeat or inherit it."""
    if has_lists:
        cells = [_listed(x) if isinstance(x, list) else x for x in cells]
    texts = {"": 0}
    codes = {x: texts.setdefault(_text(x), len(texts)) for x in dict.fromkeys(cells)}
    coded = np.fromiter(map(codes.__getitem__, cells), int, len(cells))
    return pd.Categorical.from_codes(coded, pd.Index(texts, dtype=object))


def _listed(values: list[Any]) -> str:
    is_flat = values and not isinstance(values[0], dict | list)
    return json.dumps(values, default=str, ensure_ascii=False) if is_flat else ""


def _text(value: Any) -> str:
    try:
        text = tidy_text(well_formed(value) if isinstance(value, str) else value)
    except HerdError as error:
        return f"{SPOILT}{error}"
    return TERMINAL_COLOUR.sub("", text).strip() if "\x1b" in text else text


def mapped(texts: "pd.Series[Any]", read: Callable[[str], Any]) -> "pd.Series[Any]":
    codes, distinct = pd.factorize(texts)
    return pd.Series(map(read, distinct), dtype=object).take(codes).set_axis(texts.index)


def fixes(cells: pd.DataFrame, these: Sequence[str], name: str) -> bool:
    """Whether rows that agree in these fields agree in that one, where they have it."""
    distinct = cells.loc[cells[name] != "", list({*these, name})].drop_duplicates()
    return not distinct.duplicated(these).any() if these else len(distinct) < 2


def refusal(table: Table, level: Level, cause: str) -> HerdError:
    """With every field of the log and a few of its values, for the user to choose from."""
    lines = []
    for each in sorted(level.route[0].with_all_below(), key=lambda x: len(x.route)):
        places = {each.position: each.places} if each.parent or each.below else {}
        for name, cells in (places | each.fields).items():
            seen = dict.fromkeys(" ".join(str(x).split()) for x in cells[:500] if not is_blank(x))
            if few := [x if len(x) <= 30 else f"{x[:29]}…" for x in list(seen)[:3]]:
                lines.append(f"  {name[:80]}: {' | '.join(few)}{' | …' if len(seen) > 3 else ''}")
    if len(lines) > MOST_SHOWN:
        lines[MOST_SHOWN:] = [f"  and {len(lines) - MOST_SHOWN:,} more"]
    return HerdError("\n".join([f"{table.name} {cause}", "Its fields are:", *lines]))
