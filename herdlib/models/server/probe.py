"""The probe: one short question, asked again with other settings until the server takes it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from herdlib.models.server.faults import OPENROUTER_REFUSAL, Fault
from herdlib.models.server.replies import Reply
from herdlib.prompts import Request, render
from herdlib.questions import Question
from herdlib.sampling import Decoding

PROMPT = render(Request(Question("probe", "Which of these is a colour?", ("table", "blue"))))
USUAL_TOP_LOGPROBS, FEWEST_TOP_LOGPROBS = 20, 5
UNCAPPED_TOP_LOGPROBS = 200
# One token is all that a reading needs, but models that want the newer name refuse so few.
READ_TOKENS = {"max_tokens": 1, "max_completion_tokens": 16}
# Left out where they are refused, top_p and temperature only while they are 1. Elsewhere they are
# sent, since a server's default need not be 1: llama-server's temperature is 0.8.
DISPENSABLE = ("seed", "top_p", "temperature")


@dataclass(frozen=True)
class Probe:
    """What a server takes, and what it said of itself. It is stored, and shown in manifests."""

    top_logprobs: int | None
    length_parameter: str = "max_tokens"  # tried first, because Ollama ignores the other
    reasoning_effort: str | None = None
    left_out: list[str] = field(default_factory=list)
    truncation_off: dict[str, Any] = field(default_factory=dict)
    reply_model: str | None = None
    prompt_tokens: int = 0
    logprobs_is_a_count: bool = False  # as at Together
    temperature: str | None = None  # "applied", "ignored" or "refused", once that was asked

    def read_fields(self) -> dict[str, Any]:
        fields = self.write_fields(Decoding(), READ_TOKENS[self.length_parameter], None)
        if self.logprobs_is_a_count:
            return fields | {"logprobs": self.top_logprobs}
        return fields | {"logprobs": True, "top_logprobs": self.top_logprobs}

    def write_fields(self, decoding: Decoding, max_tokens: int, seed: int | None) -> dict[str, Any]:
        sampler = {"temperature": decoding.temperature, "top_p": decoding.top_p}
        fields = {
            **self.truncation_off,
            self.length_parameter: max_tokens,
            **{n: value for n, value in sampler.items() if value != 1 or n not in self.left_out},
            "seed": None if seed is None or "seed" in self.left_out else seed % 2**31,
            "reasoning_effort": self.reasoning_effort,
        }
        return {name: value for name, value in fields.items() if value is not None}

    @property
    def concessions(self) -> list[str]:
        """What a user should be told."""
        few = (self.top_logprobs or USUAL_TOP_LOGPROBS) < USUAL_TOP_LOGPROBS
        return [
            *([f"gives only its {self.top_logprobs} likeliest tokens"] if few else []),
            *(
                ["gives an answer's logprobs only with reasoning off"]
                if self.reasoning_effort
                else []
            ),
            *(f"takes no {name}" for name in self.left_out),
        ]


def run_probe(
    ask: Callable[[dict[str, Any]], Reply],
    probe: Probe,
    *,
    needs_logprobs: bool,
    may_stop_reasoning: bool,
    reply_tokens: int,
) -> Probe | None:
    """Adapt `probe` until it works. None means that logprobs are needed and not to be had.

    Every step gives something up, and only giving up logprobs takes any back, so the search ends.
    """
    while probe.top_logprobs or not needs_logprobs:
        fields = probe.write_fields(Decoding(), reply_tokens, 0)
        if probe.top_logprobs:
            fields |= probe.read_fields()
        try:
            reply = ask(fields)
        except Fault as fault:
            probe = _adapted(probe, fault, may_stop_reasoning)
            continue
        if (reply.top and not reply.thought_instead) or not probe.top_logprobs:
            return replace(probe, reply_model=reply.model, prompt_tokens=reply.prompt_tokens)
        if reply.flat_logprobs and not probe.logprobs_is_a_count:
            probe = replace(probe, logprobs_is_a_count=True)
        else:
            probe = _after_no_logprobs(probe, may_stop_reasoning)
    return None


def _adapted(probe: Probe, fault: Fault, may_stop_reasoning: bool) -> Probe:
    """The next thing to try after a refusal. Any other fault is raised again."""
    if fault.attempts > 1 or fault.bad_key or fault.exhausted or fault.overflow:
        raise fault
    length_names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    if probe.length_parameter == "max_tokens" and fault.mentions(*length_names):
        return replace(probe, length_parameter="max_completion_tokens")
    for name in DISPENSABLE:
        if name not in probe.left_out and fault.mentions(name, OPENROUTER_REFUSAL):
            return replace(probe, left_out=[*probe.left_out, name])
    if probe.top_logprobs and fault.mentions("logprob", OPENROUTER_REFUSAL):
        wants_a_count = fault.mentions("integer") and not fault.mentions("top_logprobs")
        if wants_a_count and not probe.logprobs_is_a_count:
            return replace(probe, logprobs_is_a_count=True)
        numbers = map(int, re.findall(r"(?<![\w.-])\d{1,3}(?![\w-]|\.\d)", fault.message))
        caps = [number for number in numbers if 1 < number < probe.top_logprobs]
        if caps or (fault.mentions("top_logprobs") and probe.top_logprobs > FEWEST_TOP_LOGPROBS):
            return replace(probe, top_logprobs=max(caps, default=FEWEST_TOP_LOGPROBS))
        return _after_no_logprobs(probe, may_stop_reasoning)
    if probe.reasoning_effort and fault.mentions("reasoning", "thinking"):
        return _after_no_logprobs(probe, may_stop_reasoning)
    raise fault


def _after_no_logprobs(probe: Probe, may_stop_reasoning: bool) -> Probe:
    if may_stop_reasoning and not probe.reasoning_effort:
        return replace(probe, reasoning_effort="none")
    # A refusal that named no parameter may have been of logprobs all along.
    return replace(probe, top_logprobs=None, reasoning_effort=None, left_out=[])
