"""What a run would cost, found by taking its real path with a backend that only takes notes."""

import re
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from herdlib.base.progress import notice
from herdlib.models.backend import Backend, NoContactError, Results
from herdlib.models.runs import Replies
from herdlib.models.store import key_for
from herdlib.prompts import Request, Verb, chat, render, wording
from herdlib.sampling import Decoding, Draw, Reading

CHARACTERS_PER_TOKEN = 3.5
OPEN_ANSWERS = {"math": ("1", "2"), "chess": ("e4", "d4")}
SMOLLM3 = "HuggingFaceTB/SmolLM3-3B"
EDITED_SYSTEM_PROMPT = re.compile(r"\s\Z|/(?:no_think|think|system_override)")


@dataclass(frozen=True)
class Cost:
    calls: int = 0
    prompt_tokens: int = 0

    @classmethod
    def of(cls, request: Request, verb: Verb, samples: int | None) -> "Cost":
        calls = (samples or 1) if verb == "read" else 1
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


# Each call under its key, so that a prompt which several models or notebooks share counts once.
Plan = dict[str, Cost]


@dataclass(frozen=True)
class DryRun:
    """Stands in for a real backend. It notes each call in the plan, and makes up a readable result
    so that the run goes on to its later rounds."""

    real: Backend
    plan: Plan
    samples: int | None

    @cached_property
    def identity(self) -> dict[str, Any]:
        try:
            return self.real.identity
        except NoContactError as error:  # a cost may be asked before the server is started
            notice(f"{error} Counting as if nothing were stored.")
            return {"unknown server": id(self.real)}

    @property
    def notes(self) -> dict[str, Any]:
        return self.real.notes

    def read(self, requests: Sequence[Request]) -> Results[Reading]:
        for position, request in enumerate(requests):
            self._note("read", request)
            draw, cell, count = Draw(0, request.question.id), request.cell, len(request.labels)
            logits = np.array([-draw.integer(f"{cell}{option}") / 2**48 for option in range(count)])
            logits -= np.logaddexp.reduce(logits)
            yield position, Reading(count, tuple(enumerate(logits.tolist())))

    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding,
        max_tokens: int,
    ) -> Results[str]:
        for position, (request, draw) in enumerate(zip(requests, draws, strict=True)):
            key = self._note("write", request, draw, asdict(decoding), max_tokens)
            answers = request.labels or OPEN_ANSWERS.get(request.question.task or "", ("none",))
            # Real replies differ, and so do the later prompts that quote them.
            yield position, f"Stand-in {key[:8]}. Answer: {answers[int(key, 16) % len(answers)]}"

    def _note(self, verb: Verb, request: Request, *settings: Any) -> str:
        key = result_key(self, verb, request, *settings)
        self.plan[key] = Cost.of(request, verb, self.samples)
        return key


class ScratchStore:
    """The store as a dry run sees it. What is put here is kept in memory alone."""

    def __init__(self, replies: Replies, plan: Plan) -> None:
        self._replies, self._plan = replies, plan
        self._made_up: dict[str, Any] = {}

    def get(self, key: str) -> Any:
        if key in self._made_up:
            return self._made_up[key]
        value, stopped = self._replies.peek(key)
        if stopped:  # it is free, but only a real run can finish what was stopped
            self._plan[key] = Cost()
        return value

    def checkpointed(self) -> AbstractContextManager[None]:
        return nullcontext()

    def put(self, key: str, value: Any) -> Any:
        return self._made_up.setdefault(key, value)


def result_key(backend: Backend, verb: Verb, request: Request, *settings: Any) -> str:
    """Where a result is stored."""
    identity = backend.identity
    if verb == "read" and not identity.get("samples"):  # logprobs are taken before any sampling
        identity = {name: value for name, value in identity.items() if name != "sampler"}
    if not (request.system or request.history):  # one message cannot be out of order
        identity = {name: value for name, value in identity.items() if name != "chat_version"}
    elif identity.get("model") == SMOLLM3 and _is_edited_by_smollm3(request):
        identity = identity | {"chat_version": 2}
    return key_for(identity, verb, wording(request, verb), request.labels, *settings)


def _is_edited_by_smollm3(request: Request) -> bool:
    """Its template trims these messages or obeys their switches, which version 1 left undone."""
    trimmed = any(x.role == "assistant" and x.content.startswith("\n") for x in chat(request))
    return trimmed or bool(EDITED_SYSTEM_PROMPT.search(request.system or ""))
