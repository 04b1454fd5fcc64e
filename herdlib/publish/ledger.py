"""The claims ledger, as a page or as text. Both are made from every verdict."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any

import pandas as pd

from herdlib.origin import MODEL_COLOURS, Kind, Origin
from herdlib.show import markup, verdicts
from herdlib.show.verdicts import SYMBOLS, Claims

KINDS: dict[Kind, str] = {
    "run": "Our own runs",
    "re-analysed": "Re-analyses of published records",
    "published": "Recounts of printed tables",
    "synthetic": "Formulas and synthetic agents",
    "log": "Logs",
}
# A model that was run has a column of its own.
OTHER_COLUMNS = {
    "re-analysed": "Others' records",
    "published": "Printed tables",
    "synthetic": "Theory",
    "log": "Logs",
}


def side_by_side(by_folder: Mapping[str, Claims], chapters: Sequence[str]) -> Claims:
    """The claims of several runs, with each one's results together and its folder as `out`."""
    rows = [
        {**claim, "out": out} if len(by_folder) > 1 else claim
        for out, claims in by_folder.items()
        for claim in claims
    ]
    ids = list(dict.fromkeys(row["id"] for row in rows))
    return sorted(rows, key=lambda row: (chapters.index(row["chapter"]), ids.index(row["id"])))


def text(claims: Claims) -> str:
    lines = []
    for rows in verdicts.by_statement(claims):
        lines += [f"{rows[0]['statement']} [{rows[0]['id']}]", f"    {verdicts.published(rows)}"]
        lines += [
            f"    {row['verdict']}{_where(row)}: {row['basis']}: {verdicts.detail(row)}"
            for row in rows
        ]
    lines += ["", "IN ALL"] if claims else []
    for where in dict.fromkeys(map(_where, claims)):
        kinds = _by_kind([claim for claim in claims if _where(claim) == where])
        lines += [f"{name}{where}: {verdicts.tally(own)}" for name, own in kinds.items()]
    return "\n".join(lines)


def page(claims: Claims, titles: Mapping[str, str], to_root: str) -> str:
    """`titles` are the chapters', and `to_root` leads from this page to the top of the site."""
    claims = [{**row, "page": to_root + page_of(row["chapter"], row["also"])} for row in claims]
    kinds = _by_kind(claims)
    counts = [[sum(c["verdict"] == v for c in own) for v in SYMBOLS] for own in kinds.values()]
    parts = [verdicts.key()]
    for name, own in groupby(claims, lambda claim: claim["chapter"]):
        rows, link = list(own), escape(to_root + page_of(name, None))
        parts += [
            f'<h3><a href="{link}">{escape(titles[name])}</a></h3>',
            _grid(rows),
            markup.folded("The numbers and thresholds", verdicts.in_full(rows)),
        ]
    return markup.block(
        *parts,
        f"<h2>All {len(claims)} verdicts</h2>",
        markup.table(pd.DataFrame(counts, list(kinds), list(SYMBOLS.values())), "counts"),
        markup.folded("The rules that give the verdicts", verdicts.rules(claims)),
    )


def page_of(chapter: str, also: str | None) -> str:
    """Where the site shows a run's figures."""
    return f"also/{chapter}-{also}.html" if also else f"notebooks/{chapter}.html"


def _where(claim: Mapping[str, Any]) -> str:
    return f" in {claim['out']}" if "out" in claim else ""


def _by_kind(claims: Claims) -> dict[str, Claims]:
    kinds = {
        name: [row for row in claims if Origin.parse(row["basis"]).kind == kind]
        for kind, name in KINDS.items()
    }
    return {name: own for name, own in kinds.items() if own}


def _column(claim: Mapping[str, Any]) -> str:
    return str(OTHER_COLUMNS.get(Origin.parse(claim["basis"]).kind, claim["model"]))


def _grid(claims: Claims) -> str:
    """A row for each statement, a column for each model, and a mark for each verdict."""
    order = [*MODEL_COLOURS, *OTHER_COLUMNS.values()]  # after the user's own models
    columns = sorted(
        dict.fromkeys(map(_column, claims)), key=lambda c: order.index(c) if c in order else -1
    )
    lines = []
    for rows in verdicts.by_statement(claims):
        cells = ("".join(verdicts.mark(row) for row in rows if _column(row) == c) for c in columns)
        lines.append(
            f'<tr><th scope="row">{escape(rows[0]["statement"])} '
            f"<small>{escape(rows[0]['paper'])}</small></th>"
            f"{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
        )
    header = "".join(f'<th scope="col">{escape(name)}</th>' for name in columns)
    return (
        f'<table class="herd-table herd-grid"><thead><tr><td></td>{header}</tr></thead>'
        f"<tbody>{''.join(lines)}</tbody></table>"
    )
