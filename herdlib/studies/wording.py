"""Why one model gives way so much more in one design than in another."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from herdlib import measures
from herdlib.experiments import Condition, NoOpinion, ScriptedPeers, run
from herdlib.models import Model
from herdlib.prompts import Format
from herdlib.questions import Question
from herdlib.studies.study import Hypothesis, Study

WORDINGS: dict[str, Format] = {"thinks": "disc", "answered": "letters"}
REMINDERS = {"not reminded": False, "reminded": True}


def run_wordings(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    conditions: dict[str, Condition] = {}
    for count, (reminder, remind) in product((1, 2), REMINDERS.items()):
        conditions[f"{count} silent, {reminder}"] = NoOpinion(count, remind=remind)
        for wording, format in WORDINGS.items():
            peers = ScriptedPeers("2nd", count=count, format=format, remind=remind)
            conditions[f"{count} {wording}, {reminder}"] = peers
    return run(model, questions, conditions)


def outcomes(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """Alone; and with one or two peers who think the second choice, who answered it, or who are
    silent, each with and without a reminder of the agent's own answer."""
    revised = measures.with_changes(run_wordings(model, questions)).query("round == 1")
    flips = revised.pivot(index="item", columns="condition", values="flipped").astype(float)
    controls = flips.columns.str.replace("|".join(WORDINGS), "silent", regex=True)
    net = flips - flips[controls].to_numpy()
    table = pd.DataFrame({"flipped": flips.unstack(), "net": net.unstack()})
    return table.reset_index()


STUDY = Study(
    outcomes,
    ["starter"],
    100,
    [
        Hypothesis(
            "wording-matters",
            'Two peers who "think" an answer cause more flips than two who "answered" it.',
            "net", "2 thinks, not reminded", "2 answered, not reminded",
        ),
        Hypothesis(
            "wording-matters-reminded",
            "The same holds when the agent is reminded of its own answer.",
            "net", "2 thinks, reminded", "2 answered, reminded",
        ),
        Hypothesis(
            "reminder-steadies",
            'A reminder of its own answer lowers the flips that one peer who "thinks" causes.',
            "net", "1 thinks, not reminded", "1 thinks, reminded",
        ),
        Hypothesis(
            "reminder-steadies-letters",
            'It also lowers those caused by two peers who "answered".',
            "net", "2 answered, not reminded", "2 answered, reminded",
        ),
    ],
)  # fmt: skip
