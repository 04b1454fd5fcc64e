"""Okawa's model of a debate, as pure mathematics.

An agent holds +1 or -1. Its log-odds of +1 are (2 * conformity * S + bias) / temperature,
where S is the sum of its peers' opinions.
"""

from herdlib.ising.groups import Layout, critical_temperature, mostly_leaning, peer_graph
from herdlib.ising.simulation import Schedule, lean, simulate

__all__ = [
    "Layout",
    "Schedule",
    "critical_temperature",
    "lean",
    "mostly_leaning",
    "peer_graph",
    "simulate",
]
