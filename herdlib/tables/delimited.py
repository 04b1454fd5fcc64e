"""CSV and its relatives, whatever the separator."""

import csv
import io
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables import limits
from herdlib.tables.limits import MAX_BYTES, check_shape
from herdlib.tables.table import (
    HEADER_SEARCH_ROWS,
    HeaderTest,
    NumberedCells,
    Table,
    header_position,
    table_from_grid,
)

SEPARATORS = ",\t;|"
_SAMPLE_CHARACTERS = 200_000


def read_delimited(name: str, text: str, is_header: HeaderTest) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    separator = _separator(text[:_SAMPLE_CHARACTERS], is_header)
    check_shape(name, cells=text.count(separator))
    return table_from_grid(name, _grid(name, text, separator), is_header, unit="line")


def _separator(sample: str, is_header: HeaderTest) -> str:
    """The separator that reveals the widest header, or else the commonest."""
    widths = {}
    for separator in SEPARATORS:
        # Line by line, so that a stray quote in a title cannot hide the header.
        lines = islice(filter(str.strip, sample.split("\n")), HEADER_SEARCH_ROWS)
        top = [
            (0, next(csv.reader([x], delimiter=separator, skipinitialspace=True))) for x in lines
        ]
        if (at := header_position(top, is_header)) is not None:
            widths[separator] = len(top[at][1])
    return max(widths, key=widths.__getitem__) if widths else max(SEPARATORS, key=sample.count)


def _grid(name: str, text: str, separator: str) -> list[NumberedCells]:
    """Strict parsing, since a lenient reader lets one stray quote swallow the rows after it."""
    try:
        return list(_parse(name, text, separator))
    except _StrayQuoteError as error:
        line = error.args[0]
    try:
        unpadded = re.sub(rf'" +(?=[{separator}\n]|\Z)', '"', text)
        return list(_parse(name, unpadded, separator))
    except _StrayQuoteError as error:
        line = max(line, error.args[0])
    # Many programs write tab-separated files in which a quote is an ordinary character.
    if separator == "\t" and not re.search(r'(?m)(^|\t)"[^\t"]*(""[^\t"]*)*"(\t|$)', text):
        with suppress(_StrayQuoteError):
            return list(_parse(name, text, separator, quoting=csv.QUOTE_NONE))
    raise HerdError(
        f"{name}, line {line}: a quote opens a cell but does not close it. "
        'Put the whole cell in quotes, and double each quote inside it ("").'
    )


class _StrayQuoteError(Exception):
    """Carries the line on which the broken row starts."""


def _parse(name: str, text: str, separator: str, **style: Any) -> Iterator[NumberedCells]:
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True, **style
    )
    line = 1
    try:
        for count, cells in enumerate(reader, 1):
            if count > limits.MAX_ROWS:
                check_shape(name, count)
            if any(cells):
                yield line, tuple(map(sys.intern, cells))  # most cells of a log are repeats
            line = reader.line_num + 1
    except csv.Error:
        raise _StrayQuoteError(line) from None
