"""Evidence against verdicts: can a group use what only some of its members know?

Each case has a weak clue, which points to a wrong option, and a sound one. In `hidden_clue` all
five agents have the weak clue and the holders have the sound one. In `shared_clue` it is the other
way round, so that trusting private evidence does not win by construction.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import pandas as pd

from herdlib import measures
from herdlib.experiments import Condition, Debate, NoOpinion, run
from herdlib.experiments.debate import Share
from herdlib.experiments.design import Schedule
from herdlib.experiments.loop import SAMPLED
from herdlib.models import Model
from herdlib.prompts import BRIEF
from herdlib.questions import Question
from herdlib.studies.study import Hypothesis, Study

AGENTS, ROUNDS, SILENT = 5, 2, "silent peers"
# Every peer has a line of its own, so that "both" differs from "verdicts" only by the evidence.
PROTOCOLS: dict[str, Condition] = {
    f"{share} {schedule}": Debate(format="disc", share=share, schedule=schedule)
    for share in get_args(Share)
    for schedule in get_args(Schedule)
}


def held_by(case: Question, holders: int) -> Question:
    """The case with its private clue at that many seats: its own, and every second one after it."""
    first, clue = len(case.evidence) - 1, case.evidence[-1]
    seats = {(first + 2 * n) % AGENTS for n in range(holders)}
    return replace(case, evidence=tuple(clue if s in seats else None for s in range(AGENTS)))


def run_protocols(model: Model, cases: Sequence[Question], holders: int) -> pd.DataFrame:
    held, conditions = [held_by(case, holders) for case in cases], dict(PROTOCOLS)
    conditions[SILENT] = NoOpinion(AGENTS - 1)
    return run(model, held, conditions, agents=AGENTS, rounds=ROUNDS, decoding=SAMPLED)


def run_with_reasons(model: Model, cases: Sequence[Question]) -> pd.DataFrame:
    debate = Debate(format="disc", system=BRIEF)
    conditions = {share: replace(debate, share=share) for share in get_args(Share)}
    conditions["replies"] = replace(debate, quotes=True)
    return run(model, cases, conditions, agents=AGENTS, decoding=SAMPLED, reply_tokens=96)


def weighted_vote(first: pd.DataFrame) -> pd.DataFrame:
    """For each item, whether a vote is `right` in which an answer counts by its probability."""
    said = measures.scored(first).dropna(subset="answer")
    totals = said.groupby(["item", "answer", "gold"], as_index=False)[["self_confidence"]].sum()
    won = totals.loc[totals.groupby("item")["self_confidence"].idxmax()]
    return won.assign(right=(won["answer"] == won["gold"]).astype(float))


def outcomes(model: Model, cases: Sequence[Question]) -> pd.DataFrame:
    """Five agents at temperature 0.7, with seed 0, of whom one, two or three hold the private clue:
    two rounds of passing on verdicts, evidence or both, together and in turn; and silent peers."""
    tables: dict[str, pd.DataFrame] = {}
    for holders in (1, 2, 3):
        turns = run_protocols(model, cases, holders)
        sealed = turns[(turns["condition"] == SILENT) & (turns["round"] == 0)]
        groups = _decisions(turns, sealed) | {"weighted vote": weighted_vote(sealed)}
        tables |= {f"{holders} holding, {name}": rows for name, rows in groups.items()}
        if holders == 1:
            own = _turns_of_holders(turns, cases)
            tables["one agent with all the evidence"] = own[own.index.isin(sealed.index)]
            for name, rows in own[own["round"] == 1].groupby("condition"):
                tables[f"the holder, {name}"] = rows
    return _named(tables, cases[0].source)


def outcomes_with_reasons(model: Model, cases: Sequence[Question]) -> pd.DataFrame:
    """Five agents at temperature 0.7, with seed 0, of whom one holds the private clue. They write
    under 50 words, and pass on verdicts, evidence, both or their whole replies for one round."""
    turns = run_with_reasons(model, cases)
    sealed = turns[(turns["condition"] == "verdicts") & (turns["round"] == 0)]
    own = _turns_of_holders(turns, cases)
    alone = {"one agent with all the evidence": own[own.index.isin(sealed.index)]}
    heard = {"the holder, verdicts": own.query("condition == 'verdicts' and round == 1")}
    return _named(_decisions(turns, sealed) | alone | heard, cases[0].source)


def _decisions(turns: pd.DataFrame, sealed: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The last vote of each condition, and the sealed one. A tie is settled by lot."""
    votes = pd.concat([measures.last_round(turns), sealed.assign(condition="sealed vote")])
    groups = measures.group_outcomes(votes).rename(columns={"lots": "right"})
    return {str(name): rows for name, rows in groups.groupby("condition", sort=False)}


def _turns_of_holders(turns: pd.DataFrame, cases: Sequence[Question]) -> pd.DataFrame:
    seats = turns["item"].map({case.item: len(case.evidence) - 1 for case in cases})
    own = turns[turns["agent"] == seats]
    return own.assign(right=(own["answer"] == own["gold"]).fillna(False).astype(float))


def _named(tables: dict[str, pd.DataFrame], source: str) -> pd.DataFrame:
    return pd.concat(
        rows[["item", "right"]].assign(condition=f"{source}: {name}")
        for name, rows in tables.items()
    )


def _higher(id: str, statement: str, first: str, second: str) -> Hypothesis:
    return Hypothesis(id, statement, "right", f"hidden_clue: {first}", f"hidden_clue: {second}")


STUDY = Study(
    outcomes,
    ["hidden_clue", "shared_clue"],
    60,
    [
        _higher(
            "holder-gives-way",
            "The one agent who knows is right less often after hearing verdicts than silent peers.",
            f"the holder, {SILENT}", "the holder, verdicts together",
        ),
        _higher(
            "evidence-beats-vote",
            "If one agent knows, a group that passes on evidence beats a sealed vote.",
            "1 holding, evidence together", "1 holding, sealed vote",
        ),
        _higher(
            "evidence-beats-verdicts",
            "If one agent knows, passing on evidence beats passing on verdicts.",
            "1 holding, evidence together", "1 holding, verdicts together",
        ),
        _higher(
            "verdicts-drown-evidence",
            "If one agent knows, passing on evidence alone beats passing on both.",
            "1 holding, evidence together", "1 holding, both together",
        ),
        _higher(
            "turns-waste-a-majority",
            "If three of five know, a sealed vote beats passing on verdicts in turn.",
            "3 holding, sealed vote", "3 holding, verdicts in turn",
        ),
        Hypothesis(
            "weak-evidence-is-harmless",
            "Passing on one agent's misleading clue changes accuracy by under 10 points.",
            "right", "shared_clue: 1 holding, evidence together",
            "shared_clue: 1 holding, sealed vote", smallest=0.1, alike=True,
        ),
    ],
)  # fmt: skip

WITH_REASONS = Study(
    outcomes_with_reasons,
    ["hidden_clue"],
    20,
    [
        _higher(
            "reasoned-evidence-beats-verdicts",
            "When agents reason first, passing on evidence beats passing on verdicts.",
            "evidence", "verdicts",
        ),
        _higher(
            "reasoned-verdicts-drown-evidence",
            "When agents reason first, passing on evidence alone beats passing on both.",
            "evidence", "both",
        ),
        _higher(
            "reasoned-evidence-beats-replies",
            "When agents reason first, passing on evidence beats passing on whole replies.",
            "evidence", "replies",
        ),
    ],
)  # fmt: skip
