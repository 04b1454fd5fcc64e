"""Excel workbooks, read as they look on the screen."""

import datetime
import io
import re
import warnings
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables.cells import Spoilt
from herdlib.tables.limits import check_bytes, check_shape
from herdlib.tables.table import Grid, HeaderTest, NumberedCells, Table, table_from_grid

_RETYPE = "Format the cell as Text and type it again."
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NUMBER_FORMAT = re.compile(r"([^#0?]*)([#,]*)(0+)(?:\.(0+))?([^#0?]*)")


def read_workbook(name: str, data: bytes, is_header: HeaderTest) -> Table:
    """The one visible sheet that has the header."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_bytes(name, sum(part.file_size for part in archive.infolist()), "unpacks to")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            tables = _sheets(name, data, is_header)
    except HerdError:
        raise
    except Exception:  # a damaged workbook can fail anywhere in the zip, XML or openpyxl code
        raise HerdError(
            f"{name} is damaged, or is not an Excel workbook. Save it again as .xlsx or .csv."
        ) from None
    filled = {title: table for title, table in tables.items() if table.rows}
    if len(filled) > 1:
        raise HerdError(
            f"{name} has a table on several sheets: {', '.join(filled)}. "
            "Join them, hide all but one, or save each as its own file."
        )
    candidates = filled.values() or tables.values()
    return max(candidates, key=lambda table: len(table.columns), default=Table(name, [], []))


def _sheets(name: str, data: bytes, is_header: HeaderTest) -> dict[str, Table]:
    import openpyxl

    def book(data_only: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)

    tables = {}
    for sheet in book(data_only=False).worksheets:
        if sheet.sheet_state != "visible":
            continue
        label = f"{name}, sheet {sheet.title}"
        grid = [(number, [_shown(cell) for cell in row]) for number, row in _rows(label, sheet)]
        if any(isinstance(value, _Formula) for _, row in grid for value in row):
            _fill_in_results(grid, dict(_rows(label, book(data_only=True)[sheet.title])))
        tables[sheet.title] = table = table_from_grid(label, grid, is_header)
        if isinstance(table.rows, Grid):
            with sheet._get_source() as source:  # openpyxl's read-only sheets do not list them
                _fill_in_merged(label, table.rows, _MERGED.findall(source.read()))
    return tables


def _fill_in_merged(name: str, rows: Grid, ranges: Sequence[bytes]) -> None:
    """A cell that is merged down counts for each of its rows. One merged across may be a heading,
    or only a wide cell, so it stays in its first column."""
    from openpyxl.utils import range_boundaries

    cells = 0
    for merged in ranges:
        left, top, right, bottom = (bound or 0 for bound in range_boundaries(merged.decode()))
        first, last = bisect_left(rows.numbers, top), bisect_right(rows.numbers, bottom)
        names = rows.columns[left - 1 : right]
        if not names or rows.numbers[first : first + 1] != [top]:
            continue
        check_shape(name, cells=(cells := cells + (last - first) * right))
        value = rows[first].cells.get(names[0])
        rows.covered.setdefault(first, []).extend(names[1:])
        for at in range(first + 1, last):
            line = [*rows.lines[at], *[None] * left]
            rows.lines[at] = [*line[: left - 1], value, *rows.lines[at][left:]]
            rows.covered.setdefault(at, []).extend(names)


def _rows(name: str, sheet: Any) -> Iterator[NumberedCells]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    cells = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells += len(row)
        check_shape(name, number, cells=cells)
        if row:
            yield number, row


class _Formula(str):
    """A formula as typed."""


def _fill_in_results(grid: list[tuple[int, list[Any]]], results: dict[int, Any]) -> None:
    """A formula with no stored result stays as typed: scripts save any text like "=x" as one."""
    for number, row in grid:
        for column, value in enumerate(row):
            if isinstance(value, _Formula):
                cell = results[number][column]
                row[column] = (
                    str(value) if cell.value is None and cell.data_type == "n" else _shown(cell)
                )


def _shown(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return None
    if cell.data_type == "f":
        return _Formula(getattr(value, "text", value))
    if cell.data_type == "e":
        return Spoilt(f"cell {cell.coordinate} shows the error {value}. {_RETYPE}")
    if isinstance(value, str):
        return value.replace("_x000D_", "")  # how Excel stores a carriage return
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _formatted(value, cell)
    style = cell.number_format.lower()
    if isinstance(value, datetime.date) and "d" in style and "y" in style:
        return value
    # Typing 1/2, 3-4 or 1:2 gives such a cell, and what was typed is lost.
    return Spoilt(f"Excel turned cell {cell.coordinate} into a date or a time. {_RETYPE}")


def _formatted(value: float, cell: Any) -> Any:
    """A number as its format shows it (50%, 1.50, 007, $1,200), unless that would round it."""
    if "?/" in cell.number_format:
        return Spoilt(f"Excel turned the fraction in {cell.coordinate} into a decimal. {_RETYPE}")
    parts = _format_parts(cell.number_format)
    if not parts:
        return value
    before, grouping, whole, decimals, after = parts
    size = abs(value) * (100 if "%" in before + after else 1)
    places = len(decimals)
    if abs(round(size, places) - size) > 1e-9:
        digits = f"{size:.15g}"
    else:
        width = len(whole) + (places + 1 if places else 0)
        digits = f"{size:0{width}{',' if ',' in grouping else ''}.{places}f}"
    return f"{'-' if value < 0 else ''}{before}{digits}{after}"


@cache
def _format_parts(number_format: str) -> tuple[str, ...] | None:
    style = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r"\1", number_format.split(";")[0])  # [$€-407] is €
    match = _NUMBER_FORMAT.fullmatch(re.sub(r'\[[^\]]*\]|[_*].|["\\]', "", style))
    return match.groups("") if match else None
