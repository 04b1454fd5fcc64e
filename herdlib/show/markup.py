"""HTML for sentences, tables and figures. All text is escaped."""

import re
from collections.abc import Iterable
from html import escape

import pandas as pd

from herdlib.origin import Origin

NUMBER = re.compile(r"((?<![\w.-])\d+(?:\.\d+)?%?)")  # but not the 3 of SmolLM3


def block(*parts: str) -> str:
    # The last two classes stop JupyterLab from reading a "$" in someone's text as a formula.
    return f'<div class="herd-output tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def paragraph(text: str, kind: str = "sentence", *, numbers_to: str = "") -> str:
    """With `numbers_to`, each number is a link to that address."""
    parts = [escape(part) for part in NUMBER.split(text)]
    if numbers_to:
        parts[1::2] = [f'<a href="{escape(numbers_to)}">{part}</a>' for part in parts[1::2]]
    return f'<p class="herd-{kind}">{"".join(parts)}</p>'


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
    rows = (
        f'<tr><th scope="row">{_lines(name)}</th>'
        + "".join(f"<td>{_lines(text)}</td>" for text in texts)
        + "</tr>"
        for name, *texts in cells.itertuples()
    )
    return (
        f'<div class="herd-scroll" tabindex="0"><table class="herd-table herd-{kind}">'
        f"<thead><tr><td></td>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _lines(text: object) -> str:
    first, *rest = str(text).split("\n")
    return escape(first) + "".join(f"<br><small>{escape(line)}</small>" for line in rest)
