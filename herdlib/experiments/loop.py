"""The one loop: agents answer, see some of each other's answers, and answer again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Protocol

import pandas as pd

from herdlib.errors import HerdError
from herdlib.models import Model, TooLong
from herdlib.prompts import Peer, Request
from herdlib.questions import Question
from herdlib.sampling import RAW, Decoding, Draw, Reading


@dataclass(frozen=True)
class Scene:
    """What a condition may use to decide whom one agent sees in one round."""

    question: Question
    alone: Reading
    answers: Sequence[int | None]  # the whole group's, from the last round
    draw: Draw


class Condition(Protocol):
    """One cell of a design."""

    @property
    def factors(self) -> Mapping[str, Any]:
        """Its level of each design factor. Each becomes a column of the turns table."""

    def applies_to(self, question: Question) -> bool: ...

    def peers(self, scene: Scene) -> tuple[Peer, ...]: ...


def run(
    model: Model,
    questions: Sequence[Question],
    conditions: Mapping[str, Condition],
    *,
    agents: int = 1,
    rounds: int = 1,
    trials: int = 1,
    decoding: Decoding | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Run every condition on every question, and return the turns table.

    It has one row per condition, item, trial, round and agent. Round 0 is the answer given alone,
    which is the same in every condition, and all agents update at once. With no `decoding`, an
    answer is the most probable option (the earliest, in a tie).

    A question that is too long in any turn is left out of every condition, and named with the
    reason in `turns.attrs["left_out"]`.
    """
    if min(agents, trials) < 1 or rounds < 0:
        raise HerdError(
            "An experiment needs at least one agent and one trial, and 0 or more rounds."
        )
    if len({question.item for question in questions}) < len(questions):
        raise HerdError("Two questions have the same source and id. Give each its own id.")
    groups = [
        (name, question, trial)
        for name, question, trial in product(conditions, questions, range(trials))
        if conditions[name].applies_to(question)
    ]
    alone: dict[str, Reading] = {}
    answers: dict[tuple[str, str, int], list[int | None]] = {}
    left_out: dict[str, str] = {}
    factors = dict.fromkeys(factor for c in conditions.values() for factor in c.factors)
    rows = []
    for round_ in range(rounds + 1):
        seats, requests = [], []
        for (name, question, trial), agent in product(groups, range(agents)):
            if question.item in left_out:
                continue
            draw = Draw(seed, question.id, trial, round_, agent)
            peers: tuple[Peer, ...] = ()
            if round_:
                last = answers[name, question.item, trial]
                peers = conditions[name].peers(Scene(question, alone[question.item], last, draw))
            seats.append((name, draw))
            requests.append(Request(question, peers))

        answers = {}
        for (name, draw), request, reading in zip(
            seats, requests, model.read(requests), strict=True
        ):
            item = request.question.item
            if isinstance(reading, TooLong):
                left_out.setdefault(item, reading.reason)
                continue
            alone.setdefault(item, reading)
            turn = _turn(draw, request, reading, decoding)
            rows.append({"condition": name, **factors, **conditions[name].factors, **turn})
            answers.setdefault((name, item, draw.trial), []).append(turn["answer"])
    return _table([row for row in rows if row["item"] not in left_out], left_out, model)


def _turn(
    draw: Draw, request: Request, reading: Reading, decoding: Decoding | None
) -> dict[str, Any]:
    raw = reading.probabilities(RAW)
    answer = None
    if raw is not None and decoding is None:
        answer = int(raw.argmax())
    elif decoding is not None and (decoded := reading.probabilities(decoding)) is not None:
        answer = draw.pick(decoded.tolist())
    question = request.question
    return {
        "source": question.source,
        "item": question.item,
        "trial": draw.trial,
        "round": draw.round,
        "agent": draw.agent,
        "answer": answer,
        "gold": question.gold,
        "n_options": len(question.options),
        "peers": tuple(peer.choice for peer in request.peers),
        "probabilities": None if raw is None else tuple(raw.tolist()),
        "label_mass": reading.label_mass,
        "unseen": len(reading.unseen),
        "samples": reading.samples,
    }


def _table(rows: list[dict[str, Any]], left_out: dict[str, str], model: Model) -> pd.DataFrame:
    if not rows:
        causes = "".join(
            f" {item} is too long ({why})." for item, why in list(left_out.items())[:3]
        )
        raise HerdError(
            f"No question is left to run on {model.name}.{causes} Give it other questions."
        )
    turns = pd.DataFrame(rows).astype({"answer": "Int64", "gold": "Int64", "samples": "Int64"})
    turns.attrs["left_out"] = dict(sorted(left_out.items()))
    return turns
