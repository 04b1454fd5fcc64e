"""Widgets that work in JupyterLab and, with no kernel, on the static page."""

from herdlib.widgets.attack import Attack
from herdlib.widgets.cooling import Cooling
from herdlib.widgets.crowd import Crowd
from herdlib.widgets.evidence import Clue
from herdlib.widgets.formats import Formats
from herdlib.widgets.hysteresis import Hysteresis
from herdlib.widgets.private_test import PrivateTest
from herdlib.widgets.readings import Knobs, RealDebate
from herdlib.widgets.societies import Transcript, Voters
from herdlib.widgets.theory import Cobweb, Mixture

__all__ = [
    "Attack",
    "Clue",
    "Cobweb",
    "Cooling",
    "Crowd",
    "Formats",
    "Hysteresis",
    "Knobs",
    "Mixture",
    "PrivateTest",
    "RealDebate",
    "Transcript",
    "Voters",
]
