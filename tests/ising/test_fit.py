import numpy as np
import pytest

from herdlib import HerdError, ising

SUMS = np.arange(-7, 8, 2)


def test_a_line_is_recovered_and_a_bend_lowers_the_fit():
    fit = ising.fit_log_odds(SUMS, (2 * 0.3 * SUMS - 0.2) / 0.5, temperature=0.5)
    assert (fit.conformity.value, fit.bias.value, fit.r_squared) == pytest.approx((0.3, -0.2, 1))
    assert ising.fit_log_odds(SUMS, SUMS**2).r_squared == pytest.approx(0)
    assert ising.fit_log_odds(SUMS, np.ones(8)).conformity.value == pytest.approx(0)


def test_intervals_from_choices_cover_the_truth_and_the_test_keeps_its_level():
    rng, chances = np.random.default_rng(0), 1 / (1 + np.exp(-(2 * 0.1 * SUMS + 0.3) / 0.8))
    fits = [
        ising.fit_choices(SUMS, rng.binomial(50, chances) / 50, trials=50, temperature=0.8)
        for _ in range(300)
    ]
    for outcomes in (
        [fit.conformity.low < 0.1 < fit.conformity.high for fit in fits],
        [fit.bias.low < 0.3 < fit.bias.high for fit in fits],
        [fit.p > 0.05 for fit in fits],
    ):
        assert np.mean(outcomes) == pytest.approx(0.95, abs=0.035)


def test_a_majority_follower_fails_the_goodness_of_fit():
    assert ising.fit_choices(SUMS, np.where(SUMS > 0, 0.8, 0.2), trials=100).p < 0.001


def test_repeating_a_question_does_not_narrow_the_interval():
    def width(repeats):
        sums, questions = np.tile(SUMS, 3 * repeats), np.tile(np.repeat([1, 2, 3], 8), repeats)
        found = ising.fit_log_odds(sums, 0.2 * questions * sums, questions=questions).conformity
        return found.high - found.low

    assert width(20) == pytest.approx(width(1), rel=0.03)


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: ising.fit_choices(SUMS, SUMS > 0),
        lambda: ising.fit_choices(SUMS, np.ones(8)),
        lambda: ising.fit_choices(SUMS, SUMS),
        lambda: ising.fit_log_odds([1, 1, 1], [0, 1, 2]),
        lambda: ising.fit_log_odds([1, 2, 3], [0, 1, np.inf]),
        lambda: ising.fit_log_odds(SUMS, SUMS, temperature=0),
    ],
)
def test_what_has_no_estimate_is_an_error(attempt):
    with pytest.raises(HerdError):
        attempt()
