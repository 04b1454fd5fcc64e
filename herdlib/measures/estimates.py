"""Rates, differences and slopes. Each has its n and a 95% interval, clustered by question."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from herdlib.errors import HerdError
from herdlib.measures.intervals import (
    Estimate,
    clustered_proportion,
    lumpiness,
    mean,
    mean_change,
    mean_share,
    t_critical,
)
from herdlib.measures.turns import check_labelled, free_seats, observations, present

ALL = "(all)"


def rate(table: pd.DataFrame, column: str) -> Estimate:
    """How often a yes-or-no column is true. Rows of one question are not taken as independent."""
    _check_has(table, column)
    return _rate(observations(table), column)


def rates(table: pd.DataFrame, column: str, by: Sequence[str]) -> pd.DataFrame:
    """`rate` for each group: one row a group, with value, low, high, n and missing."""
    _check_has(table, column, *by)
    check_labelled(table)
    needed = table[list(dict.fromkeys([*by, column, "item", *present(table, ["fixed_seat"])]))]
    rows = [
        dict(zip(by, keys, strict=True)) | asdict(_rate(free_seats(group), column))
        for keys, group in needed.groupby(list(by), sort=False, observed=True)
    ]
    return pd.DataFrame(rows, columns=[*by, "value", "low", "high", "n", "missing"])


def _check_has(table: pd.DataFrame, *columns: str) -> None:
    if lacking := [name for name in columns if name not in table]:
        raise HerdError(
            f"The table has no column {lacking[0]!r}, only {', '.join(map(str, table))}. "
            "`with_changes` adds those such as `correct` and `flipped`."
        )


def _rate(table: pd.DataFrame, column: str) -> Estimate:
    known = table[column].notna().to_numpy()
    values = table[column][known].to_numpy(float)
    questions = pd.factorize(table["item"][known], sort=True)[0]
    found = clustered_proportion(np.bincount(questions, values), np.bincount(questions))
    return replace(found, missing=int((~known).sum()))


def means(
    table: pd.DataFrame,
    columns: Sequence[str],
    by: Sequence[str] = (),
    *,
    shares: bool = False,
    unit: str = "item",
) -> pd.DataFrame:
    """Like `rates`, for numbers: one row for each group and each `measure`, the column's name.

    Rows of one `unit` are averaged first, and n counts the units. `shares` lie from 0 to 1, and so
    do their intervals. `by` and `unit` may be columns, or levels of the index.
    """
    units = table.groupby([*by, unit], sort=False, observed=True)[list(columns)].mean()
    long: Any = units.rename_axis(columns="measure").stack(future_stack=True)
    keys, estimate = [*by, "measure"], mean_share if shares else mean
    rows = [
        dict(zip(keys, values, strict=True)) | asdict(estimate(group["x"]))
        for values, group in long.reset_index(name="x").groupby(keys, sort=False, observed=True)
    ]
    return pd.DataFrame(rows, columns=[*keys, "value", "low", "high", "n", "missing"])


def pooled(table: pd.DataFrame) -> pd.DataFrame:
    """Every row twice, the second time under the source ALL."""
    return pd.concat([table, table.assign(source=ALL)], ignore_index=True)


def difference(table: pd.DataFrame, column: str, first: str, second: str) -> Estimate:
    """The rate in condition `first` minus that in `second`, on questions readable in both.

    `p` is that of the paired t-test, which the papers use.
    """
    one, other = paired_shares(table, column, first, second)
    found = mean_change(one - other, lumpiness(one, other))
    if found.n and math.isnan(found.p):  # with no spread, the sign test stands in
        return replace(found, p=2 * 0.5**found.n if found.value else 1.0)
    return found


def paired_shares(
    table: pd.DataFrame, column: str, first: str, second: str
) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """Each question's rate in two conditions, for the questions that both have."""
    one, other = (by_question(table[table["condition"] == c], column) for c in (first, second))
    return one.align(other, join="inner")


def slopes(table: pd.DataFrame, column: str, predictors: Sequence[str]) -> dict[str, Estimate]:
    """A linear fit of `column` on the predictors at once, with errors clustered by question.

    A predictor that is constant, or follows from earlier ones, gets no slope.
    """
    from statsmodels.regression.linear_model import OLS

    table = observations(table)
    known = table.dropna(subset=[column, *predictors])
    found = dict.fromkeys(predictors, Estimate(n=len(known), missing=len(table) - len(known)))
    outcome, design = known[column].to_numpy(float), np.ones((len(known), 1))
    if known["item"].nunique() <= len(predictors) + 1 or np.ptp(outcome) == 0:
        return found
    used = []
    for name in predictors:
        wider = np.column_stack([design, known[name].to_numpy(float)])
        if np.linalg.matrix_rank(wider, tol=1e-8) == wider.shape[1]:
            design = wider
            used.append(name)
    groups = {"groups": pd.factorize(known["item"])[0]}
    fit = OLS(outcome, design).fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    for place, name in enumerate(used, start=1):
        with np.errstate(invalid="ignore"):  # rounding can take a zero variance below zero
            low, high = map(float, fit.conf_int()[place])
        found[name] = replace(found[name], value=float(fit.params[place]), low=low, high=high)
    return found


def correlation(
    table: pd.DataFrame, column: str, predictor: str, rivals: Sequence[str] = ()
) -> Estimate:
    """Pearson's r, with a jackknife interval that leaves out one question at a time.

    With `rivals`, it is how far the size of r exceeds that of the best rival's.
    """
    table = observations(table)
    known = table.dropna(subset=[column])
    y, missing = known[column].astype(float), len(table) - len(known)

    def with_each_left_out(name: str) -> Any:
        x = known[name].astype(float)
        terms = pd.DataFrame({"n": 1.0, "x": x, "y": y, "xx": x * x, "yy": y * y, "xy": x * y})
        sums = terms.groupby(known["item"]).sum().to_numpy()
        n, sx, sy, xx, yy, xy = np.vstack([sums.sum(0), sums.sum(0) - sums]).T
        with np.errstate(all="ignore"):
            return (n * xy - sx * sy) / np.sqrt((n * xx - sx**2) * (n * yy - sy**2))

    r = with_each_left_out(predictor)
    if rivals:
        r = abs(r) - np.fmax.reduce([abs(with_each_left_out(rival)) for rival in rivals])
    value, questions = float(r[0]), len(r) - 1
    if questions < 2:
        return Estimate(value, n=len(known), missing=missing)
    half = float(r[1:].std() * math.sqrt(questions - 1) * t_critical(questions - 1))
    low, high = np.clip([value - half, value + half], -1, 1).tolist()
    return Estimate(value, low, high, len(known), missing)


def gap(first: pd.DataFrame, second: pd.DataFrame, column: str) -> Estimate:
    """The mean of `column` in `first` minus that in `second`, question by question.

    Shares get the interval of `difference`, and other numbers get Student's.
    """
    are_shares = all(
        rows[column].dropna().astype(float).between(0, 1).all() for rows in (first, second)
    )
    return paired_gap(by_question(first, column), by_question(second, column), are_shares)


def paired_gap(one: "pd.Series[float]", other: "pd.Series[float]", are_shares: bool) -> Estimate:
    """`gap`, from each question's own mean on the two sides."""
    one, other = one.align(other, join="inner")
    gaps = (one - other).dropna()
    found = mean(gaps)
    if found.high - found.low < 1e-12:  # n questions alike allow for 3 in n that are not
        found = replace(found, low=found.value - 3 / found.n, high=found.value + 3 / found.n)
        return found.within(-1, 1) if are_shares else found
    return mean_change(gaps, lumpiness(one, other)) if are_shares else found


def by_question(table: pd.DataFrame, column: str) -> "pd.Series[float]":
    _check_has(table, column)
    table = observations(table)
    return table[column].astype("Float64").astype(float).groupby(table["item"].to_numpy()).mean()
