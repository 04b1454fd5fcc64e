"""A table, and how one is found in a grid of cells or a list of records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.tables.cells import is_blank
from herdlib.tables.limits import MAX_COLUMNS, check_shape

# Says whether these column names are those of the table that the caller wants.
HeaderTest = Callable[[Sequence[str]], bool]
NumberedCells = tuple[int, Sequence[Any]]

HEADER_SEARCH_ROWS = 50


class Row(NamedTuple):
    """`place` is where a person finds the row, such as "line 7". A `short` line ended early, and a
    `long` one has empty cells past the last column. `covered` are its columns that lie under a
    merged cell of another row or column."""

    place: str
    cells: dict[str, Any]
    short: bool = False
    long: bool = False
    covered: Sequence[str] = ()


@dataclass(frozen=True)
class Grid:
    """The rows of a sheet. Each is made when it is asked for, since a large log needs none."""

    columns: list[str]
    unit: str
    numbers: list[int]
    lines: list[Sequence[Any]]
    covered: dict[int, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, at: int) -> Row:
        cells = self.lines[at]
        spare = len(cells) - len(self.columns) if self.unit == "line" else 0
        place = f"{self.unit} {self.numbers[at]}"
        named = dict(zip(self.columns, cells, strict=False))
        return Row(place, named, spare < 0, spare > 0, self.covered.get(at, ()))

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Row] | Grid

    def column(self, name: str) -> list[Any]:
        """Each row's cell, or None where it has none."""
        if not isinstance(self.rows, Grid):
            return [row.cells.get(name) for row in self.rows]
        at = self.columns.index(name)
        return [cells[at] if at < len(cells) else None for cells in self.rows.lines]

    def fault(self, row: Row, cause: str | HerdError) -> HerdError:
        return HerdError(f"{self.name}, {row.place}: {cause}")


def header_position(top: Sequence[NumberedCells], is_header: HeaderTest) -> int | None:
    """Which of the top rows is the header, if any."""
    return next(
        (at for at, (_, cells) in enumerate(top) if is_header(_names(cells[:MAX_COLUMNS]))), None
    )


def table_from_grid(
    name: str, grid: Iterable[NumberedCells], is_header: HeaderTest, unit: str = "row"
) -> Table:
    """The rows below the header. Failing `is_header`, the fullest of the top rows stands in."""
    filled = (row for row in grid if not all(map(is_blank, row[1])))
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return Table(name, [], [])
    at = header_position(top, is_header)
    if at is None:
        at = max(range(len(top)), key=lambda at: _count_filled(top[at][1]))
        return Table(name, _distinct(_names(top[at][1][:MAX_COLUMNS])), [])
    header = _names(top[at][1])
    # Zoom leaves its last headers blank. A stray separator would not fill them in every row.
    below = (len(_names(cells)) for _, cells in top[at + 1 :])
    if top[at + 2 :]:
        header += [""] * (min(len(top[at][1]), *below) - len(header))
    check_shape(name, columns=len(header))
    for number, cells in top[:at]:
        if _count_filled(cells) > 2:  # more than a title, or a label and its value
            notice(f"{name}, {unit} {number} is above the header, so it was not read.")

    rows = Grid(_distinct(header), unit, [], [])
    table = Table(name, rows.columns, rows)
    for number, cells in chain(top[at + 1 :], filled):
        if cells == top[at][1]:  # files joined end to end repeat their header
            continue
        rows.numbers.append(number)
        rows.lines.append(cells)
        if len(cells) > len(header) and not all(map(is_blank, cells[len(header) :])):
            raise table.fault(
                rows[-1],
                f"there are more cells than the header's {len(header)}. Put quotes around "
                "any text that holds the separator, or name the extra column.",
            )
    return table


def table_from_records(name: str, records: Iterable[tuple[str, Any]]) -> Table:
    """A table of (place, dict) pairs. Its columns are all the keys that occur."""
    columns: dict[str, Any] = {}
    rows = []
    for count, (place, record) in enumerate(records, 1):
        if not isinstance(record, dict):
            raise HerdError(f"{name}, {place}: this is not an object. Write each row as {{...}}.")
        columns |= record
        check_shape(name, count, len(columns))
        if not all(map(is_blank, record.values())):
            rows.append(Row(place, record))
    return Table(name, list(columns), rows)


def _count_filled(cells: Sequence[Any]) -> int:
    return sum(not is_blank(cell) for cell in cells)


def _names(cells: Sequence[Any]) -> list[str]:
    names = ["" if is_blank(cell) else str(cell).strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _distinct(names: Sequence[str]) -> list[str]:
    """Names that can be keys: a second "notes" becomes "notes (column 7)"."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names):
        name = name or f"Unnamed: {position}"
        distinct[f"{name} (column {position + 1})" if name in distinct else name] = None
    return list(distinct)
