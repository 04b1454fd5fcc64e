"""Plots of estimates: tables with the columns value, low, high and n."""

import io
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator

from herdlib.figures.legible import SMALLEST_TYPE, WIDTH, LegibleFigure
from herdlib.origin import BLUE, GOLD, GREEN, INK, ORANGE, PINK, SKY, Origin

DASHES = [(4, 1.5), (1, 1), (6, 1, 1, 1), (2, 2), (10, 1)]
STYLE: Any = {
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": SMALLEST_TYPE,
    "xtick.labelsize": SMALLEST_TYPE,
    "ytick.labelsize": SMALLEST_TYPE,
    "axes.labelsize": 10.5,
    "axes.titlesize": 10.5,
    "text.hinting": "no_hinting",  # so that text is measured as an SVG draws it
    "text.parse_math": False,  # a "$" in a user's text stays a "$"
    "svg.hashsalt": "herd",
    "pdf.fonttype": 42,
}


@mpl.rc_context(STYLE)
def dots(
    series: Mapping[Origin, pd.DataFrame], rows: Sequence[str], *, title: str, x: str
) -> Figure:
    """One row a condition, and one dot with its interval for each origin."""
    names = ["\n".join(textwrap.fill(line, 24) for line in str(row).split("\n")) for row in rows]
    lines = 1 + max((name.count("\n") for name in names), default=0)
    pitch = max(0.16 + 0.12 * len(series), 0.06 + 0.17 * lines)
    figure, axes = canvas(title, 1.2 + len(rows) * pitch + 0.2 * len(series))
    of_runs = cycle([BLUE, PINK, GOLD, SKY])
    for index, (origin, table) in enumerate(series.items()):
        values = table.set_index("condition").reindex(list(rows))
        heights = np.arange(len(rows)) + 0.22 * (index - (len(series) - 1) / 2)
        colour = next(of_runs) if origin.kind == "run" else origin.look.colour
        label = str(origin)
        if "low" in values:
            axes.hlines(heights, values["low"], values["high"], color=colour, linewidth=2)
            label += f" ({_counts(values['n'])})"
        fill = "white" if origin.kind == "published" else colour
        axes.plot(
            values["value"], heights, origin.look.marker, color=colour, markerfacecolor=fill,
            label=label, clip_on=False,
        )  # fmt: skip
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlabel=x, ylim=(len(rows) - 0.5, -0.5))
    axes.set_xlim(left=0)
    axes.grid(axis="x")
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", zorder=0)
    figure.legend(loc="outside lower left")
    return figure


@mpl.rc_context(STYLE)
def curves(
    series: Mapping[str, pd.DataFrame],
    origin: Origin,
    *,
    title: str,
    x: str,
    y: str,
    theory: Mapping[str, "pd.Series[float]"] | None = None,
    marks: Mapping[str, float] | None = None,
    levels: Mapping[str, float] | None = None,
    diagonal: str | None = None,
    y_range: tuple[float, float] | None = (0, 1),
    logarithmic: bool = False,
    graded: bool = False,
    whiskers: bool = False,
) -> Figure:
    """Estimates against their index, with bands. A series whose name says "control" is grey.

    `theory` holds lines computed from a formula. `marks` and `levels` are named places on the x
    and y axes, and `diagonal` names the line on which the two are equal. `graded` series are the
    steps of one scale. `whiskers` stand side by side, where bands would hide each other.
    """
    theory = theory or {}
    figure, axes = canvas(title, 3.2 + 0.2 * (len(series) + len(theory)))
    first = [GREEN, PINK, ORANGE] if origin.kind == "synthetic" else [BLUE, ORANGE, PINK]
    colours = cycle([*first, SKY, GOLD])
    if graded:
        colours = cycle(map(to_hex, mpl.colormaps["plasma"](np.linspace(0, 0.8, len(series)))))
    for number, (name, table) in enumerate(series.items()):
        colour = INK if "control" in name else next(colours)
        places, ends = table.index, (table["low"], table["high"])
        if whiskers:
            places = places + 0.6 * ((number + 0.5) / len(series) - 0.5)
            axes.vlines(places, *ends, color=colour, alpha=0.45, linewidth=1.2)
        else:
            axes.fill_between(places, *ends, color=colour, alpha=0.15, linewidth=0)
        axes.plot(
            places, table["value"], marker=origin.look.marker, markersize=4, color=colour,
            linestyle=origin.look.line, label=f"{name} ({_counts(table['n'])})", clip_on=False,
        )  # fmt: skip
    looks = zip(cycle([INK, PINK] if origin.kind == "synthetic" else [GREEN]), cycle(DASHES))
    if not series:
        looks = zip(cycle([GREEN, PINK, ORANGE, BLUE, INK]), cycle(DASHES))
    for (name, line), (colour, dashes) in zip(theory.items(), looks, strict=False):
        axes.plot(line, color=colour, dashes=dashes, linewidth=2, label=name, clip_on=False)
    for name, place in (marks or {}).items():
        axes.axvline(place, color=INK, linewidth=0.8)
        axes.annotate(
            name, (place, 1), (0, 4), axes.get_xaxis_transform(), "offset points",
            ha="center", fontsize=SMALLEST_TYPE,
        )  # fmt: skip
    for name, place in (levels or {}).items():
        axes.axhline(place, color=INK, linestyle="dotted", label=name)
    if diagonal:
        axes.plot([0, 1], [0, 1], color=INK, linestyle="dotted", label=diagonal)
    if logarithmic:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set(major_formatter="{x:g}", minor_formatter="")
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    elif series and all(pd.api.types.is_integer_dtype(table.index) for table in series.values()):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=x, ylabel=y, ylim=y_range)
    axes.grid(axis="y")
    figure.legend(loc="outside lower left", handlelength=2.6)
    return figure


@mpl.rc_context(STYLE)
def heatmap(
    cells: pd.DataFrame, *, title: str, x: str, y: str, colour: str, bins: int = 10
) -> Figure:
    """Rates over two binned probabilities. Its first two columns are the x and y bin numbers."""
    columns, rows = (cells[name].to_numpy(int) for name in cells.columns[:2])
    grid = np.full((bins, bins), np.nan)
    grid[rows, columns] = cells["value"]
    top = max(rows.max(initial=0) + 1, bins // 2)
    figure, axes = canvas(title, 1.8 + 0.4 * top)
    edges = np.linspace(0, 1, bins + 1)
    mesh = axes.pcolormesh(edges, edges, grid, cmap="cividis", vmin=0, vmax=1)
    for column, row, value, n in zip(columns, rows, cells["value"], cells["n"], strict=True):
        if n:
            place = ((column + 0.5) / bins, (row + 0.5) / bins)
            ink = "black" if value > 0.55 else "white"
            count = str(n) if n < 10_000 else f"{n / 1000:.0f}k"
            for text, rise, style in [(f"{value:.2f}", 2, "normal"), (count, -10, "italic")]:
                axes.annotate(
                    text, place, (0, rise), textcoords="offset points", ha="center", color=ink,
                    fontsize=SMALLEST_TYPE, fontstyle=style,
                )  # fmt: skip
    axes.set(xlabel=x, ylabel=y, ylim=(0, top / bins))
    label = f"{colour}, with n in italics"
    figure.colorbar(mesh, label=label, location="bottom", aspect=35, shrink=0.7)
    return figure


@mpl.rc_context(STYLE)
def canvas(title: str, height: float, panels: int = 1) -> tuple[Figure, Any]:
    """A figure that is legible on a phone. It grows from `height` inches as long text wraps."""
    figure = LegibleFigure(figsize=(WIDTH, height), layout="constrained", facecolor="white")
    figure.suptitle(title, x=0.01, ha="left", fontsize=11, fontweight="bold")
    return figure, figure.subplots(1, panels, sharey=True)


def save(figure: Figure, target: io.BytesIO, format: str, **layout: Any) -> bool:
    """Save it with no date, and say whether the font has all its characters.

    If not, an SVG keeps its text as text, for the viewer's own fonts to draw.
    """
    font = get_font(findfont(FontProperties()))
    written = "".join(text.get_text() for text in figure.findobj(Text))
    complete = all(font.get_char_index(ord(c)) for c in set(written) if c.isprintable())
    fonts: Any = {} if complete else {"svg.fonttype": "none"}
    with mpl.rc_context(fonts), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing from|Matplotlib currently does not support"
        )
        undated = {"Date" if format == "svg" else "CreationDate": None}
        figure.savefig(target, format=format, metadata=undated, **layout)
    return complete


def _counts(n: "pd.Series[Any]") -> str:
    known = n.dropna()
    if known.empty:
        return "n = 0"
    low, high = int(known.min()), int(known.max())
    return f"n = {low:,}" if low == high else f"n = {low:,} to {high:,}"
