"""JSON and JSON Lines. The content says which it is, whatever the file is called."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables.limits import check_shape
from herdlib.tables.table import HeaderTest, Table, table_from_records

# Counting these bounds the values in a JSON text, before the slow parse.
VALUE_MARKS = ",[{"
_SPACE = re.compile(r"\s*")
# Gives the records in a value at the top of a file, and is told whether it is the only one.
RecordFinder = Callable[[Any, bool], list[Any]]


def read_json(name: str, text: str, is_header: HeaderTest, find: RecordFinder | None) -> Table:
    check_shape(name, rows=text.count("\n{"), cells=sum(map(text.count, VALUE_MARKS)))
    values = _values(name, text)
    start = list(islice(values, 2))
    if len(start) != 1:
        lines = chain(start, values)
        if find:
            return table_from_records(name, ((at, x) for at, y in lines for x in find(y, False)))
        return table_from_records(name, lines)
    document = start[0][1]
    if isinstance(document, dict) and is_header(list(document)):
        document = _rows_of_columns(name, document) or document
    records = find(document, True) if find else _records_in(name, document, is_header)
    return table_from_records(name, ((f"record {n}", row) for n, row in enumerate(records, 1)))


def _values(name: str, text: str) -> Iterator[tuple[str, Any]]:
    """Each top-level value, with the line that it starts on."""
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
    start = end = 0
    line = 1
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # A broken line of JSON Lines is often noticed only on the next one.
            within = f" in the value that starts on line {line}" if error.lineno != line else ""
            raise HerdError(
                f"{name}, line {error.lineno}, column {error.colno}: this is not valid JSON "
                f"({error.msg}){within}. Check its quotes, commas and brackets, "
                "and remove comments."
            ) from None
        except RecursionError:
            raise HerdError(
                f"{name}, line {line}: the JSON nests too deeply. Flatten it."
            ) from None
        except ValueError as error:
            raise HerdError(f"{name}, line {line}: {error}.") from None
        yield f"line {line}", value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"an object has the key {key!r} twice. Keep one")
    return record


def _records_in(name: str, document: Any, is_header: HeaderTest) -> list[Any]:
    """The rows of one JSON document: a list, a list under some key, or a single row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if is_header(list(document)):
        return [document]
    lists = {
        key: value
        for key, value in document.items()
        if isinstance(value, list)
        and any(isinstance(row, dict) and is_header(list(row)) for row in value)
    }
    if len(lists) > 1:
        raise HerdError(f"{name} holds several tables: {', '.join(lists)}. Keep one in each file.")
    return next(iter(lists.values()), [document])


def _rows_of_columns(name: str, document: dict[str, Any]) -> list[dict[str, Any]]:
    """Rows from one entry a column, which is how pandas writes JSON by default."""
    if {type(column) for column in document.values()} not in ({dict}, {list}):
        return []
    columns = {
        key: column if isinstance(column, dict) else dict(enumerate(column))
        for key, column in document.items()
    }
    if all(any(isinstance(x, dict | list) for x in each.values()) for each in columns.values()):
        return []
    first = next(iter(columns.values()))
    if any(column.keys() != first.keys() for column in columns.values()):
        raise HerdError(f"{name} has columns of different lengths. Give a list of objects.")
    return [{key: column[index] for key, column in columns.items()} for index in first]
