"""Okawa's rule with any number of options: the Potts form. This extension is the book's own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from herdlib.ising.rule import finite
from herdlib.measures.options import chosen


class Weights(NamedTuple):
    """What each term adds to an option's log-odds.

    `peer`   for each peer who last chose it
    `own`    if it was the agent's own last answer
    `lean`   times the item's lean to it, which is a logarithm of its chance when asked alone
    `right`  if it is right

    With two options and no `own` it is Okawa's rule: `peer` is 2 * conformity / temperature, and
    the last two terms make up bias / temperature.
    """

    peer: float
    own: float = 0.0
    lean: float = 0.0
    right: float = 0.0


def option_chances(
    weights: Weights,
    peers: ArrayLike,
    own: ArrayLike = 0,
    lean: ArrayLike = 0,
    right: ArrayLike = 0,
    offered: ArrayLike = True,
    bias: ArrayLike = 0,
) -> NDArray[np.float64]:
    """The chance of each option. The arguments broadcast, with the options on their last axis."""
    terms = zip(finite(weights, "every weight"), (peers, own, lean, right), strict=True)
    scores = sum(weight * np.asarray(term) for weight, term in terms) + np.asarray(bias)
    return np.asarray(softmax(np.where(np.asarray(offered), scores, -np.inf), axis=-1))


def next_answers(
    weights: Weights,
    answers: NDArray[np.int64],
    rng: np.random.Generator,
    *,
    lean: NDArray[np.float64],
    right: ArrayLike = 0,
    offered: ArrayLike = True,
    bias: ArrayLike = 0,
) -> NDArray[np.int64]:
    """One round in which every agent hears all the others, and all answer at once.

    `answers` is (runs, agents). The other arrays broadcast to (runs, agents, options).
    """
    own = chosen(answers, lean.shape[-1])
    peers = own.sum(axis=1, keepdims=True) - own
    below = option_chances(weights, peers, own, lean, right, offered, bias).cumsum(axis=-1)
    return np.asarray((below <= rng.random((*answers.shape, 1)) * below[..., -1:]).sum(axis=-1))
