"""Many independent runs of the Ising rule at once, on any graph."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from herdlib.errors import HerdError
from herdlib.ising.rule import MOST_ROUNDS, check_count, expected_opinion, finite

if TYPE_CHECKING:
    import networkx as nx

Schedule = Literal["one at a time", "all at once"]
MOST_OPINIONS = 2_000_000_000  # runs times rounds times agents, at a byte each
FEW_PEERS = 6  # so that an answer for each count of them fits a byte
BLOCK = 2**18  # runs are taken in blocks of about this many opinions, which fit a CPU's cache

Votes = NDArray[np.int8]  # 1 for the opinion +1 and 0 for -1, of shape (agents, runs)
Sweep = Callable[[Votes], Votes]


def simulate(
    graph: "nx.Graph",
    *,
    conformity: ArrayLike,
    bias: ArrayLike,
    temperature: ArrayLike,
    rounds: int,
    runs: int = 1,
    top_p: float = 1.0,
    schedule: Schedule = "one at a time",
    start: ArrayLike | None = None,
    seed: int = 0,
) -> NDArray[np.int8]:
    """Opinions, of shape (runs, rounds + 1, agents). Round 0 is `start`, or from the bias alone.

    `conformity`, `bias`, `temperature` and `start` are one number, or one for each node in the
    graph's order. An agent hears the nodes that its edges lead to, whatever their weights.
    "One at a time" updates every agent once a round, in a new random order.
    """
    agents = len(graph)
    check_count(agents, "The number of agents", 1, MOST_OPINIONS)
    check_count(rounds, "rounds", 0, MOST_ROUNDS)
    check_count(runs, "runs", 1, MOST_OPINIONS // (agents * (rounds + 1)))
    if schedule not in SWEEPS:
        raise HerdError(f"There is no schedule {schedule!r}. Use one of {list(SWEEPS)}.")
    given = {"conformity": conformity, "bias": bias, "temperature": temperature}
    rule = {name: _per_agent(value, name, agents) for name, value in given.items()}
    first = (
        expected_opinion(0, **rule, top_p=top_p)
        if start is None
        else _per_agent(start, "start", agents)
    )
    links = _links(graph)
    degrees = np.diff(links.indptr)[:, None]
    # Each agent's chance of +1, for each number of its peers who hold +1.
    sums = 2 * np.arange(degrees.max() + 1) - degrees
    chances = ((1 + expected_opinion(sums, **rule, top_p=top_p)) / 2).astype(np.float32)

    rng = np.random.default_rng(seed)
    sweep = SWEEPS[schedule](links, chances, rng)
    history = np.empty((rounds + 1, agents, runs), dtype=np.int8)
    width = max(256, BLOCK // agents)
    for block in (history[:, :, run : run + width] for run in range(0, runs, width)):
        votes = (rng.random(block.shape[1:]) < (1 + first) / 2).view(np.int8)
        block[0] = 2 * votes - 1
        for round_ in range(1, rounds + 1):
            votes = sweep(votes)
            block[round_] = 2 * votes - 1
    return history.transpose(2, 0, 1)


def _all_at_once(links: Any, chances: NDArray[np.float32], rng: np.random.Generator) -> Sweep:
    rows = np.arange(len(chances))[:, None] * chances.shape[1]

    def sweep(votes: Votes) -> Votes:
        wanted = chances.take(rows + links @ votes)
        return np.asarray(rng.random(votes.shape, dtype=np.float32) < wanted).view(np.int8)

    return sweep


def _one_at_a_time(links: Any, chances: NDArray[np.float32], rng: np.random.Generator) -> Sweep:
    agents, columns = chances.shape
    # An agent with few peers points its spare places at itself.
    peers = np.tile(np.arange(agents)[:, None], columns - 1)
    peers[np.arange(columns - 1) < np.diff(links.indptr)[:, None]] = links.indices

    def in_turn(votes: Votes) -> Votes:
        state, every_run = votes.copy(), np.arange(votes.shape[1])
        for who in rng.permuted(np.tile(np.arange(agents)[:, None], len(every_run)), axis=0):
            state[who, every_run] = 0  # so that the spare places count for nothing
            ups = state[peers[who].T, every_run].sum(axis=0)
            state[who, every_run] = rng.random(len(every_run)) < chances[who, ups]
        return state

    def in_waves(votes: Votes) -> Votes:
        """The same in far fewer steps, for a graph like a lattice.

        Each agent's turn and luck are drawn first. All then answer as if the peers before them had
        given their latest answers, until none changes. Only the true outcome is such a fixed point.
        """
        turn = rng.integers(2**32, size=votes.shape, dtype=np.uint32)
        is_earlier = [(turn[peer] < turn).view(np.int8) for peer in peers.T]
        luck = rng.random(votes.shape, dtype=np.float32)
        answers = np.zeros_like(votes)  # bit k is the answer if k peers hold +1
        for k in range(columns):
            answers |= (luck < chances[:, k, None]).view(np.int8) * np.int8(1 << k)
        ups_before, latest = links @ votes, votes
        while True:
            ups, change = ups_before.copy(), latest - votes
            for peer, earlier in zip(peers.T, is_earlier, strict=True):
                ups += change[peer] * earlier
            previous, latest = latest, (answers >> ups) & 1
            if np.array_equal(previous, latest):
                return np.asarray(latest)

    return in_waves if columns - 1 <= FEW_PEERS else in_turn


SWEEPS = {"one at a time": _one_at_a_time, "all at once": _all_at_once}


def _per_agent(value: ArrayLike, name: str, agents: int) -> NDArray[np.float64]:
    numbers = finite(value, name)
    if numbers.shape not in ((), (agents,)):
        raise HerdError(f"Give one {name}, or one for each of the {agents} agents.")
    return np.broadcast_to(numbers, agents)[:, None]


def _links(graph: "nx.Graph") -> Any:
    """Who hears whom, in the smallest type that can count an agent's peers."""
    number = {node: position for position, node in enumerate(graph)}
    peers = [[number[peer] for peer in graph[node] if peer != node] for node in graph]
    ends = np.cumsum([0, *map(len, peers)])
    ones = np.ones(ends[-1], dtype=np.min_scalar_type(-1 - max(map(len, peers))))
    columns = np.array([peer for row in peers for peer in row], dtype=np.int64)
    return scipy.sparse.csr_array((ones, columns, ends), shape=(len(graph), len(graph)))
