"""Intervals that a decision rests on: wide enough for a rare kind of item, or for a best pick."""

import math
from dataclasses import replace
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from herdlib.measures.intervals import Estimate, Z


def bounded_mean(
    values: Any, least: float = 0, most: float = 1, *, items: int | None = None
) -> Estimate:
    """The mean of independent values, with an interval that allows for a kind of item not yet seen.

    Each end is the 97.5th percentile of the mean under random (Dirichlet) weights, after one more
    item is added at `most`, or at `least`. For values of 0 and 1 that is the exact binomial
    interval. With `items`, it is the interval that so many items like these would give.
    """
    sample = np.asarray(values, dtype=float)
    sample = sample[~np.isnan(sample)]
    if not (n := len(sample)):
        return Estimate()
    weight, value = (items or n) / n, float(np.clip(sample.mean(), least, most))
    low, high = -_upper_end(-sample, -least, weight), _upper_end(sample, most, weight)
    return Estimate(value, max(least, min(low, value)), min(most, max(high, value)), n)


def among(change: Estimate, comparisons: int) -> Estimate:
    """A change in a share, with its interval widened by Bonferroni's correction."""
    wider = NormalDist().inv_cdf(1 - 0.025 / max(comparisons, 1)) / Z
    low, high = (change.value + wider * (end - change.value) for end in (change.low, change.high))
    return replace(change, low=low, high=high).within(-1, 1)


def _upper_end(sample: NDArray[np.float64], extra: float, weight: float) -> float:
    """From the weighted mean's first three moments, by Wilson and Hilferty's cube."""
    values, weights = np.append(sample, extra), np.append(np.full(len(sample), weight), 1)
    total = float(weights.sum())
    centre = float(weights @ values) / total
    second, third = (float(weights @ (values - centre) ** power) / total for power in (2, 3))
    if second < 1e-18:
        return centre
    error = math.sqrt(second / (total + 1))
    skew = 2 * third / ((total + 1) * (total + 2)) / error**3
    step = Z / 6 - skew / 36
    return centre + error * 2 * step * (3 + 3 * skew * step + (skew * step) ** 2)
