"""Response curves, their fits, and phase diagrams."""

import textwrap
from collections.abc import Mapping
from dataclasses import astuple
from itertools import cycle

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from herdlib import measures
from herdlib.figures.plots import STYLE, canvas
from herdlib.origin import BLUE, GOLD, INK, ORANGE, PINK, SKY, Origin

Rows = Mapping[str, Mapping[str, measures.Estimate]]


@mpl.rc_context(STYLE)
def outcomes_plot(
    rows: Rows, *, title: str, x: str, marks: Mapping[str, float] | None = None
) -> Figure:
    """Values from 0 to 1 with their intervals, from {row: {series: value}}.

    A series whose name says "control" is grey and hollow. `marks` are named places on the axis.
    """
    series, marks = list(next(iter(rows.values()))), marks or {}
    names = [textwrap.fill(name, 21) for name in rows]
    pitch = max(0.14 + 0.13 * len(series), 0.24 + 0.17 * max(name.count("\n") for name in names))
    figure, axes = canvas(title, 1.1 + pitch * len(rows) + 0.2 * (len(series) + len(marks)))
    looks = zip(cycle([BLUE, ORANGE, PINK]), cycle("oPv"))
    for place, name in enumerate(series):
        colour, marker = (INK, "o") if "control" in name else next(looks)
        heights = np.arange(len(rows)) + 0.25 * (place - (len(series) - 1) / 2)
        value, low, high = np.array([astuple(row[name])[:3] for row in rows.values()]).T
        axes.hlines(heights, low, high, color=colour, linewidth=2)
        axes.plot(
            value, heights, marker, color=colour, label=name, clip_on=False,
            markerfacecolor="white" if colour == INK else colour,
        )  # fmt: skip
    for name, position in marks.items():
        axes.axvline(position, color=INK, linestyle="dotted", label=name)
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=0)
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlabel=x, xlim=(0, 1), ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x")
    figure.legend(loc="outside lower left")
    return figure


def outcomes_aloud(rows: Rows) -> str:
    """The alt text of an `outcomes_plot`."""
    return " ".join(
        f"{row}: " + "; ".join(f"{name} {value:.2f}" for name, value in values.items()) + "."
        for row, values in rows.items()
    )


@mpl.rc_context(STYLE)
def conformity_map(points: Mapping[Origin, tuple[measures.Estimate, float]], peers: int) -> Figure:
    """Each model's conformity and typical lean, under a scale of critical temperatures."""
    figure, axes = canvas("Every model on one map", 4.4 + 0.2 * len(points))
    colours = cycle([BLUE, SKY, GOLD, PINK, INK])
    for (origin, (conformity, lean)), marker in zip(points.items(), cycle("osvP*Xh")):
        ours = origin.kind == "run"
        colour = next(colours) if ours else origin.look.colour
        axes.hlines(lean, conformity.low, conformity.high, color=colour, linewidth=2)
        axes.plot(
            conformity.value, lean, marker if ours else origin.look.marker, color=colour,
            markersize=9, label=textwrap.fill(origin.name, 60),
        )  # fmt: skip
    axes.set_xscale("symlog", linthresh=0.02, linscale=0.4)
    left, right = axes.get_xlim()
    ticks = [x for x in (-0.1, 0, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10) if left <= x <= right]
    top = axes.twiny()
    top.set_xscale("symlog", linthresh=0.02, linscale=0.4)
    for scale, times in [(axes, 1), (top, peers)]:
        scale.set_xticks(ticks, [f"{x * times:g}" for x in ticks])
        scale.set_xlim(left, right)
    top.set_xlabel(f"Critical temperature with {peers} peers")
    axes.set(xlabel="Conformity, with 95% interval", ylabel="Typical lean, in log-odds")
    axes.set_ylim(bottom=0)
    axes.grid()
    figure.legend(loc="outside lower left")
    return figure
