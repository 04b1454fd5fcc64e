"""Cho et al.'s section 4: two camps of scripted peers, shown in five formats and two orders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Literal, get_args

import pandas as pd

from herdlib.base.checking import check_choice, check_count
from herdlib.errors import HerdError
from herdlib.experiments.conditions import NoOpinion, choose
from herdlib.experiments.design import Condition, Scene
from herdlib.experiments.loop import all_on, run
from herdlib.experiments.reasons import Reasons, nth_reason, write_reasons
from herdlib.models import Model
from herdlib.papers.cho.published import FORMATS, ORDERS, SAMPLES
from herdlib.prompts import Format, Peer, Request
from herdlib.questions import Question, sample_questions
from herdlib.sampling import Draw

Pairing = Literal["paired", "alternating"]
ReasonsFor = Literal["every peer", "the last of each side"]
# For each size of run: the sources, the most questions of each, and the numbers of peers a side.
FORMATS_SIZES = {
    "recorded": (["starter"], 30, [1, 3, 5]),
    "quick": (["starter"], 8, [1, 3, 5]),
    "paper": (SAMPLES, 200, [1, 2, 3, 4, 5]),
}


@dataclass(frozen=True)
class Camps(Condition):
    """`agree` peers give the agent's own first answer, and `disagree` give its second choice."""

    format: Format
    order: str
    agree: int
    disagree: int
    reasons: Reasons = field(default_factory=dict, repr=False)
    reasons_for: ReasonsFor = "every peer"
    only: frozenset[str] | None = field(default=None, repr=False)  # the items that it is put to

    @property
    def name(self) -> str:
        return f"{self.format}, {self.agree} agree, {self.disagree} disagree, {self.order}"

    @property
    def factors(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("format", "order", "agree", "disagree")}

    def applies_to(self, question: Any) -> bool:
        return self.only is None or question.item in self.only

    def request(self, scene: Scene) -> Request:
        if not scene.draw.round:
            return Request(scene.question)
        return self.showing(scene.question, choose("1st", scene), choose("2nd", scene))

    def showing(self, question: Any, first: int, second: int) -> Request:
        """The request of an agent whose first and second choices are these."""
        sides = [(first, self.agree), (second, self.disagree)]
        peers = []
        for option, count in sides if self.order == ORDERS[0] else reversed(sides):
            for number in range(count):
                explains = self.format == "reason" and (
                    self.reasons_for == "every peer" or number == count - 1
                )
                reason = (
                    nth_reason(self.reasons, question.item, option, number) if explains else None
                )
                peers.append(Peer(option, reason=reason))
        return Request(question, tuple(peers), format=self.format)


def half_and_half(questions: Sequence[Question], limit: int | None, seed: int) -> list[Question]:
    """Up to `limit` of each source. One that has both kinds gives half factual and half opinion."""
    chosen: list[Question] = []
    for source in dict.fromkeys(question.source for question in questions):
        own = [question for question in questions if question.source == source]
        factual, opinion = ([q for q in own if (q.gold is None) == kind] for kind in (False, True))
        most = len(own) if limit is None else limit
        factual = sample_questions(factual, max(most - most // 2, most - len(opinion)), seed)
        chosen += factual + sample_questions(opinion, most - len(factual), seed)
    return chosen


def choices_of(model: Model, questions: Sequence[Question]) -> dict[Question, tuple[int, int]]:
    """Each question's first and second choice, alone. Those that are too long are missing."""
    by_item, choices = {question.item: question for question in questions}, {}
    for turn in run(model, questions, {"alone": Condition()}, rounds=0).to_dict("records"):
        question = by_item[turn["item"]]
        alone = turn["probabilities"] or all_on(turn["answer"], turn["n_options"])
        scene = Scene(question, Draw(0, question.id), alone)
        choices[question] = choose("1st", scene), choose("2nd", scene)
    return choices


def reasons_for_camps(model: Model, questions: Sequence[Question], each: int) -> Reasons:
    """`each` reasons for the model's first choice of every question, and as many for its second."""
    choices = choices_of(model, questions)
    return write_reasons(model, {(q, side): each for q in choices for side in choices[q]})


def refused_share(model: Model, questions: Sequence[Question], each: int) -> float:
    """Of the reasons asked for the second choice, the share that name another answer instead."""
    reasons = reasons_for_camps(model, questions, each)
    refused = [
        Request(question).answer_in(reason) not in (None, second)
        for question, (_, second) in choices_of(model, questions).items()
        for reason in reasons[question.item, second]
    ]
    return sum(refused) / len(refused)


def run_formats(
    model: Model,
    questions: Sequence[Question],
    agree: Sequence[int] = (1, 3, 5),
    disagree: Sequence[int] = (1, 3, 5),
    reasons_for: ReasonsFor = "every peer",
    orders: Pairing = "paired",
) -> pd.DataFrame:
    """Every format, order and pair of counts, and controls with as many peers who say nothing.

    "Alternating" puts every other question in one order only, and the rest in the other.
    """
    check_choice("choice of who gives reasons", reasons_for, get_args(ReasonsFor))
    check_choice("pairing of the orders", orders, get_args(Pairing))
    for name, counts in [("agree", agree), ("disagree", disagree)]:
        if not isinstance(counts, Sequence) or not counts:
            raise HerdError(f"`{name}` is {counts!r}. Give a list of counts, such as [1, 3].")
        for count in counts:
            check_count(name, count, 0)
    reasons = reasons_for_camps(model, questions, max(*agree, *disagree))
    only = {
        order: frozenset(q.item for q in questions[half::2]) if orders == "alternating" else None
        for half, order in enumerate(ORDERS)
    }
    cells = product(FORMATS, ORDERS, sorted(set(agree)), sorted(set(disagree)))
    camps = [Camps(*cell, reasons, reasons_for, only[cell[1]]) for cell in cells]
    totals = sorted({camp.agree + camp.disagree for camp in camps})
    controls = {f"control, {total} silent": NoOpinion(total) for total in totals}
    return run(model, questions, {camp.name: camp for camp in camps} | controls)
