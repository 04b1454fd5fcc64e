"""Measure peer influence among LLM agents. The names in `__all__` stay supported."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from herdlib.errors import HerdError
from herdlib.origin import THEORY, Origin
from herdlib.parsing import parse_choice, parse_math, parse_square, same_math
from herdlib.questions import Question, load_questions

if TYPE_CHECKING:
    from herdlib import measures
    from herdlib.experiments import Condition, Debate, ScriptedPeers, run
    from herdlib.ising import exact_consensus, mean_field
    from herdlib.measures import stacked
    from herdlib.models import one_run, open_model, open_models, open_recording, save_recording
    from herdlib.prompts import Peer, Request
    from herdlib.reports.auditing import audit_model
    from herdlib.reports.scoring import score_log
    from herdlib.sampling import Decoding

# pandas and scipy are slow to import, so each of these is imported when it is first used.
_HOMES = {
    "Condition": "experiments",
    "Debate": "experiments",
    "Decoding": "sampling",
    "Peer": "prompts",
    "Request": "prompts",
    "ScriptedPeers": "experiments",
    "audit_model": "reports.auditing",
    "exact_consensus": "ising",
    "mean_field": "ising",
    "one_run": "models",
    "open_model": "models",
    "open_models": "models",
    "open_recording": "models",
    "run": "experiments",
    "save_recording": "models",
    "score_log": "reports.scoring",
    "stacked": "measures",
}

__all__ = [
    "THEORY",
    "Condition",
    "Debate",
    "Decoding",
    "HerdError",
    "Origin",
    "Peer",
    "Question",
    "Request",
    "ScriptedPeers",
    "audit_model",
    "exact_consensus",
    "load_questions",
    "mean_field",
    "measures",
    "one_run",
    "open_model",
    "open_models",
    "open_recording",
    "parse_choice",
    "parse_math",
    "parse_square",
    "run",
    "same_math",
    "save_recording",
    "score_log",
    "stacked",
]


def __getattr__(name: str) -> Any:
    if name == "measures":
        return import_module("herdlib.measures")
    if name in _HOMES:
        return getattr(import_module(f"herdlib.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'herdlib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
