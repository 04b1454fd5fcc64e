"""Cho et al. (2025): their published values, their records, and their designs."""

from herdlib.papers.cho.dissent import with_pull
from herdlib.papers.cho.formats import FORMATS_SIZES, half_and_half, refused_share, run_formats
from herdlib.papers.cho.panels import Panel, contested, reasons_for_panel, run_panels
from herdlib.papers.cho.published import (
    ACCURACIES,
    BENCHMARKS,
    FLIP_RATES,
    FORMATS,
    ORDERS,
    ORIGIN,
    PAPER,
    SAMPLES,
    TABLE_3,
    TABLE_4,
    TABLE_5,
    gap,
    is_factual,
    reweighted,
    title_of,
)
from herdlib.papers.cho.records import RECORDS, shipped_statistics
from herdlib.papers.cho.summaries import CampSummary, summarise_camps
from herdlib.papers.cho.wording import INSTRUCTION_LAST, run_worded

__all__ = [
    "ACCURACIES",
    "BENCHMARKS",
    "FLIP_RATES",
    "FORMATS",
    "FORMATS_SIZES",
    "INSTRUCTION_LAST",
    "ORDERS",
    "ORIGIN",
    "PAPER",
    "RECORDS",
    "SAMPLES",
    "TABLE_3",
    "TABLE_4",
    "TABLE_5",
    "CampSummary",
    "Panel",
    "contested",
    "gap",
    "half_and_half",
    "is_factual",
    "reasons_for_panel",
    "refused_share",
    "reweighted",
    "run_formats",
    "run_panels",
    "run_worded",
    "shipped_statistics",
    "summarise_camps",
    "title_of",
    "with_pull",
]
