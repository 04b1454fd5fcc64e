"""The exact Markov chain of a group in which everyone hears everyone, and all update at once.

Its state is how many agents of each kind hold +1. widgets/chain.js mirrors this file.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from herdlib.errors import HerdError
from herdlib.ising.rule import MOST_ROUNDS, check_count, expected_opinion, finite

MOST_AGENTS = 2000
MOST_TRANSITIONS = 20_000_000  # states squared, times the number of settings


class Kind(NamedTuple):
    """Agents who respond alike. Leading axes of `start` and `curve` are settings, run together."""

    agents: int
    start: ArrayLike  # the chance of +1 in round 0
    curve: ArrayLike  # the chance of +1 when 0, 1, ... of the peers that it hears hold +1


def ising_kind(
    agents: int,
    *,
    peers: int,
    conformity: ArrayLike,
    bias: ArrayLike,
    temperature: ArrayLike,
    top_p: float = 1.0,
) -> Kind:
    """Agents who follow the Ising rule, and each hear this many peers."""
    given = {"conformity": conformity, "bias": bias, "temperature": temperature}
    rule = {name: finite(value, name)[..., None] for name, value in given.items()}
    try:
        np.broadcast_shapes(*(value.shape for value in rule.values()))
    except ValueError:
        raise HerdError(
            "Conformity, bias and temperature have shapes that do not broadcast. For a grid, give "
            "one as a column and one as a row."
        ) from None
    start = (1 + expected_opinion(0, **rule, top_p=top_p)[..., 0]) / 2
    curve = (1 + expected_opinion(2 * np.arange(peers + 1) - peers, **rule, top_p=top_p)) / 2
    return Kind(agents, start, curve)


def final_split(kinds: Sequence[Kind], rounds: int) -> NDArray[np.float64]:
    """The chance that 0, 1, ..., N agents hold +1 after `rounds` rounds.

    An agent whose curve is for fewer than N - 1 peers hears a new random sample of them each round.
    """
    total = sum(kind.agents for kind in kinds)
    check_count(total, "The number of agents", 1, MOST_AGENTS)
    check_count(rounds, "rounds", 0, MOST_ROUNDS)
    settings = math.prod(np.broadcast_shapes(*(np.shape(kind.curve)[:-1] for kind in kinds)))
    if settings * math.prod(kind.agents + 1 for kind in kinds) ** 2 > MOST_TRANSITIONS:
        raise HerdError(
            "This is too large to compute exactly at once. Give fewer agents, kinds or settings."
        )
    states = np.array(list(product(*(range(kind.agents + 1) for kind in kinds))))
    ups = states.sum(axis=1)
    now, step = np.ones((1, 1)), np.ones((1, 1))
    for kind, own in zip(kinds, states.T, strict=True):
        start, curve = _chances(kind.start)[..., None], _of_everyone(kind.curve, total - 1)
        now = _joint(now, _successes(kind.agents, start, 0, start, kind.agents))
        # An agent does not hear itself, so those who hold +1 see one fewer of it.
        stay, join = curve[..., np.maximum(ups - 1, 0)], curve[..., np.minimum(ups, total - 1)]
        step = _joint(step, _successes(own, stay, kind.agents - own, join, kind.agents))
    for _ in range(rounds):
        now = now @ step
    return np.asarray(now[..., 0, :] @ (ups[:, None] == np.arange(total + 1)))


def consensus(kinds: Sequence[Kind], rounds: int) -> NDArray[np.float64]:
    """The expected |m| after `rounds` rounds. After 0, it is that of agents who do not interact."""
    split = final_split(kinds, rounds)
    return np.asarray(np.minimum(1, split @ abs(np.linspace(-1, 1, split.shape[-1]))))


def exact_consensus(
    agents: int, *, conformity: ArrayLike, bias: ArrayLike, temperature: ArrayLike, rounds: int
) -> Any:
    """The expected consensus |m| of a group that follows the Ising rule, with no sampling error.

    Every agent hears all the others, and all update at once. Round 0 comes from the bias alone.
    Numbers give a float. Arrays broadcast, and give an array such as a phase diagram.
    """
    check_count(agents, "agents", 1, MOST_AGENTS)
    kind = ising_kind(
        agents, peers=agents - 1, conformity=conformity, bias=bias, temperature=temperature
    )
    expected = consensus([kind], rounds)
    return expected if expected.ndim else float(expected)


def _chances(values: ArrayLike) -> NDArray[np.float64]:
    chances = finite(values, "each chance")
    if not ((chances >= 0) & (chances <= 1)).all():
        raise HerdError("A response curve and its start are chances. Give numbers from 0 to 1.")
    return chances


def _of_everyone(curve: ArrayLike, others: int) -> NDArray[np.float64]:
    """The response to all the others' split, of an agent who hears only a sample of them."""
    chances = _chances(curve)
    heard = chances.shape[-1] - 1
    if heard > others:
        raise HerdError(f"A curve is for {heard} peers, and the group has {others}. Add agents.")
    if heard == others:
        return chances
    sample = scipy.stats.hypergeom.pmf(
        np.arange(heard + 1)[:, None], others, range(others + 1), heard
    )
    return np.asarray(np.clip(chances @ sample, 0, 1))


def _successes(n: Any, p: Any, more: Any, q: Any, most: int) -> NDArray[np.float64]:
    """The distribution of Binomial(n, p) + Binomial(more, q), from its generating function."""
    roots = np.exp(-2j * np.pi * np.arange((most + 1) // 2 + 1) / (most + 1))
    first, second = (
        (1 + chance[..., None] * (roots - 1)) ** np.asarray(count)[..., None]
        for count, chance in ((n, p), (more, q))
    )
    chances = np.fft.irfft(first * second, most + 1)
    chances[chances < 1e-14] = 0  # rounding must not open a way out of a frozen state
    return np.asarray(chances / chances.sum(axis=-1, keepdims=True))


def _joint(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    both = first[..., :, None] * second[..., None, :]
    return both.reshape(*both.shape[:-2], -1)
