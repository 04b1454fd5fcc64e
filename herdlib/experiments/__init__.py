"""One loop, and short descriptions of the designs that run in it."""

from herdlib.experiments.competence import all_alone
from herdlib.experiments.conditions import Expert, NoOpinion, Reversed, ScriptedPeers
from herdlib.experiments.debate import Debate
from herdlib.experiments.design import Condition
from herdlib.experiments.loop import run
from herdlib.experiments.prediction import Responses
from herdlib.experiments.response import read_responses

__all__ = [
    "Condition",
    "Debate",
    "Expert",
    "NoOpinion",
    "Responses",
    "Reversed",
    "ScriptedPeers",
    "all_alone",
    "read_responses",
    "run",
]
