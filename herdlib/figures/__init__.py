"""Tables for `show.table`, and a blank figure for what `show`'s three charts cannot draw."""

from herdlib.figures.plots import canvas
from herdlib.figures.tables import Table, by_option, estimates, solo_report

__all__ = ["Table", "by_option", "canvas", "estimates", "solo_report"]
