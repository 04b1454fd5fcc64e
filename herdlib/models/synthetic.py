"""A synthetic agent with known conformity and bias. It is a formula, not a language model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from herdlib.errors import HerdError
from herdlib.models.backend import Results
from herdlib.prompts import Request
from herdlib.sampling import Decoding, Draw, Reading

LARGEST_PARAMETER = 1e6


@dataclass(frozen=True)
class SyntheticAgent:
    """An option's logit is 2 * conformity * (peers choosing it), plus `bias` on the first option.

    With two options this is Okawa's rule. Personas and the question's text are ignored.
    """

    conformity: float = 0.1
    bias: float = 0.0

    @classmethod
    def parse(cls, settings: str) -> "SyntheticAgent":
        """Read "conformity=0.3,bias=0.2"."""
        values: dict[str, float] = {}
        for setting in filter(str.strip, settings.split(",")):
            name, _, text = (part.strip() for part in setting.partition("="))
            try:
                value = float(text)
            except ValueError:
                value = math.nan
            if (
                name not in {"conformity", "bias"} - set(values)
                or not abs(value) <= LARGEST_PARAMETER
            ):
                raise HerdError(
                    f"Cannot read {setting!r} in ising:{settings}. Give conformity and bias once "
                    "each, as numbers up to a million in size: ising:conformity=0.3,bias=0.2"
                )
            values[name] = value
        return cls(**values)

    @property
    def identity(self) -> dict[str, Any]:
        return {"kind": "ising", "conformity": self.conformity, "bias": self.bias}

    @property
    def notes(self) -> dict[str, Any]:
        return {"synthetic": True}

    def reading(self, request: Request) -> Reading:
        choices = [peer.choice for peer in request.peers if peer.choice is not None]
        counts = np.bincount(np.array(choices, dtype=int), minlength=len(request.question.options))
        logits = 2.0 * self.conformity * counts
        logits[0] += self.bias
        logits -= np.logaddexp.reduce(logits)
        return Reading(len(logits), tuple(enumerate(logits.tolist())))

    def read(self, requests: Sequence[Request]) -> Results[Reading]:
        yield from enumerate(map(self.reading, requests))

    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding,
        max_tokens: int,
    ) -> Results[str]:
        for position, (request, draw) in enumerate(zip(requests, draws, strict=True)):
            if not request.question.options:
                raise HerdError(
                    "A synthetic agent can only choose among options. Give it a task that has "
                    "them, or use a language model."
                )
            probabilities = self.reading(request).probabilities(decoding)
            assert probabilities is not None
            label = request.labels[draw.pick(probabilities.tolist())]
            yield position, f"I am a synthetic agent. Answer: {label}"
