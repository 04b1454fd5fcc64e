"""An interval that covers the truth must also be able to find it."""

import numpy as np
import pandas as pd
import pytest

from herdlib import HerdError, measures
from herdlib.measures.intervals import lumpiness, mean_change


def shares(rng, rate, rows, shape, alike=0.1):
    """Each question's share of its rows. Two rows of one question have the correlation `alike`."""
    size = 1 / alike - 1
    return rng.binomial(rows, rng.beta(rate * size, (1 - rate) * size, shape)) / rows


def intervals(first, second):
    return [mean_change(a - b, lumpiness(a, b)) for a, b in zip(first, second, strict=True)]


def table(first, second):
    rows = [(c, n, x) for c, xs in [("a", first), ("b", second)] for n, x in enumerate(xs)]
    return pd.DataFrame(rows, columns=["condition", "item", "won"])


def test_six_questions_that_all_rise_are_a_difference():
    before = np.array([0.02, 0.0, 0.04, 0.02, 0.05, 0.02])
    rises = np.array([0.15, 0.18, 0.22, 0.27, 0.36, 0.54])
    found = measures.difference(table(before + rises, before), "won", "a", "b")
    assert 0.1 < found.low < measures.mean(rises).low and found.high < 0.5


def test_a_large_effect_on_six_questions_is_nearly_always_found():
    rng, shape = np.random.default_rng(0), (400, 6)
    found = intervals(shares(rng, 0.31, 50, shape), shares(rng, 0.025, 50, shape))
    assert np.mean([x.low > 0 for x in found]) > 0.85


@pytest.mark.parametrize("questions", [3, 6, 12, 50])
@pytest.mark.parametrize("alike", [0.02, 0.3, 0.9])
@pytest.mark.parametrize(("first", "second"), [(0.3, 0.3), (0.3, 0.05), (0.1, 0.01)])
def test_coverage_holds_from_smooth_shares_to_all_or_nothing(questions, alike, first, second):
    rng, shape = np.random.default_rng(0), (400, questions)
    found = intervals(*(shares(rng, rate, 50, shape, alike) for rate in (first, second)))
    assert np.mean([x.low <= first - second <= x.high for x in found]) > 0.91


@pytest.mark.parametrize(("rows", "effect"), [(1, 0.2), (25, 0.1), (25, 0.25)])
def test_the_questions_needed_give_the_power_asked_for(rows, effect):
    rng = np.random.default_rng(0)

    def study(shape):
        return [shares(rng, 0.5 + side * effect / 2, rows, shape) for side in (1, -1)]

    needed = measures.questions_needed(table(*study(600)), "won", "a", "b", effect)
    assert 0.72 < np.mean([x.low > 0 for x in intervals(*study((500, needed)))]) < 0.9


def test_a_pilot_in_which_nothing_changed_still_asks_for_many():
    assert measures.questions_needed(table([0] * 8, [0] * 8), "won", "a", "b", 0.05) > 150


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("won", "a", "b", 10), "0.1 for ten points"),
        (("won", "a", "b", 0.1, 80), "such as 0.8"),
        (("won", "a", "c"), "no condition 'c'"),
        (("win", "a", "b"), "Choose from"),
    ],
)
def test_a_slip_is_named(arguments, message):
    with pytest.raises(HerdError, match=message):
        measures.questions_needed(table([0, 1, 1], [0, 0, 1]), *arguments)
