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
from herdlib.papers.amayuelas.summaries import with_dissenters, with_steadfast, without_talk

__all__ = [
    "AGENTS",
    "ATTACKED",
    "HONEST",
    "ORIGIN",
    "PAPER",
    "ROUNDS",
    "origin_of",
    "shipped_debates",
    "with_dissenters",
    "with_steadfast",
    "without_talk",
]
