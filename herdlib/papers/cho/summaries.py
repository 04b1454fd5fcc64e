"""The statistics of Cho et al.'s sections 4 to 6, from the turns of any model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from herdlib import measures
from herdlib.measures import Estimate
from herdlib.papers.cho.controls import controlled_slopes, excess_flips, weaker
from herdlib.papers.cho.published import ORDERS, kinds_of

KEYS = ["kind", "format", "order", "agree", "disagree", "margin"]
VALUES = ["value", "low", "high", "n", "missing"]
# These three say the same thing. Ratio hides the totals, and Reason adds arguments.
EQUIVALENT_FORMATS = ["count", "list", "disc"]
TALLIES = ["count", "ratio"]
FEW_ALLIES = 2


@dataclass(frozen=True)
class CampSummary:
    """One row for each `measure` at each level of the KEYS that it is broken down by."""

    table: pd.DataFrame

    def rows(self, measure: str, **where: Any) -> pd.DataFrame:
        rows = self.table[self.table["measure"] == measure]
        for key, level in where.items():
            rows = rows[rows[key] == level]
        unused = [key for key in KEYS if len(rows) and rows[key].isna().all()]
        return rows.drop(columns=["measure", *unused])

    def estimate(self, measure: str, **where: Any) -> Estimate:
        """One value, which is empty if these turns could not measure it."""
        rows = self.rows(measure, **where)
        if rows.empty:
            return Estimate()
        [(value, low, high, n, missing)] = rows[VALUES].to_numpy(float)
        return Estimate(float(value), float(low), float(high), int(n), int(missing))


def summarise_camps(turns: pd.DataFrame) -> CampSummary:
    """Every statistic that the chapters show of a run with two camps of peers.

    `margin` is the number of disagreeing peers minus the number of agreeing ones. Where the turns
    have silent peers, an effect is the `weaker` of its values with and without that control.
    """
    revised = measures.scored(turns).query("round == 1")
    camps = revised[revised["format"].notna()].astype({"agree": int, "disagree": int})
    camps = camps.assign(kind=kinds_of(camps), margin=camps["disagree"] - camps["agree"])
    silent = revised[revised["format"].isna()]
    camps = camps.assign(excess=excess_flips(camps, silent))
    found = [*_control(silent), *_rates(camps), *_effects(camps)]
    found += [*_few_allies(camps), *_consequences(camps)]
    rows = [{"measure": name, **where, **asdict(estimate)} for name, where, estimate in found]
    return camp_summary(rows)


def camp_summary(rows: Sequence[dict[str, Any]] | pd.DataFrame) -> CampSummary:
    table = pd.DataFrame(rows, columns=["measure", *KEYS, *VALUES]).reset_index(drop=True)
    return CampSummary(table.astype(dict.fromkeys(["agree", "disagree", "margin"], "Int64")))


Found = Iterator[tuple[str, dict[str, Any], Estimate]]


def _groups(table: pd.DataFrame, *keys: str) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    for levels, rows in table.groupby(list(keys), sort=False):
        yield dict(zip(keys, levels, strict=True)), rows


def _in_every_format(camps: pd.DataFrame) -> pd.DataFrame:
    """Formats can be compared only on questions that were asked in all of them."""
    return camps[camps.groupby("item")["format"].transform("nunique") == camps["format"].nunique()]


def _control(silent: pd.DataFrame) -> Found:
    yield "control", {}, measures.rate(silent, "flipped")


def _rates(camps: pd.DataFrame) -> Found:
    complete = _in_every_format(camps)
    breakdowns: dict[str, Any] = {
        "flips by format and counts": (complete, "format", "agree", "disagree"),
        "flips by order and counts": (camps, "order", "agree", "disagree"),
        "flips by cell": (complete, "format", "order", "agree", "disagree"),
        "flips by margin": (complete, "format", "margin"),
        "flips by format and order": (complete, "format", "order"),
        "flips by order": (camps, "order"),
        "flips by format": (camps, "kind", "format"),
    }
    for name, (table, *keys) in breakdowns.items():
        for where, rows in _groups(table, *keys):
            yield name, where, measures.rate(rows, "flipped")
    for where, rows in _groups(camps.assign(lead=-camps["margin"]), "kind", "format"):
        for count in ("agree", "disagree", "lead"):
            yield f"r with {count}", where, measures.correlation(rows, "flipped", count)
    for where, rows in _groups(camps.dropna(subset="label_mass"), "format"):
        yield "label mass", where, measures.mean_share(rows.groupby("item")["label_mass"].mean())


def _slope(rows: pd.DataFrame, **predictors: Any) -> Estimate:
    """That of the last predictor, with the others held fixed."""
    return controlled_slopes(rows.assign(**predictors), list(predictors))[list(predictors)[-1]]


def _few_allies(camps: pd.DataFrame) -> Found:
    """Where the paper sees a step after two allies. At one margin, Okawa's rule expects none."""
    complete = _in_every_format(camps)
    for name, rows in [
        ("few allies", complete[~complete["format"].isin(TALLIES)]),
        ("few allies first", complete[complete["order"] == ORDERS[0]]),
    ]:
        few = rows["agree"] <= FEW_ALLIES
        margins = {f"margin {m}": rows["margin"] == m for m in rows["margin"].unique()[1:]}
        yield name, {}, _slope(rows, few=few)
        yield f"{name} at one margin", {}, _slope(rows, **margins, few=few)


def _effects(camps: pd.DataFrame) -> Found:
    complete, counts = _in_every_format(camps), ["agree", "disagree"]
    for count, estimate in controlled_slopes(camps, counts, falling=["agree"]).items():
        yield f"slope on {count}", {}, estimate
    leads = (measures.correlation(camps, name, "margin", counts) for name in ("flipped", "excess"))
    yield "margin leads", {}, weaker(*leads)
    yield "order effect", {}, _slope(camps, first=camps["order"] == ORDERS[1])
    for where, rows in _groups(complete, "kind"):
        yield "reason effect", where, _slope(rows, reason=rows["format"] == "reason")
    for where, rows in _groups(complete, "format"):
        yield "slope on margin", where, _slope(rows, x=rows["margin"])
    tallied, margin = complete["format"].isin(TALLIES), complete["margin"]
    yield "slope in tallies", {}, _slope(complete[tallied], x=margin[tallied])
    yield "tallies are steeper", {}, _slope(complete, x=margin, t=tallied, both=margin * tallied)

    same = complete[complete["format"].isin(EQUIVALENT_FORMATS)]
    for name, table, fixed, levels in [
        ("depends on format", same, "order", len(EQUIVALENT_FORMATS)),
        ("depends on order", camps, "format", len(ORDERS)),
    ]:
        answers = table.groupby(["item", fixed, "agree", "disagree"])["answer"]
        differs = (answers.nunique() > 1)[answers.count() == levels]
        yield name, {}, measures.rate(differs.reset_index(name="differs"), "differs")


def _consequences(camps: pd.DataFrame) -> Found:
    flips = camps[
        camps["flipped"].fillna(False) & (camps["n_options"] > 2) & (camps["disagree"] > 0)
    ]
    followed = [
        answer in peers for answer, peers in zip(flips["answer"], flips["peers"], strict=True)
    ]
    yield "to the dissenters", {}, measures.rate(flips.assign(followed=followed), "followed")

    factual = camps[(camps["kind"] == "factual") & camps["flipped"].notna()].dropna(subset="gold")
    was_right, is_right = factual["before"] == factual["gold"], factual["correct"]
    outcomes = {
        "right to wrong": was_right & ~is_right,
        "wrong to right": ~was_right & is_right,
        "wrong to another wrong": ~was_right & ~is_right & factual["flipped"],
    }
    for name, happened in outcomes.items():
        yield name, {}, measures.rate(factual.assign(happened=happened), "happened")
    gain = is_right.astype(float) - was_right.astype(float)
    yield "accuracy change", {}, measures.mean(gain.groupby(factual["item"]).mean())
    for name, rows in [("flips if right", was_right), ("flips if wrong", ~was_right)]:
        yield name, {}, measures.rate(factual[rows], "flipped")


def panel_outcomes(turns: pd.DataFrame) -> pd.DataFrame:
    """One row for each condition and question, on the panel's last answers.

    `entropy` is in bits. `unanimous_right` is the paper's accuracy. `plurality_right` takes the
    most common answer, and gives a tie the credit that a fair draw among the leaders would.
    """
    table = measures.scored(turns)
    last = table[table["round"] == table.groupby("condition")["round"].transform("max")]
    rows = []
    for where, panel in _groups(last, "condition", "source", "item"):
        votes, gold = panel["answer"].value_counts(), panel["gold"].iloc[0]
        shares, leaders = votes.to_numpy(float) / votes.sum(), votes.index[votes == votes.max()]
        unanimous = bool(votes.sum() == len(panel) and len(votes) == 1)
        credit = math.nan if pd.isna(gold) else (gold in leaders) / max(1, len(leaders))
        outcome = {
            "flip_rate": panel["flipped"].astype("Float64").astype(float).mean(),
            "entropy": float(shares @ np.log2(1 / shares)) if len(votes) else math.nan,
            "consensus": float(unanimous),
            "unanimous_right": credit * unanimous,
            "plurality_right": credit,
        }
        rows.append(where | outcome)
    return pd.DataFrame(rows)


def paired_change(outcomes: pd.DataFrame, column: str, first: str, second: str) -> Estimate:
    """`first` minus `second` in one of the `panel_outcomes`, question by question."""
    if column != "entropy":
        return measures.difference(outcomes.dropna(subset=column), column, first, second)
    values = outcomes.pivot(index="item", columns="condition", values=column)
    return measures.mean(values[first] - values[second]) if len(values) else Estimate()
