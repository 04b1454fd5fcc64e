"""The widget that forecasts a debate with adversaries."""

from collections.abc import Mapping
from typing import Any

import traitlets

from herdlib.ising import PottsFit, forecast_accuracy
from herdlib.measures import Estimate
from herdlib.papers.amayuelas import AGENTS, origin_of
from herdlib.widgets.base import StaticWidget, module

MOST_AGENTS, MOST_ADVERSARIES, RUNS = 9, 6, 1500


class Attack(StaticWidget):
    """The final vote's accuracy, forecast for any group and measured for the published ones."""

    _esm = module("charts.js", "attack.js")

    source = traitlets.Int(0, min=0).tag(sync=True)
    agents = traitlets.Int(AGENTS, min=AGENTS, max=MOST_AGENTS).tag(sync=True)
    adversaries = traitlets.Int(1, min=0, max=MOST_ADVERSARIES).tag(sync=True)
    sources: Any = traitlets.List().tag(sync=True)

    @classmethod
    def of(
        cls,
        fits: Mapping[str, PottsFit],
        forecasts: Mapping[str, Estimate],
        honest: Mapping[str, Estimate],
        attacked: Mapping[str, Estimate],
        seed: int = 0,
    ) -> "Attack":
        """By source: its fit, the forecast for one adversary, and the two measured accuracies."""
        return cls(
            sources=[
                {
                    "name": name,
                    "origin": str(origin_of(name)),
                    "forecasts": _grid(fit, forecasts[name], seed),
                    "measured": {0: _triple(honest[name]), 1: _triple(attacked[name])},
                }
                for name, fit in fits.items()
            ]
        )


def _grid(fit: PottsFit, known: Estimate, seed: int) -> dict[int, list[list[float]]]:
    def accuracy(agents: int, adversaries: int) -> Estimate:
        if (agents, adversaries) == (AGENTS, 1):
            return known
        if 2 * adversaries >= agents:  # they tie the vote at worst
            return Estimate(0, 0, 0)
        return forecast_accuracy(fit, adversaries, agents=agents, runs=RUNS, seed=seed)

    return {
        agents: [_triple(accuracy(agents, count)) for count in range(MOST_ADVERSARIES + 1)]
        for agents in range(AGENTS, MOST_AGENTS + 1)
    }


def _triple(found: Estimate) -> list[float]:
    return [round(x, 4) for x in (found.value, found.low, found.high)]
