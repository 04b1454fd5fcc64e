"""One loop, and short descriptions of the designs that run in it."""

from herdlib.experiments.conditions import Everyone, Expert, NoOpinion, ScriptedPeers
from herdlib.experiments.loop import Condition, run

__all__ = ["Condition", "Everyone", "Expert", "NoOpinion", "ScriptedPeers", "run"]
