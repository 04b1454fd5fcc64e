"""The numbers of a chart, from the forms in which a notebook has them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from herdlib.base.checking import unknown
from herdlib.errors import HerdError
from herdlib.measures import Estimate
from herdlib.origin import Origin

NUMBERS = ["value", "low", "high", "n"]


@dataclass(frozen=True, eq=False)
class Series:
    """`points` has the columns NUMBERS, and each point's place as its index."""

    name: str
    origin: Origin
    points: pd.DataFrame


def parts_of(data: Any, origin: Origin | None, by: str | None) -> list[tuple[str, Origin, Any]]:
    """Each line, set of dots or panel, with its name and origin."""
    if isinstance(data, pd.DataFrame) and by:
        _check_column(data, by)
        data = dict(list(data.groupby(by, sort=False, observed=True)))
        data = {key: rows.drop(columns=by) for key, rows in data.items()}
    nested = isinstance(data, Mapping) and all(
        isinstance(part, Mapping | pd.DataFrame | pd.Series) for part in data.values()
    )
    parts = []
    for key, part in data.items() if nested else [("", data)]:
        who = key if isinstance(key, Origin) else origin
        if who is None:
            raise HerdError("Say where these numbers come from: give show.origin_of(llm) next.")
        name = f"{key:g}" if isinstance(key, float) else str(key)
        if isinstance(key, Origin):
            name = str(key) if key.kind == "published" else key.name
        if by and isinstance(part, pd.DataFrame) and by in part:
            inner = parts_of(part, who, by)
            parts += [(f"{name}, {own}", who, rows) for own, _, rows in inner]
        else:
            numbered = by and not isinstance(key, str | Origin)
            parts.append((f"{by} {name}" if numbered else name, who, part))
    return parts


def series_of(data: Any, origin: Origin | None, along: str | None, by: str | None) -> list[Series]:
    """`along` is the column that holds each point's place."""
    return [
        Series(name, who, _points(part, along).reindex(columns=NUMBERS).astype(float))
        for name, who, part in parts_of(data, origin, by)
    ]


def grid_of(table: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """A table of points as a grid. One without the column "value" is a grid already."""
    if "value" not in table:
        return table.astype(float)
    for name in (x, y):
        _check_column(table, name)
    if table.duplicated([x, y]).any():
        raise HerdError(f"Several rows have the same {x} and {y}. Name what differs with by=.")
    grid = table.pivot(index=y, columns=x, values="value").astype(float)
    named = {"index": table[y], "columns": table[x]}  # names keep their order, and numbers rise
    order: Any = {
        side: places.unique()
        for side, places in named.items()
        if not pd.api.types.is_numeric_dtype(places)
    }
    return grid.reindex(**order)


def _points(part: Any, along: str | None) -> pd.DataFrame:
    if isinstance(part, pd.DataFrame):
        _check_column(part, "value")
    labels = [str(x) for x in getattr(part, "columns", []) if x not in [*NUMBERS, "missing", "p"]]
    if along and along not in labels and _has_row_numbers(part):
        choice = f"Give x= one of: {', '.join(labels)}, and name the axis with x_label=."
        raise HerdError(
            f"There is no column {along!r} to plot along, and the index may be only row numbers. "
            + (choice if labels else f"If it is meant, name it with .rename_axis({along!r}).")
        )
    if not isinstance(part, pd.DataFrame):
        rows = [asdict(e) if isinstance(e, Estimate) else {"value": e} for _, e in part.items()]
        return pd.DataFrame(rows, pd.Index([key for key, _ in part.items()], tupleize_cols=False))
    if along in labels:
        part = part.set_index(along)
    elif labels and _has_row_numbers(part):
        part = part.set_index(labels[0])
    if part.index.has_duplicates and part.index.name in labels:
        others = ", ".join(name for name in labels if name != part.index.name)
        raise HerdError(
            f"Several rows have the same {part.index.name}. Give by= the column that tells them "
            f"apart{f': {others}' if others else ''}."
        )
    return pd.DataFrame(part)


def _has_row_numbers(part: Any) -> bool:
    if not isinstance(part, pd.DataFrame | pd.Series) or not len(part):
        return False
    return part.index.name is None and pd.api.types.is_integer_dtype(part.index)


def _check_column(table: pd.DataFrame, name: str) -> None:
    if name not in table:
        raise unknown("column", name, list(map(str, table.columns)))
