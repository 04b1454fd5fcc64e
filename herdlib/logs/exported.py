"""Herd's own tables: what a chapter exports, and an audit's debates. They need no interpreting."""

import json
import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.fields import mapped
from herdlib.origin import LOOKS
from herdlib.tables import Table

VERSIONS = ("1", "2")
_KINDS = {
    "fixed_seat": bool,
    "n_options": float,
    "tokens": float,
    "said": float,
    "submitted": float,
}
# A condition's name is repeated at each level of these.
_FACTORS = ("temperature", "model", "order")


def is_exported(table: Table) -> bool:
    return {"n_options", "label_mass", "origin", "agent", "answer"} <= set(table.columns)


def is_synthetic(table: Table) -> bool:
    return str(table.rows[0].cells.get("origin")).startswith(LOOKS["synthetic"].prefix)


def answer(text: str) -> str | None:
    """Without the apostrophe that guards a spreadsheet, or the .0 that a gap in a column adds."""
    return re.sub(r"^'(?=\s*[=+\-@])|(?<=\d)\.0$", "", text) or None


def _peers(text: str) -> tuple[str | None, ...]:
    return tuple(None if x is None else answer(str(x)) for x in json.loads(text or "[]"))


_CARRIED: dict[str, Callable[[str], Any]] = {
    "judge_answer": answer,
    "fixed_seat": lambda text: text.casefold() == "true",
    "peers": _peers,
    **dict.fromkeys(
        ["n_options", "tokens", "said", "submitted"], lambda text: float(text or "nan")
    ),
}


def with_own_columns(turns: pd.DataFrame, cells: pd.DataFrame, name: str) -> pd.DataFrame:
    if not set(cells.get("format_version", ())) <= set(VERSIONS):
        raise HerdError(f"{name} was written by a later version of Herd. Upgrade herdlib.")
    for factor in (x for x in _FACTORS if x in cells):
        turns["condition"] += f", {factor} " + cells[factor].astype(object)
    for column in (x for x in _CARRIED if x in cells and (x != "peers" or "schedule" in cells)):
        try:
            turns[column] = mapped(cells[column], _CARRIED[column])
        except (ValueError, TypeError):
            raise HerdError(f"The column {column} of {name} is not as Herd wrote it.") from None
    return turns.astype({x: kind for x, kind in _KINDS.items() if x in turns})
