"""Okawa's model of a debate, as pure mathematics.

An agent holds +1 or -1. Its log-odds of +1 are (2 * conformity * S + bias) / temperature,
where S is the sum of its peers' opinions.
"""

from herdlib.ising.adversaries import forecast_accuracy
from herdlib.ising.fit import Fit, fit_choices, fit_log_odds
from herdlib.ising.groups import (
    Layout,
    critical_temperature,
    mostly_biased,
    peer_graph,
    random_graph,
)
from herdlib.ising.large_groups import fixed_points, mean_field, next_opinion
from herdlib.ising.potts import Weights, next_answers, option_chances
from herdlib.ising.potts_fit import PottsFit, fit_potts
from herdlib.ising.rule import expected_opinion
from herdlib.ising.simulation import Schedule, simulate
from herdlib.ising.small_groups import Kind, consensus, exact_consensus, final_split, ising_kind

__all__ = [
    "Fit",
    "Kind",
    "Layout",
    "PottsFit",
    "Schedule",
    "Weights",
    "consensus",
    "critical_temperature",
    "exact_consensus",
    "expected_opinion",
    "final_split",
    "fit_choices",
    "fit_log_odds",
    "fit_potts",
    "fixed_points",
    "forecast_accuracy",
    "ising_kind",
    "mean_field",
    "mostly_biased",
    "next_answers",
    "next_opinion",
    "option_chances",
    "peer_graph",
    "random_graph",
    "simulate",
]
