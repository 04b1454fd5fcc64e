"""Okawa's effect on fresh scenarios, with the seating fixed beforehand."""

from collections.abc import Sequence

import pandas as pd

from herdlib.experiments import Debate, read_responses
from herdlib.models import Model
from herdlib.papers.okawa import chores
from herdlib.questions import Question
from herdlib.studies.study import Hypothesis, Study

AGENTS, ROUNDS, COLD, HOT = 6, 10, 0.2, 1.5


def outcomes(model: Model, scenarios: Sequence[Question]) -> pd.DataFrame:
    """Answering with a name: alone, and with every list of five peers' answers, with each name
    first."""
    responses = read_responses(model, scenarios, AGENTS - 1, Debate(words=True))
    shares = {}
    for name, temperature in {"cold": COLD, "hot": HOT}.items():
        group = responses.measured(AGENTS, temperature=temperature)
        shares[f"{name}, alone"] = chores.share(responses, [group], 0)
        shares[f"{name}, one order"] = chores.share(responses, [group], ROUNDS)
        shares[f"{name}, balanced"] = chores.share(responses, chores.balanced(group), ROUNDS)
    return pd.concat(shares, names=["condition", "item"]).rename("jane").reset_index()


STUDY = Study(
    outcomes,
    ["chores24_fresh"],
    24,
    [
        Hypothesis(
            "okawa-magnifies-balanced",
            "With half the agents in each order, a cold debate gives Jane the chore more often.",
            "jane", "cold, balanced", "cold, alone",
        ),
        Hypothesis(
            "okawa-magnifies",
            "With one order for all, a cold debate gives Jane the chore more often.",
            "jane", "cold, one order", "cold, alone",
        ),
        Hypothesis(
            "okawa-heat-weakens",
            "A balanced debate gives Jane the chore more often when cold than when hot.",
            "jane", "cold, balanced", "hot, balanced",
        ),
    ],
)  # fmt: skip
