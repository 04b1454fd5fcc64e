"""The simulation against Mesa, and the time of an exact phase diagram.

    .venv/bin/python bench/physics.py

Exits with 1 if a target is missed. Run it on an idle machine.
"""

import math
import sys
import time
from collections.abc import Callable
from typing import Any, get_args

import click
import mesa
import networkx as nx
import numpy as np

from herdlib import exact_consensus, ising

SIDE, ROUNDS, RUNS, MESA_RUNS = 32, 20, 2000, 10
CONFORMITY, BIAS, TEMPERATURE = 0.25, 0.1, 0.8
TARGET, DIAGRAM_SECONDS = 100, 1.0


class GridVoter(mesa.discrete_space.FixedAgent):  # type: ignore[misc]
    """Written as Mesa's own examples are, with the grid giving the neighbours."""

    opinion = 0

    def choose(self) -> None:
        peer_sum = sum(peer.opinion for peer in self.cell.neighborhood.agents)
        score = CONFORMITY * peer_sum + BIAS / 2
        self.chosen = 1 if self.random.uniform(-1, 1) < math.tanh(score / TEMPERATURE) else -1

    def adopt(self) -> None:
        self.opinion = self.chosen

    def step(self) -> None:
        self.choose()
        self.adopt()


class ListVoter(GridVoter):
    """Keeps its neighbours in a list, which is quicker than asking the grid each time."""

    def choose(self) -> None:
        score = CONFORMITY * sum(peer.opinion for peer in self.peers) + BIAS / 2
        self.chosen = 1 if self.random.uniform(-1, 1) < math.tanh(score / TEMPERATURE) else -1


def mesa_group(seed: int, kind: Any) -> Any:
    model = mesa.Model(seed=seed)
    grid = mesa.discrete_space.OrthogonalVonNeumannGrid((SIDE, SIDE), True, random=model.random)
    voters = {cell: kind(model) for cell in grid.all_cells}
    for cell, voter in voters.items():
        voter.cell, voter.peers = cell, [voters[other] for other in cell.neighborhood]
    model.agents.do("choose").do("adopt")
    return model.agents


def mesa_sweep(schedule: str, kind: Any) -> tuple[float, float]:
    """Updates a second, without the time to set up, and the mean final opinion."""
    groups = [mesa_group(seed, kind) for seed in range(MESA_RUNS)]
    start = time.perf_counter()
    for agents in groups:
        for _ in range(ROUNDS):
            if schedule == "all at once":
                agents.do("choose").do("adopt")
            else:
                agents.shuffle_do("step")
    rate = MESA_RUNS * ROUNDS * SIDE**2 / (time.perf_counter() - start)
    return rate, float(np.mean([agents.get("opinion") for agents in groups]))


def our_sweep(schedule: ising.Schedule) -> tuple[float, float]:
    """The same, with the time to set up and to keep every round."""
    graph = nx.grid_2d_graph(SIDE, SIDE, periodic=True)
    start = time.perf_counter()
    opinions = ising.simulate(
        graph, conformity=CONFORMITY, bias=BIAS, temperature=TEMPERATURE, rounds=ROUNDS, runs=RUNS,
        schedule=schedule,
    )  # fmt: skip
    return RUNS * ROUNDS * SIDE**2 / (time.perf_counter() - start), float(opinions[:, -1].mean())


def best(sweep: Callable[..., tuple[float, float]], *settings: Any) -> tuple[float, float]:
    return max(sweep(*settings) for _ in range(3))


@click.command(help=__doc__)
def main() -> None:
    missed = False
    for schedule in get_args(ising.Schedule):
        (ours, our_mean), (theirs, their_mean), (tuned, _) = (
            best(our_sweep, schedule),
            best(mesa_sweep, schedule, GridVoter),
            best(mesa_sweep, schedule, ListVoter),
        )
        print(
            f"{schedule}: {ours / 1e6:.0f} million updates/s against Mesa's {theirs / 1e6:.2f}, or "
            f"{ours / theirs:.0f}x (target {TARGET}x); {ours / tuned:.0f}x with neighbours in "
            f"lists. Mean opinions {our_mean:.2f} and {their_mean:.2f}"
        )
        missed |= ours < TARGET * theirs or abs(our_mean - their_mean) > 0.06

    start = time.perf_counter()
    biases, temperatures = np.linspace(0, 1, 50)[:, None], np.linspace(0.05, 2, 50)
    exact_consensus(11, conformity=0.1, bias=biases, temperature=temperatures, rounds=10)
    seconds = time.perf_counter() - start
    print(f"50 x 50 exact diagram for 11 agents: {seconds:.2f} s (target {DIAGRAM_SECONDS:g} s)")
    sys.exit(missed or seconds > DIAGRAM_SECONDS)


if __name__ == "__main__":
    main()
