"""The cooling widget."""

from typing import get_args

import traitlets

from herdlib.ising import Layout, Schedule
from herdlib.widgets.base import StaticWidget, module


class Cooling(StaticWidget):
    """A group of synthetic agents that the reader heats and cools.

    Python can set or observe every trait. `opinion` is the mean opinion in the round on show.
    `scatter` is a second temperature, from the order of the peers, which cooling does not remove.
    """

    _esm = module("random.js", "charts.js", "cooling_model.js", "cooling.js")

    group = traitlets.Enum(get_args(Layout), "lattice").tag(sync=True)
    schedule = traitlets.Enum(get_args(Schedule), "one at a time").tag(sync=True)
    temperature = traitlets.Float(1.3, min=0).tag(sync=True)
    scatter = traitlets.Float(0.0, min=0).tag(sync=True)
    conformity = traitlets.Float(0.25, min=0).tag(sync=True)
    bias = traitlets.Float(0.26).tag(sync=True)
    agents = traitlets.Int(36, min=2, max=400).tag(sync=True)
    rounds = traitlets.Int(30, min=1, max=200).tag(sync=True)
    seed = traitlets.Int(0).tag(sync=True)
    opinion = traitlets.Float(0.0).tag(sync=True)
