"""The book's three charts. Each draws a table of points, as `points.of` makes them."""

import textwrap
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from herdlib.figures.legible import SMALLEST_TYPE
from herdlib.figures.plots import STYLE, canvas
from herdlib.figures.points import Series
from herdlib.origin import CONTROL_GREY, GREEN, INK

Range = tuple[float | None, float | None] | None

SHARES = (0, 1)
DASHES = [(4, 1.5), (1, 1), (6, 1, 1, 1), (2, 2), (10, 1)]
MARKERS = "osv^PX"
LABEL_LETTERS = 16
LABEL_HEIGHT = 0.062  # of the axes, for one line of text
MOST_NUMBERED_COLUMNS = 10


@mpl.rc_context(STYLE)
def dots(
    series: list[Series], *, title: str, x: str, x_range: Range, marks: Mapping[str, float]
) -> Figure:
    rows = list(dict.fromkeys(row for one in series for row in one.points.index))
    names = ["\n".join(textwrap.fill(line, 24) for line in str(row).split("\n")) for row in rows]
    lines = 1 + max((name.count("\n") for name in names), default=0)
    share_rows = len(rows) < sum(len(one.points) for one in series)
    # A series whose one row bears its name needs no key.
    keyed = [one for one in series if len(series) > 1 and list(one.points.index) != [one.name]]
    pitch = max(0.16 + 0.12 * len(series) if share_rows else 0, 0.06 + 0.17 * lines)
    figure, axes = canvas(title, 1.3 + len(rows) * pitch + 0.2 * len(keyed))
    looks = _looks(series)
    markers_differ = len({marker for _, marker in looks}) == len(series)
    for number, (one, (colour, marker)) in enumerate(zip(series, looks, strict=True)):
        # Controls go last, since the key takes its colour from the first dot.
        points = one.points.iloc[
            np.argsort(list(map(_is_control, one.points.index)), kind="stable")
        ]
        offset = min(0.22, 0.8 / len(series)) * (number - (len(series) - 1) / 2)
        heights = [rows.index(row) + (offset if share_rows else 0) for row in points.index]
        inks = [
            CONTROL_GREY if markers_differ and _is_control(row) else colour for row in points.index
        ]
        axes.hlines(heights, points["low"], points["high"], colors=inks or colour, linewidth=2)
        fills = "white" if one.origin.kind == "published" else inks or colour
        axes.scatter(
            points["value"], heights, marker=marker, facecolors=fills, edgecolors=inks or colour,
            label=one.name if one in keyed else None, clip_on=False, zorder=3,
        )  # fmt: skip
    _mark(axes, marks)
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlabel=x + _sample(series), ylim=(max(len(rows), 1) - 0.5, -0.5))
    if x_range:
        axes.set_xlim(x_range)
    elif (axes.dataLim.intervalx >= 0).all():
        axes.set_xlim(left=0)
    else:
        axes.axvline(0, color=INK, linewidth=0.8)
    axes.grid(axis="x")
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=0)
    if keyed:
        figure.legend(loc="outside lower left")
    return figure


@mpl.rc_context(STYLE)
def curves(
    series: list[Series],
    *,
    title: str,
    x: str,
    y: str,
    theory: Mapping[str, "pd.Series[float]"],
    marks: Mapping[str, float],
    levels: Mapping[str, float],
    diagonal: str | None,
    y_range: Range,
    logarithmic: bool,
    whiskers: bool,
    joined: bool,
) -> Figure:
    figure, axes = canvas(title, 3.6)
    ends: list[tuple[str, str, pd.Series[float]]] = []
    for number, (one, (colour, marker)) in enumerate(zip(series, _looks(series), strict=True)):
        points = one.points.sort_index()
        places = points.index.to_numpy(float)
        if whiskers and joined:
            places = places + 0.6 * ((number + 0.5) / len(series) - 0.5)
        if whiskers or not joined:
            axes.vlines(places, points["low"], points["high"], color=colour, alpha=0.45, lw=1.2)
        else:
            axes.fill_between(places, points["low"], points["high"], color=colour, alpha=0.15, lw=0)
        axes.plot(
            places, points["value"], marker=marker, markersize=4, color=colour, label=one.name,
            linestyle=one.origin.look.line if joined else "none", clip_on=False,
        )  # fmt: skip
        if joined and len(series) + len(theory) > 1:
            ends.append((one.name, colour, points["value"]))
    simulated = any(one.origin.kind == "synthetic" for one in series)
    inks = _shades(INK if simulated else GREEN, len(theory))
    for (name, line), colour, dashes in zip(theory.items(), inks, cycle(DASHES)):
        axes.plot(line, color=colour, dashes=dashes, linewidth=1.8)
        ends.append((name, colour, line))
    for name, place in levels.items():
        axes.axhline(place, color=INK, linestyle="dotted", linewidth=1)
        ends.append((name, INK, pd.Series([place], [np.inf])))
    if diagonal:
        axes.plot([0, 1], [0, 1], color=INK, linestyle="dotted", linewidth=1)
        ends.append((diagonal, INK, pd.Series([1.0], [1.0])))
    _mark(axes, marks)
    if logarithmic:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_formatter="{x:g}", minor_formatter="")
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif series and all(pd.api.types.is_integer_dtype(one.points.index) for one in series):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    else:
        axes.locator_params(axis="x", nbins=7)  # more would touch, beside the lines' labels
    values = [one.points["value"].to_numpy() for one in series]
    axes.set(xlabel=x + _sample(series), ylabel=y, ylim=_unless_passed(y_range, values))
    axes.grid(axis="y")
    _label_lines(axes, ends)
    if not joined and len(series) > 1:
        figure.legend(loc="outside lower left")
    return figure


@mpl.rc_context(STYLE)
def heatmap(
    panels: Mapping[str, pd.DataFrame],
    *,
    title: str,
    x: str,
    y: str,
    colour: str,
    colour_range: Range,
    lines: Mapping[str, "pd.Series[float]"],
    contour: float | None,
) -> Figure:
    """Each panel has the y values as its index, and the x values as its columns."""
    rows = max(len(grid) for grid in panels.values())
    figure, every = canvas(title, 2.2 + min(2.2, 0.3 * rows) + 0.2 * len(lines), len(panels))
    values = pd.concat([grid.stack() for grid in panels.values()])
    low, high = _unless_passed(colour_range, [values.to_numpy(float)]) or (
        values.min(),
        values.max(),
    )
    for axes, (name, grid) in zip(np.atleast_1d(every), panels.items(), strict=True):
        if grid.empty:  # nothing could be measured, so the panel is blank
            grid = pd.DataFrame(np.nan, [""], [""])
        across, up = _places(axes.xaxis, grid.columns), _places(axes.yaxis, grid.index)
        cells = grid.to_numpy(float)
        mesh = axes.pcolormesh(across, up, cells, cmap="cividis", vmin=low, vmax=high)
        if len(across) * len(panels) <= MOST_NUMBERED_COLUMNS and len(up) <= 10:
            for row, column in np.argwhere(~np.isnan(cells)):
                value = cells[row, column]
                axes.text(
                    across[column], up[row], f"{value:z.2f}", ha="center", va="center",
                    color="black" if mesh.norm(value) > 0.55 else "white", fontsize=SMALLEST_TYPE,
                )  # fmt: skip
        axes.set(xlabel=x, title=name if len(panels) > 1 else "")
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
        if contour is not None and min(cells.shape) > 1:
            axes.contour(across, up, cells, [contour], colors="white", linewidths=1.2)
        for (label, line), dashes in zip(lines.items(), cycle(DASHES)):
            axes.plot(line, color="#ff5a36", dashes=dashes, linewidth=2, label=label)
    figure.axes[0].set_ylabel(y)
    if lines:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower left")
    label = colour if contour is None else f"{colour}; the white line is at {contour:g}"
    figure.colorbar(mesh, ax=every, label=label, location="bottom", aspect=35, shrink=0.7)
    return figure


def _places(axis: Any, index: "pd.Index[Any]") -> Any:
    """Numbers stand where they are, and names stand one apart."""
    if not pd.api.types.is_numeric_dtype(index):
        axis.set_ticks(range(len(index)), [textwrap.fill(str(name), 12) for name in index])
        return np.arange(len(index))
    if len(index) <= 6:
        axis.set_ticks(index, [f"{place:g}" for place in index])
    return index.to_numpy(float)


def _unless_passed(limits: Range, values: list[Any]) -> Range:
    """Charts are made for shares, and other numbers must not fall off them."""
    passed = any(((part < -1e-9) | (part > 1 + 1e-9)).any() for part in values)
    return None if limits == SHARES and passed else limits


def _is_control(name: object) -> bool:
    return any(words in str(name).lower() for words in ("control", "silent peer"))


def _looks(series: list[Series]) -> list[tuple[str, str]]:
    """A colour and a marker for each. The series of one origin are shades of its colour."""
    looks = []
    for one in series:
        alike = [s for s in series if s.origin.colour == one.origin.colour]
        alike = [s for s in alike if not _is_control(s.name)]
        if _is_control(one.name):
            looks.append((CONTROL_GREY, one.origin.look.marker))
        else:
            place = alike.index(one)
            marker = MARKERS[place % len(MARKERS)] if len(alike) > 1 else one.origin.look.marker
            looks.append((_shades(one.origin.colour, len(alike))[place], marker))
    return looks


def _shades(colour: str, count: int) -> list[str]:
    """Around the colour itself: a light and a dark one, or more from dark to light."""
    base = np.array(to_rgb(colour))
    few = {1: [0.0], 2: [0.25, -0.6]}
    steps = few.get(count) or np.linspace(-0.6, 0.4, count).tolist()
    return [to_hex(base * (1 + s) if s < 0 else base + (1 - base) * s) for s in steps]


def _mark(axes: Any, marks: Mapping[str, float]) -> None:
    for name, place in marks.items():
        axes.axvline(place, color=INK, linewidth=0.8)
        axes.annotate(
            name, (place, 1), (0, 4), axes.get_xaxis_transform(), "offset points",
            ha="center", fontsize=SMALLEST_TYPE,
        )  # fmt: skip


def _label_lines(axes: Any, ends: list[tuple[str, str, "pd.Series[float]"]]) -> None:
    """Each name beside the end of its line, moved up or down only so far as to clear the others."""
    axes.get_xlim(), axes.get_ylim()  # matplotlib settles the limits when they are asked for
    to_axes = axes.transScale + axes.transLimits
    labels = []
    for name, colour, line in ends:
        if len(known := line.dropna().sort_index()):
            place = min(known.index[-1], axes.get_xlim()[1]), known.iloc[-1]
            across, up = np.clip(to_axes.transform(place), 0, 1)
            labels.append((up, across, textwrap.fill(name, LABEL_LETTERS), colour))
    labels.sort()
    sizes = np.array([(1.25 + text.count("\n")) * LABEL_HEIGHT for _, _, text, _ in labels])
    if sizes.sum() > 1:
        axes.figure.set_figheight(axes.figure.get_figheight() + 2.6 * (sizes.sum() - 1))
        sizes /= sizes.sum()
    # Take out the room that the labels below need, and what is left must not fall.
    below = np.cumsum(sizes) - sizes / 2
    wanted = np.array([up for up, *_ in labels]) - below
    lifted, lowered = np.maximum.accumulate(wanted), np.minimum.accumulate(wanted[::-1])[::-1]
    heights = np.clip((lifted + lowered) / 2, -0.03, 1.03 - sizes.sum()) + below
    for (up, across, text, colour), height in zip(labels, heights, strict=True):
        leader = {"arrowstyle": "-", "color": colour, "lw": 0.5, "alpha": 0.6, "relpos": (0, 0.5)}
        axes.annotate(
            text, (across, up), (1.04, height), "axes fraction", va="center", color=colour,
            fontsize=SMALLEST_TYPE, arrowprops=leader,
        )  # fmt: skip


def _sample(series: list[Series]) -> str:
    """What follows an axis's name, if the points have intervals."""
    counts = [n for one in series for n in one.points.dropna(subset=["low", "n"])["n"] if n]
    if not counts:
        return ""
    low, high = int(min(counts)), int(max(counts))
    return f"\n(95% intervals, n = {low:,}{'' if low == high else f' to {high:,}'})"
