"""From a model's raw reading to an answer: bias, temperature, top-p and a seeded draw."""

import hashlib
import json
import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from herdlib.errors import HerdError

T = TypeVar("T")


@dataclass(frozen=True)
class Decoding:
    """How a reading is sampled. `logit_bias` has one entry per option, from the first on."""

    temperature: float = 1.0
    top_p: float = 1.0
    logit_bias: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.logit_bias, Mapping) or not isinstance(self.logit_bias, Iterable):
            raise HerdError(
                f"The logit bias is {self.logit_bias!r}. Give one number for each option, as in "
                "(0, 5) to favour the second."
            )
        object.__setattr__(self, "logit_bias", tuple(self.logit_bias))
        if not 0 <= self.temperature < math.inf:
            raise HerdError(f"The temperature is {self.temperature}. Give a number from 0 up.")
        if not 0 < self.top_p <= 1:
            raise HerdError(f"top_p is {self.top_p}. Give a number above 0 and at most 1.")
        if not all(map(math.isfinite, self.logit_bias)):
            raise HerdError(f"The logit bias is {self.logit_bias}. Give finite numbers.")

    @property
    def is_own(self) -> bool:
        """Temperature 1 and top-p 1 stand for the settings of a model that takes no others."""
        return self.temperature == self.top_p == 1


RAW = Decoding()
LOW_LABEL_MASS = 0.5


@dataclass(frozen=True)
class Reading:
    """The raw log-probability of every token that spells a label, as (option, value) pairs.

    If `samples` is set, the values are frequencies among that many sampled replies.
    """

    n_options: int
    tokens: tuple[tuple[int, float], ...]
    samples: int | None = None

    @property
    def label_mass(self) -> float:
        """The probability that the model answers with a label at all."""
        return min(1.0, math.fsum(math.exp(value) for _, value in self.tokens))

    @property
    def has_low_mass(self) -> bool:
        return self.label_mass < LOW_LABEL_MASS

    @property
    def unseen(self) -> tuple[int, ...]:
        """Options that the model reported nothing for. Each has at most 1 - label_mass."""
        seen = {option for option, _ in self.tokens}
        return tuple(option for option in range(self.n_options) if option not in seen)

    def probabilities(self, decoding: Decoding = RAW) -> NDArray[np.float64] | None:
        """Each option's probability, given that the answer is a label. None if none was seen.

        Bias, temperature and top-p act on tokens, as they do in a model's own sampler.
        Only then are the spellings of a label ("A" and " A") added up.
        """
        if not self.tokens:
            return None
        bias = dict(enumerate(decoding.logit_bias))
        logits = np.array([value + bias.get(option, 0.0) for option, value in self.tokens])
        logits -= logits.max()
        if decoding.temperature == 0:
            weights = (logits == 0).astype(float)
        else:
            with np.errstate(over="ignore"):
                weights = np.exp(logits / decoding.temperature)
        if decoding.top_p < 1:
            likeliest_first = np.argsort(-weights, kind="stable")
            shares = weights[likeliest_first] / weights.sum()
            weights[likeliest_first[shares.cumsum() - shares >= decoding.top_p - 1e-12]] = 0
        totals = np.bincount([option for option, _ in self.tokens], weights, self.n_options)
        return np.asarray(totals / totals.sum(), dtype=np.float64)

    def to_json(self) -> dict[str, Any]:
        extra = {"samples": self.samples} if self.samples else {}
        return {"n_options": self.n_options, "tokens": self.tokens, **extra}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Reading":
        tokens = tuple((int(option), float(value)) for option, value in fields["tokens"])
        return cls(fields["n_options"], tokens, fields.get("samples"))


class Draw(NamedTuple):
    """The place of one random choice, which alone decides it.

    Results therefore do not depend on batching, concurrency or a resume.
    """

    seed: int
    item: str
    trial: int = 0
    round: int = 0
    agent: int = 0

    def integer(self, purpose: str = "answer") -> int:
        """A random integer below 2**48."""
        digest = hashlib.sha256(json.dumps([*self, purpose]).encode()).digest()
        return int.from_bytes(digest[:6], "big")

    def shuffled(self, things: Sequence[T], purpose: str) -> tuple[T, ...]:
        """The same things in a random order."""
        if len(things) < 2:
            return tuple(things)
        return tuple(things[place] for place in _order(self, len(things), purpose))

    def pick(self, weights: Sequence[float], purpose: str = "answer") -> int:
        """An index, with probability in proportion to its weight."""
        edges = list(accumulate(weights, initial=0))[1:]
        return bisect_right(edges, self.integer(purpose) / 2**48 * edges[-1])


@lru_cache(maxsize=2**16)  # paired conditions share their draws
def _order(draw: Draw, count: int, purpose: str) -> tuple[int, ...]:
    keys = np.random.Generator(np.random.PCG64(draw.integer(purpose))).random(count)
    return tuple(keys.argsort().tolist())
