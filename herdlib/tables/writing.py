"""A table as CSV that is safe to open in a spreadsheet."""

import json
import re
from typing import Any

import pandas as pd

from herdlib.base.text import well_formed


def csv_text(table: pd.DataFrame) -> str:
    """Lists become JSON, and text that a spreadsheet would run as a formula gets an apostrophe."""

    def cell(value: Any) -> Any:
        if isinstance(value, tuple | list):
            return json.dumps(value)
        if not isinstance(value, str):
            return value
        return well_formed(f"'{value}" if re.match(r"\s*[=+\-@]", value) else value)

    def cells(column: "pd.Series[Any]") -> "pd.Series[Any]":
        if isinstance(column.dtype, pd.StringDtype):  # a few texts, each on many rows
            return column.map({text: cell(text) for text in column.dropna().unique()})
        done: dict[int, Any] = {}  # by identity, as 1 equals 1.0 and a list has no hash
        values = column.tolist()
        for value in values:
            if id(value) not in done:
                done[id(value)] = cell(value)
        return pd.Series([done[id(value)] for value in values], column.index)

    text_columns = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = table.assign(**{str(name): cells(table[name]) for name in text_columns})
    return safe.rename(columns=cell).to_csv(index=False, lineterminator="\n")
