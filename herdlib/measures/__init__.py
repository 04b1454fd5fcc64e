"""Measures on the turns table. None touches a model, a file or a plot."""

from herdlib.measures.agents import (
    answers_alone,
    at_chance,
    chance,
    distinct_turns,
    scored,
    surest_flip,
    with_changes,
)
from herdlib.measures.choices import fit_choice_model
from herdlib.measures.coupling import class_conformity
from herdlib.measures.estimates import (
    ALL,
    by_question,
    correlation,
    difference,
    gap,
    means,
    pooled,
    rate,
    rates,
    slopes,
)
from herdlib.measures.groups import (
    group_outcomes,
    last_round,
    pooled_vote,
    with_majority,
)
from herdlib.measures.independent import independent_group
from herdlib.measures.intervals import (
    Estimate,
    calibration,
    mean,
    mean_share,
    median,
    proportion,
)
from herdlib.measures.power import questions_needed
from herdlib.measures.rival_vote import rival_votes
from herdlib.measures.turns import stacked

__all__ = [
    "ALL",
    "Estimate",
    "answers_alone",
    "at_chance",
    "by_question",
    "calibration",
    "chance",
    "class_conformity",
    "correlation",
    "difference",
    "distinct_turns",
    "fit_choice_model",
    "gap",
    "group_outcomes",
    "independent_group",
    "last_round",
    "mean",
    "mean_share",
    "means",
    "median",
    "pooled",
    "pooled_vote",
    "proportion",
    "questions_needed",
    "rate",
    "rates",
    "rival_votes",
    "scored",
    "slopes",
    "stacked",
    "surest_flip",
    "with_changes",
    "with_majority",
]
