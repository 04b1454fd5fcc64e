"""The curve P(+1) = (1 + tanh(force * m + bias / 2)) / 2: its fit, and what a group does under it.

The force is Okawa's coupling over the temperature, and the bias is in log-odds as sampled.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from herdlib.measures.intervals import Estimate, t_critical

# A step, or a share that never leaves 1, has no finite fit.
LARGEST = 50
MOST_ROUNDS, SETTLED = 10_000, 1e-7


class Curve(NamedTuple):
    """`gap` is the root mean square of the measured shares less the fitted ones."""

    force: Estimate
    bias: float
    gap: float


def chance(m: ArrayLike, force: ArrayLike, bias: ArrayLike = 0) -> NDArray[np.float64]:
    """The chance of +1, for an agent whose peers have the mean opinion `m`."""
    return np.asarray((1 + np.tanh(np.multiply(force, m) + np.divide(bias, 2))) / 2)


def fit_curve(m: ArrayLike, share: ArrayLike, tries: ArrayLike, *, biased: bool = True) -> Curve:
    """Least squares on the `share` of `tries` that chose +1, as De Marzo et al. fit it.

    In the interval each split's variance is the binomial one or its squared miss, whichever is
    larger, so a curve that is no tanh gets a wide one.
    """
    seen, shares = np.asarray(m, dtype=float), np.asarray(share, dtype=float)
    start = [2.0, 0.0] if biased else [2.0]
    fit = scipy.optimize.least_squares(
        lambda x: chance(seen, *x) - shares, start, bounds=(-LARGEST, LARGEST)
    )
    fitted = shares + fit.fun
    variances = np.maximum(fit.fun**2, fitted * (1 - fitted) / np.asarray(tries))
    error = np.sqrt(np.linalg.pinv(fit.jac)[0] ** 2 @ variances)
    force, half = float(fit.x[0]), float(error * t_critical(len(seen) - len(start)))
    n = int(np.broadcast_to(tries, seen.shape).sum())
    return Curve(
        Estimate(force, force - half, force + half, n),
        float(fit.x[1]) if biased else 0.0,
        float(np.sqrt(np.mean(fit.fun**2))),
    )


def largest_bias(force: ArrayLike) -> NDArray[np.float64]:
    """The largest bias against which a large group can stay locked. Up to a force of 1 it is 0.

    There the map just touches the diagonal, at m = sqrt(1 - 1 / force).
    """
    steep = np.maximum(force, 1.0)
    touching = np.sqrt(1 - 1 / steep)
    return np.asarray(2 * (steep * touching - np.arctanh(touching)))


def can_lock(force: ArrayLike, bias: ArrayLike) -> NDArray[np.bool_]:
    """Whether the map has a stable fixed point on each side."""
    return np.asarray(np.abs(bias) < largest_bias(force))


def sweep(
    force: float, bias: float, stubborn: ArrayLike, agents: int = 50, *, counting: bool = False
) -> NDArray[np.float64]:
    """Where the free agents' mean opinion settles, as each number of `stubborn` ones joins in turn.

    A negative number holds -1. The free agents start on the side of the first number. They go by
    the share of their peers, unless they are `counting`: then each newcomer adds to the force.
    """
    counts = np.asarray(stubborn, dtype=float)
    m, path = float(np.sign(counts[0])), []
    for count in counts.tolist():
        for _ in range(MOST_ROUNDS):
            heard = (agents * m + count) / (agents if counting else agents + abs(count))
            m, before = math.tanh(force * heard + bias / 2), m
            if abs(m - before) < SETTLED:
                break
        path.append(m)
    return np.array(path)
