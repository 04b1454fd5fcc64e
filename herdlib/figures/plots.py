"""The style of every figure, a blank one to draw on, and saving it."""

import io
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text

from herdlib.figures.legible import SMALLEST_TYPE, WIDTH, LegibleFigure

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
def canvas(title: str, height: float, panels: int = 1) -> tuple[Figure, Any]:
    """A blank figure in the book's style, and its axes, for `show.figure`.

    It is legible on a phone, and grows from `height` inches as long text wraps.
    """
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
