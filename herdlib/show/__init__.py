"""What a notebook puts on its page. Under `herdlib run` and `herdlib build`, each is saved too."""

import base64
import copy
import io
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import matplotlib as mpl
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from herdlib import measures
from herdlib.base.checking import unknown
from herdlib.base.context import current
from herdlib.base.files import write_atomically
from herdlib.base.progress import notice
from herdlib.claims import Claim
from herdlib.errors import HerdError
from herdlib.experiments.prediction import Responses
from herdlib.figures import charts, plots, points
from herdlib.figures.charts import Range
from herdlib.figures.points import Series
from herdlib.figures.tables import Table
from herdlib.models import Model
from herdlib.origin import THEORY, Origin, short_name
from herdlib.prompts import Request, Verb, render
from herdlib.questions import Question, credit
from herdlib.show import export, latex, markup, verdicts


def origin_of(model: Model, mode: str = "") -> Origin:
    """What figures and claims call this model. `mode` says how it was asked, if that varies."""
    name = f"{short_name(model.name)}, {mode}" if mode else short_name(model.name)
    return Origin("synthetic" if model.synthetic else "run", name)


def say(*sentences: str) -> None:
    """A paragraph computed from the results, so that it stays true under other parameters."""
    text = " ".join(filter(None, sentences))
    _display(text, markup.paragraph(text))


def finding(text: str, holds: Any, otherwise: str | None = None, *, shown_in: str = "") -> None:
    """The author's own conclusion, and the check that it is true.

    On other parameters than the defaults, or if the check fails, `otherwise` takes its place: a
    neutral sentence, or "" for nothing. Leave that out only for a result that no parameter changes.
    A check that fails on the defaults is reported on the page, and `herdlib build` refuses it.
    If another chapter shows it, `shown_in` is "chapter#figure", and each number links there.
    """
    if _stands(text, holds, whatever_the_parameters=otherwise is None):
        page = shown_in.replace("#", ".html#figure-")
        _display(text, markup.paragraph(text, "finding", numbers_to=page))
    elif otherwise:
        say(otherwise)


def remember(*points: str | tuple[str, Any]) -> None:
    """A chapter's closing list. A plain sentence is true of any run, and a pair is a `finding`."""
    kept = [
        point if isinstance(point, str) else point[0]
        for point in points
        if isinstance(point, str) or _stands(*point)
    ]
    _display("\n".join(kept), markup.bullets(kept))
    if len(kept) < len(points):
        say("This run's settings are not the book's, so the book's own findings are left out.")


def _stands(text: str, holds: Any, whatever_the_parameters: bool = False) -> bool:
    run, true = current(), not pd.isna(holds) and bool(holds)
    if run.plan:  # a dry run has made some results up
        return False
    if not true and (run.default_run or whatever_the_parameters):
        run.failed_findings.append(text)
        warn(f"The results do not bear out this finding, so rewrite it: {text}")
    return true and (whatever_the_parameters or run.default_run is not False)


def warn(text: str) -> None:
    _display(text, markup.paragraph(text, "warning"))


def prompt(request: Request, verb: Verb = "read") -> None:
    """The exact text that the model is given."""
    text(render(request, verb))


def text(content: str) -> None:
    _display(content, markup.preformatted(content))


def html(plain: str, *parts: str) -> None:
    """Parts made by `markup`, and the same as plain text."""
    _display(plain, *parts)


@mpl.rc_context(plots.STYLE)
def figure(
    name: str, drawing: Figure, origins: Sequence[Origin], *, alt: str, folded: bool = False
) -> None:
    """A figure with its origins and alt text. It is saved as PDF and SVG."""
    current().shown.add(name)
    if current().plan:  # nobody sees a dry run that has made some results up
        return
    svg = io.BytesIO()
    complete = plots.save(drawing, svg, "svg")
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    title = " ".join(drawing.get_suptitle().split())
    alt = f"{title}. {alt}"
    html = markup.image(source, alt, name) + markup.badges(origins)
    _display(alt, markup.folded(f"Figure: {title}", html) if folded else html)
    if path := export.destination(f"figures/{name}.svg"):
        credit = textwrap.fill("; ".join(map(str, origins)), 80)
        drawing.text(0.01, 0, credit, va="top", fontsize=8)
        width, height = drawing.get_size_inches()
        box = Bbox([[0, -0.2 - 0.14 * credit.count("\n")], [width, height]])
        for format in ("svg", "pdf"):
            drawn = io.BytesIO()
            plots.save(drawing, drawn, format, bbox_inches=box)
            write_atomically(path.with_suffix(f".{format}"), drawn.getvalue())
        if not complete:
            notice(f"{name}.pdf has characters that its font lacks. {name}.svg shows them.")


def dots(
    name: str,
    data: Any,
    origin: Origin | None = None,
    *,
    title: str,
    x: str,
    by: str | None = None,
    x_range: Range = None,
    marks: Mapping[str, float] | None = None,
) -> None:
    """A row for each estimate, with its interval. `x` says what they measure.

    `data` is a table from `measures.rates`, or {row: Estimate or number}. For several dots in a
    row, name the table's column with `by`, or give {name or Origin: data}. `marks` are named places
    on the axis. The numbers are saved with the figure.
    """
    series = points.series_of(data, origin, None, by)
    drawing = charts.dots(series, title=title, x=x, x_range=x_range, marks=marks or {})
    alt = (
        f"{one.name or x}: "
        + "; ".join(f"{row} {_number(value)}" for row, value in one.points["value"].items())
        for one in series
    )
    _chart(name, drawing, series, "row", alt)


def curves(
    name: str,
    series: Any,
    origin: Origin | None = None,
    *,
    title: str,
    x: str,
    y: str,
    by: str | None = None,
    x_label: str | None = None,
    theory: Mapping[str, "pd.Series[float]"] | None = None,
    theory_of: Origin = THEORY,
    marks: Mapping[str, float] | None = None,
    levels: Mapping[str, float] | None = None,
    diagonal: str | None = None,
    y_range: Range = charts.SHARES,
    logarithmic: bool = False,
    whiskers: bool = False,
    joined: bool = True,
    folded: bool = False,
) -> None:
    """Estimates along the column `x`, with their intervals. `y` says what they measure.

    `series` is a table from `measures.rates`, or {place: Estimate or number}. For several lines,
    name the table's column with `by`, or give {name or Origin: series}. `theory` holds lines from a
    formula. `marks` and `levels` are named places on the x and y axes, and `diagonal` names the
    line on which the two are equal. `whiskers` stand side by side, where bands would hide each
    other. Points that are not `joined` make a scatter plot. The numbers are saved with the figure.
    """
    measured = points.series_of(series, origin, x, by)
    for one in measured:
        if len(one.points) and not pd.api.types.is_numeric_dtype(one.points.index):
            raise HerdError(f"A curve needs numbers along {x}. To compare names, use show.dots.")
    drawing = charts.curves(
        measured, title=title, x=x_label or x, y=y, theory=theory or {}, marks=marks or {},
        levels=levels or {}, diagonal=diagonal, y_range=y_range, logarithmic=logarithmic,
        whiskers=whiskers, joined=joined,
    )  # fmt: skip
    lines = measured + points.series_of(theory or {}, theory_of, None, None)
    ends = ((one.name or y, one.points["value"].sort_index()) for one in lines if len(one.points))
    alt = (
        f"{label}: {_number(line.iloc[0])} at {line.index[0]:g}, "
        f"and {_number(line.iloc[-1])} at {line.index[-1]:g}"
        for label, line in ends
    )
    _chart(name, drawing, lines, x, alt, folded)


def heatmap(
    name: str,
    data: Any,
    origin: Origin | None = None,
    *,
    title: str,
    x: str,
    y: str,
    colour: str,
    by: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    colour_range: Range = charts.SHARES,
    lines: Mapping[str, "pd.Series[float]"] | None = None,
    contour: float | None = None,
) -> None:
    """Values over the columns `x` and `y`. `colour` says what they measure.

    `data` is a table from `measures.rates`, or a grid with y as its index and x as its columns. For
    panels side by side, name the table's column with `by`, or give {name or Origin: data}. `lines`
    are drawn over each panel, and so is the `contour` at one value. The numbers are saved too.
    """
    parts = points.parts_of(data, origin, by)
    grids = {label: points.grid_of(part, x, y) for label, _, part in parts}
    drawing = charts.heatmap(
        grids, title=title, x=x_label or x, y=y_label or y, colour=colour,
        colour_range=colour_range, lines=lines or {}, contour=contour,
    )  # fmt: skip
    cells: Any = {label: g.rename_axis(index=y, columns=x).unstack() for label, g in grids.items()}
    alt = (
        f"{label or colour}: from {own.min():z.2f} where {x} and {y} are {_pair(own.idxmin())}, "
        f"to {own.max():z.2f} at {_pair(own.idxmax())}."
        for label, own in cells.items()
        if own.notna().any()
    )
    origins = list(dict.fromkeys(who for _, who, _ in parts))
    tables = (
        (part if "value" in part else cells[label].reset_index(name="value")).assign(series=label)
        for label, _, part in parts
    )
    save(name, pd.concat(tables), origins)
    figure(name, drawing, origins, alt=" ".join(alt))


def _chart(
    name: str,
    drawing: Figure,
    series: Sequence[Series],
    along: str,
    alt: Iterable[str],
    folded: bool = False,
) -> None:
    origins = list(dict.fromkeys(one.origin for one in series))
    if series:
        numbers = pd.concat(
            [one.points for one in series],
            keys=[one.name for one in series],
            names=["series", along],
        )
        save(name, numbers.round({"n": 0}).astype({"n": "Int64"}).reset_index(), origins)
    figure(name, drawing, origins, alt=" ".join(f"{sentence}." for sentence in alt), folded=folded)


def _number(value: float) -> str:
    return "no value" if pd.isna(value) else f"{value:z.2f}"


def _pair(places: Any) -> str:
    return " and ".join(
        f"{place:.3g}" if isinstance(place, float) else str(place) for place in places
    )


def table(
    name: str,
    content: Table | pd.DataFrame,
    origins: Sequence[Origin],
    *,
    caption: str,
    folded: bool = False,
) -> None:
    """A table with its origins. It is saved as CSV and LaTeX."""
    content = content if isinstance(content, Table) else Table.of(content)
    grid, badges = markup.table(content.cells), markup.badges(origins)
    html = (
        markup.folded(caption, grid + badges)
        if folded
        else grid + markup.paragraph(caption, "caption") + badges
    )
    html = html if name in current().shown else markup.anchored(name, html)
    current().shown.add(name)
    _display(f"{caption}\n{content.cells.to_string()}", html)
    credit = "; ".join(map(str, origins))
    save(name, content.data, origins)
    if path := export.destination(f"tables/{name}.tex"):
        latex.write_latex(path, content.cells, f"{caption} {credit}.")


def save(name: str, data: pd.DataFrame, origins: Sequence[Origin]) -> None:
    """Save the numbers behind a figure as CSV, without showing them."""
    if path := export.destination(f"tables/{name}.csv"):
        export.write_csv(path, data.assign(origin="; ".join(map(str, origins))))


def turns(table: pd.DataFrame, origin: Origin) -> None:
    """Say what ran and what was left out or is uncertain, and save the turns table."""
    left_out = current().left_out_beside(table["item"].unique())
    named = "; ".join(f"{item} ({reason})" for item, reason in left_out.items())
    given = measures.distinct_turns(table)
    asked = table["item"].nunique()
    samples = table["samples"].dropna()
    unranked = table.loc[(table["round"] == 0) & (table["unseen"] > 1), "item"].nunique()
    ranks = "peer_rule" in table and table["peer_rule"].isin(["2nd", "last"]).any()
    say(
        f"{origin}. There are {len(given):,} answers to {asked:,} question{'s' * (asked != 1)}, "
        f"and {given['answer'].isna().sum():,} of them are unreadable.",
        f"Left out of every condition as too long: {named}." if left_out else "",
        f"Each probability is a frequency among {samples.max()} sampled replies, so sampling noise "
        "alone causes some flips. The control shows how many, and the intervals include that noise."
        if len(samples)
        else "",
        f"On {unranked:,} questions the model reported nothing for two or more options. "
        "Their order is unknown, so a seeded draw ranks them."
        if unranked
        else "",
        "This agent only writes, so its second and last choices are seeded draws among the options "
        "that it did not give. To measure them, count its replies with --samples 20."
        if ranks and table["probabilities"].isna().all()
        else "",
    )
    if path := export.destination("turns.csv"):
        export.write_csv(path, table.assign(origin=str(origin)))


def readings(responses: Responses, origin: Origin) -> None:
    """Say what was read and what was left out or is uncertain, and save the readings and fit."""
    rows = responses.table
    orders, possible = len(responses.each[0].readings), 2**responses.peers
    named = "; ".join(f"{item} ({reason})" for item, reason in responses.left_out.items())
    say(
        f"{origin}. Each question ({rows['item'].nunique():,} in all) was read with its options in "
        f"both orders, alone and with {'all ' * (orders == possible)}{orders:,} lists "
        f"of {responses.peers} peers' answers"
        + ("." if orders == possible else f", a seeded sample of the {possible:,} there are."),
        f"The mean label mass is {rows['label_mass'].mean():.3f}.",
        f"Left out: {named}." if named else "",
        ""
        if all(question.options == ("Jane", "John") for question in responses.questions)
        else "Where the text says Jane, read a question's first option, or its right answer if it "
        "had more than two.",
        ""
        if responses.has_odds
        else "Some readings are counts of samples or lack an option, so the fit is to the chances "
        "and not to their log-odds. No bias or temperature can bring back an option that was not "
        "seen, so the predictions overstate the consensus.",
    )
    credits(responses.questions)
    save("readings", rows, [origin])
    fit = {"conformity": responses.fit.conformity, "bias": responses.fit.bias}
    save("fits", pd.DataFrame([{"measure": k} | asdict(v) for k, v in fit.items()]), [origin])


def credits(questions: Sequence[Question]) -> None:
    """Who made these questions, and under what licence."""
    lines = filter(None, map(credit, dict.fromkeys(question.source for question in questions)))
    if text := " ".join(lines):
        _display(
            text, markup.folded("Where the questions come from", markup.paragraph(text, "caption"))
        )


def claims(rows: Sequence[Claim]) -> None:
    """A chapter's claims. The ledger is gathered from these."""
    for claim in rows:
        if claim.figure and claim.figure not in current().shown:
            raise unknown("figure or table", claim.figure, sorted(current().shown))
    records = [asdict(claim) | {"headline": bool(claim.figure)} for claim in rows]
    text = "\n".join(f"{claim.id}: {claim.ours}: {claim.verdict}" for claim in rows)
    _display(text, verdicts.of_a_run(records))
    if path := export.destination("claims.json"):
        export.write_json(path, records)


def settings(**values: Any) -> None:
    """Note the values that a chapter chose for parameters that were left to it, such as
    `n_questions`. The manifest and the page's "Settings of this run" then give those."""
    current().settings.update(copy.deepcopy(values))


@dataclass(frozen=True)
class _Output:
    """HTML for a notebook, and plain text for a script. nbval compares the text, so it carries the
    numbers."""

    text: str
    html: str

    def __str__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": self.text, "text/html": self.html}


def _display(text: str, *html: str) -> None:
    display(_Output(text, markup.block(*html)))
