"""What people do to a sheet: they retype their names, tap the wrong round, and answer twice."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.labels import label
from herdlib.measures.turns import KEY, RUN

MOST_LISTED, MOST_COMPARED, NEAR = 8, 300, 0.66
# An answer is a stray if no more than this share of the class was on its question and round.
STRAY = 0.25
NUMBERS = ["zero", "one|first", "two|second", "three|third", "four|fourth", "five|fifth"]


def tidied(
    turns: pd.DataFrame, place: Callable[[int], str]
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """Without incomplete, stray and replaced answers. Also notes and warnings.

    `turns` is all text, but for each answer's `row`, which `place` names. Where the class played a
    round at a time, the result has `submitted`: the order in which the answers came.
    """

    def set_aside(unwanted: "pd.Series[bool]", why: str) -> pd.DataFrame:
        rows = turns[unwanted].drop_duplicates("row")
        places = (f"{place(x)} {who}".strip() for x, who in rows[["row", "agent"]].to_numpy())
        warnings.extend([f"Set aside, {why}: {_listed(places)}."] if len(rows) else [])
        return turns[~unwanted]

    warnings: list[str] = []
    turns, notes = with_one_spelling(turns)
    halves = turns["condition"].where(turns["condition"] != "")
    halves = halves.fillna(halves.groupby(turns["agent"]).transform("first")).fillna("")
    numbers = turns["round"].map(_number)
    if (numbers == "").mean() >= 0.5:
        where = place(turns["row"][numbers == ""].iloc[0])
        raise HerdError(f"Most rounds are not whole numbers, as in {where}. Write 1, 2, 3.")
    turns = turns.assign(round=numbers, condition=halves)
    for role in ("agent", "round", "item", "condition", "answer"):
        if (is_blank := turns[role] == "").mean() < 0.5:  # or else the sheet has no such field
            turns = set_aside(is_blank, f"with no {role}")
    is_timed = bool((turns["time"] != "").any())
    turns = turns.assign(time=_moments(turns["time"])).sort_values(["time", "row"], kind="stable")
    stays = turns["round"] == turns.groupby("item")["round"].shift().fillna(turns["round"])
    if is_timed and stays.mean() > 0.5:
        turns["submitted"] = (turns["row"] != turns["row"].shift()).cumsum()
    turns = set_aside(_strays(turns), "as the class was on another round or question")
    # Where half the turns are repeated, two runs were joined, which the caller refuses.
    if is_timed and (replaced := turns.duplicated(KEY, keep="last")).mean() < 0.5:
        turns = set_aside(replaced, "for a later answer in the same round")
    return turns, notes, warnings


def _number(text: str) -> str:
    """The 2 of "2nd", "Round 2" and "two", or else nothing."""
    found = re.findall(r"-?\d{1,9}(?:[.,]\d+)?", label(re.sub(r"(?:of |/) ?\d+$", "", text)) or "")
    found += [str(n) for n, x in enumerate(NUMBERS) if re.search(rf"(?i)\b({x})\b", text)]
    return str(int(found[0])) if len(found) == 1 and found[0].isdecimal() else ""


def _strays(turns: pd.DataFrame) -> "pd.Series[bool]":
    """With `submitted`, only the answers that came at about the same time count as company."""
    rounds = turns.groupby(["trial", "item", "round"])
    size = rounds["agent"].transform("nunique")
    if "submitted" not in turns:
        return size <= STRAY * size.groupby([turns["trial"], turns["item"]]).transform("max")
    reach = size.max()

    def company(order: "pd.Series[int]") -> Any:
        return np.searchsorted(order, order + reach // 2, "right") - np.searchsorted(
            order, order - reach // 2
        )

    full = size.groupby(turns["trial"]).transform("max")
    is_lone = rounds["submitted"].transform(company) <= STRAY * full
    # Once the next round has begun, a second answer in this one is no change of mind.
    numbers = pd.to_numeric(turns["round"]).mask(is_lone)
    is_over = numbers.groupby([turns["trial"], turns["item"]]).cummax() > numbers
    return is_lone | (
        is_over & turns[~is_lone].duplicated(KEY).reindex(turns.index, fill_value=False)
    )


def with_one_spelling(turns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Someone who typed Blue Fox once and bluefox the next time is one agent. Also a note."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(turns["agent"].unique()):
        spellings.setdefault(_key(name), []).append(name)
    merged = [names for names in spellings.values() if len(names) > 1]
    if not merged:
        return turns, []
    first = {name: names[0] for names in spellings.values() for name in names}
    listed = _listed(" and ".join(f"“{name}”" for name in names) for names in merged)
    note = f"Names that differ only in spaces or case were read as one: {listed}."
    return turns.assign(agent=turns["agent"].map(first).astype(object)), [note]


def near_matches(turns: pd.DataFrame) -> list[str]:
    """A warning about names that look alike, and that take turns to be absent from a debate."""
    rounds = turns.groupby([*RUN, "round"], sort=False).ngroup()
    answered = turns.groupby([*RUN, "agent"], sort=False)["round"].transform("size")
    gappy = turns["agent"][answered < turns.groupby(RUN, sort=False)["round"].transform("nunique")]
    if gappy.nunique() > MOST_COMPARED:
        return []
    present = {str(name): set(own) for name, own in rounds.groupby(gappy)}
    listed = _listed(
        f"“{one}” and “{other}”"
        for one, other in combinations(present, 2)
        if present[one].isdisjoint(present[other]) and _look_alike(one, other)
    )
    if not listed:
        return []
    return [
        f"These were counted as two agents, but may be one: {listed}. If so, correct the sheet."
    ]


def _moments(times: "pd.Series[Any]") -> "pd.Series[Any]":
    """Whether 03/04 is in March does not matter, so long as one class's answers lie together."""
    texts = times.astype(str).str.replace(r" (?![AP]M$)[A-Z]{2,5}([+-][\d:]+)?$", "", regex=True)
    readings = [
        pd.to_datetime(texts, errors="coerce", format="mixed", dayfirst=day_first, utc=True)
        for day_first in (False, True)
    ]
    if readings[0].isna().any():  # a form adds each response at the bottom
        return pd.Series(0, times.index)
    return min(readings, key=lambda moments: moments.max() - moments.min())


def _key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def _look_alike(one: str, other: str) -> bool:
    one, other = _key(one[:60]), _key(other[:60])
    numbered = re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)  # s1 and s2 are two people
    return not numbered and difflib.SequenceMatcher(None, one, other).ratio() >= NEAR


def _listed(texts: Iterable[str]) -> str:
    texts = list(texts)
    more = f"; and {len(texts) - MOST_LISTED:,} more" if len(texts) > MOST_LISTED else ""
    return "; ".join(text[:200] for text in texts[:MOST_LISTED]) + more
