"""The curve's fit and its theory, against known answers."""

import math
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from herdlib import HerdError, ising
from herdlib.papers import forces, shipped
from herdlib.papers.de_marzo import names
from herdlib.papers.de_marzo.records import shipped_summary
from herdlib.papers.de_marzo.summaries import tipping_point
from herdlib.papers.de_marzo.theory import can_lock, chance, fit_curve, largest_bias, sweep
from herdlib.widgets import Hysteresis

SPLITS = np.linspace(-0.9, 0.9, 13)


@given(st.floats(0.2, 8), st.floats(-2, 2))
def test_the_curve_is_okawas_rule_and_its_fit_is_exact(force, bias):
    okawa = ising.next_opinion(SPLITS, coupling=0.2 * force, bias=0.2 * bias, temperature=0.2)
    assert 2 * chance(SPLITS, force, bias) - 1 == pytest.approx(okawa)
    fit = fit_curve(SPLITS, (1 + okawa) / 2, 100)
    assert (fit.force.value, fit.bias, fit.gap) == pytest.approx((force, bias, 0), abs=1e-3)


def test_the_interval_of_a_force_covers_the_truth():
    draws = np.random.default_rng(0).binomial(100, chance(SPLITS, 3, 1), (150, len(SPLITS)))
    fitted = [fit_curve(SPLITS, counts / 100, 100).force for counts in draws]
    assert np.mean([force.low < 3 < force.high for force in fitted]) > 0.93
    assert np.mean([force.high - force.low for force in fitted]) < 1.5


@given(st.floats(0, 8), st.floats(-8, 8))
def test_a_group_can_lock_where_the_map_has_two_stable_points(force, bias):
    assume(abs(abs(bias) - largest_bias(force)) > 0.02)
    points = ising.fixed_points(coupling=force, bias=bias, temperature=1)
    ends = sweep(force, bias, [-1e6, 0])[-1], sweep(force, bias, [1e6, 0])[-1]
    assert can_lock(force, bias) == (sum(point.stable for point in points) == 2)
    assert can_lock(force, bias) == (ends[0] * ends[1] < 0)


def test_an_agent_that_always_follows_is_turned_by_a_stubborn_majority():
    counts = np.arange(-60, 61)
    assert tipping_point(counts, sweep(1e4, 0, counts)) == 50
    assert tipping_point(counts[::-1], sweep(1e4, 0, counts[::-1], agents=20)) == -20
    assert math.isnan(tipping_point(counts[:80], sweep(1e4, 0, counts[:80])))
    assert math.isnan(tipping_point([-1, 0, 1], [1, 1, 1]))


def test_every_published_source_has_its_forces():
    published = forces.published().values()
    assert [len(own) for own in published] == [10, 9, 4, 1, 2]
    named = {name: force for own in published for name, force in own.items()}
    assert len(named) == 26
    assert all(force.low < force.value < force.high for force in named.values())
    assert named["People, as a class"].value == pytest.approx(0.54, abs=0.005)


def test_the_parameters_offer_the_models_and_pairs_that_ship():
    sweeps = shipped_summary().sweeps
    assert set(get_args(names.OpinionModel)) == set(sweeps["model"])
    assert set(get_args(names.MildPair)) == set(sweeps["pair"]) == set(names.MILD_PAIRS)
    with pytest.raises(HerdError, match="Give one of these pairs: morning person"):
        Hysteresis(shipped_summary(), "Qwen3-32B", "cats")


def test_results_of_another_version_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "DATA", tmp_path)
    table = pd.DataFrame({"name": ["é", "b"], "x": [0.25, math.nan]})
    shipped.Shipped("x.json", 1, "maker").write({"t": table}, "theirs")
    pd.testing.assert_frame_equal(shipped.Shipped("x.json", 1, "maker").read()["t"], table)
    with pytest.raises(HerdError, match="herdlib record maker"):
        shipped.Shipped("x.json", 2, "maker").read()
