from itertools import permutations, product

import networkx as nx
import numpy as np
import pytest

from herdlib import HerdError, ising


def test_all_at_once_matches_the_exact_chain():
    for temperature, exact in [(0.5, 0.953047), (1.5, 0.316294)]:
        opinions = ising.simulate(
            nx.complete_graph(11), conformity=0.1, bias=0.1, temperature=temperature,
            rounds=10, runs=20_000, schedule="all at once",
        )  # fmt: skip
        assert abs(opinions[:, -1].mean(axis=1)).mean() == pytest.approx(exact, abs=0.006)


@pytest.mark.parametrize("few_peers", [0, 6], ids=["in turn", "in waves"])
def test_one_at_a_time_matches_enumeration(monkeypatch, few_peers):
    monkeypatch.setattr(ising.simulation, "FEW_PEERS", few_peers)
    graph, biases = nx.path_graph(3), [0.6, 0.0, -0.3]

    def chance(agent, opinion, peer_sum):
        return 1 / (1 + np.exp(-opinion * (2 * 0.7 * peer_sum + biases[agent]) / 0.8))

    states = list(product((-1, 1), repeat=3))
    exact = dict.fromkeys(states, 0.0)
    for start, end, order in product(states, states, permutations(range(3))):
        weight, now = np.prod([chance(i, start[i], 0) for i in range(3)]) / 6, list(start)
        for agent in order:
            weight *= chance(agent, end[agent], sum(now[peer] for peer in graph[agent]))
            now[agent] = end[agent]
        exact[end] += weight
    ends = ising.simulate(
        graph, conformity=0.7, bias=biases, temperature=0.8, rounds=1, runs=60_000
    )[:, -1]
    assert [(ends == state).all(axis=1).mean() for state in states] == pytest.approx(
        list(exact.values()), abs=0.007
    )


def test_temperature_zero_follows_the_score_and_splits_ties():
    assert ising.expected_opinion([-1, 0, 1], conformity=1, bias=0, temperature=0).tolist() == [
        -1,
        0,
        1,
    ]
    alone = ising.simulate(nx.empty_graph(1), conformity=1e300, bias=1, temperature=0, rounds=3)
    assert (alone == 1).all()


def test_the_groups():
    assert nx.is_isomorphic(ising.peer_graph("lattice", 36), nx.grid_2d_graph(6, 6))
    assert sorted(ising.peer_graph("lattice", 5).edges) == [(0, 1), (0, 3), (1, 2), (1, 4), (3, 4)]
    assert np.count_nonzero(ising.mostly_biased(20, 0.26)) == 14
    assert ising.critical_temperature("lattice", 36, 1) == pytest.approx(2.269, abs=1e-3)
    assert ising.critical_temperature("all-to-all", 20, 1 / 19) == pytest.approx(1)


def test_a_lattice_orders_at_onsagers_temperature():
    """Binder's cumulant of a periodic square lattice is 0.61 at the critical point, at any size."""

    def cumulant(side, temperature):
        m = ising.simulate(
            nx.grid_2d_graph(side, side, periodic=True), conformity=0.5, bias=0, start=1,
            temperature=0.5 * temperature, rounds=600, runs=300,
        )[:, 200:].mean(axis=2)  # fmt: skip
        return 1 - (m**4).mean() / (3 * (m**2).mean() ** 2)

    assert cumulant(12, 2.15) > cumulant(6, 2.15)
    assert cumulant(12, 2.4) < cumulant(6, 2.4)
    assert cumulant(12, 2.269) == pytest.approx(0.611, abs=0.012)


@pytest.mark.parametrize("schedule", ["one at a time", "all at once"])
def test_each_agent_has_its_own_settings_and_hears_its_own_edges(schedule):
    graph = nx.DiGraph([("copier", "leader"), ("rebel", "leader"), ("leader", "leader")])
    graph.add_node("coin")
    ends = ising.simulate(
        graph, conformity=[1, 9, -1, 1], bias=[0, -1, 0, 1], temperature=[0, 0, 0, 1],
        rounds=2, runs=20_000, schedule=schedule,
    )[:, -1]  # fmt: skip
    assert ends.mean(axis=0) == pytest.approx([-1, -1, 1, np.tanh(0.5)], abs=0.02)


@pytest.mark.parametrize("schedule", ["one at a time", "all at once"])
@pytest.mark.parametrize("agents", [128, 129, 300])
def test_counting_many_peers_does_not_overflow(agents, schedule):
    settings = {"conformity": 1, "bias": 0, "temperature": 0, "rounds": 1, "start": 1}
    assert (ising.simulate(nx.complete_graph(agents), schedule=schedule, **settings) == 1).all()


def test_top_p_matches_the_exact_chain():
    rule = {"conformity": 0.15, "bias": 0.1, "temperature": 1, "top_p": 0.7}
    exact = ising.consensus([ising.ising_kind(6, peers=5, **rule)], 4)
    ends = ising.simulate(
        nx.complete_graph(6), rounds=4, runs=20_000, schedule="all at once", **rule
    )[:, -1]
    assert abs(ends.mean(axis=1)).mean() == pytest.approx(exact, abs=0.01)
    leans = ising.expected_opinion([0, 1, 2], conformity=0.3, bias=0, temperature=1, top_p=0.7)
    assert leans == pytest.approx([0, np.tanh(0.3), 1])


def test_a_random_graph_has_its_density():
    assert nx.density(ising.random_graph(300, 0.2)) == pytest.approx(0.2, abs=0.01)
    assert [nx.density(ising.random_graph(5, rho)) for rho in (0, 1)] == [0, 1]


@pytest.mark.parametrize(
    "bad",
    [
        *({"temperature": -1}, {"bias": np.nan}, {"bias": [1, 2, 3]}, {"top_p": 0}),
        *({"runs": 0}, {"runs": 10**12}, {"rounds": 1.5}, {"schedule": "random"}),
    ],
)
def test_impossible_settings_are_refused(bad):
    with pytest.raises(HerdError):
        ising.simulate(
            nx.path_graph(2), **{"conformity": 1, "bias": 0, "temperature": 1, "rounds": 1} | bad
        )
