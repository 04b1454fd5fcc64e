"""How large a study must be to decide."""

import math
from bisect import bisect_left

import pandas as pd
from scipy import special

from herdlib.base.checking import unknown
from herdlib.errors import HerdError
from herdlib.measures.estimates import paired_shares
from herdlib.measures.intervals import SMALLEST_SHARE, change_interval, lumpiness

FEWEST, MOST = 3, 10**9


def questions_needed(
    pilot: pd.DataFrame,
    column: str,
    first: str,
    second: str,
    effect: float = SMALLEST_SHARE,
    power: float = 0.8,
) -> int:
    """How many questions `difference` needs to detect `effect`, with the chance `power`.

    `pilot` is a small run of the same design, with as many trials of each question. `effect` is
    the difference in the rate of `column` that should not be missed: 0.1 for ten points. The
    pilot gives only the spread between questions. Its own effect is too noisy to plan by.
    """
    if not 0 < abs(effect) <= 1:
        raise HerdError(f"The effect is {effect}. Give it as a share, such as 0.1 for ten points.")
    if not 0.5 <= power < 1:
        raise HerdError(f"The power is {power}. Give a chance from 0.5 to below 1, such as 0.8.")
    if column not in pilot:
        raise unknown("column", column, list(map(str, pilot)))
    for name in {first, second} - set(pilot["condition"]):
        raise unknown("condition", name, list(map(str, pilot["condition"].unique())))
    one, other = paired_shares(pilot, column, first, second)
    if not pd.concat([one, other]).dropna().between(0, 1).all():
        raise HerdError(f"The column {column} is no rate. Give one of yes or no, or of shares.")
    if len(gaps := (one - other).dropna()) < FEWEST:
        raise HerdError(f"The pilot has {len(gaps)} usable questions. Run at least {FEWEST}.")

    effect, weight = abs(effect), lumpiness(one, other)
    # A small pilot may see no change at all, and all-or-nothing questions cannot all change a bit.
    spread = (float(gaps.var()) * (len(gaps) - 1) + weight) / (len(gaps) - 1 + weight)
    variance = max(spread, weight * effect * (1 - effect))

    def is_enough(questions: int) -> bool:
        unlucky = effect - float(special.ndtri(power)) * math.sqrt(variance / questions)
        centre, half = change_interval(questions, unlucky, variance, weight)
        return centre > half

    return FEWEST + bisect_left(range(FEWEST, MOST), True, key=is_enough)
