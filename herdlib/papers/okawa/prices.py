"""A user's file of stock prices, and the return of a portfolio."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from herdlib.errors import HerdError
from herdlib.tables import cell_text, read_table, tidy_text
from herdlib.tables.names import best_named

COLUMNS = {
    "stock": ("stock", "ticker", "symbol", "company", "name"),
    "start": ("start", "startprice"),
    "end": ("end", "endprice"),
}
_SUMMARY = re.compile(r"(GRAND |SUB[ -]?|PORTFOLIO )?(TOTALS?|AVERAGE|MEAN|MEDIAN):?")
_NUMBER = re.compile(r"(\d+|\d{1,3}(?P<group>[.,' ])\d{3}(?:(?P=group)\d{3})*)(?:([.,])(\d+))?")


def read_prices(path: str | Path) -> dict[str, float]:
    """Each stock's return, from a table with the columns stock, start and end.

    A row of totals is no stock. It is known by its name or, in any language, as a last row that
    adds up three or more: SUM is also a ticker.
    """
    table = read_table(Path(path).expanduser(), lambda names: _columns_in(names) is not None)
    columns = _columns_in(table.columns)
    if not (columns and table.rows):
        raise HerdError(
            f"{table.name} is not a table of prices. Give it one column each named stock, start "
            "and end, and a row for each stock."
        )
    texts = [row.cells.get(name) for row in table.rows for name in columns[1:]]
    marks = {mark for text in texts if isinstance(text, str) and (mark := _decimal_mark(text))}
    returns: dict[str, float] = {}
    sums = np.zeros(2)
    for row in table.rows:
        try:
            stock = _key(tidy_text(row.cells.get(columns[0])))
            if _SUMMARY.fullmatch(stock):
                continue
            start, end = (_price(row.cells.get(name), marks) for name in columns[1:])
            if (
                row.place == table.rows[-1].place
                and len(returns) > 2
                and np.allclose(sums, (start, end), 1e-4)
            ):
                break
            sums += start, end
            if not (stock and start):
                raise HerdError("give the stock's name, and a start price above 0.")
            if returns.setdefault(stock, end / start - 1) != end / start - 1:
                raise HerdError(f"{stock} has other prices in an earlier row. Keep one row.")
        except HerdError as error:
            raise table.fault(row, error) from None
    return returns


def return_of(stocks: Mapping[str, float], returns: Mapping[str, float]) -> float:
    """The return of a portfolio, given each stock's share. NaN if any stock has no price."""
    gains = [share * returns.get(_key(stock), math.nan) for stock, share in stocks.items()]
    return sum(gains) if gains else math.nan


def unpriced(portfolios: Sequence[Mapping[str, float]], returns: Mapping[str, float]) -> list[str]:
    """The stocks in these portfolios that have no price."""
    return sorted({stock for held in portfolios for stock in held if _key(stock) not in returns})


def _key(stock: str) -> str:
    return " ".join(stock.upper().split())


def _columns_in(names: Sequence[str]) -> list[str] | None:
    found = [best_named(patterns, names) for patterns in COLUMNS.values()]
    return [same[0] for same in found] if all(len(same) == 1 for same in found) else None


def _digits(text: str) -> str:
    spaced = " ".join(cell_text(text).replace("\u2019", "'").split())
    return re.sub(r"^(?:US)?[$€£¥] ?|^[A-Z]{3} | ?(?:[$€£¥]|[A-Z]{3})$", "", spaced)


def _decimal_mark(text: str) -> str | None:
    """The decimal mark of a price that can be read only one way. 1,234 can be read in two."""
    digits = _digits(text)
    match = _NUMBER.fullmatch(digits)
    return None if not match or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else match[3]


def _price(cell: Any, marks: set[str]) -> float:
    digits = _digits(cell_text(cell))
    if re.fullmatch(r"\d([.,]\d+)?[eE][+-]?\d{1,2}", digits):
        return float(digits.replace(",", "."))
    if isinstance(cell, str) and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if len(marks) != 1:
            raise HerdError(f"{digits} may have decimals or thousands. Write it with two decimals.")
        return float(
            digits.replace(",", ".") if digits[-4] in marks else re.sub("[.,]", "", digits)
        )
    match = _NUMBER.fullmatch(digits)
    if not match or len(digits) > 40 or (match[3] and match[3] == match["group"]):
        raise HerdError("a price is missing or is not a number from 0 up. Write it as 123.45.")
    return float(re.sub(r"\D", "", match[1]) + "." + (match[4] or "0"))
