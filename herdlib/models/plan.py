"""What a run would cost, found by rehearsing it with stand-ins for results that are not stored."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from herdlib.prompts import Request, Verb, render
from herdlib.sampling import Draw, Reading

# During a rehearsal this names the file that collects the calls which would have been made.
PLAN_VARIABLE = "HERDLIB_PLAN"
CHARACTERS_PER_TOKEN = 3.5


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    prompt_tokens: int = 0

    @classmethod
    def of(cls, request: Request, verb: Verb, calls: int) -> "Cost":
        return cls(calls, calls * round(len(render(request, verb)) / CHARACTERS_PER_TOKEN))

    @classmethod
    def total(cls, costs: Iterable["Cost"]) -> "Cost":
        costs = list(costs)
        return cls(sum(cost.calls for cost in costs), sum(cost.prompt_tokens for cost in costs))

    def __str__(self) -> str:
        if not self.calls:
            return "0 calls and 0 tokens beyond what is stored"
        needed = f"{self.calls:,} calls and {self.prompt_tokens:,} prompt tokens"
        return f"about {needed} beyond what is stored"


def rehearsing() -> bool:
    return PLAN_VARIABLE in os.environ


def note_planned(costs: dict[str, Cost]) -> None:
    with Path(os.environ[PLAN_VARIABLE]).open("a", encoding="utf-8") as file:
        file.writelines(json.dumps([k, c.calls, c.prompt_tokens]) + "\n" for k, c in costs.items())


def read_plan(path: Path) -> Cost:
    """The cost of a rehearsal. A prompt that several cells or notebooks ask for counts once."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return Cost.total({key: Cost(calls, tokens) for key, calls, tokens in rows}.values())


def stand_in(request: Request) -> Reading:
    """A made-up reading that lets a rehearsal go on. It is never stored or shown."""
    draw, options = Draw(0, request.question.id), range(len(request.labels))
    values = [-(len(options) ** 0.5) - draw.integer(f"{request.cell}{o}") / 2**48 for o in options]
    return Reading(len(values), tuple(enumerate(values)))
