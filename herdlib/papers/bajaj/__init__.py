"""Bajaj and Tiganj (2026), arXiv:2602.13568: four large models hear LLMs, friends or experts."""

from herdlib.papers.bajaj.records import (
    ORIGIN,
    PAPER,
    origin_of,
    shipped_estimates,
    shipped_rates,
)

__all__ = ["ORIGIN", "PAPER", "origin_of", "shipped_estimates", "shipped_rates"]
