"""Reading how one agent responds to every split of its peers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

from herdlib.base.context import current
from herdlib.errors import HerdError
from herdlib.experiments.debate import Debate
from herdlib.experiments.loop import no_question_left
from herdlib.experiments.prediction import Answers, Response, Responses
from herdlib.models import Model, TooLong
from herdlib.questions import Question
from herdlib.sampling import Draw

MOST_ORDERS = 128
NO_LETTER = "a reply named neither option"


def peer_orders(peers: int, most: int = MOST_ORDERS, key: str = "peer orders") -> list[Answers]:
    """Lists of the peers' answers, 0 or 1: every one if there are at most `most`.

    Otherwise each split gets an equal part of `most`, and at least one list. The sample depends on
    `key` alone, so that a run with any other seed needs no new reading.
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
            sample[Draw(0, key, attempt).shuffled(split, f"{count} of {peers}")] = None
            attempt += 1
        orders += sample
    return orders


def read_responses(
    model: Model,
    questions: Sequence[Question],
    peers: int,
    debate: Debate | None = None,
    most_orders: int = MOST_ORDERS,
    lists: Callable[[Question], Sequence[Answers]] | None = None,
    required: bool = True,
) -> Responses:
    """Read each question alone and with its `lists` of peers, once with each option first.

    By default the lists are `peer_orders`. Unless it is `required`, the result may be empty.
    """
    if peers < 1:
        raise HerdError("A response curve needs at least one peer. Give two or more agents.")
    if wide := [question for question in questions if len(question.options) != 2]:
        raise HerdError(f"Question {wide[0].item} has more than two options. Keep two of them.")
    usual = [] if lists else peer_orders(peers, most_orders)
    orders = {q: [(), *(lists(q) if lists else usual)] for q in questions}
    debates = [replace(debate or Debate(), order=order) for order in ("written", "reversed")]
    cases = [(question, shown) for question in questions for shown in debates]
    results = iter(model.read([d.showing(q, answers) for q, d in cases for answers in orders[q]]))
    found, left_out = [], {}
    for question, shown in cases:
        readings = {}
        for answers, result in zip(orders[question], results, strict=False):
            if isinstance(result, TooLong):
                left_out[question.item] = f"too long: {result.reason}"
            elif not result.tokens:
                left_out[question.item] = NO_LETTER
            else:
                readings[answers] = result
        if question.item not in left_out:
            found.append(Response(question, shown, readings.pop(()), readings))
    kept = tuple(response for response in found if response.question.item not in left_out)
    if required:
        current().note_left_out(model.spec, left_out)
        if not kept:
            raise no_question_left(model, left_out)
    return Responses(kept, peers, left_out)
