"""Figures and tables, in one style for the whole book."""

from herdlib.figures.camps import count_maps, forest, table_3, table_4, table_5
from herdlib.figures.physics import conformity_map, fit_report, phase_maps, response_plot
from herdlib.figures.plots import canvas, curves, dots, heatmap
from herdlib.figures.societies import conformity_by_round, p_values, society_grid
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
    "canvas",
    "conformity_by_round",
    "conformity_map",
    "count_maps",
    "curves",
    "dots",
    "estimates",
    "fit_report",
    "forest",
    "grid",
    "heatmap",
    "p_values",
    "phase_maps",
    "read_aloud",
    "response_plot",
    "society_grid",
    "solo_report",
    "table_3",
    "table_4",
    "table_5",
    "turns_of",
]
