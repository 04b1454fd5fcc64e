"""Figures and tables, in one style for the whole book."""

from herdlib.figures.plots import canvas, curves, dots, heatmap
from herdlib.figures.tables import (
    Table,
    along,
    by_option,
    estimates,
    grid,
    read_aloud,
    solo_report,
    turns_of,
)

__all__ = [
    "Table",
    "along",
    "by_option",
    "canvas",
    "curves",
    "dots",
    "estimates",
    "grid",
    "heatmap",
    "read_aloud",
    "solo_report",
    "turns_of",
]
