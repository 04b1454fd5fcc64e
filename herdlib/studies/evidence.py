"""Evidence against verdicts: can a group use what only some of its members know?

Each case has a weak clue, which points to a wrong option, and a sound one. In `hidden_clue` all
five agents have the weak clue and the holders have the sound one. In `shared_clue` it is the other
way round, so that trusting private evidence does not win by construction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby, product
from typing import get_args

import pandas as pd

from herdlib import measures
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.experiments import Condition, Debate, NoOpinion, run
from herdlib.experiments.debate import Share
from herdlib.experiments.design import Schedule
from herdlib.experiments.loop import usual_decoding
from herdlib.models import Model
from herdlib.prompts import BRIEF
from herdlib.questions import Question, choose_questions, sample_questions, showable
from herdlib.studies.study import Hypothesis, Study

AGENTS, ROUNDS, SILENT = 5, 2, "silent peers"
ONE_AGENT = "one agent with all the evidence"
KINDS = {"hidden_clue": "the private clue is sound", "shared_clue": "the private clue misleads"}
NEED = f"a right answer, and private evidence in the columns evidence_1 to evidence_{AGENTS}"
# Every peer has a line of its own, so that "both" differs from "verdicts" only by the evidence.
PROTOCOLS: dict[str, Condition] = {
    f"{share} {schedule}": Debate(format="disc", share=share, schedule=schedule)
    for share in get_args(Share)
    for schedule in get_args(Schedule)
}


def cases_from(sources: Sequence[str], limit: int | None, seed: int = 0) -> list[Question]:
    """Up to `limit` questions of each source that have a right answer, and evidence for the seats.

    If none has, they are the book's own cases, so that the whole book builds on any questions.
    """
    if left_out := unfit(sources, seed):
        notice(left_out)  # before any call is paid for
    fit = list(filter(_is_case, choose_questions(sources, seed=seed)))
    if not fit:
        return choose_questions(STUDY.sources, limit, seed)
    pools = (list(pool) for _, pool in groupby(showable(fit), lambda case: case.source))
    return [case for pool in pools for case in sample_questions(pool, limit, seed)]


def unfit(sources: Sequence[str], seed: int = 0) -> str:
    """What `cases_from` leaves out, in words. Empty if it leaves out nothing."""
    fit = list(map(_is_case, choose_questions(sources, seed=seed)))
    if not any(fit):
        return f"This chapter runs the book's own cases, and none of yours. Each needs {NEED}."
    return "" if all(fit) else f"Questions left out: {fit.count(False):,}. Each needs {NEED}."


def _is_case(question: Question) -> bool:
    return question.gold is not None and 0 < len(question.evidence) <= AGENTS


def held_by(case: Question, holders: int) -> Question:
    """The case with each private clue at that many seats: its own, and every second after it."""
    if not _is_case(case):
        raise HerdError(f"{case.item} is no case for this study. Each needs {NEED}.")
    told: list[list[str]] = [[] for _ in range(AGENTS)]
    for (first, clue), n in product(enumerate(case.evidence), range(holders)):
        seat = told[(first + 2 * n) % AGENTS]
        if clue and clue not in seat:
            seat.append(clue)
    return replace(case, evidence=tuple(map(" ".join, told)))


def run_protocols(
    model: Model, cases: Sequence[Question], holders: int, seed: int = 0
) -> pd.DataFrame:
    held, conditions = [held_by(case, holders) for case in cases], dict(PROTOCOLS)
    conditions[SILENT] = NoOpinion(AGENTS - 1)
    usual = usual_decoding(model, None)
    return run(model, held, conditions, agents=AGENTS, rounds=ROUNDS, decoding=usual, seed=seed)


def run_one_agent(model: Model, cases: Sequence[Question], seed: int = 0) -> pd.DataFrame:
    """The answer of an agent who is told every clue, and hears nobody. It draws as the holder."""
    told, alone = [held_by(case, AGENTS) for case in cases], {ONE_AGENT: Condition()}
    usual = usual_decoding(model, None)
    turns = run(model, told, alone, agents=AGENTS, rounds=0, decoding=usual, seed=seed)
    seats = turns["item"].map({case.item: len(case.evidence) - 1 for case in cases})
    return turns_of_holders(turns[turns["agent"] == seats], cases)


def run_with_reasons(
    model: Model, cases: Sequence[Question], reply_tokens: int = 96, seed: int = 0
) -> pd.DataFrame:
    debate = Debate(format="disc", system=BRIEF)
    ways = {share: replace(debate, share=share) for share in get_args(Share)}
    ways["replies"] = replace(debate, quotes=True)
    usual = usual_decoding(model, reply_tokens)
    held = [held_by(case, 1) for case in cases]
    return run(
        model, held, ways, agents=AGENTS, decoding=usual, reply_tokens=reply_tokens, seed=seed
    )


def weighted_vote(first: pd.DataFrame) -> pd.DataFrame:
    """For each item, whether a vote is `right` in which an answer counts by its probability."""
    said = measures.scored(first).dropna(subset="self_confidence")
    keys = ["source", "item", "answer", "gold"]
    totals = said.groupby(keys, as_index=False)[["self_confidence"]].sum()
    won = totals.loc[totals.groupby("item")["self_confidence"].idxmax()]
    return won.assign(right=(won["answer"] == won["gold"]).astype(float))


def decisions(turns: pd.DataFrame) -> pd.DataFrame:
    """Whether each group's last vote is `right`, with ties by lot, and the `calls` that it took.

    The first answers also make a sealed vote and, if they have probabilities, a weighted one.
    """
    sealed = _sealed(turns)
    votes = pd.concat([measures.last_round(turns), sealed.assign(condition="sealed vote")])
    groups = measures.group_outcomes(votes).rename(columns={"lots": "right"})
    groups["calls"] = AGENTS * (groups["round"] + 1)
    weighted = weighted_vote(sealed).assign(condition="weighted vote", calls=AGENTS)
    columns = ["source", "item", "condition", "right", "calls"]
    return pd.concat([groups[columns], weighted[columns]], ignore_index=True)


def turns_of_holders(turns: pd.DataFrame, cases: Sequence[Question]) -> pd.DataFrame:
    """The turns of the agents who have a private clue, and whether each is `right`."""
    seats = [(c.item, seat) for c in cases for seat, clue in enumerate(c.evidence) if clue]
    own = turns[pd.MultiIndex.from_frame(turns[["item", "agent"]]).isin(seats)]
    return own.assign(right=(own["answer"] == own["gold"]).fillna(False).astype(float))


def outcomes(model: Model, cases: Sequence[Question]) -> pd.DataFrame:
    """Five agents at temperature 0.7, with seed 0, of whom one, two or three hold the private clue:
    two rounds of passing on verdicts, evidence or both, together and in turn; and silent peers."""
    return outcomes_of({n: run_protocols(model, cases, n) for n in (1, 2, 3)}, cases)


def outcomes_of(runs: Mapping[int, pd.DataFrame], cases: Sequence[Question]) -> pd.DataFrame:
    """The table on which the hypotheses are judged, from the run for each number of holders."""
    tables = [_named(decisions(turns), f"{n} holding, ") for n, turns in runs.items()]
    return pd.concat([*tables, _of_the_holder(runs[1], cases)], ignore_index=True)


def outcomes_with_reasons(model: Model, cases: Sequence[Question]) -> pd.DataFrame:
    """Five agents at temperature 0.7, with seed 0, of whom one holds the private clue. They write
    under 50 words, and pass on verdicts, evidence, both or their whole replies for one round."""
    return reasoned_outcomes_of(run_with_reasons(model, cases), cases)


def reasoned_outcomes_of(turns: pd.DataFrame, cases: Sequence[Question]) -> pd.DataFrame:
    return pd.concat([_named(decisions(turns)), _of_the_holder(turns, cases)], ignore_index=True)


def _sealed(turns: pd.DataFrame) -> pd.DataFrame:
    """The answers given alone. Each design's first condition begins with them."""
    first: str = turns["condition"].iloc[0]
    return turns[(turns["condition"] == first) & (turns["round"] == 0)]


def _of_the_holder(turns: pd.DataFrame, cases: Sequence[Question]) -> pd.DataFrame:
    own = turns_of_holders(turns, cases)
    return _named(own[own["round"] == 1], "the holder, ")


def _named(rows: pd.DataFrame, prefix: str = "") -> pd.DataFrame:
    names = rows["source"] + f": {prefix}" + rows["condition"]
    return rows[["item", "right"]].assign(condition=names)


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
