"""One agent's rule, and the settings that it accepts."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from herdlib.errors import HerdError

MOST_ROUNDS = 100_000


def expected_opinion(
    peer_sum: ArrayLike,
    *,
    conformity: ArrayLike,
    bias: ArrayLike,
    temperature: ArrayLike,
    top_p: float = 1.0,
) -> NDArray[np.float64]:
    """An agent's expected opinion: tanh((conformity * peer_sum + bias / 2) / temperature).

    Top-p drops the less likely opinion once the other has at least `top_p` of the probability.
    An exact tie is a coin toss, at any temperature and top-p. The arguments broadcast.
    """
    conformity, bias = finite(conformity, "conformity"), finite(bias, "bias")
    temperature = finite(temperature, "temperature")
    if (temperature < 0).any():
        raise HerdError(f"The temperature is {temperature.min():g}. Give a number from 0 up.")
    if not 0 < top_p <= 1:
        raise HerdError(f"top_p is {top_p}. Give a number above 0 and at most 1.")
    with np.errstate(all="ignore"):
        score = conformity * np.asarray(peer_sum, dtype=float) + bias / 2
        opinion = np.where(temperature > 0, np.tanh(score / temperature), np.sign(score))
    if top_p < 1:
        opinion = np.where((1 + abs(opinion)) / 2 >= top_p - 1e-12, np.sign(opinion), opinion)
    return np.asarray(opinion)


def finite(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.asarray(np.nan)
    if not np.isfinite(numbers).all():
        raise HerdError(f"Give a finite number for {name}.")
    return numbers


def check_count(value: int, name: str, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= value <= most):
        raise HerdError(f"{name} is {value!r}. Give a whole number from {least} to {most:,}.")
