"""Estimates with 95% intervals, from plain numbers. `measures` applies them to the turns table."""

import math
import re
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import special

Z = float(special.ndtri(0.975))
SMALLEST_SHARE = 0.05  # the least change that matters: one answer or debate in twenty
SMALLEST_LOG_ODDS = 0.2  # what moves an even chance by SMALLEST_SHARE


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, from `n` usable rows; `missing` more were unreadable."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    n: int = 0
    missing: int = 0
    p: float = math.nan

    def __format__(self, spec: str) -> str:
        count = f"n = {self.n:,}" + (f", {self.missing:,} more unreadable" if self.missing else "")
        if math.isnan(self.value):
            return f"not measurable ({count})"
        spec = re.sub(r"^(\+?)(?=\.)", r"\1z", spec or ".2f")  # never "-0.00"
        value, low, high = (format(x, spec) for x in (self.value, self.low, self.high))
        interval = "no interval" if math.isnan(self.low) else f"{low} to {high}"
        return f"{value} ({interval}, {count})"

    def __repr__(self) -> str:
        return format(self)

    @property
    def size(self) -> "Estimate":
        """How far it is from zero, on either side."""
        near, far = sorted((abs(self.low), abs(self.high)))
        low = 0.0 if self.low <= 0 <= self.high else near
        return replace(self, value=abs(self.value), low=low, high=far)

    def times(self, factor: float) -> "Estimate":
        """The same in other units. The factor must be positive."""
        value, low, high = (x * factor for x in (self.value, self.low, self.high))
        return replace(self, value=value, low=low, high=high)

    def within(self, least: float, most: float) -> "Estimate":
        """The same, with its interval cut to the values that are possible."""
        low, high = np.clip([self.low, self.high], least, most).tolist()
        return replace(self, low=low, high=high)

    def in_words(self, above: str, below: str, unclear: str) -> str:
        """The phrase that fits the side of zero on which the interval lies, if there is one."""
        if math.isnan(self.low):
            return ""
        return above if self.low > 0 else below if self.high < 0 else unclear

    def minus(self, level: float) -> "Estimate":
        """How far it lies above a fixed number."""
        value, low, high = (x - level for x in (self.value, self.low, self.high))
        return Estimate(value, low, high, self.n, self.missing)


def proportion(successes: float, n: float) -> Estimate:
    """Wilson's interval for independent trials. Unlike the usual one, it is honest at 0 and 1."""
    if not n:
        return Estimate()
    value, shrink = successes / n, 1 + Z**2 / n
    centre = (value + Z**2 / (2 * n)) / shrink
    half = Z * math.sqrt(value * (1 - value) / n + Z**2 / (4 * n**2)) / shrink
    return Estimate(
        value, max(0.0, min(value, centre - half)), min(1.0, max(value, centre + half)), round(n)
    )


def clustered_proportion(successes: Any, sizes: Any) -> Estimate:
    """A rate from each question's successes and rows, with Korn and Graubard's (1998) interval.

    That is the exact binomial interval at the number of independent rows which would give the
    variance between questions, cut further since few questions tell that variance poorly. The
    number is never below that of questions whose rows all agree. Single rows get Wilson's.
    """
    hits, rows = np.asarray(successes, dtype=float), np.asarray(sizes, dtype=float)
    n, questions = float(rows.sum()), len(rows)
    if n == questions:
        return proportion(float(hits.sum()), n)
    value, trials = float(hits.sum()) / n, n**2 / float(rows @ rows)
    if (squares := float(((hits - value * rows) ** 2).sum()) / n**2) > 1e-15:
        variance = squares * questions / (questions - 1)
        shrink = (t_critical(n - 1) / t_critical(questions - 1)) ** 2
        trials = max(trials, min(n, value * (1 - value) / variance) * shrink)
    return Estimate(value, *clopper_pearson(value, trials), round(n))


def clopper_pearson(share: float, trials: float) -> tuple[float, float]:
    hits, misses = share * trials, (1 - share) * trials
    low = float(special.betaincinv(hits, misses + 1, 0.025)) if hits else 0.0
    high = float(special.betaincinv(hits + 1, misses, 0.975)) if misses else 1.0
    return low, high


def t_critical(freedom: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    return float(special.stdtrit(freedom, 0.975))


def mean(values: Any) -> Estimate:
    """The mean of independent values, with Student's interval."""
    given = np.asarray(values, dtype=float)
    sample = given[~np.isnan(given)]
    n, missing = len(sample), len(given) - len(sample)
    # Equal values would give an interval of no width. By the sign test, it takes six to earn that.
    if n < 2 or (n < 6 and np.ptp(sample) < 1e-9):
        return Estimate(float(sample[0]) if n else math.nan, n=n, missing=missing)
    centre, error = float(sample.mean()), float(sample.std(ddof=1)) / math.sqrt(n)
    half = error * t_critical(n - 1)
    p = float(2 * special.stdtr(n - 1, -abs(centre) / error)) if np.ptp(sample) > 1e-9 else math.nan
    return Estimate(centre, centre - half, centre + half, n, missing, p)


def median(values: Any) -> Estimate:
    """The median of independent values, with the sign test's interval. That takes six of them."""
    sample = np.asarray(values, dtype=float)
    if not len(sample):
        return Estimate()
    low, high = scipy.stats.quantile_test(sample).confidence_interval()
    return Estimate(float(np.median(sample)), float(low), float(high), len(sample))


def mean_share(values: Any) -> Estimate:
    """The mean of independent values from 0 to 1. Unlike Student's, its interval leans inward."""
    found = mean(values)
    if found.low == found.high and found.value in (0, 1):  # n alike do not rule out another kind
        low, high = clopper_pearson(found.value, found.n)
        return replace(found, low=low, high=high)
    if not found.high - found.low > 1e-9 or not 0 < found.value < 1:
        return found.within(0, 1)
    variance = float(np.nanvar(np.asarray(values, dtype=float), ddof=1)) / found.n
    trials = found.value * (1 - found.value) / variance * (Z / t_critical(found.n - 1)) ** 2
    low, high = clopper_pearson(found.value, max(found.n, trials))
    return replace(found, low=low, high=high)


def mean_change(changes: Any, lumpiness: float = 1.0) -> Estimate:
    """The mean of independent changes in a share, each from -1 to 1.

    The interval is Agresti and Min's (2005), with Student's quantile. It holds up when the changes
    are few, or when few of them differ from 0, by adding two imagined ones: half of one goes each
    way, and one is a tie. That suits shares of 0 or 1. Finer ones need less, so the imagined
    changes are weighted by the shares' `lumpiness`, and with none the interval is Student's.
    """
    found, gaps = mean(changes), np.asarray(changes, dtype=float)
    if not found.n:
        return found
    centre, half = change_interval(found.n, found.value, float(np.nanvar(gaps)), lumpiness)
    low, high = min(found.value, centre - half), max(found.value, centre + half)
    return replace(found, low=low, high=high).within(-1, 1)


def change_interval(n: int, average: float, variance: float, weight: float) -> tuple[float, float]:
    """The centre and half-width of `mean_change`, from the changes' own mean and variance."""
    size = n + 2 * weight
    centre, square = n * average / size, (n * (variance + average**2) + weight) / size
    return centre, t_critical(size - 1) * math.sqrt((square - centre**2) / (size - 1 + weight))


def lumpiness(*shares: Any) -> float:
    """From 0 to 1, how nearly each question is all or nothing, given its share in each condition.

    It is the square of the part of the rows' variance that lies between questions. One imagined
    all-or-nothing question is added, so that a few questions, or rare events, count as lumpy.
    """
    between = total = 0.25
    for each in (np.asarray(condition, dtype=float) for condition in shares):
        if len(each := each[~np.isnan(each)]):
            between += len(each) * float(each.var())
            total += len(each) * float(each.mean() * (1 - each.mean()))
    return min(1.0, between / total) ** 2


def calibration(outcomes: Any, chances: Any, bins: int = 5) -> tuple[pd.DataFrame, float]:
    """Do yes-or-no outcomes happen as often as predicted? A table by size of chance, and its p.

    The test is a chi-square on each bin's count. It holds even if a chance depends on earlier
    outcomes, as in a debate.
    """
    rows = pd.DataFrame({"outcome": outcomes, "chance": chances}).dropna().astype(float)
    rows["variance"] = rows["chance"] * (1 - rows["chance"])
    groups = rows.groupby((rows["chance"] * bins).astype(int).clip(upper=bins - 1).rename("bin"))
    sums = groups.sum().assign(n=groups.size())
    scores = (sums["outcome"] - sums["chance"]) ** 2 / sums["variance"].clip(lower=1e-12)
    table = pd.DataFrame([asdict(proportion(*pair)) for pair in sums[["outcome", "n"]].to_numpy()])
    table.index = pd.Index(sums["chance"] / sums["n"], name="predicted")
    return table, float(special.chdtrc(len(scores), scores.sum()))
