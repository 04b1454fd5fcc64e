"""Okawa's experiments on language models. The rule itself is in `herdlib.ising`."""

from herdlib.papers.okawa.chores import (
    FRESH,
    balanced,
    debate_for,
    favourite,
    name_of,
    neutral_version,
    old_and_fresh,
    scenarios,
    share,
)
from herdlib.papers.okawa.portfolio import (
    FREE_PORTFOLIO,
    REPLY_TOKENS,
    PortfolioDebate,
    one_stock,
    pooled_portfolios,
    require_temperatures,
)
from herdlib.papers.okawa.prices import read_prices, return_of, unpriced
from herdlib.papers.okawa.shortcut import check_turns, sampled_debates

__all__ = [
    "FREE_PORTFOLIO",
    "FRESH",
    "REPLY_TOKENS",
    "PortfolioDebate",
    "balanced",
    "check_turns",
    "debate_for",
    "favourite",
    "name_of",
    "neutral_version",
    "old_and_fresh",
    "one_stock",
    "pooled_portfolios",
    "read_prices",
    "require_temperatures",
    "return_of",
    "sampled_debates",
    "scenarios",
    "share",
    "unpriced",
]
