"""Zhang et al.'s main claims, with written reasons, on enough questions to decide them."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from herdlib import measures
from herdlib.measures.turns import joined
from herdlib.models import Model
from herdlib.papers.zhang.societies import ALL_DEBATE, ALL_REFLECT, ALONE, run_grid
from herdlib.prompts import BRIEF
from herdlib.questions import Question
from herdlib.studies.study import Hypothesis, Study

REFLECT_FIRST = "p1p0p0"


def run_strategies(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    briefly = partial(run_grid, model, questions, mode="reasoned", reply_tokens=128, system=BRIEF)
    easygoing = briefly(["S4"], [ALL_DEBATE, REFLECT_FIRST, ALL_REFLECT, ALONE])
    return joined([easygoing, briefly(["S1"], [ALL_DEBATE])])


def outcomes(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """With seed 0, replies of under 50 words, cut at 128 tokens: society S4 under p0p0p0, p1p0p0
    and p1p1p1 and in a vote of twelve, and S1 under p0p0p0."""
    return outcomes_of(run_strategies(model, questions))


def outcomes_of(turns: pd.DataFrame) -> pd.DataFrame:
    """How each group ended, from this design's turns or from a grid that includes them."""
    ends = measures.last_round(measures.group_outcomes(turns[turns["strategy"] != ALONE]))
    vote = measures.pooled_vote(turns[turns["condition"] == f"S4 {ALONE}"])
    return pd.concat([ends, vote.assign(condition="vote")])


# Published effects are means over the four societies of the paper's Table 2, on MMLU.
STUDY = Study(
    outcomes,
    ["zhang_mmlu", "mmlu_extra"],
    50,
    [
        Hypothesis(
            "zhang-debate-first",
            "A society that debates first is more accurate than one that reflects first.",
            "plurality", f"S4 {ALL_DEBATE}", f"S4 {REFLECT_FIRST}", published=0.268,
        ),
        Hypothesis(
            "zhang-debate-beats-reflection",
            "Three rounds of debate are more accurate than three of reflection.",
            "plurality", f"S4 {ALL_DEBATE}", f"S4 {ALL_REFLECT}", published=0.141,
        ),
        Hypothesis(
            "zhang-beats-vote",
            "A debate is more accurate than a vote with as many calls.",
            "lots", f"S4 {ALL_DEBATE}", "vote",
        ),
        Hypothesis(
            "zhang-traits-do-little",
            "Easy-going and overconfident societies are within 15 points in accuracy.",
            "plurality", f"S4 {ALL_DEBATE}", f"S1 {ALL_DEBATE}", smallest=0.15, alike=True,
        ),
        Hypothesis(
            "zhang-easygoing-agree",
            "An easy-going society reaches consensus more often than an overconfident one.",
            "consensus", f"S4 {ALL_DEBATE}", f"S1 {ALL_DEBATE}",
        ),
    ],
)  # fmt: skip
