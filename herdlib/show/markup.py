"""HTML for sentences, tables and figures. All text is escaped."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from herdlib.figures.tables import PUBLISHED_PREFIX
from herdlib.origin import Origin

COLUMNS_ON_A_PHONE = 3


def block(*parts: str) -> str:
    # The last two classes stop JupyterLab from reading a "$" in someone's text as a formula.
    return f'<div class="herd-output tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def paragraph(text: str, kind: str = "sentence") -> str:
    return f'<p class="herd-{kind}">{escape(text)}</p>'


def preformatted(text: str) -> str:
    return f'<pre class="herd-prompt" style="white-space:pre-wrap">{escape(text)}</pre>'


def folded(summary: str, html: str) -> str:
    return f'<details class="herd-folded"><summary>{escape(summary)}</summary>{html}</details>'


def bullets(texts: Iterable[str]) -> str:
    items = "".join(f"<li>{escape(text)}</li>" for text in texts)
    return f'<ul class="herd-remember">{items}</ul>'


def image(source: str, alt: str, name: str) -> str:
    return (
        f'<img class="herd-figure" id="figure-{escape(name)}" src="{source}" alt="{escape(alt)}">'
    )


def anchored(name: str, html: str) -> str:
    return f'<div class="herd-anchor" id="figure-{escape(name)}">{html}</div>'


def badges(origins: Iterable[Origin]) -> str:
    spans = (
        f'<span class="herd-badge herd-{origin.kind}">'
        f"{origin.look.symbol} {escape(str(origin))}</span> "
        for origin in origins
    )
    return f'<p class="herd-badges">{"".join(spans)}</p>'


def table(cells: pd.DataFrame, kind: str = "numbers") -> str:
    header = "".join(f'<th scope="col">{_lines(name)}</th>' for name in cells.columns)
    # A report has no script to measure a table, so on a phone it stacks those that have labels.
    wide = cells.shape[1] > COLUMNS_ON_A_PHONE
    openings = [f'<td data-label="{escape(str(name))}">' if wide else "<td>" for name in cells]
    rows = (
        f'<tr><th scope="row">{_lines(name)}</th>'
        + "".join(f"{td}{_lines(text)}</td>" for td, text in zip(openings, texts, strict=True))
        + "</tr>"
        for name, *texts in cells.itertuples()
    )
    return (
        f'<div class="herd-scroll" tabindex="0"><table class="herd-table herd-{kind}">'
        f"<thead><tr><td></td>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _lines(text: object) -> str:
    first, *rest = str(text).split("\n")
    small = (
        f'<br><small class="herd-paper">{escape(line)}</small>'
        if line.startswith(PUBLISHED_PREFIX)
        else f"<br><small>{escape(line)}</small>"
        for line in rest
    )
    return escape(first) + "".join(small)
