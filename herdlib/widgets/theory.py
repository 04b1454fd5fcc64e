"""Widgets on the mean-field map."""

import traitlets

from herdlib.widgets.base import StaticWidget, module


class Cobweb(StaticWidget):
    """The map applied again and again, from the mean opinion `start`."""

    _esm = module("charts.js", "mean_field.js", "cobweb.js")

    temperature = traitlets.Float(0.35, min=0).tag(sync=True)
    coupling = traitlets.Float(1.5, min=0).tag(sync=True)
    bias = traitlets.Float(0.08).tag(sync=True)
    start = traitlets.Float(0.04, min=-1, max=1).tag(sync=True)


class Mixture(StaticWidget):
    """A group whose halves have the couplings `coupling` * (1 ± `spread`), beside a uniform one."""

    _esm = module("charts.js", "mean_field.js", "mixture.js")

    spread = traitlets.Float(0.6, min=0, max=1).tag(sync=True)
    coupling = traitlets.Float(1.0, min=0).tag(sync=True)
    temperature = traitlets.Float(0.7, min=0).tag(sync=True)
    bias = traitlets.Float(0.002).tag(sync=True)
