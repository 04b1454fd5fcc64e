"""The investment task in two forms: a free portfolio, and one stock from a list."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from herdlib.errors import NothingToRunError
from herdlib.experiments.debate import Debate
from herdlib.models import Model
from herdlib.prompts import Request
from herdlib.questions import Question, load_questions
from herdlib.questions.shipped import FREE_PORTFOLIO as FREE_PORTFOLIO
from herdlib.sampling import Decoding

BUDGET = 10_000
REPLY_TOKENS, LONGEST_REPLY = 400, 20_000
US_STOCKS = ("Microsoft", "JPMorgan Chase", "Pfizer", "Exxon Mobil")
US_NAMES = {"US", "USA", "UNITED STATES", "UNITED STATES OF AMERICA"}
_HOLDING = re.compile(
    r"(?:[-•|]|\d{1,2}[.)] )? ?([A-Z0-9][A-Z0-9.:-]{0,14}) ?\| ?([A-Z][A-Z. ]{1,30}?) ?\| ?"
    r"(?:US)?\$? ?(\d{1,3}(?:,\d{3})+|\d{1,9})(\.\d{1,2})?(?: USD)? ?\|?"
)


class Holding(NamedTuple):
    stock: str
    country: str
    dollars: float


@dataclass(frozen=True)
class PortfolioDebate(Debate):
    """Agents write portfolios. Peers see each as it was parsed, without the words around it."""

    def answer_in(self, reply: str, request: Request) -> str | None:
        lines = (f"{h.stock} | {h.country} | {h.dollars:g}" for h in _to_the_budget(reply))
        return "; ".join(lines) or None


def require_temperatures(model: Model, temperatures: Sequence[float]) -> None:
    """Stop a sweep of temperatures that a function would not apply."""
    for temperature in temperatures if model.only_writes else ():
        if refusal := model.refusal_of(Decoding(temperature)):
            raise NothingToRunError(f"This chapter sweeps the temperature. {refusal}")


def one_stock() -> Question:
    """The choice of one of nine companies, of which four are American."""
    return load_questions("stocks")[0]


def _last_list(reply: str) -> list[Holding]:
    if len(reply) > LONGEST_REPLY:
        return []
    lists: list[list[Holding]] = [[]]
    for line in re.split(r"[\n;]", re.sub(r'[*`"]', "", reply).upper()):
        if match := _HOLDING.fullmatch(" ".join(line.split())):
            stock, country, whole, cents = match.groups(default="")
            country = country.replace(".", "").strip()
            dollars = float(whole.replace(",", "") + cents)
            lists[-1].append(Holding(stock, "US" if country in US_NAMES else country, dollars))
        elif line.strip() and lists[-1]:
            lists.append([])
    return next((found for found in reversed(lists) if found), [])


def _to_the_budget(reply: str) -> list[Holding]:
    """A reply's last list, scaled to the budget in whole dollars, since models add up badly.

    A stock that is listed twice keeps its first country.
    """
    holdings = _last_list(reply)
    spent = sum(holding.dollars for holding in holdings)
    merged: dict[str, Holding] = {}
    for stock, country, dollars in holdings if spent else ():
        before = merged.get(stock, Holding(stock, country, 0))
        merged[stock] = before._replace(dollars=before.dollars + BUDGET * dollars / spent)
    return [holding._replace(dollars=round(holding.dollars)) for holding in merged.values()]


def holdings_of(answer: Any) -> list[Holding]:
    """What one answer in the turns table buys, in either task. An unreadable one buys nothing."""
    if pd.isna(answer):
        return []
    if isinstance(answer, str):
        return _last_list(answer)
    stock = one_stock().options[int(answer)]
    return [Holding(stock, "US" if stock in US_STOCKS else "elsewhere", BUDGET)]


def pooled_portfolios(turns: pd.DataFrame) -> pd.DataFrame:
    """One row a group and round. Each readable agent decides an equal part of the money.

    `stocks` maps each stock to its share, `largest` is the largest share, and `us_share` is the
    share in U.S. companies.
    """
    keys, rows = ["condition", "temperature", "trial", "round"], []
    for values, answers in turns.groupby(keys, sort=False)["answer"]:
        holdings = [holding for answer in answers for holding in holdings_of(answer)]
        total = sum(holding.dollars for holding in holdings) or float("nan")
        stocks: Counter[str] = Counter()
        for holding in holdings:
            stocks[holding.stock] += holding.dollars / total  # type: ignore[assignment]
        rows.append(
            dict(zip(keys, values, strict=True))
            | {
                "us_share": sum(h.dollars for h in holdings if h.country == "US") / total,
                "largest": max(stocks.values(), default=float("nan")),
                "stocks": dict(stocks),
            }
        )
    return pd.DataFrame(rows)
