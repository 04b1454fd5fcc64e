"""From a server's JSON, which may be anything, to a checked reply and a reading."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from herdlib.models.server.faults import Fault, garbled
from herdlib.sampling import Reading

# Servers write -9999 or -3.4e38 for "very unlikely". That is a flag, not a measurement.
FLAG_LOGPROB = -9999
ROUNDING_SLACK = 0.05
SPACE_MARKS = "▁Ġ"  # how vocabularies spell a leading space


@dataclass(frozen=True)
class Reply:
    """A completion. `top` has the likeliest first tokens, or is None if the server gave none."""

    text: str = ""
    top: tuple[tuple[str, float], ...] | None = None
    model: str | None = None
    declined: bool = False
    cut_short: bool = False
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @classmethod
    def parse(cls, body: Any) -> "Reply":
        choice = _at(body, "choices", 0)
        if _at(choice, "error"):
            raise Fault.from_body(choice, 200)
        message, finish = _at(choice, "message"), _at(choice, "finish_reason")
        if not isinstance(message, dict) or finish in ("error", "abort"):
            raise garbled("it has no finished choice")
        text = message.get("refusal") or message.get("content") or ""
        if isinstance(text, list):  # in parts, some of which may be thoughts
            text = "".join(str(_at(p, "text") or "") for p in text if _at(p, "type") == "text")
        if not isinstance(text, str):
            raise garbled("its content is not text")
        return cls(
            text=text,
            top=_top_tokens(_at(choice, "logprobs", "content", 0, "top_logprobs")),
            model=str(body["model"]) if body.get("model") else None,
            declined=bool(message.get("refusal")) or finish == "content_filter",
            cut_short=finish == "length",
            prompt_tokens=_count(_at(body, "usage", "prompt_tokens")),
            reply_tokens=_count(_at(body, "usage", "completion_tokens")),
        )

    @classmethod
    def parse_with_logprobs(cls, body: Any) -> "Reply":
        reply = cls.parse(body)
        said_nothing = not reply.text and not reply.cut_short
        if reply.top is None and not (reply.declined or said_nothing):
            raise garbled("it has no logprobs; to count whole replies instead, pass --samples 20")
        return reply

    def reading(self, labels: Sequence[str]) -> Reading:
        """Every token that spells a label. Two tokens with one spelling stay two."""
        tokens = [
            (labels.index(label), value)
            for token, value in (() if self.declined else self.top or ())
            if (label := token.strip().lstrip(SPACE_MARKS)) in labels
        ]
        return Reading(len(labels), tuple(sorted(tokens)))


def _top_tokens(entries: Any) -> tuple[tuple[str, float], ...] | None:
    if not entries or not isinstance(entries, list):
        return None
    top = []
    for entry in entries:
        token, value = _at(entry, "token"), _at(entry, "logprob")
        if value is None:  # JSON has no minus infinity
            continue
        if not (isinstance(token, str) and type(value) in (int, float) and value < ROUNDING_SLACK):
            raise garbled("its logprobs are not log-probabilities")
        if value > FLAG_LOGPROB:
            top.append((token, min(0.0, float(value))))
    if math.fsum(math.exp(value) for _, value in top) > 1 + ROUNDING_SLACK:
        raise garbled("its probabilities add up to more than 1")
    return tuple(top) or None


def _at(value: Any, *path: str | int) -> Any:
    """value[a][b]..., or None where the JSON has another shape."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _count(value: Any) -> int:
    return value if isinstance(value, int) else 0
