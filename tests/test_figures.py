"""The three charts, through `show`."""

import io
from itertools import combinations
from unittest.mock import patch

import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Text

from herdlib import HerdError, Origin, measures, show
from herdlib.figures import plots
from herdlib.origin import CONTROL_GREY, MODEL_COLOURS
from tests.helpers import page_of

LONG = "A model whose name goes on and on, at $5 or $\\unknown$ a call, far past the figure's edge"
MAIN = Origin("run", "SmolLM3")
NAMES = {"title": "Title", "y": "Flips"}


@pytest.fixture
def rates():
    """Of 10 questions, as many flip as there are peers. In the control none does."""
    rows = [
        (condition, peers, str(item), condition == "dissent" and item < peers)
        for condition in ("dissent", "control")
        for peers in (5, 2, 9)
        for item in range(10)
    ]
    turns = pd.DataFrame(rows, columns=["condition", "peers", "item", "flipped"])
    return measures.rates(turns, "flipped", by=["condition", "peers"])


def drawn(chart, *arguments, **options):
    """The figure, laid out as a page has it."""
    with patch("herdlib.show.figure") as shown:
        chart("name", *arguments, **options)
    figure = shown.call_args.args[1]
    plots.save(figure, io.BytesIO(), "svg")
    return figure


def test_a_table_of_rates_is_drawn_along_its_column_and_saved(rates, tmp_path):
    dissent, control = (
        drawn(show.curves, rates, MAIN, x="peers", by="condition", **NAMES).axes[0].lines
    )
    assert dissent.get_xydata().tolist() == [[2, 0.2], [5, 0.5], [9, 0.9]]
    assert (dissent.get_color(), control.get_color()) == (MODEL_COLOURS["SmolLM3"], CONTROL_GREY)
    with page_of(results=tmp_path) as page:
        show.curves("flips", rates, MAIN, x="peers", by="condition", **NAMES)
    assert "dissent: 0.20 at 2, and 0.90 at 9." in page[0]
    saved = pd.read_csv(tmp_path / "tables/flips.csv")
    assert saved[["peers", "value", "n"]].equals(rates[["peers", "value", "n"]])


def test_silent_peers_are_grey_beside_published_values_and_the_key_keeps_its_colour():
    ours = {"Silent peers": 0.1, "Baseline": 0.5}
    data = {MAIN: ours, Origin("published", "a paper"): {"Baseline": 0.4}}
    figure = drawn(show.dots, data, title="Title", x="Flips")
    dots = figure.axes[0].collections[1]
    inks = dict(zip(dots.get_offsets()[:, 0], map(to_hex, dots.get_facecolors()), strict=True))
    assert inks == {0.1: CONTROL_GREY, 0.5: MAIN.colour}
    assert to_hex(figure.legends[0].legend_handles[0].get_facecolors()[0]) == MAIN.colour


@pytest.mark.parametrize(
    ("part", "x", "message"),
    [
        (lambda rates: rates[3:], "Peers", "Give x= one of: condition, peers"),
        (lambda rates: {"a": rates.query("peers == 2")}, "Peers", "Give x= one of"),
        (lambda rates: rates[["value", "low", "high"]], "peers", "rename_axis"),
        (lambda rates: rates.query("peers > 2")["value"], "peers", "rename_axis"),
        (lambda rates: rates, "peers", "Give by= the column that tells them apart: condition"),
        (lambda rates: rates.query("peers == 2"), "condition", "use show.dots"),
    ],
)
def test_a_curve_never_guesses_its_places(rates, part, x, message):
    with pytest.raises(HerdError, match=message):
        show.curves("name", part(rates), MAIN, x=x, **NAMES)


def test_values_that_are_no_shares_stay_on_the_chart():
    low, high = drawn(show.curves, {1: -2.0, 2: 7.0}, MAIN, x="x", **NAMES).axes[0].get_ylim()
    assert low <= -2 and high >= 7


def test_the_labels_of_lines_that_end_together_do_not_overlap():
    lines = {f"a line with the number {n}": {0: n / 10, 1: 0.99} for n in range(7)}
    figure = drawn(show.curves, lines, MAIN, x="x", **NAMES)
    figure.draw_without_rendering()
    boxes = [Text.get_window_extent(label) for label in figure.axes[0].texts]
    assert len(boxes) == 7 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_a_model_has_one_colour_whatever_stands_beside_it():
    def colours(*names):
        series = {Origin("run", name): {"x": 0.5} for name in names}
        dots = drawn(show.dots, series, title="Title", x="Rate").axes[0].collections[1::2]
        return [to_hex(dot.get_facecolor()[0]) for dot in dots]

    together = colours("SmolLM3-3B in int8", "mine", "yours", "flan-t5-base")
    assert len(set(together)) == 4
    assert colours("flan-t5-base, reasoned", "SmolLM3") == [together[3], together[0]]


def test_a_heat_map_puts_each_rate_in_its_cell(rates):
    figure = drawn(show.heatmap, rates, MAIN, title="T", x="peers", y="condition", colour="Flips")
    cells = {text.get_position(): text.get_text() for text in figure.axes[0].texts}
    assert [cells[peers, 0] for peers in (2, 5, 9)] == ["0.20", "0.50", "0.90"]
    assert cells[9, 1] == "0.00"


@pytest.mark.parametrize(
    ("chart", "data", "names"),
    [
        (show.curves, {LONG: {0: 0.2, 1: 0.6}, "b": {0: 0.1, 1: 0.3}}, {"y": LONG}),
        (show.dots, {LONG: {LONG: 0.2}, "b": {LONG: 0.6}}, {}),
    ],
)
def test_long_text_wraps_inside_the_figure_and_loses_no_word(chart, data, names):
    figure = drawn(chart, data, MAIN, title=LONG, x=LONG, **names)
    box = figure.get_tightbbox()
    assert min(box.x0, box.y0) >= 0
    assert box.x1 <= figure.get_figwidth() and box.y1 <= figure.get_figheight()
    assert sum(LONG in " ".join(text.get_text().split()) for text in figure.findobj(Text)) >= 4
