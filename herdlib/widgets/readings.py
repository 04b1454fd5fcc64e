"""Widgets that run debates in the browser from a model's readings."""

from collections.abc import Mapping, Sequence
from typing import Any

import traitlets

from herdlib.experiments.prediction import Responses
from herdlib.origin import Origin
from herdlib.sampling import Reading
from herdlib.widgets.base import StaticWidget, module

MOST_PROMPTS = 96  # keeps the page small and the sliders quick
LONGEST_SIDE = 9


class _FromReadings(StaticWidget):
    temperature = traitlets.Float(1.5, min=0).tag(sync=True)
    bias = traitlets.Float(0.0).tag(sync=True)
    cancel_bias = traitlets.Bool(True).tag(sync=True)
    balanced = traitlets.Bool(False).tag(sync=True)
    rounds = traitlets.Int(10, min=1, max=200).tag(sync=True)
    group: Any = traitlets.Dict().tag(sync=True)


class RealDebate(_FromReadings):
    """A group of one model's agents that the reader heats and cools."""

    _esm = module("random.js", "charts.js", "chain.js", "real_debate.js")

    prompt = traitlets.Int(0, min=0).tag(sync=True)
    seed = traitlets.Int(0).tag(sync=True)

    @classmethod
    def of(cls, responses: Responses, origin: Origin, **traits: Any) -> "RealDebate":
        return cls(group=_about(origin, responses) | {"responses": as_json(responses)}, **traits)


class Knobs(_FromReadings):
    """The same, with four more things to change."""

    _esm = module("charts.js", "chain.js", "knobs.js")

    wording = traitlets.Unicode("plain").tag(sync=True)
    heard = traitlets.Int(5, min=1).tag(sync=True)
    top_p = traitlets.Float(1.0, min=0.01, max=1).tag(sync=True)

    @classmethod
    def of(
        cls, wordings: Mapping[str, Sequence[Responses]], origin: Origin, **traits: Any
    ) -> "Knobs":
        """Each wording, of which one is "plain", has the responses to 1, 2, ... peers."""
        readings = {name: list(map(as_json, each)) for name, each in wordings.items()}
        return cls(group=_about(origin, wordings["plain"][-1]) | {"wordings": readings}, **traits)


def as_json(responses: Responses) -> dict[str, Any]:
    """What chain.js needs. It holds no question's text."""
    prompts = [
        {
            "name": response.question.id
            + (", reversed" if response.debate.order == "reversed" else ""),
            "bias": round(float(bias), 4),
            "bias_alone": round(float(alone), 4),
            "alone": _sides(response.alone),
            "by_count": [
                [_sides(r) for answers, r in response.readings.items() if answers.count(0) == count]
                for count in range(responses.peers + 1)
            ],
        }
        for response, bias, alone in zip(
            responses.each[:MOST_PROMPTS], responses.biases, responses.biases_alone, strict=False
        )
    ]
    return {"conformity": round(responses.fit.conformity.value, 6), "prompts": prompts}


def _sides(reading: Reading) -> list[list[float]]:
    return [[round(v, 4) for option, v in reading.tokens if option == side] for side in (0, 1)]


def _about(origin: Origin, responses: Responses) -> dict[str, Any]:
    questions = responses.questions
    sides = questions[0].options
    if (
        any(q.private or q.options != sides for q in questions)
        or max(map(len, sides)) > LONGEST_SIDE
    ):
        sides = ("first", "second")
    return {"origin": str(origin), "agents": responses.peers + 1, "sides": sides}
