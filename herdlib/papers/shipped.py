"""A file of our own results on someone's records: named tables, with a format version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from herdlib.base.files import write_atomically
from herdlib.errors import HerdError
from herdlib.questions.shipped import DATA


@dataclass(frozen=True)
class Shipped:
    """`herdlib record` remakes it, given the name of its `paper`."""

    name: str
    version: int
    paper: str

    def read(self) -> dict[str, pd.DataFrame]:
        try:
            stored = json.loads((DATA / self.name).read_bytes())
            if stored["format_version"] == self.version:
                return {
                    name: pd.DataFrame(rows, columns=columns)
                    for name, (columns, *rows) in stored["tables"].items()
                }
        except (OSError, ValueError, KeyError):
            pass
        raise HerdError(
            f"Cannot read {self.name}. Reinstall herdlib, or run: herdlib record {self.paper}"
        )

    def write(self, tables: Mapping[str, pd.DataFrame], records: str) -> None:
        """One line for each row, after one for the columns, so that a change is easy to see."""
        about = {
            "format_version": self.version,
            "records": records,
            "command": f"herdlib record {self.paper}",
        }
        parts = []
        for name, table in tables.items():
            rows = json.loads(table.to_json(orient="values", double_precision=4))
            lines = ",\n".join(map(json.dumps, [list(table.columns), *rows]))
            parts.append(f"{json.dumps(name)}: [\n{lines}\n]")
        body = ",\n".join(parts)
        text = f'{json.dumps(about)[:-1]}, "tables": {{\n{body}\n}}}}\n'
        write_atomically(DATA / self.name, text)
