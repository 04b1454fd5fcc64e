"""Widgets that work in JupyterLab and, with no kernel, on the static page."""

from herdlib.widgets.cooling import Cooling
from herdlib.widgets.crowd import Crowd

__all__ = ["Cooling", "Crowd"]
