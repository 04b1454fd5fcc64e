"""Whether a server writes at the temperature that it is sent. Some refuse, ignore or cap it."""

import re
from collections.abc import Callable
from typing import Any

from herdlib.models.server.faults import OPENROUTER_REFUSAL, Fault
from herdlib.models.server.fields import UNTRUNCATED
from herdlib.models.server.listing import OLLAMA
from herdlib.models.server.probe import Probe
from herdlib.models.server.replies import Reply
from herdlib.parsing import without_thoughts
from herdlib.sampling import Decoding

OPEN_SAMPLERS = (*UNTRUNCATED, OLLAMA)  # their source shows that they apply any temperature
# At a model's own temperature, no two replies to this are alike.
PROMPT = "Write twelve unusual, unrelated words, picked at random, and nothing else."
COLD = Decoding(temperature=0.01)  # some servers refuse 0, and take all above it
COLD_REPLIES, COMPARED_CHARACTERS = 5, 60
PREAMBLE = re.compile(r"\A[^:]*:\s*(?=\S)")  # "Here are twelve words:" is alike at any temperature


def fate(ask: Callable[[dict[str, Any]], Reply], probe: Probe, reply_tokens: int) -> str:
    """It is "applied" if two cold replies with different seeds begin alike.

    Two of several are enough, since batching makes even a cold server waver.
    """
    seen = set()
    for seed in range(COLD_REPLIES):
        try:
            reply = ask(probe.write_fields(COLD, reply_tokens, seed))
        except Fault as fault:
            if fault.attempts == 1 and fault.mentions("temperature", OPENROUTER_REFUSAL):
                return "refused"
            raise
        said = without_thoughts(reply.text) or reply.text
        start = PREAMBLE.sub("", said)[:COMPARED_CHARACTERS]
        if start and start in seen:
            return "applied"
        seen.add(start)
    return "ignored"


def refusal(name: str, temperature: float, found: str | None, limit: float | None) -> str | None:
    """`found` is the temperature's fate if that is known, and `limit` the highest to trust."""
    if found in ("ignored", "refused"):
        doubt = " If you know that it applies them, pass --model-option max_temperature=1."
        return (
            f"{name} takes only temperature 1 and top-p 1, its own: it {found} a lower one. "
            "herdlib never drops a setting of the experiment. Set them to 1, or use another model."
        ) + (doubt if found == "ignored" else "")
    if limit and temperature > limit:
        return (
            f"{name} may cap the temperature at {limit:g} without a word, so it is not asked to "
            f"write at {temperature:g}. If its host's documentation gives a higher limit, name "
            "that, as in --model-option max_temperature=2."
        )
    return None
