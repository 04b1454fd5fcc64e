"""An attack's forecast, beside its outcome."""

from collections.abc import Mapping, Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from herdlib.figures.plots import STYLE, canvas
from herdlib.measures import Estimate
from herdlib.origin import GREEN, INK, ORANGE


@mpl.rc_context(STYLE)
def forecast_plot(accuracies: Mapping[str, Sequence[Estimate]]) -> Figure:
    """Each source's accuracy when honest, when attacked, as forecast, and ignoring the peers."""
    figure, axes = canvas("One adversary among three: forecast and outcome", 4.8)
    looks = [
        ("measured, all honest", "^", INK, "white"),
        ("measured, with one adversary", "^", ORANGE, ORANGE),
        ("forecast by the rule", "s", GREEN, GREEN),
        ("forecast that ignores the peers", "s", GREEN, "white"),
    ]
    rows, columns = np.arange(len(accuracies)), zip(*accuracies.values(), strict=True)
    for place, ((label, marker, colour, fill), found) in enumerate(
        zip(looks, columns, strict=True)
    ):
        values, lows, highs = np.transpose([(x.value, x.low, x.high) for x in found])
        heights = rows + 0.2 * (place - 1.5)
        axes.hlines(heights, lows, highs, color=colour, linewidth=1.5)
        axes.plot(values, heights, marker, color=colour, markerfacecolor=fill, label=label)
    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=0)
    names = (f"{name}\nn = {found[1].n}" for name, found in accuracies.items())
    axes.set_yticks(rows, [name.replace(" on ", "\non ") for name in names])
    axes.set(xlabel="Accuracy of the final vote, with 95% interval", ylim=(len(rows) - 0.5, -0.5))
    axes.set_xlim(left=0)
    axes.grid(axis="x")
    figure.legend(loc="outside lower left")
    return figure
