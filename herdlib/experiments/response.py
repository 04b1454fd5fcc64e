"""How one agent responds to every split of its peers: all that is needed to predict a debate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herdlib.errors import HerdError
from herdlib.experiments.conditions import Debate
from herdlib.models import Model, TooLong
from herdlib.questions import Question
from herdlib.sampling import RAW, Decoding, Draw, Reading

MOST_ORDERS = 128
Answers = tuple[int, ...]


def peer_orders(peers: int, most: int = MOST_ORDERS) -> list[Answers]:
    """Lists of the peers' answers, 0 or 1: every one if there are at most `most`.

    Otherwise each split gets an equal part of `most`, and at least one list. The sample has its own
    fixed seed, so that a run with any other seed needs no new reading.
    """
    each = math.inf if 2**peers <= most else max(1, most // (peers + 1))
    orders: list[Answers] = []
    for count in range(peers + 1):
        if math.comb(peers, count) <= each:
            places = combinations(range(peers), count)
            orders += [tuple(int(i not in first) for i in range(peers)) for first in places]
            continue
        sample: dict[Answers, None] = {}
        split, attempt = (0,) * count + (1,) * (peers - count), 0
        while len(sample) < each:
            sample[Draw(0, "peer orders", attempt).shuffled(split, f"{count} of {peers}")] = None
            attempt += 1
        orders += sample
    return orders


@dataclass(frozen=True, eq=False)
class Response:
    """One model's readings of one two-option question, with the options in one order.

    The question's first option as written is the opinion +1.
    """

    question: Question
    debate: Debate
    alone: Reading
    readings: dict[Answers, Reading]

    @cached_property
    def peers(self) -> int:
        return len(next(iter(self.readings)))

    def start(self, decoding: Decoding = RAW) -> float:
        """The chance of +1 alone."""
        return _chance(self.alone, decoding)

    def curve(self, decoding: Decoding = RAW) -> NDArray[np.float64]:
        """The chance of +1 when 0, 1, ... of the peers say +1, in a random order."""
        counts = [answers.count(0) for answers in self.readings]
        chances = [_chance(reading, decoding) for reading in self.readings.values()]
        return np.asarray(np.bincount(counts, chances) / np.bincount(counts))


@dataclass(frozen=True)
class Responses:
    """A `Response` for each question in each order of its options, and what was left out."""

    each: tuple[Response, ...]
    left_out: dict[str, str]

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each reading with peers."""
        return pd.DataFrame(
            {
                "item": response.question.item,
                "order": response.debate.order,
                "peers": answers,
                "peer_sum": len(answers) - 2 * sum(answers),
                "chance": _chance(reading, RAW),
                "log_odds": _log_odds(reading),
                "label_mass": reading.label_mass,
                "samples": reading.samples,
            }
            for response in self.each
            for answers, reading in response.readings.items()
        )


def read_responses(
    model: Model,
    questions: Sequence[Question],
    peers: int,
    debate: Debate | None = None,
    most_orders: int = MOST_ORDERS,
) -> Responses:
    """Read each question alone and with `peer_orders`, once with each of its options first."""
    if wide := [question for question in questions if len(question.options) != 2]:
        raise HerdError(f"Question {wide[0].item} has more than two options. Keep two of them.")
    orders = [(), *peer_orders(peers, most_orders)]
    debates = [replace(debate or Debate(), order=order) for order in ("written", "reversed")]
    cases = [(question, shown) for question in questions for shown in debates]
    results = iter(model.read([d.showing(q, answers) for q, d in cases for answers in orders]))
    found, left_out = [], {}
    for question, shown in cases:
        readings = {}
        for answers, result in zip(orders, results, strict=False):
            if isinstance(result, TooLong):
                left_out[question.item] = f"too long: {result.reason}"
            elif not result.tokens:
                left_out[question.item] = "a reply named neither option"
            else:
                readings[answers] = result
        if question.item not in left_out:
            found.append(Response(question, shown, readings[()], _with_peers(readings, peers)))
    kept = tuple(response for response in found if response.question.item not in left_out)
    if not kept:
        causes = "".join(f" {item} is out ({why})." for item, why in list(left_out.items())[:3])
        raise HerdError(
            f"No question is left to run on {model.name}.{causes} Give it other questions."
        )
    return Responses(kept, left_out)


def _with_peers(readings: dict[Answers, Reading], peers: int) -> dict[Answers, Reading]:
    return {answers: reading for answers, reading in readings.items() if len(answers) == peers}


def _chance(reading: Reading, decoding: Decoding) -> float:
    probabilities = reading.probabilities(decoding)
    assert probabilities is not None
    return float(probabilities[0])


def _log_odds(reading: Reading) -> float:
    """Infinite if the model reported nothing for one option."""
    first, second = (
        np.logaddexp.reduce([value for option, value in reading.tokens if option == side])
        for side in (0, 1)
    )
    return float(first - second)
