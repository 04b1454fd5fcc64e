import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import HerdError
from herdlib.sampling import Decoding, Draw, Reading
from tests.helpers import reading

TWO_SPELLINGS = Reading(2, ((0, math.log(0.35)), (1, math.log(0.40)), (0, math.log(0.25))))


def test_spellings_are_added_up():
    assert TWO_SPELLINGS.probabilities() == pytest.approx([0.6, 0.4])


def test_temperature_acts_on_tokens_before_spellings_are_added():
    assert TWO_SPELLINGS.probabilities(Decoding(0.5))[0] == pytest.approx(0.536, abs=5e-4)
    assert TWO_SPELLINGS.probabilities(Decoding(0)) == pytest.approx([0, 1])


def test_temperature_is_applied_once():
    assert reading(0.8, 0.2).probabilities(Decoding(0.5))[0] == pytest.approx(16 / 17)


@pytest.mark.parametrize(("temperature", "expected"), [(1, 0.75), (0.5, 0.9)])
def test_bias_is_added_before_the_temperature(temperature, expected):
    decoding = Decoding(temperature, logit_bias=(0, math.log(3)))
    assert reading(0.5, 0.5).probabilities(decoding)[1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("top_p", "expected"), [(0.5, [0, 1, 0]), (0.51, [0, 0.625, 0.375]), (0.81, [0.2, 0.5, 0.3])]
)
def test_top_p_keeps_the_fewest_tokens_that_reach_it(top_p, expected):
    assert reading(0.2, 0.5, 0.3).probabilities(Decoding(top_p=top_p)) == pytest.approx(expected)


def test_low_label_mass_is_flagged():
    scraps = reading(0.015, 0.005)
    assert scraps.label_mass == pytest.approx(0.02)
    assert scraps.has_low_mass
    assert not reading(0.6, 0.3).has_low_mass


def test_unseen_options_are_named_and_never_made_uniform():
    assert reading(0.9, 0).unseen == (1,)
    assert reading(0, 0).probabilities() is None


@pytest.mark.parametrize(
    "settings",
    [{"temperature": -1}, {"temperature": math.nan}, {"top_p": 0}, {"logit_bias": (math.inf,)}],
)
def test_impossible_decoding_is_refused(settings):
    with pytest.raises(HerdError):
        Decoding(**settings)


@given(
    st.lists(st.tuples(st.integers(0, 3), st.floats(-1e4, 0)), min_size=1, max_size=8),
    st.floats(0, 100),
    st.floats(0.01, 1),
)
def test_any_decoding_gives_a_distribution(tokens, temperature, top_p):
    probabilities = Reading(4, tuple(tokens)).probabilities(Decoding(temperature, top_p))
    assert probabilities.sum() == pytest.approx(1)
    assert (probabilities >= 0).all()


def test_draws_follow_their_weights():
    picks = [Draw(0, "q", trial).pick([0.1, 0, 0.6, 0.3]) for trial in range(10_000)]
    assert np.bincount(picks) / 10_000 == pytest.approx([0.1, 0, 0.6, 0.3], abs=0.015)


def test_every_part_of_a_draw_matters():
    draws = [
        Draw(0, "q"),
        Draw(1, "q"),
        Draw(0, "r"),
        Draw(0, "q", 1),
        Draw(0, "q", 0, 1),
        Draw(0, "q", 0, 0, 1),
    ]
    assert len({draw.integer() for draw in draws}) == 6
