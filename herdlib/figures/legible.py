"""A figure whose every label can be read on a phone, whatever its text."""

import textwrap
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

# A phone shows a figure about 380 pixels wide, and so draws one point as one pixel.
WIDTH = 5.2  # inches
SMALLEST_TYPE = 10  # points
POINTS_AN_INCH = 72
MARGIN = 4  # points
LEGEND_KEY = 52  # points
MOST_LAYOUTS = 4
NO_LAYOUT: Any = {"figure.autolayout": False, "figure.constrained_layout.use": False}


class LegibleFigure(Figure):
    """When first saved, it enlarges small type, wraps long text, and settles its layout."""

    def savefig(self, *args: Any, **options: Any) -> None:
        if engine := self.get_layout_engine():
            self._enlarge_type()
            self._wrap_title_and_legends()
            for _ in range(MOST_LAYOUTS):  # a wrapped label moves the axes, and so the other labels
                engine.execute(self)
                if not self._wrap_labels():
                    break
            # The first call stops the layout, and the second spares later saves a trial drawing.
            self.set_layout_engine("none")
            with mpl.rc_context(NO_LAYOUT):
                self.set_layout_engine(None)
            for legend in self.legends:  # or a taller copy moves it onto the credit beneath
                legend.set_bbox_to_anchor((0, 0, 1, 1), self.transFigure)
        super().savefig(*args, **options)

    def _headings(self) -> list[Text]:
        named = (self.get_suptitle(), self.get_supxlabel(), self.get_supylabel())
        return [text for text in self.texts if text.get_text() in named]

    def _enlarge_type(self) -> None:
        parts = [*self.axes, *self.legends, *self._headings()]
        for text in (text for part in parts for text in part.findobj(Text)):
            text.set_fontsize(max(float(text.get_fontsize()), SMALLEST_TYPE))

    def _wrap_title_and_legends(self) -> None:
        room = self.get_figwidth() * POINTS_AN_INCH - 2 * MARGIN
        added = sum(_wrap(text, room) for text in self._headings() if not text.get_rotation())
        for legend in self.legends:
            added += sum(_wrap(text, room - LEGEND_KEY) for text in legend.get_texts())
        self.set_figheight(self.get_figheight() + added / POINTS_AN_INCH)

    def _wrap_labels(self) -> bool:
        """Each is centred on its axes, and may reach the figure's edge or the next panel."""
        width, height = self.get_size_inches() * POINTS_AN_INCH
        boxes = [axes.get_position() for axes in self.axes]
        below, beside = 0.0, 0.0
        for axes, box in zip(self.axes, boxes, strict=True):
            middle = (box.x0 + box.x1) / 2
            room = 2 * (min(middle, 1 - middle) * width - MARGIN)
            if any(
                other.x0 >= box.x1 or other.x1 <= box.x0 for other in boxes if other.y0 == box.y0
            ):
                room = min(room, box.width * width + 2 * MARGIN)
            below = max(below, _wrap(axes.xaxis.label, room) + _wrap(axes.title, room))
            beside += _wrap(axes.yaxis.label, max(box.height * height + 6 * MARGIN, 100))
        self.set_figheight((height + below) / POINTS_AN_INCH)
        return bool(below or beside)


def _wrap(text: Text, room: float) -> float:
    """Break its lines to fit `room` points, and return the height that this adds."""
    before = after = text.get_text()
    font = text.get_fontproperties()

    def widest(lines: str) -> float:
        measure = text_to_path.get_text_width_height_descent
        return max(float(measure(line, font, False)[0]) for line in lines.split("\n"))

    letters = len(before)
    while letters > 8 and (needed := widest(after)) > room:
        longest = max(map(len, after.split("\n")))
        letters = max(8, min(letters - 1, int(longest * room / needed) + 1))
        after = textwrap.fill(" ".join(before.split()), letters)
    text.set_text(after)
    return (after.count("\n") - before.count("\n")) * 1.2 * font.get_size_in_points()
