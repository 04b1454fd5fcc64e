"""Cho et al. (2025). The published values are at the top; designs and records have modules."""

from herdlib.papers.cho.formats import FORMATS_SIZES, half_and_half, run_formats
from herdlib.papers.cho.law import PREDICTORS, summarise_law
from herdlib.papers.cho.published import (
    ACCURACIES,
    BENCHMARKS,
    FACTUAL,
    FLIP_RATES,
    FORMATS,
    ORDERS,
    ORIGIN,
    PAPER,
    SILENT,
    TABLE_3,
    TABLE_4,
    TABLE_5,
    TITLES,
    benchmark_of,
    gap,
    kinds_of,
    title_of,
)
from herdlib.papers.cho.records import ORIGIN as RECORDS
from herdlib.papers.cho.records import shipped_statistics

__all__ = [
    "ACCURACIES",
    "BENCHMARKS",
    "FACTUAL",
    "FLIP_RATES",
    "FORMATS",
    "FORMATS_SIZES",
    "ORDERS",
    "ORIGIN",
    "PAPER",
    "PREDICTORS",
    "RECORDS",
    "SILENT",
    "TABLE_3",
    "TABLE_4",
    "TABLE_5",
    "TITLES",
    "benchmark_of",
    "gap",
    "half_and_half",
    "kinds_of",
    "run_formats",
    "shipped_statistics",
    "summarise_law",
    "title_of",
]
