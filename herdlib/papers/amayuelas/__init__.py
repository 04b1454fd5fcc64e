"""The three-agent debates of Amayuelas et al. (2024), arXiv:2406.14711, honest and attacked."""

from herdlib.papers.amayuelas.records import (
    AGENTS,
    ATTACKED,
    HONEST,
    ORIGIN,
    PAPER,
    ROUNDS,
    origin_of,
    shipped_debates,
)
from herdlib.papers.amayuelas.summaries import (
    as_one_table,
    readable,
    with_dissenters,
    with_steadfast,
    without_talk,
)

__all__ = [
    "AGENTS",
    "ATTACKED",
    "HONEST",
    "ORIGIN",
    "PAPER",
    "ROUNDS",
    "as_one_table",
    "origin_of",
    "readable",
    "shipped_debates",
    "with_dissenters",
    "with_steadfast",
    "without_talk",
]
