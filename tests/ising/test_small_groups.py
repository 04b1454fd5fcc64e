from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import HerdError, exact_consensus, ising

ANY_SIZE = st.floats(allow_nan=False, allow_infinity=False)
CHANCE = st.floats(0, 1)


def test_the_check_values_singly_and_as_a_grid():
    rule = {"conformity": 0.1, "rounds": 10}
    one = exact_consensus(11, bias=0.1, temperature=0.5, **rule)
    assert isinstance(one, float) and one == pytest.approx(0.953047, abs=1e-6)
    grid = exact_consensus(11, bias=[[0], [0.1], [1]], temperature=[0.5, 1.5], **rule)
    assert grid[1] == pytest.approx([0.953047, 0.316294], abs=1e-6)


def enumerated(kinds, rounds):
    """Follow every agent by name, and every sample of peers that it might hear."""
    agents = [kind for kind in kinds for _ in range(kind.agents)]
    states = list(product((0, 1), repeat=len(agents)))

    def spread(chances):
        return [np.prod(np.where(state, chances, 1 - np.array(chances))) for state in states]

    def chance(agent, state):
        others, curve = state[:agent] + state[agent + 1 :], agents[agent].curve
        return np.mean([curve[sum(heard)] for heard in combinations(others, len(curve) - 1)])

    step = [spread([chance(agent, state) for agent in range(len(agents))]) for state in states]
    end = spread([kind.start for kind in agents]) @ np.linalg.matrix_power(step, rounds)
    return np.bincount([sum(state) for state in states], end)


@given(st.data(), st.lists(st.integers(1, 3), min_size=1, max_size=2), st.integers(0, 3))
def test_any_curves_match_enumeration(data, sizes, rounds):
    curves = st.lists(CHANCE, min_size=1, max_size=sum(sizes))
    kinds = [ising.Kind(size, data.draw(CHANCE), data.draw(curves)) for size in sizes]
    assert ising.final_split(kinds, rounds) == pytest.approx(enumerated(kinds, rounds), abs=1e-10)


@pytest.mark.parametrize(
    ("agents", "conformity", "bias", "temperature", "expected"),
    [
        (1, 5, 0, 1, 1),
        (8, 0.1, 1e-9, 0, 1),
        (3, 0, 0, 0, 0.5),  # three coins
        (2, 1e308, 0, 1e-308, 0.5),  # two who differ swap for ever
        (9, 1e308, 0, 1, 1),
    ],
)
def test_the_limits(agents, conformity, bias, temperature, expected):
    rule = {"conformity": conformity, "bias": bias, "temperature": temperature}
    assert exact_consensus(agents, rounds=200, **rule) == pytest.approx(expected)


def test_a_thousand_agents_are_near_the_mean_field():
    exact = exact_consensus(1000, conformity=1 / 999, bias=0.002, temperature=0.7, rounds=100)
    assert exact == pytest.approx(0.829, abs=0.003)


@given(st.integers(1, 12), ANY_SIZE, ANY_SIZE, ANY_SIZE.map(abs))
def test_any_finite_settings_give_a_consensus_on_either_side(agents, conformity, bias, temperature):
    rule = {"conformity": conformity, "temperature": temperature, "rounds": 3}
    found = exact_consensus(agents, bias=bias, **rule)
    assert 0 <= found <= 1
    assert found == pytest.approx(exact_consensus(agents, bias=-bias, **rule), abs=1e-9)


@pytest.mark.parametrize(
    "bad",
    [
        *({"agents": 0}, {"agents": 2.5}, {"agents": 10**9}, {"rounds": -1}, {"temperature": -1}),
        *({"conformity": np.inf}, {"agents": 1000, "bias": np.zeros(100)}),
        {"bias": [1, 2], "temperature": [1, 2, 3]},
    ],
)
def test_impossible_settings_are_refused(bad):
    usual = {"agents": 3, "conformity": 1, "bias": 0, "temperature": 1, "rounds": 1}
    with pytest.raises(HerdError):
        exact_consensus(**usual | bad)
