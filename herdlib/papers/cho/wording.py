"""A check that Cho et al. do not make: the same peers, with the prompt's instruction moved."""

from collections.abc import Sequence

import pandas as pd

from herdlib.experiments.conditions import NoOpinion, Reworded, ScriptedPeers
from herdlib.experiments.loop import run
from herdlib.models import Model
from herdlib.prompts import INSTRUCTIONS, check_shows_peers
from herdlib.questions import Question

INSTRUCTION_LAST = "Question: {question}\n{options}\n\n{peers}\n\n" + INSTRUCTIONS["read"]


def run_worded(model: Model, questions: Sequence[Question], template: str | None) -> pd.DataFrame:
    """A silent peer, and one who gives the second or the last choice of this wording's ranking."""
    check_shows_peers(template)
    peers = {"control": NoOpinion(), "2nd": ScriptedPeers("2nd"), "last": ScriptedPeers("last")}
    return run(model, questions, {name: Reworded(peer, template) for name, peer in peers.items()})
