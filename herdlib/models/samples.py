"""Readings by repeated sampling, for models that give no logprobs or must reason first."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from herdlib.base.text import well_formed
from herdlib.models.backend import Results, TooLong
from herdlib.models.runs import Replies
from herdlib.models.store import key_for
from herdlib.models.workers import as_finished
from herdlib.prompts import Request, wording
from herdlib.sampling import Draw, Reading


class Sample(NamedTuple):
    position: int
    seed: int
    key: str
    stored: str | None


def read_by_sampling(
    requests: Sequence[Request],
    ask: Callable[[Request, int, threading.Event], str | TooLong],
    *,
    samples: int,
    concurrency: int,
    store: Replies,
    model_key: str,
) -> Results[Reading | TooLong]:
    """Count the replies to `ask(request, seed, stop)`, storing each one as it arrives."""
    prompts = [wording(request, "read") for request in requests]
    answers: dict[int, list[Any]] = defaultdict(list)
    too_long: set[int] = set()

    def plan(position: int, number: int) -> Sample:
        key = key_for(model_key, prompts[position], number)
        return Sample(
            position, Draw(0, str(prompts[position]), number).integer(), key, store.get(key)
        )

    def take(sample: Sample, stop: threading.Event) -> str | TooLong:
        if sample.stored is not None:
            return sample.stored
        return ask(requests[sample.position], sample.seed, stop)

    planned = (
        plan(position, number)
        for position in range(len(requests))
        for number in range(samples)
        if position not in too_long
    )
    with closing(as_finished(take, planned, concurrency)) as replies:
        for (position, _, key, stored), reply in replies:
            request = requests[position]
            if not isinstance(reply, TooLong):
                reply = well_formed(store.put(key, reply) if stored is None else stored)
                answers[position].append(request.answer_in(reply))
                if len(answers[position]) == samples:
                    yield position, _frequencies(answers.pop(position), len(request.labels))
                    store.release(
                        [key_for(model_key, prompts[position], n) for n in range(samples)]
                    )
            elif position not in too_long:
                too_long.add(position)
                yield position, reply


def _frequencies(answers: Sequence[int | None], n_options: int) -> Reading:
    """An unreadable answer counts for no option, so it lowers the label mass."""
    counts = Counter(answer for answer in answers if answer is not None)
    tokens = tuple((option, math.log(n / len(answers))) for option, n in sorted(counts.items()))
    return Reading(n_options, tokens, len(answers))
