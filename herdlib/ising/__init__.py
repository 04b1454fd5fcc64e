"""Okawa's model of a debate, as pure mathematics.

An agent holds +1 or -1. Its log-odds of +1 are (2 * conformity * S + bias) / temperature,
where S is the sum of its peers' opinions.
"""

from herdlib.ising.fit import Fit, fit_choices, fit_log_odds
from herdlib.ising.groups import (
    Layout,
    critical_temperature,
    mostly_leaning,
    peer_graph,
    random_graph,
)
from herdlib.ising.large_groups import fixed_points, mean_field, next_opinion
from herdlib.ising.rule import lean
from herdlib.ising.simulation import Schedule, simulate
from herdlib.ising.small_groups import Kind, consensus, exact_consensus, final_split, ising_kind

__all__ = [
    "Fit",
    "Kind",
    "Layout",
    "Schedule",
    "consensus",
    "critical_temperature",
    "exact_consensus",
    "final_split",
    "fit_choices",
    "fit_log_odds",
    "fixed_points",
    "ising_kind",
    "lean",
    "mean_field",
    "mostly_leaning",
    "next_opinion",
    "peer_graph",
    "random_graph",
    "simulate",
]
