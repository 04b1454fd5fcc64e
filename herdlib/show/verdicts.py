"""HTML for claims: each statement once, with every model's verdict. All text is escaped."""

from collections import Counter
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from herdlib.claims import LIMIT_RULE
from herdlib.show import markup

Claims = Sequence[Mapping[str, Any]]

SYMBOLS = {
    "reproduced": "✓",
    "real but small": "≈",
    "not reproduced": "✗",
    "inconclusive": "?",
    "not testable here": "–",
}


def of_a_run(claims: Claims) -> str:
    return in_full(claims) + markup.folded("The rules that give the verdicts", rules(claims))


def tally(claims: Claims) -> str:
    counts = Counter(claim["verdict"] for claim in claims)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in SYMBOLS if counts[verdict])


def in_full(claims: Claims) -> str:
    """With the published value and ours. A claim that names its `page` links to its figure."""
    bases = {claim["basis"] for claim in claims}
    parts = [markup.paragraph(f"{basis}.", "caption") for basis in bases if len(bases) == 1]
    for rows in by_statement(claims):
        ids = dict.fromkeys(row["id"] for row in rows)
        anchors = "".join(f'<span id="{escape(id)}"></span>' for id in ids)
        parts.append(
            f'<div class="herd-entry"><p>{anchors}<b>{escape(rows[0]["statement"])}</b><br>'
            f"<small>◇ {escape(published(rows))}</small></p>"
        )
        for row in rows:
            verdict = f'<b class="herd-verdict">{SYMBOLS[row["verdict"]]} {row["verdict"]}</b>'
            if "page" in row:
                verdict = f'<a href="{_link(row)}">{verdict}</a>'
            said = detail(row) if len(bases) == 1 else f"{row['basis']}: {detail(row)}"
            parts.append(
                f'<p class="herd-claim {_tone(row["verdict"])}">{verdict} '
                f"<small>{escape(said)}</small></p>"
            )
        parts.append("</div>")
    return "".join(parts)


def detail(claim: Mapping[str, Any]) -> str:
    """Our value, the reason for the verdict, and its threshold. A limit is part of our value."""
    sentences = [f"{claim['ours']}.", claim["note"]]
    if claim["smallest"] and claim["rule"] != LIMIT_RULE:
        sentences.append(f"The smallest effect that matters is {claim['smallest']:g}.")
    return " ".join(filter(None, sentences))


def mark(claim: Mapping[str, Any]) -> str:
    """A verdict as one symbol, which links to its figure on its `page`."""
    label = escape(f"{claim['verdict']}. {claim['basis']}: {detail(claim)}")
    return (
        f'<a class="herd-mark {_tone(claim["verdict"])}" href="{_link(claim)}" '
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


def _link(claim: Mapping[str, Any]) -> str:
    anchor = f"figure-{claim['figure']}" if claim["figure"] else claim["id"]
    return escape(f"{claim['page']}#{anchor}")


def _tone(verdict: str) -> str:
    return f"herd-{verdict.replace(' ', '-')}"
