"""The private-test game, for the reader to play."""

import traitlets

from herdlib.widgets.base import StaticWidget, module


class PrivateTest(StaticWidget):
    """Eight players guess an urn in turn. The reader has one `seat`, and Bayesians the others."""

    _esm = module("random.js", "private_test.js")

    seat = traitlets.Int(5, min=1, max=8).tag(sync=True)
    reliability = traitlets.Float(0.7, min=0.55, max=0.95).tag(sync=True)
    seed = traitlets.Int(0, min=0).tag(sync=True)
