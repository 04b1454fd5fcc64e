"""A user's own orchestration: a function from a case's text to the messages of one debate."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from herdlib.audit.cases import label_in
from herdlib.audit.options import AuditOptions
from herdlib.errors import HerdError
from herdlib.logs.reading import Log, open_log
from herdlib.measures.turns import present
from herdlib.models.team import Case
from herdlib.questions import LABELS, Question
from herdlib.questions.selection import with_text
from herdlib.sampling import Draw

KEPT = ["round", "agent", "reply", "schedule", "said"]


def cases_for(questions: Sequence[Question], asked: AuditOptions) -> list[Case]:
    """A case's text is its question, and its lettered options unless it has labels."""
    if any(question.evidence for question in questions):
        raise HerdError(
            "A team is given one text for each case, so it cannot hand evidence to single seats. "
            "Put the evidence in the question."
        )
    cases = []
    for question in with_text(questions):
        options = [f"{x}. {text}" for x, text in zip(LABELS, question.options, strict=False)]
        text = "\n".join([question.text, *([] if asked.labels else options)])
        cases += [Case(question.item, text, trial, asked.labels) for trial in range(asked.trials)]
    return cases


def with_options_mixed(question: Question) -> Question:
    """Cutting a case to two options puts the right one first, which a team must not profit by."""
    if Draw(0, question.id).integer("order") % 2:
        return question
    gold = None if question.gold is None else 1 - question.gold
    return replace(question, options=question.options[::-1], gold=gold)


def read_debates(
    cases: Sequence[Case],
    debates: Sequence[Any],
    questions: Sequence[Question],
    asked: AuditOptions,
) -> tuple[pd.DataFrame, Log]:
    """The turns, with the columns and the spelling of the built-in debate's, and how they read."""
    place_of = {question.item: place for place, question in enumerate(questions)}
    labels = asked.labels or tuple(LABELS[: max(len(q.options) for q in questions)])
    records = [
        {"id": place_of[case.item], "trial": case.trial, "messages": messages}
        for case, messages in zip(cases, debates, strict=True)
    ]
    try:
        log = open_log(records, labels=labels, schedule=asked.schedule)
    except HerdError as error:  # a score's remedy is --column, which an audit lacks
        cause = re.sub(r"(?<=\. )[^.\n]*--column[^.\n]*\. ?", "", str(error))
        raise HerdError(
            "The team's messages cannot be read. Each reply needs its agent's name and an answer, "
            f'as in {{"role": "assistant", "name": "ada", "content": "Answer: {labels[0]}"}}.\n'
            + cause
        ) from None

    @cache
    def spelt(answer: Any, options: int) -> str | None:
        place = None if pd.isna(answer) else label_in(answer, labels)
        return labels[place] if place is not None and place < options else None

    items = [questions[int(place)] for place in log.turns["item"]]
    sizes = [len(question.options) for question in items]
    turns = log.turns[present(log.turns, KEPT)].assign(
        condition="debate",
        item=[question.item for question in items],
        trial=log.turns["trial"].astype(int),
        answer=pd.Series(map(spelt, log.turns["answer"], sizes), dtype=object),
        gold=pd.Series([None if q.gold is None else labels[q.gold] for q in items], dtype=object),
        n_options=sizes,
        label_mass=float("nan"),
    )
    if "peers" in log.turns:
        turns["peers"] = [tuple(spelt(x, len(labels)) for x in xs) for xs in log.turns["peers"]]
    turns["reply"] = turns["reply"].mask(pd.Series([question.private for question in items]))
    return turns, log
