"""Figures and tables, in one style for the whole book."""

from herdlib.figures.plots import curves, dots, heatmap
from herdlib.figures.tables import (
    Table,
    beside_published,
    binned,
    by_option,
    grid,
    read_aloud,
    solo_report,
    turns_of,
)

__all__ = [
    "Table",
    "beside_published",
    "binned",
    "by_option",
    "curves",
    "dots",
    "grid",
    "heatmap",
    "read_aloud",
    "solo_report",
    "turns_of",
]
