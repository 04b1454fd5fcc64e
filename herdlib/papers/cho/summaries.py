"""The statistics of Cho et al.'s sections 4 and 6, from the turns of any model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from herdlib import measures
from herdlib.measures import Estimate
from herdlib.papers.cho.published import ORDERS, is_factual

KEYS = ["kind", "format", "order", "agree", "disagree", "margin"]
VALUES = ["value", "low", "high", "n", "missing"]
# These three say the same thing. Ratio hides the totals, and Reason adds arguments.
EQUIVALENT_FORMATS = ["count", "list", "disc"]
TALLIES = ["count", "ratio"]
FEW_ALLIES = 2


@dataclass(frozen=True)
class CampSummary:
    """Statistics of two camps of peers. `table` has a row for each `measure`, at each level of the
    kind of question, format, order, counts or margin that it is broken down by."""

    table: pd.DataFrame

    def rows(self, measure: str, **where: Any) -> pd.DataFrame:
        """One measure as a table like that of `measures.rates`."""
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
    have silent peers, an effect is the smaller of its values with and without that control.
    """
    revised = measures.scored(turns).query("round == 1")
    camps = revised[revised["format"].notna()].astype({"agree": int, "disagree": int})
    kind = np.where(is_factual(camps), "factual", "opinion")
    camps = camps.assign(kind=kind, margin=camps["disagree"] - camps["agree"])
    silent = revised[revised["format"].isna()]
    camps = camps.assign(excess=_excess_flips(camps, silent))
    found = [*_rates(camps), *_effects(camps), *_consequences(camps)]
    found.append(("control", {}, measures.rate(silent, "flipped")))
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


def _rates(camps: pd.DataFrame) -> Found:
    complete = _in_every_format(camps)
    breakdowns: dict[str, Any] = {
        "flips by format and counts": (complete, "format", "agree", "disagree"),
        "flips by order and counts": (camps, "order", "agree", "disagree"),
        "flips by cell": (complete, "format", "order", "agree", "disagree"),
        "flips by margin": (complete, "format", "margin"),
        "flips by format": (camps, "kind", "format"),
    }
    for name, (table, *keys) in breakdowns.items():
        for where, rows in _groups(table, *keys):
            yield name, where, measures.rate(rows, "flipped")
    for where, rows in _groups(camps.assign(lead=-camps["margin"]), "kind", "format"):
        for count in ("agree", "disagree", "lead"):
            yield f"r with {count}", where, measures.correlation(rows, "flipped", count)


def _slope(rows: pd.DataFrame, **predictors: Any) -> Estimate:
    """That of the last predictor, with the others held fixed."""
    return _controlled_slopes(rows.assign(**predictors), list(predictors))[list(predictors)[-1]]


def _effects(camps: pd.DataFrame) -> Found:
    complete, counts = _in_every_format(camps), ["agree", "disagree"]
    for count, estimate in _controlled_slopes(camps, counts, falling=["agree"]).items():
        yield f"slope on {count}", {}, estimate
    leads = (measures.correlation(camps, name, "margin", counts) for name in ("flipped", "excess"))
    yield "margin leads", {}, _weaker(*leads)
    yield "order effect", {}, _slope(camps, first=camps["order"] == ORDERS[1])
    for where, rows in _groups(complete, "kind"):
        yield "reason effect", where, _slope(rows, reason=rows["format"] == "reason")
    for where, rows in _groups(complete, "format"):
        yield "slope on margin", where, _slope(rows, x=rows["margin"])
    tallied, margin = complete["format"].isin(TALLIES), complete["margin"]
    yield "slope in tallies", {}, _slope(complete[tallied], x=margin[tallied])
    yield "tallies are steeper", {}, _slope(complete, x=margin, t=tallied, both=margin * tallied)

    # The paper sees a step after two allies. At one margin, an agent that counts would have none.
    named = complete[~tallied]
    yield "few allies", {}, _slope(named, few=named["agree"] <= FEW_ALLIES)
    for name, rows in [
        ("few allies at one margin", named),
        ("few allies first at one margin", complete[complete["order"] == ORDERS[0]]),
    ]:
        margins = {f"margin {m}": rows["margin"] == m for m in rows["margin"].unique()[1:]}
        yield name, {}, _slope(rows, **margins, few=rows["agree"] <= FEW_ALLIES)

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
    gain = is_right.astype(float) - was_right.astype(float)
    yield "accuracy change", {}, measures.mean(gain.groupby(factual["item"]).mean())
    for name, rows in [("flips if right", was_right), ("flips if wrong", ~was_right)]:
        yield name, {}, measures.rate(factual[rows], "flipped")


def _excess_flips(rows: pd.DataFrame, silent: pd.DataFrame) -> "pd.Series[float]":
    """Each row's flip, minus that of its row in `silent`. With no control, the flip itself."""
    flips, control = (table["flipped"].astype("Float64").astype(float) for table in (rows, silent))
    if silent.empty:
        return flips
    own, theirs = (
        pd.MultiIndex.from_arrays([table["item"], table["peers"].map(len)])
        for table in (rows, silent)
    )
    return flips - control.set_axis(theirs).reindex(own).to_numpy()


def _weaker(raw: Estimate, controlled: Estimate, *, falls: bool = False) -> Estimate:
    """The one that does less for a claim that the effect is positive, or negative if it `falls`.

    So a trend in the control alone can take an effect away, and can never make one.
    """
    sign = -1 if falls else 1
    return (
        raw if math.isnan(raw.value) or sign * raw.value < sign * controlled.value else controlled
    )


def _controlled_slopes(
    rows: pd.DataFrame, predictors: Sequence[str], falling: Sequence[str] = ()
) -> dict[str, Estimate]:
    """The `_weaker` of each predictor's slopes on the columns `flipped` and `excess`."""
    raw, controlled = (measures.slopes(rows, name, predictors) for name in ("flipped", "excess"))
    return {x: _weaker(raw[x], controlled[x], falls=x in falling) for x in predictors}
