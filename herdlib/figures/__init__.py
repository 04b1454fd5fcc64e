"""Figures and tables, in one style for the whole book."""

from herdlib.figures.physics import fit_report, phase_maps, response_plot
from herdlib.figures.plots import curves, dots, heatmap
from herdlib.figures.tables import (
    Table,
    along,
    beside_published,
    binned,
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
    "beside_published",
    "binned",
    "by_option",
    "curves",
    "dots",
    "estimates",
    "fit_report",
    "grid",
    "heatmap",
    "phase_maps",
    "read_aloud",
    "response_plot",
    "solo_report",
    "turns_of",
]
