"""The mean-field map: a group so large that chance averages out."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from herdlib.errors import HerdError
from herdlib.ising.rule import MOST_ROUNDS, check_count, expected_opinion, finite

NUDGE = 1e-6


class FixedPoint(NamedTuple):
    """A mean opinion that the map leaves as it is. After a nudge, a `stable` one comes back."""

    opinion: float
    stable: bool


def next_opinion(
    m: ArrayLike,
    *,
    coupling: ArrayLike,
    bias: ArrayLike,
    temperature: ArrayLike,
    shares: ArrayLike | None = None,
) -> NDArray[np.float64]:
    """The map m -> tanh((coupling * m + bias / 2) / temperature), for each given m.

    For a mixture, give a list with each kind's coupling, bias or temperature. The map is then the
    mean of the kinds' maps, weighted by their `shares`, which are equal by default.
    """
    try:
        opinions = np.asarray(m, dtype=float)[..., None]
        expected = expected_opinion(
            opinions, conformity=coupling, bias=bias, temperature=temperature
        )
        weights = np.ones(expected.shape[-1]) if shares is None else finite(shares, "shares")
        if weights.min() < 0 or not weights.sum():
            raise ValueError
        return np.asarray(np.clip(expected @ (weights / weights.sum()), -1, 1))
    except ValueError:
        raise HerdError(
            "Give a mixture's settings as lists of one length, with shares from 0 up."
        ) from None


def mean_field(
    m0: float,
    *,
    coupling: ArrayLike,
    bias: ArrayLike,
    temperature: ArrayLike,
    rounds: int,
    shares: ArrayLike | None = None,
) -> NDArray[np.float64]:
    """The mean opinion m(0), ..., m(rounds) of a large group.

    m(t + 1) = tanh((coupling * m(t) + bias / 2) / temperature), where `coupling` is conformity
    times the number of peers. For a mixture, give lists with one value, and one of the `shares`,
    for each kind of agent.
    """
    check_count(rounds, "rounds", 0, MOST_ROUNDS)
    if (start := finite(m0, "m0")).ndim or abs(start) > 1:
        raise HerdError(f"m0 is {m0}. Give one mean opinion, from -1 to 1.")
    path = [start]
    for _ in range(rounds):
        path.append(
            next_opinion(
                path[-1], coupling=coupling, bias=bias, temperature=temperature, shares=shares
            )
        )
    return np.array(path)


def fixed_points(
    *, coupling: ArrayLike, bias: ArrayLike, temperature: ArrayLike, shares: ArrayLike | None = None
) -> list[FixedPoint]:
    """Every crossing of the map with the diagonal, from the lowest up."""

    def step(m: ArrayLike) -> NDArray[np.float64]:
        return next_opinion(m, coupling=coupling, bias=bias, temperature=temperature, shares=shares)

    # Near the threshold the crossings crowd around 0, so the grid does too.
    near = np.geomspace(NUDGE, 1e-3, 40)
    grid = np.unique(np.concatenate([np.arange(-2000, 2001) / 2000, near, -near]))
    sides = np.sign(step(grid) - grid)
    found = grid[sides == 0].tolist()
    for place in np.flatnonzero(sides[:-1] * sides[1:] < 0):
        m = scipy.optimize.brentq(
            lambda m: step(m) - m, grid[place], grid[place + 1], xtol=1e-15, maxiter=500
        )
        # At temperature 0 the map may jump over the diagonal without meeting it.
        if np.all(np.asarray(temperature) > 0) or abs(step(m) - m) < 1e-9:
            found.append(m)
    return [
        FixedPoint(float(m), bool(abs(step(m + NUDGE) - step(m - NUDGE)) < 2 * NUDGE))
        for m in sorted(found)
    ]
