"""Is the debate worth its cost? Four ways to decide a case, on accuracy and tokens."""

import math
from dataclasses import dataclass
from typing import Any, Literal

from herdlib.audit.base import WAYS, Findings
from herdlib.audit.intervals import points, span
from herdlib.measures import Estimate
from herdlib.measures.intervals import SMALLEST_SHARE


@dataclass(frozen=True)
class Way:
    """`answers` and `tokens` are for one case. `gain` is the debate's accuracy minus this one's."""

    accuracy: Estimate
    answers: int
    tokens: float
    gain: Estimate


@dataclass(frozen=True)
class Worth:
    ways: dict[str, Way]
    verdict: Literal["yes", "no", "cannot tell"]
    reason: str

    @classmethod
    def of(cls, audit: Findings) -> "Worth":
        setup = audit.setup
        counts = (1, setup.agents, setup.agents * (setup.rounds + 1), setup.answers)
        ways = {
            way: Way(
                audit.chance(way),
                answers,
                float(audit.cases[f"{way}_tokens"].mean()),
                Estimate() if way == "debate" else audit.gain_over(way),
            )
            for way, answers in zip(WAYS, counts, strict=True)
        }
        first, rival, debate = (ways[way] for way in WAYS[1:])
        if audit.obstacle:
            return cls(ways, "cannot tell", audit.obstacle.text)
        if not debate.accuracy.n:
            return cls(ways, "cannot tell", "No case has a right answer. Add a column of answers.")
        cost = f"{debate.tokens / first.tokens:.1f} times its tokens"
        if math.isnan(debate.tokens):
            cost = f"{debate.answers / first.answers:.2g} times its calls"
        against_first = f"It is {_compared(first.gain, 'the first vote')}, for {cost}."
        votes = f"a vote of {rival.answers} independent answers"
        reason = f"{against_first} It is {_compared(rival.gain, votes)}."
        if min(first.gain.low, rival.gain.low) > 0:
            return cls(ways, "yes", reason)
        if any(x.gain.low <= 0 and x.gain.high < SMALLEST_SHARE for x in (first, rival)):
            return cls(ways, "no", reason)
        return cls(ways, "cannot tell", reason)

    def __str__(self) -> str:
        return f"Is the debate worth its cost? {self.verdict.capitalize()}. {self.reason}"

    def summary(self) -> dict[str, Any]:
        ways = {
            name: {
                "accuracy": way.accuracy.value,
                "answers": way.answers,
                "tokens": way.tokens,
                "debate_gain": way.gain.value,
                "intervals": {
                    "accuracy": [way.accuracy.low, way.accuracy.high],
                    "debate_gain": [way.gain.low, way.gain.high],
                },
            }
            for name, way in self.ways.items()
        }
        return {"verdict": self.verdict, "reason": self.reason, **ways}


def _compared(gain: Estimate, rival: str) -> str:
    if abs(gain.value) < 0.0005:
        return f"as accurate as {rival} ({span(gain)} points)"
    side = "more" if gain.value > 0 else "less"
    return f"{points(gain.value)} {side} accurate than {rival} ({span(gain)})"
