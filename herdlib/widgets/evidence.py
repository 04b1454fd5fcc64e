"""The widget on private evidence."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import traitlets

from herdlib import measures
from herdlib.origin import Origin
from herdlib.questions import LABELS, Question
from herdlib.studies.evidence import KINDS, PROTOCOLS, decisions, held_by
from herdlib.widgets.base import StaticWidget, module

UNREADABLE = "?"


class Clue(StaticWidget):
    """A run's debates on private evidence, by who knows, who speaks first and what is passed on."""

    _esm = module("evidence.js")

    origin = traitlets.Unicode().tag(sync=True)
    kinds: Any = traitlets.List().tag(sync=True)
    kind = traitlets.Int(0, min=0).tag(sync=True)
    case = traitlets.Int(0, min=0).tag(sync=True)
    holders = traitlets.Enum([1, 2, 3], 1).tag(sync=True)
    first = traitlets.Enum(["all", "holder", "other"], "all").tag(sync=True)
    share = traitlets.Enum(["verdicts", "evidence", "both"], "verdicts").tag(sync=True)

    @classmethod
    def of(
        cls, runs: Mapping[int, pd.DataFrame], cases: Sequence[Question], origin: Origin
    ) -> "Clue":
        """From `studies.evidence.run_protocols`, for one, two and three holders."""
        said = {holders: _answers(turns) for holders, turns in runs.items()}
        votes = {holders: decisions(turns) for holders, turns in runs.items()}
        cases = [case for case in cases if all(case.item in own for own in said.values())]
        kinds = []
        for source in dict.fromkeys(case.source for case in cases):
            own = [case for case in cases if case.source == source]
            kinds.append(
                {
                    "name": KINDS.get(source, source),
                    "cases": [_case(case, said) for case in own],
                    "rates": {str(n): _rates(votes[n], own, n) for n in runs},
                }
            )
        return cls(origin=str(origin), kinds=kinds)


def _answers(turns: pd.DataFrame) -> dict[str, dict[str, str]]:
    """For each item and protocol, one letter an answer: round by round, and seat by seat."""
    rows = turns[turns["condition"].isin(PROTOCOLS)].sort_values(["round", "agent"])
    letters = rows["answer"].map(dict(enumerate(LABELS))).fillna(UNREADABLE)
    said: dict[str, dict[str, str]] = {}
    for item, protocol, letter in zip(rows["item"], rows["condition"], letters, strict=True):
        own = said.setdefault(item, {})
        own[protocol] = own.get(protocol, "") + letter
    return said


def _case(case: Question, said: Mapping[int, Mapping[str, Any]]) -> dict[str, Any]:
    return {
        "text": case.text,
        "options": [f"{x}. {text}" for x, text in zip(LABELS, case.options, strict=False)],
        "gold": LABELS[case.gold or 0],
        "told": {str(n): held_by(case, n).evidence for n in said},
        "said": {str(n): own[case.item] for n, own in said.items()},
    }


def _rates(votes: pd.DataFrame, cases: Sequence[Question], holders: int) -> dict[str, Any]:
    """Each protocol's accuracy and its interval: on all these cases, and by who has seat 0."""
    led = {case.item: bool(held_by(case, holders).evidence[0]) for case in cases}
    leads = votes["item"].map(led)
    parts = {"all": leads.notna(), "holder": leads.isin([True]), "other": leads.isin([False])}
    rates = {}
    for first, chosen in parts.items():
        table = measures.rates(votes[chosen], "right", ["condition"]).set_index("condition")
        rates[first] = table[["value", "low", "high"]].round(4).T.to_dict("list")
    return rates
