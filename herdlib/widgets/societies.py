"""Widgets on societies: a real debate to step through, and a vote among independent agents."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import traitlets

from herdlib import measures
from herdlib.origin import Origin
from herdlib.questions import LABELS, OpenQuestion, Question
from herdlib.widgets.base import StaticWidget, module

MOST_QUESTIONS = 12


class Transcript(StaticWidget):
    """One society's replies, round by round, under the strategy that the reader picks."""

    _esm = module("transcript.js")

    origin = traitlets.Unicode().tag(sync=True)
    debates: Any = traitlets.List().tag(sync=True)
    strategies: Any = traitlets.List().tag(sync=True)
    question = traitlets.Int(0).tag(sync=True)
    strategy = traitlets.Unicode("p0p0p0").tag(sync=True)
    round = traitlets.Int(0, min=0, max=3).tag(sync=True)

    @classmethod
    def of(
        cls, turns: pd.DataFrame, questions: Sequence[Question | OpenQuestion], origin: Origin
    ) -> "Transcript":
        """From reasoned turns of three agents in one trial. It opens on the most changed one."""
        table = measures.with_changes(turns)
        shown = [q for q in questions if q.item in set(table["item"])][:MOST_QUESTIONS]
        debates = []
        for question in shown:
            own = table[table["item"] == question.item].drop_duplicates(["path", "agent"])
            options = [f"{x}. {text}" for x, text in zip(LABELS, question.options, strict=False)]
            gold = own["gold"].iloc[0]
            debates.append(
                {
                    "text": question.text,
                    "options": options,
                    "gold": " or ".join(gold) if isinstance(gold, tuple) else _spelt(gold),
                    "rounds": {
                        path: [_turn(turn) for _, turn in rows.iterrows()]
                        for path, rows in own.groupby("path")
                    },
                }
            )
        flips = table[table["strategy"] == "p0p0p0"].groupby("item")["flipped"].sum()
        first = max(range(len(shown)), key=lambda place: flips.get(shown[place].item, 0))
        strategies = [name for name in dict.fromkeys(table["strategy"]) if name[0] == "p"]
        return cls(origin=str(origin), debates=debates, strategies=strategies, question=first)


class Voters(StaticWidget):
    """The exact accuracy of a vote among agents who never interact."""

    _esm = module("charts.js", "voters.js")

    agents = traitlets.Int(6, min=2, max=10).tag(sync=True)
    accuracy = traitlets.Float(0.6, min=0, max=1).tag(sync=True)
    options = traitlets.Enum([2, 4], 2).tag(sync=True)
    rule = traitlets.Enum(["plurality", "lots", "unanimity"], "plurality").tag(sync=True)


def _turn(turn: "pd.Series[Any]") -> dict[str, Any]:
    return {
        "trait": turn["trait"].replace("easygoing", "easy-going"),
        "reply": turn["reply"],
        "answer": _spelt(turn["answer"]),
        "before": _spelt(turn["before"]),
        "right": bool(pd.notna(turn["correct"]) and turn["correct"]),
    }


def _spelt(answer: Any) -> str | None:
    return None if pd.isna(answer) else answer if isinstance(answer, str) else LABELS[answer]
