import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import HerdError, ising, mean_field

ANY_SIZE = st.floats(allow_nan=False, allow_infinity=False)


def test_the_worked_example():
    rule = {"coupling": 1.5, "bias": 0.08, "rounds": 3}
    path = mean_field(0.04, temperature=0.35, **rule)
    assert path == pytest.approx([0.04, 0.2782, 0.8634, 0.9990], abs=5e-5)
    assert mean_field(0.04, temperature=1.5, **rule)[-1] == pytest.approx(0.1191, abs=5e-5)
    assert mean_field(0.04, temperature=1.8, **rule)[-1] == pytest.approx(0.0790, abs=5e-5)


@pytest.mark.parametrize(("coupling", "settled"), [(1.0, 0.8294), ([1.6, 0.4], 0.6108)])
def test_a_mixture_settles_lower(coupling, settled):
    rule = {"coupling": coupling, "bias": 0.002, "temperature": 0.7}
    points = ising.fixed_points(**rule)
    assert [point.stable for point in points] == [True, False, True]
    assert points[-1].opinion == pytest.approx(settled, abs=5e-5)
    assert mean_field(0, rounds=500, **rule)[-1] == pytest.approx(points[-1].opinion)


def test_shares_weigh_the_kinds():
    rule = {"bias": 0.1, "temperature": 0.7, "rounds": 4}
    assert mean_field(0.1, coupling=[2, 0], shares=[2, 1], **rule) == pytest.approx(
        mean_field(0.1, coupling=[2, 2, 0], **rule)
    )


@pytest.mark.parametrize(
    ("coupling", "bias", "temperature", "expected"),
    [
        (0.999, 0, 1, [(0, True)]),
        (1, 0, 1, [(0, True)]),
        (1 + 1e-8, 0, 1, [(-(3e-8**0.5), True), (0, False), (3e-8**0.5, True)]),
        (1, 0, 0, [(-1, True), (0, False), (1, True)]),
        (1, 0.2, 0, [(-1, True), (1, True)]),
        (1e300, 0, 1, [(-1, True), (0, False), (1, True)]),
        (-2, 0, 1, [(0, False)]),
    ],
)
def test_fixed_points_at_the_limits(coupling, bias, temperature, expected):
    points = ising.fixed_points(coupling=coupling, bias=bias, temperature=temperature)
    assert [point.opinion for point in points] == pytest.approx([m for m, _ in expected], abs=1e-7)
    assert [point.stable for point in points] == [stable for _, stable in expected]


@given(st.floats(-1, 1), ANY_SIZE, ANY_SIZE, ANY_SIZE.map(abs))
def test_any_finite_settings_give_a_mirrored_opinion(m0, coupling, bias, temperature):
    rule = {"coupling": coupling, "temperature": temperature, "rounds": 3}
    path = mean_field(m0, bias=bias, **rule)
    assert (abs(path) <= 1).all()
    assert path == pytest.approx(-mean_field(-m0, bias=-bias, **rule))


@pytest.mark.parametrize(
    "bad",
    [
        *({"m0": 2}, {"m0": np.nan}, {"coupling": np.inf}, {"temperature": -1}, {"rounds": -1}),
        *({"bias": "x"}, {"coupling": [1, 2], "bias": [1, 2, 3]}, {"shares": [0]}),
    ],
)
def test_impossible_settings_are_refused(bad):
    with pytest.raises(HerdError):
        mean_field(**{"m0": 0, "coupling": 1, "bias": 0, "temperature": 1, "rounds": 1} | bad)
