"""HTML for claims: each statement once, with every model's verdict. All text is escaped."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from herdlib.origin import LOOKS
from herdlib.show import markup

Claims = Sequence[Mapping[str, Any]]

SYMBOLS = {
    "reproduced": "✓",
    "real but small": "≈",
    "not reproduced": "✗",
    "inconclusive": "?",
    "not testable here": "–",
}
PREFIXES = re.compile("|".join(re.escape(look.prefix) for look in LOOKS.values()))


def of_a_chapter(claims: Claims) -> str:
    """The headline claims, open. All the claims, their values and their rules, folded."""
    leading = "".join(
        f'<div class="herd-entry"><p><b>{escape(rows[0]["statement"])}</b></p>'
        + "".join(f'<p class="{_classes(row)}">{_verdict(row)} {_basis(row)}</p>' for row in rows)
        + "</div>"
        for rows in by_statement(headlines(claims))
    )
    everything = in_full(claims) + rules(claims)
    return leading + markup.folded(f"Every verdict: {tally(claims)}", everything)


def headlines(claims: Claims) -> Claims:
    return [claim for claim in claims if claim["headline"]]


def tally(claims: Claims) -> str:
    counts = Counter(claim["verdict"] for claim in claims)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in SYMBOLS if counts[verdict])


def in_full(claims: Claims) -> str:
    """With the published value and ours. A claim that names its `page` links to it."""
    parts = []
    for rows in by_statement(claims):
        parts.append(
            f'<div class="herd-entry"><p><b>{escape(rows[0]["statement"])}</b><br>'
            f"<small>◇ {escape(published(rows))}</small></p>"
        )
        for row in rows:
            verdict, anchor = _verdict(row), escape(row["id"])
            if "page" in row:
                verdict = f'<a href="{escape(row["page"])}#{anchor}">{verdict}</a>'
            bar = f" The smallest that matters is {row['smallest']:g}." if row["smallest"] else ""
            detail = escape(f"{row['basis']}: {row['ours']}. {row['note']}{bar}")
            parts.append(
                f'<p class="{_classes(row)}" id="{anchor}">{verdict} <small>{detail}</small></p>'
            )
        parts.append("</div>")
    return "".join(parts)


def mark(claim: Mapping[str, Any]) -> str:
    """A headline's verdict as one symbol, which links to its figure on its `page`."""
    link = escape(f"{claim['page']}#figure-{claim['figure']}")
    label = escape(f"{claim['verdict']}. {claim['basis']}: {claim['ours']}")
    return (
        f'<a class="herd-mark {_tone(claim["verdict"])}" href="{link}" '
        f'title="{label}" aria-label="{label}">{SYMBOLS[claim["verdict"]]}</a>'
    )


def key() -> str:
    entries = (
        f'<span><span class="herd-mark {_tone(verdict)}">{symbol}</span> {verdict}</span> '
        for verdict, symbol in SYMBOLS.items()
    )
    return f'<p class="herd-marks">{"".join(entries)}</p>'


def rules(claims: Claims) -> str:
    """The rules behind these claims' verdicts, each stated once."""
    distinct = dict.fromkeys(claim["rule"] for claim in claims if claim["rule"])
    return "".join(markup.paragraph(rule, "caption") for rule in distinct)


def by_statement(claims: Claims) -> list[Claims]:
    alike: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for claim in claims:
        alike.setdefault((claim["paper"], claim["statement"]), []).append(claim)
    return list(alike.values())


def published(rows: Claims) -> str:
    return f"{rows[0]['paper']}: " + "; or ".join(dict.fromkeys(row["published"] for row in rows))


def who(claim: Mapping[str, Any]) -> str:
    """The model's bare name, without its precision or the way in which it was asked."""
    name = PREFIXES.sub("", claim["basis"], count=1).strip()
    models = name.split(", ")[0].split(" and ")
    return " and ".join(re.split(r" \(| in | on ", x)[0].removesuffix("-Instruct") for x in models)


def _classes(claim: Mapping[str, Any]) -> str:
    return f"herd-claim {_tone(claim['verdict'])}"


def _tone(verdict: str) -> str:
    return f"herd-{verdict.replace(' ', '-')}"


def _verdict(claim: Mapping[str, Any]) -> str:
    return f'<b class="herd-verdict">{SYMBOLS[claim["verdict"]]} {claim["verdict"]}</b>'


def _basis(claim: Mapping[str, Any]) -> str:
    return f"<small>{escape(claim['basis'])}</small>"
