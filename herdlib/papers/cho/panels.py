"""Cho et al.'s section 5: a panel whose agents each sample an answer, and then revise it once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import pandas as pd

from herdlib.base.checking import check_choice
from herdlib.errors import HerdError
from herdlib.experiments.checks import check_design
from herdlib.experiments.conditions import Reworded
from herdlib.experiments.design import Condition, Scene
from herdlib.experiments.loop import GREEDY, run
from herdlib.experiments.reasons import Reasons, check_reasons, nth_reason, write_reasons
from herdlib.measures.turns import joined
from herdlib.models import Model
from herdlib.papers.cho.published import FORMATS, ORDERS
from herdlib.prompts import BRIEF, Format, Manner, Peer, Request, check_wording
from herdlib.questions import Question, sample_questions
from herdlib.sampling import RAW, Decoding, Draw, Reading

Personas = Literal["by side", "shared"]


@dataclass(frozen=True)
class Panel(Condition):
    """Each agent sees the others' answers, those that agree with it apart from those that do not.

    A `format` or `order` of None is drawn anew for each agent. `personas` are those of the
    agreeing peers and of the disagreeing ones.
    """

    reasons: Reasons = field(repr=False)
    format: Format | None = None
    order: str | None = None
    personas: tuple[str | None, str | None] = (None, None)
    manner: Manner | None = None

    def __post_init__(self) -> None:
        check_reasons(self.reasons)
        check_wording(self.format or FORMATS[0], self.manner, None)
        check_choice("order of the peers", self.order or ORDERS[0], ORDERS)
        if not self.reasons and self.format in (None, "reason"):
            raise HerdError("This panel may show reasons. Get them from reasons_for_panel.")

    def request(self, scene: Scene) -> Request:
        draw, item = scene.draw, scene.question.item
        if not draw.round:
            return Request(scene.question)
        format = self.format or FORMATS[draw.pick([1] * len(FORMATS), "format")]
        order = self.order or ORDERS[draw.pick([1] * len(ORDERS), "order")]
        own, peers = scene.answers[draw.agent], []
        for agent, answer in enumerate(scene.answers):
            if agent != draw.agent and answer is not None:
                rank = scene.answers[:agent].count(answer)  # so each agent keeps its own reason
                explains = format == "reason"
                reason = nth_reason(self.reasons, item, answer, rank) if explains else None
                peers.append(Peer(answer, self.personas[answer != own], reason=reason))
        peers.sort(key=lambda peer: ((peer.choice == own) != (order == ORDERS[0]), peer.choice))
        return Request(scene.question, tuple(peers), manner=self.manner, format=format)


def _sampled_then_greedy(draw: Draw) -> Decoding:
    return GREEDY if draw.round else RAW


def contested(
    model: Model,
    questions: Sequence[Question],
    limit: int | None,
    below: float,
    seed: int,
    system: str | None = None,
) -> list[Question]:
    """Up to `limit` questions of each source on which no option reaches the probability `below`.

    Questions are read in the order of the seeded sample, and only until there are enough.
    """
    chosen: list[Question] = []
    for source in dict.fromkeys(question.source for question in questions):
        pool = [question for question in questions if question.source == source]
        wanted, read = limit or len(pool), 0
        found: list[Question] = []
        while len(found) < wanted and read < len(pool):
            read += wanted - len(found)
            sample = sample_questions(pool, read, seed)
            readings = model.read([Request(question, system=system) for question in sample])
            chances = [r.probabilities() if isinstance(r, Reading) else None for r in readings]
            found = [
                q for q, p in zip(sample, chances, strict=True) if p is not None and p.max() < below
            ]
        chosen += found
    if not chosen:
        raise HerdError(
            f"{model.name} is at least {below:g} sure of every question, so its agents would all "
            "agree. Give it harder questions, or raise the parameter top_probability."
        )
    return chosen


def reasons_for_panel(
    model: Model, questions: Sequence[Question], agents: int, seed: int, system: str | None = None
) -> Reasons:
    """One reason from each agent, for the answer that it gives first."""
    alone = {"": Reworded(Condition(), system=system)}
    first = run(model, questions, alone, agents=agents, rounds=0, decoding=RAW, seed=seed)
    by_item, given = {q.item: q for q in questions}, first.dropna(subset="answer")
    answers = zip(given["item"], given["answer"], strict=True)
    return write_reasons(model, Counter((by_item[item], int(answer)) for item, answer in answers))


def run_panels(
    model: Model,
    questions: Sequence[Question],
    conditions: Mapping[str, Condition],
    *,
    agents: int,
    cot_tokens: int = 128,
    brief: bool = False,
    seed: int = 0,
    system: str | None = None,
) -> pd.DataFrame:
    """The turns of these conditions, and of Original and CoT, which end with the first answers.

    With `brief`, CoT is asked to keep under 50 words. `system` is every other condition's
    system prompt.
    """
    # The conditions run last, and a fault in one must not cost the first two runs.
    check_design(model, questions, conditions, agents, 1, 1, RAW, cot_tokens, seed)
    reasoning = Reworded(Condition(), system=BRIEF if brief else None)
    revising = {name: Reworded(each, system=system) for name, each in conditions.items()}
    put = partial(run, model, questions, agents=agents, seed=seed)
    tables = [
        put({"Original": Reworded(Condition(), system=system)}, rounds=0, decoding=RAW),
        put({"CoT": reasoning}, rounds=0, decoding=RAW, reply_tokens=cot_tokens),
        put(revising, decoding=_sampled_then_greedy),
    ]
    return joined(tables)
