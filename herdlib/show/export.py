"""The files that a notebook leaves behind when `herdlib run` or `herdlib build` executes it."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.base.context import current
from herdlib.base.files import write_atomically
from herdlib.tables.writing import csv_text

# Of the manifest, and with it of the tables and claims in the same folder.
FORMAT_VERSION = 1


def destination(name: str) -> Path | None:
    """Where to write the file `name`. None in a notebook that is run by hand, and in a dry run
    that has made some results up."""
    if current().plan or not (folder := current().results):
        return None
    return folder / name


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=2, allow_nan=False) + "\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    write_atomically(path, csv_text(table))
