"""From a file, a DataFrame or a list of records to a table. A known layout is told by its keys."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import forms, spans
from herdlib.logs.chats import as_chat
from herdlib.logs.inspect_logs import debate_of, read_eval
from herdlib.logs.names import Chosen, is_field_name, is_header
from herdlib.tables import SUFFIXES, Row, Table, read_frame, read_table
from herdlib.tables.table import HeaderTest, table_from_records

File = str | os.PathLike[str]
Records = Sequence[Mapping[str, Any]]
Source = File | pd.DataFrame | Sequence[File] | Records
Part = Path | pd.DataFrame | Records

_OF_MALLM = ("globalMemory", "references")
_OF_PROMPTFOO = ("provider", "promptIdx", "vars", "response")  # its score and error are a grader's


def parts_of(source: Source) -> dict[str, Part]:
    """Each file by its name, with its folder if it needs that to differ. A folder is its files."""
    if isinstance(source, pd.DataFrame):
        return {"DataFrame": source}
    listed: list[Any] = [source] if isinstance(source, str | os.PathLike) else list(source)
    if listed and all(isinstance(each, Mapping) for each in listed):
        return {"records": listed}
    if not listed or not all(isinstance(each, str | os.PathLike) for each in listed):
        raise HerdError("Give a log's path, a list of paths or of records, or one DataFrame.")
    paths = [x for each in listed for x in _files(Path(os.path.expanduser(each)))]  # noqa: PTH111
    if (same := Counter(map(os.path.realpath, paths)).most_common(1)[0])[1] > 1:
        raise HerdError(f"{Path(same[0]).name} is given twice. Name each log once.")
    by_name: dict[str, Part] = {path.name: path for path in paths}
    return by_name if len(by_name) == len(paths) else {path.as_posix(): path for path in paths}


def _files(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return [path]
    logs = (x for x in path.iterdir() if x.suffix.lower() in (*SUFFIXES, ".eval") and x.is_file())
    if files := sorted(x for x in logs if not x.name.startswith((".", "~$"))):
        return files
    raise HerdError(f"The folder {path} has no log of its own. Name the files, or their folder.")


def table_of(part: Part, chosen: Chosen) -> Table:
    table = _read(part, lambda names: is_header(names, chosen) or forms.is_form(names))
    if not table.columns:
        raise HerdError(f"{table.name} is empty. Give a table of item, round, agent and answer.")
    if not table.rows:  # if no header was known, the fullest row is one
        fullest = table.columns
        table = _read(part, lambda names: len(names) == len(fullest) and names[-1] == fullest[-1])
    if not table.rows:
        raise HerdError(f"{table.name} has a header and no answers. Add a row for each turn.")
    columns = set(table.columns)
    if "resourceSpans" in columns or {"context", "parent_id", "attributes"} <= columns:
        return spans.debates_in(table)
    may_be_a_chat = {"role", "type", "lc", "author"} & columns and "answer" not in columns
    if may_be_a_chat and as_chat(messages := [row.cells for row in table.rows]):
        return Table(table.name, ["messages"], [Row("the chat", {"messages": messages})])
    return table


def _read(part: Part, is_header: HeaderTest) -> Table:
    if isinstance(part, pd.DataFrame):
        return read_frame(part, is_header)
    if not isinstance(part, Path):
        records = (x for each in part for x in records_in(dict(each), alone=False))
        return table_from_records("The log", ((f"record {n}", x) for n, x in enumerate(records, 1)))
    is_inspects = part.suffix.lower() == ".eval"
    return read_eval(part) if is_inspects else read_table(part, is_header, records_in)


def records_in(value: Any, alone: bool) -> list[Any]:
    """The records in one value at the top of a JSON file, which is `alone` unless it is a line."""
    if isinstance(value, list):
        if alone and as_chat(value) is None:
            return [x for entry in value for x in records_in(entry, alone=False)]
        return [{"entries" if as_chat(value) is None else "messages": value}]
    if not isinstance(value, dict) or not value:
        return [value]
    if {"eval", "plan", "samples"} <= value.keys():
        return list(map(debate_of, value["samples"] or []))
    if {"globalMemory", "agentMemory"} <= value.keys():  # MALLM's other lists are copies
        kept = {x: y for x, y in value.items() if not isinstance(y, dict | list) or x in _OF_MALLM}
        return [kept | {"schedule": "in turn" if value.get("paradigm") == "memory" else ""}]
    states = value.get("agent_states")  # of AutoGen's team, only the manager has the whole chat
    for state in states.values() if isinstance(states, dict) else ():
        if isinstance(state, dict) and "message_thread" in state:
            return [value | {"agent_states": None, "messages": state["message_thread"]}]
    if "evalId" in value and isinstance(value.get("results"), dict):
        results = (x for x in value["results"].get("results") or () if isinstance(x, dict))
        return [{"item": x.get("testIdx")} | {y: x.get(y) for y in _OF_PROMPTFOO} for x in results]
    if all(map(_is_chats_and_gold, value.values())):  # as Du et al.'s code saves debates
        return [{"question": x, "agent_responses": y, "gold": z} for x, (y, z) in value.items()]
    has_fields = any(is_field_name(str(x)) or not isinstance(value[x], dict | list) for x in value)
    return [{"entries": value} if alone and len(value) > 1 and not has_fields else value]


def _is_chats_and_gold(value: Any) -> bool:
    chats = value[0] if isinstance(value, list) and len(value) == 2 else None
    return isinstance(chats, list) and bool(chats) and all(isinstance(x, list) for x in chats)
