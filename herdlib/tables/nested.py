"""Nested records as columns. The entries of one list are rows, and inherit the fields above them.

A field is named by its dotted path, such as `rounds.responses.answer`. An entry's place in its list
is a field too: `rounds.#`, or `rounds.#.#` for a list in that list, or `#` for a whole record.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables import limits
from herdlib.tables.limits import check_shape
from herdlib.tables.table import Row, Table

POSITION = "#"
MOST_FIELDS = 200  # an object with more keys than this has data for keys


class Keyed(list[Any]):
    """The values of an object whose keys are data. Each key is its entry's place."""

    def __init__(self, entries: dict[Any, Any]) -> None:
        super().__init__(entries.values())
        self.keys = list(entries)


@dataclass(eq=False)
class Level:
    """The entries of all the lists at one path. `parents` has each one's row in the level above.

    `fields` are the columns of single values. `lists` are those whose entries are a level `below`.
    """

    path: str
    parent: "Level | None"
    places: Sequence[Any]
    parents: Sequence[int] = ()
    kinds: set[type] = field(default_factory=set)
    fields: dict[str, list[Any]] = field(default_factory=dict)
    lists: dict[str, list[Any]] = field(default_factory=dict)
    below: dict[str, "Level"] = field(default_factory=dict)

    @property
    def position(self) -> str:
        same_path = self.parent and self.parent.path == self.path
        return _joined(self.parent.position if self.parent and same_path else self.path, POSITION)

    @property
    def route(self) -> list["Level"]:
        """The levels from the records down to this one."""
        return [*(self.parent.route if self.parent else []), self]

    @property
    def columns(self) -> dict[str, Sequence[Any]]:
        return {**self.fields, **self.lists, self.position: self.places}

    def with_all_below(self) -> Iterator["Level"]:
        yield self
        for level in self.below.values():
            yield from level.with_all_below()

    def check_size(self, name: str, fields: int) -> None:
        check_shape(name, max(len(x.places) for x in self.route), cells=len(self.places) * fields)

    def cell(self, name: str, row: int) -> Any:
        if cells := self.lists.get(name) or self.fields.get(name):
            return cells[row]
        return self.parent.cell(name, self.parents[row]) if self.parent else None

    def place(self, table: Table, row: int) -> str:
        """Where a person finds an entry, such as "line 7, rounds 2, responses 1"."""
        if not self.parent:
            return table.rows[row].place
        name = "entry" if self.parent.path == self.path else leaf(self.path)
        return f"{self.parent.place(table, self.parents[row])}, {name} {self.places[row]}"


# Given a column's level, path and cells, gives the cells as they should be read.
Reshape = Callable[[Level, str, list[Any]], list[Any]]


def outline(table: Table, reshape: Reshape = lambda level, path, cells: cells) -> Level:
    """The top level, whose entries are the table's records."""
    total = 0

    def add(level: Level, path: str, cells: list[Any]) -> None:
        nonlocal total
        check_shape(table.name, cells=(total := total + len(cells)))
        cells = reshape(level, path, cells)
        if not any(issubclass(kind, dict | list) for kind in set(map(type, cells))):
            level.fields[path] = cells
            return
        keys = keys_in(cells)
        if len(keys) > MOST_FIELDS:
            cells, keys = [Keyed(x) if isinstance(x, dict) else x for x in cells], []
        single = [None if isinstance(x, dict | list) else x for x in cells]
        if any(x is not None for x in single):
            level.fields[path] = single
        for key in keys:
            inner = [x.get(key) if isinstance(x, dict) else None for x in cells]
            add(level, _joined(path, str(key)), inner)
        if lists := {row: x for row, x in enumerate(cells) if isinstance(x, list)}:
            level.lists[path] = [lists.get(row, x) for row, x in enumerate(single)]
            # A list that is too long to be rows is cut, and refused only if someone needs it.
            entries = ((row, *pair) for row, x in lists.items() for pair in _placed(x))
            if found := list(islice(entries, limits.MAX_ROWS + 1)):
                parents, places, values = zip(*found, strict=True)
                below = Level(path, level, places, parents, set(map(type, lists.values())))
                level.below[path] = below
                add(below, path, list(values))

    top = Level("", None, range(1, len(table.rows) + 1))
    try:
        for name in table.columns:
            add(top, str(name), table.column(name))
    except RecursionError:
        raise HerdError(f"{table.name} nests too deeply. Flatten it.") from None
    return top


def keys_in(cells: Iterable[Any]) -> list[Any]:
    """The keys of the objects among these cells."""
    return list(dict.fromkeys(key for x in cells if isinstance(x, dict) for key in x))


def flattened(table: Table, level: Level, wanted: Collection[str]) -> Table:
    """A row for each entry of `level`, with those of the `wanted` fields that it has."""
    level.check_size(table.name, len(wanted))
    rows = [
        Row(level.place(table, at), {x: y for x in wanted if (y := level.cell(x, at)) is not None})
        for at in range(len(level.places))
    ]
    return Table(table.name, list(wanted), rows)


def leaf(path: str) -> str:
    return path.rpartition(".")[2]


def _placed(entries: list[Any]) -> Iterable[tuple[Any, Any]]:
    return zip(entries.keys if isinstance(entries, Keyed) else count(1), entries, strict=False)


def _joined(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key
