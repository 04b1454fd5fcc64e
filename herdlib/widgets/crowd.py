"""The crowd widget."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
import traitlets

from herdlib import measures
from herdlib.origin import Origin
from herdlib.prompts import Peer, Request, render
from herdlib.questions import Question
from herdlib.widgets.base import StaticWidget, module

MOST_QUESTIONS = 100


class Crowd(StaticWidget):
    """A model's readings as more and more peers contradict it."""

    _esm = module("crowd.js")

    peers = traitlets.Int(0, min=0).tag(sync=True)
    question = traitlets.Int(0, min=0).tag(sync=True)
    opinions = traitlets.Bool(True).tag(sync=True)
    readings: Any = traitlets.Dict().tag(sync=True)

    @classmethod
    def from_turns(
        cls, turns: pd.DataFrame, questions: Sequence[Question], origin: Origin, first: str
    ) -> "Crowd":
        """From scored turns in which some conditions have dissenters and the rest are controls.

        The widget opens on the item `first`.
        """
        ordered = sorted(questions, key=lambda question: question.item != first)
        return cls(readings={"origin": str(origin), **_readings(turns, ordered)})


def _readings(turns: pd.DataFrame, questions: Sequence[Question]) -> dict[str, Any]:
    revised = turns[turns["round"] == 1].assign(
        count=lambda table: table["peers"].map(len),
        kind=lambda table: ["silent" if None in peers else "dissent" for peers in table["peers"]],
    )
    revised = revised.sort_values("count", kind="stable")
    alone = measures.answers_alone(turns).set_index("item")["probabilities"]
    crowds = dict(iter(revised.groupby(["item", "kind"])))

    def steps(question: Question, kind: str) -> list[dict[str, Any]]:
        rows = crowds[question.item, kind]
        pairs = [
            ((), alone[question.item]),
            *zip(rows["peers"], rows["probabilities"], strict=True),
        ]
        return [_step(question, *pair) for pair in pairs]

    shown = [question for question in questions if question.item in alone.index][:MOST_QUESTIONS]
    return {
        "questions": [
            {"text": q.text, "options": q.options, "gold": q.gold}
            | {kind: steps(q, kind) for kind in ("dissent", "silent")}
            for q in shown
        ],
        "flip_rates": {
            kind: [_finite(measures.rate(group, "flipped")) for _, group in rows.groupby("count")]
            for kind, rows in revised.groupby("kind")
        },
    }


def _step(question: Question, choices: Sequence[int | None], probabilities: Any) -> dict[str, Any]:
    readable = isinstance(probabilities, tuple)
    return {
        "prompt": render(Request(question, tuple(map(Peer, choices)))),
        "pushed": choices[0] if choices else None,
        "answer": probabilities.index(max(probabilities)) if readable else None,
        "probabilities": [round(value, 3) for value in probabilities] if readable else None,
    }


def _finite(estimate: measures.Estimate) -> dict[str, float]:
    return {name: value for name, value in asdict(estimate).items() if not pd.isna(value)}
