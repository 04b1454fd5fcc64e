"""Whether a log's first round looks as if its agents had heard each other.

A round is by definition answered side by side, but a round robin is often numbered in the same way.
No test can rule that out, and like agents can look as if they copied. So a sign only makes us ask.
"""

from statistics import NormalDist

import numpy as np
import pandas as pd

from herdlib.logs.judges import titled
from herdlib.logs.marking import FEWEST_DEBATES
from herdlib.logs.outcomes import CONTROLS
from herdlib.measures.agents import is_right
from herdlib.measures.turns import RUN

MOST_ITEMS, FALSE_ALARMS = 2000, 0.05


def sign_of_copying(turns: pd.DataFrame) -> str | None:
    """`turns` are in the order of the log."""
    is_first = turns["round"] == turns["round"].min()
    first = turns[is_first & turns["answer"].notna() & ~turns["condition"].isin(CONTROLS)]
    if is_first.all() or len(first) < 2 * FEWEST_DEBATES:
        return None
    first = first[(first["item"].factorize()[0] < MOST_ITEMS) & ~first["agent"].isin(titled(first))]
    signs = (_sign(rows) for _, rows in first.groupby("condition", sort=False))
    return next(filter(None, signs), None)


def _sign(first: pd.DataFrame) -> str | None:
    debate = first.groupby(RUN, sort=False).ngroup()
    votes = debate.groupby([debate, first["answer"]]).transform("size")
    size, most = (votes.groupby(debate).transform(x) for x in ("size", "max"))
    if debate[size > 1].nunique() < FEWEST_DEBATES:
        return None
    right = is_right(first["answer"], first["gold"]).astype("boolean")
    split, wrong = (
        debate[x].nunique() for x in (most < size, (votes > 1) & (votes == size) & ~right)
    )
    if wrong > split or (not split and right.isna().any()):
        return "Its first answers seldom differ, even when they may be wrong."
    side = right.fillna(first["answer"] == first["answer"].mode()[0]).astype(bool)
    outvoted = pd.DataFrame({"one": (votes < most) & side, "other": (votes < most) & ~side})
    # Agents may take turns to open. Rows can show that only if each debate's lie together.
    places = [debate.groupby(debate).cumcount()] if debate.is_monotonic_increasing else []
    if any(_one_is_followed(outvoted, seats) for seats in [first["agent"], *places]):
        return "In its first round, some agents side with each other more than the rest do."
    return None


def _one_is_followed(outvoted: pd.DataFrame, seats: "pd.Series[int]") -> bool:
    """An agent who is copied is outvoted less often than another, both when right and when wrong.

    One who is only better is outvoted less when wrong, but more when right.
    """
    by_seat = outvoted.groupby(seats)
    turns = by_seat.size().to_numpy()[:, None]
    rates = by_seat.mean().to_numpy()
    if not 2 < len(rates) <= MOST_ITEMS // 10:
        return False
    gaps, variances = rates[:, None] - rates, (rates / turns)[:, None] + rates / turns
    critical = NormalDist().inv_cdf(1 - FALSE_ALARMS / (len(rates) * (len(rates) - 1)))
    is_clear = gaps.sum(axis=2) > critical * np.sqrt(variances.sum(axis=2))
    return bool((is_clear & (gaps > np.sqrt(variances)).all(axis=2)).any())
