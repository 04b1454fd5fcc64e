"""The formats widget."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import traitlets

from herdlib.models import Model
from herdlib.origin import Origin, short_name
from herdlib.papers.cho import FORMATS, ORDERS
from herdlib.papers.cho.formats import Camps, choices_of, reasons_for_camps
from herdlib.papers.cho.summaries import CampSummary
from herdlib.prompts import render
from herdlib.questions import LABELS, Question
from herdlib.widgets.base import StaticWidget, module

MOST_A_SIDE = 5


class Formats(StaticWidget):
    """One question's prompt in any measured cell, beside each model's flip rate there."""

    _esm = module("charts.js", "formats.js")

    format = traitlets.Enum(FORMATS, "count").tag(sync=True)
    order = traitlets.Enum(ORDERS, ORDERS[0]).tag(sync=True)
    agree = traitlets.Int(3, min=1, max=MOST_A_SIDE).tag(sync=True)
    disagree = traitlets.Int(3, min=1, max=MOST_A_SIDE).tag(sync=True)
    example: Any = traitlets.Dict().tag(sync=True)
    models: Any = traitlets.List().tag(sync=True)
    offered: Any = traitlets.Dict().tag(sync=True)

    @classmethod
    def of(
        cls, summaries: Mapping[Origin, CampSummary], writer: Model, question: Question
    ) -> "Formats":
        """The example has `writer`'s first and second choices, and its reasons.

        It offers the counts at which every model was measured. While there are none, the last
        model is left out.
        """
        shown = dict(summaries)
        while not all((offered := _shared_counts(shown.values())).values()):
            shown.popitem()
        choices = choices_of(writer, [question])[question]
        reasons = reasons_for_camps(writer, [question], MOST_A_SIDE)
        prompts = {
            _key(*cell): render(Camps(*cell, reasons).showing(question, *choices))
            for cell in product(FORMATS, ORDERS, offered["agree"], offered["disagree"])
        }
        return cls(
            example={
                "prompts": prompts,
                "writer": short_name(writer.name),
                "first": LABELS[choices[0]],
            },
            models=[_rates(origin, summary) for origin, summary in shown.items()],
            offered=offered,
            **{side: own[len(own) // 2] for side, own in offered.items()},
        )


def _shared_counts(summaries: Iterable[CampSummary]) -> dict[str, list[int]]:
    cells = [summary.rows("flips by cell") for summary in summaries]
    return {
        side: [n for n in range(1, MOST_A_SIDE + 1) if all(n in set(c[side]) for c in cells)]
        for side in ("agree", "disagree")
    }


def _key(*cell: Any) -> str:
    return "/".join(map(str, cell))


def _rates(origin: Origin, summary: CampSummary) -> dict[str, Any]:
    rows = summary.rows("flips by cell").dropna(subset="value")
    cells = rows[["format", "order", "agree", "disagree", "value", "low", "high", "n"]].to_numpy()
    control = summary.estimate("control")
    return {
        "origin": str(origin),
        "control": round(control.value, 4) if control.n else None,
        "rates": {_key(*row[:4]): [round(float(x), 4) for x in row[4:]] for row in cells},
    }
