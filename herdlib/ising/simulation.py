"""Many runs of the Ising rule at once."""

import math
from typing import Literal

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray

from herdlib.errors import HerdError

Schedule = Literal["one at a time", "all at once"]


def lean(
    peer_sum: ArrayLike, *, conformity: ArrayLike, bias: ArrayLike, temperature: float
) -> NDArray[np.float64]:
    """An agent's expected opinion: tanh((conformity * peer_sum + bias / 2) / temperature)."""
    score = np.multiply(conformity, peer_sum, dtype=float) + np.divide(bias, 2)
    if temperature == 0:
        return np.asarray(np.sign(score))
    with np.errstate(over="ignore"):
        return np.asarray(np.tanh(score / temperature))


def simulate(
    graph: nx.Graph,
    *,
    conformity: ArrayLike,
    bias: ArrayLike,
    temperature: float,
    rounds: int,
    runs: int = 1,
    schedule: Schedule = "one at a time",
    seed: int = 0,
) -> NDArray[np.int8]:
    """Opinions, of shape (runs, rounds + 1, agents). Round 0 is drawn from the bias alone.

    `conformity` and `bias` are one number, or one for each node in the graph's order.
    "One at a time" updates every agent once a round, in a new random order.
    """
    agents = len(graph)
    if not 0 <= temperature < math.inf or rounds < 0 or min(agents, runs) < 1:
        raise HerdError("Give a temperature and rounds from 0 up, and at least one agent and run.")
    conformities, biases = np.broadcast_to(conformity, agents), np.broadcast_to(bias, agents)
    if not (np.isfinite(conformities).all() and np.isfinite(biases).all()):
        raise HerdError("Give finite numbers for conformity and bias.")
    rng, peers = np.random.default_rng(seed), _peer_table(graph)
    every_run, everyone = np.arange(runs), np.tile(np.arange(agents), (runs, 1))

    def draw(who: NDArray[np.int64], peer_sum: ArrayLike) -> NDArray[np.int64]:
        leans = lean(
            peer_sum, conformity=conformities[who], bias=biases[who], temperature=temperature
        )
        return np.where(rng.uniform(-1, 1, who.shape) < leans, 1, -1)

    # The last column stays 0. Agents with few peers point their spare places at it.
    opinions = np.zeros((runs, agents + 1), dtype=np.int8)
    opinions[:, :-1] = draw(everyone, 0)
    history = [opinions[:, :-1].copy()]
    for _ in range(rounds):
        if schedule == "all at once":
            opinions[:, :-1] = draw(everyone, opinions[:, peers].sum(axis=2))
        else:
            for who in rng.permuted(everyone, axis=1).T:
                opinions[every_run, who] = draw(
                    who, opinions[every_run[:, None], peers[who]].sum(axis=1)
                )
        history.append(opinions[:, :-1].copy())
    return np.stack(history, axis=1)


def _peer_table(graph: nx.Graph) -> NDArray[np.int64]:
    number = {node: position for position, node in enumerate(graph)}
    table = np.full((len(graph), max(degree for _, degree in graph.degree)), len(graph))
    for node, position in number.items():
        peers = [number[peer] for peer in graph[node] if peer != node]
        table[position, : len(peers)] = peers
    return table
