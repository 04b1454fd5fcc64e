"""The sheets that people fill in: what forms and polls export, and paper slips that were typed."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.names import called, named, round_columns

MOST_OPTIONS = 26
_ROUND = "round|runde|manche|tour|ronda|rodada|ronde|turno|ラウンド|轮次"
_ASKED = {
    "agent": r"\b(nick ?name|pseudo\w*|alias|spitzname|surnom|apodo|apelido|soprannome|bijnaam"
    r"|(your|code|team) name)\b|ニックネーム|昵称|^(name ?\d|students?)$",
    "round": rf"^(which|what|current|select|choose|pick)\b.{{0,14}}\bround\b|^({_ROUND})\b"
    r"(\W*| number| ?\(.*\))$",
    "item": r"^(which|what) question\b",
    "condition": r"\b(half|side) of the (room|class)\b|^which (half|group)( are you in)?\W*$",
}
# Who answered, if nobody was asked for a nickname.
_ACCOUNTS = ("(user |student )?name|participant|voter", "(user )?e-?mail( address)?", "responseid")
_OF_A_PROGRAM = "agent.*|model.*|judge.*|role|content|message|reply|output"
_ASIDE = (
    r"^(id|#|total points|quiz feedback|language|date|session|status|progress|finished|ipaddress"
    r"|duration.*|recipient\w+|externalreference|location\w+|distributionchannel|userlanguage)$"
    r"|^(points|feedback) - |\[(score|feedback)\]$"
    r"|\b(comments?|explain|how (sure|confident|certain))\b|^(why\W*|(your )?confidence.*)$"
)
_ASKS = "[?\uff1f]"
_NO_ANSWER = r"(?i)|an[oóô]n[yi]m[a-z]*|匿名|[\d.]+ / \d+"
# A date and a time of day, in any language.
_TIME = r"(?=.{12,50}$).*(?:\d{4}|\d[-/.]\d\d?[-/.]\d\d)\D.*\d[:.]\d\d.*"


class Form(NamedTuple):
    """The answers of a form without its asides, and the columns of each role and of the "time"."""

    cells: pd.DataFrame
    roles: dict[str, list[str]]
    notes: list[str]


def is_form(names: Sequence[str]) -> bool:
    """Whether this could be the header of a form's responses."""
    has_people = _like(f"{_ASKED['agent']}|^({'|'.join(_ACCOUNTS)})$", names)
    return len(set(names) - {""}) > 2 and bool(has_people) and max(map(len, has_people)) < 80


def read_form(cells: pd.DataFrame, chosen: Mapping[str, Sequence[str]]) -> Form | None:
    """None unless a header asks for a nickname, or the sheet has a form's times or its rounds."""
    if _like(f"^({_OF_A_PROGRAM})$", list(cells.columns)):
        return None
    cells = _without_extra_headers(cells)
    free = [x for x in cells.columns if not cells[x].str.fullmatch(_NO_ANSWER).all()]
    given = {
        role: [x for y in names for x in called(y, cells.columns)] for role, names in chosen.items()
    }
    if not all(given.values()):  # the reader of logs says which name it lacks
        return None
    free = [x for x in free if not any(x in names for names in given.values())]
    times = [x for x in free if cells[x][cells[x] != ""].str.fullmatch(_TIME).mean() > 0.8]
    accounts = [x for pattern in _ACCOUNTS for x in _like(f"^({pattern})$", free)]
    is_poll = {"Date", "Session", "Voter"} <= set(cells)
    has_people = accounts and (times or is_poll or round_columns(free))
    if not (
        _like(_ASKED["agent"], list(cells.columns)) or has_people or (times and _like(_ASKS, free))
    ):
        return None

    free = [x for x in free if x not in times + accounts + _like(_ASIDE, free)]
    roles: dict[str, list[str]] = {
        "time": times[-1:],
        "trial": ["Session"] if is_poll else [],
    } | given
    if "Submitted Date/Time" in cells and len(pair := _like("^Unnamed: ", free)) == 2:  # Zoom's
        roles = {"item": pair[:1], "answer": pair[1:]} | roles
    for role in ("agent", "round", "item", "condition", "gold", "trial"):
        found = _like(_ASKED.get(role, "^$"), free) or named(role, free)
        roles[role] = roles.get(role) or (found or (accounts if role == "agent" else []))[:1]
        free = [x for x in free if x not in roles[role]]
    roles["answer"] = roles.get("answer") or _questions(cells, free)
    counts = [x for x in free if cells[x].str.fullmatch(r"\d?").all() and not _like(_ASKS, [x])]
    if counts and counts != roles["answer"] and not (roles["round"] or round_columns(free)):
        raise HerdError(
            f"No header of this form asks for the round, but “{counts[0]}” may. If so, pass "
            "--column round=NAME. If not, delete that column."
        )
    if roles["round"] and not roles["agent"]:
        raise HerdError(
            f"No header of this form asks for a nickname. It has {'; '.join(cells.columns)[:400]}. "
            "Say which tells people apart, with --column agent=NAME."
        )
    cells = cells.replace({x: {"NA": ""} for x in roles["answer"]})  # R writes it for a blank
    kept = [x for names in roles.values() for x in names]
    unread = "; ".join(f"“{x[:60]}”" for x in free if x not in kept)
    notes = [f"These columns were not read: {unread}."] if unread else []
    return Form(cells[list(dict.fromkeys(kept))], {x: y for x, y in roles.items() if y}, notes)


def _without_extra_headers(cells: pd.DataFrame) -> pd.DataFrame:
    """Qualtrics has up to three: names such as Q1, the questions' texts, and its own ids."""
    if not {"StartDate", "ResponseId"} <= set(cells):
        return cells
    is_header = ~cells["StartDate"].str.match(r"\d")
    texts = cells[is_header].iloc[0].to_dict() if is_header.any() else {}
    worded = {x: str(texts.get(x, x)) for x in _like(r"^Q(ID)?[\d_]+$", list(cells.columns))}
    worded = {x: y for x, y in worded.items() if list(worded.values()).count(y) == 1}
    is_preview = cells.get("Status", cells["StartDate"]) == "Survey Preview"
    return cells[~is_header & ~is_preview].rename(columns=worded)


def _questions(cells: pd.DataFrame, columns: list[str]) -> list[str]:
    """The columns that hold answers. Free text does only if it is alone."""
    asked = list(round_columns(columns)) or _like(_ASKS, columns)
    asked = asked or named("answer", columns) or [x for x in columns if "Unnamed: " not in x]
    return [x for x in asked if cells[x].nunique() <= MOST_OPTIONS or round_columns([x])] or asked


def _like(pattern: str, names: Sequence[str]) -> list[str]:
    return [name for name in names if re.search(pattern, name, re.IGNORECASE)]
