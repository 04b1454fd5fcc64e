"""From a server's JSON, which may be anything, to a checked reply and a reading."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from herdlib.base.text import well_formed
from herdlib.models.server.faults import Fault, garbled
from herdlib.parsing import without_thoughts
from herdlib.sampling import Reading

# Servers write -9999 or -3.4e38 for "very unlikely". That is a flag, not a measurement.
FLAG_LOGPROB = -9999
ROUNDING_SLACK = 0.05
SPACE_MARKS = "▁Ġ"  # how vocabularies spell a leading space
REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
THOUGHT_OPENERS = ("<think>", "[THINK]", "<|channel|>", "<|channel>", "<seed:think>")


@dataclass(frozen=True)
class Reply:
    """A completion. `top` has the likeliest first tokens, or is None if the server gave none."""

    text: str = ""
    top: tuple[tuple[str, float], ...] | None = None
    model: str | None = None
    declined: bool = False
    cut_short: bool = False
    reasoned: bool = False  # the server says that the model thought, apart from `text`
    flat_logprobs: bool = False  # they have Together's shape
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
        flat = _first_of_flat(_at(choice, "logprobs"))
        sampled = _at(choice, "logprobs", "content", 0) or flat
        reasoned = (
            any(map(message.get, REASONING_FIELDS))
            or bool(_at(body, "usage", "completion_tokens_details", "reasoning_tokens"))
            or _at(sampled, "token") in THOUGHT_OPENERS  # one token ends before any thought
        )
        if isinstance(text, list):  # in parts, some of which may be thoughts
            reasoned |= any(_at(part, "type") == "thinking" for part in text)
            text = "".join(str(_at(p, "text") or "") for p in text if _at(p, "type") == "text")
        if not isinstance(text, str):
            raise garbled("its content is not text")
        return cls(
            text=well_formed(text.strip() if reasoned else text),  # as `without_thoughts` leaves it
            top=_top_tokens(sampled),
            model=str(body["model"]) if body.get("model") else None,
            declined=bool(message.get("refusal")) or finish == "content_filter",
            cut_short=finish == "length",
            reasoned=reasoned,
            flat_logprobs=bool(flat),
            prompt_tokens=_count(_at(body, "usage", "prompt_tokens")),
            reply_tokens=_count(_at(body, "usage", "completion_tokens")),
        )

    @classmethod
    def parse_with_logprobs(cls, body: Any) -> "Reply":
        reply = cls.parse(body)
        said_nothing = not reply.text and not reply.cut_short
        if reply.top is None and not (reply.declined or said_nothing or reply.thought_instead):
            raise garbled("it has no logprobs; to count whole replies instead, pass --samples 20")
        return reply

    @property
    def thought_instead(self) -> bool:
        """It ended while the server says that it was thinking, so `top` is of a thought."""
        return self.cut_short and self.reasoned and not self.text.strip()

    @property
    def only_thought(self) -> bool:
        """A whole reply that ended before its answer began, with its thoughts shown or hidden."""
        return self.cut_short and not without_thoughts(self.text)

    def reading(self, labels: Sequence[str]) -> Reading:
        """Every token that spells a label. Two tokens with one spelling stay two."""
        tokens = [
            (labels.index(label), value)
            for token, value in (() if self.declined else self.top or ())
            if (label := token.strip().lstrip(SPACE_MARKS)) in labels
        ]
        return Reading(len(labels), tuple(sorted(tokens)))


def _first_of_flat(logprobs: Any) -> dict[str, Any] | None:
    """The first token in OpenAI's shape, from lists of tokens, of values and of rivals."""
    tokens, rivals = _at(logprobs, "tokens"), _at(logprobs, "top_logprobs")
    if not tokens or not isinstance(tokens, list):
        return None
    if isinstance(rivals, list) or len(tokens) > 1:  # one table for several tokens is no one's
        rivals = _at(rivals, 0)
    pairs = rivals.items() if isinstance(rivals, dict) else ()
    return {
        "token": tokens[0],
        "logprob": _at(logprobs, "token_logprobs", 0),
        "top_logprobs": [{"token": token, "logprob": value} for token, value in pairs],
    }


def _top_tokens(sampled: Any) -> tuple[tuple[str, float], ...] | None:
    """The listed tokens and, if the list leaves it out, the one that was sampled."""
    entries = _at(sampled, "top_logprobs")
    if not entries or not isinstance(entries, list):
        return None
    if not any(_same_token(sampled, entry) for entry in entries):
        entries = [*entries, sampled]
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


def _same_token(one: Any, other: Any) -> bool:
    """By id where the server gives both, since two tokens may have one spelling."""
    name = "token" if None in (_at(one, "id"), _at(other, "id")) else "id"
    return bool(_at(one, name) == _at(other, name))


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
