"""Okawa's rule, tested on answers from Cho et al.'s design. This analysis is the book's own."""

import math
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
from scipy.special import ndtr

from herdlib import measures
from herdlib.ising.censored import fit_censored
from herdlib.measures import Estimate
from herdlib.papers.cho.published import ORDERS
from herdlib.papers.cho.summaries import CampSummary, camp_summary
from herdlib.sampling import Draw

# The authors rounded to four decimals, so their 0 is anything under this.
FLOOR = 0.00005
LARGEST_FITTED_CROWD = 6
PREDICTORS = [
    "the rule",
    "the rule, by share",
    "no conformity",
    "one flip rate",
    "follow the majority",
]


def contests(turns: pd.DataFrame) -> pd.DataFrame:
    """One row for each revised answer. `value` is the log-odds of the dissenters' option over the
    agent's first, `side` says whether that is only a bound, and `alone` is the same with no peers.
    """
    table = measures.with_changes(turns)
    alone = table[table["round"] == 0].drop_duplicates("item").set_index("item")["probabilities"]
    rows = table[(table["round"] == 1) & table["format"].notna()]
    rows = rows[(rows["disagree"] > 0) & rows["before"].notna()].dropna(subset="probabilities")
    pairs = np.zeros((len(rows), 4))
    columns = rows[["item", "before", "peers", "probabilities"]].itertuples(index=False)
    for place, (item, first, peers, chances) in enumerate(columns):
        second = next((peer for peer in peers if peer not in (first, None)), None)
        if second is not None:
            pairs[place] = chances[second], chances[first], alone[item][second], alone[item][first]
    floor = (0.5 / rows["samples"].astype(float)).fillna(FLOOR).to_numpy()[:, None]
    logs = np.log(np.where(pairs > 0, pairs, floor))
    margin = (rows["disagree"] - rows["agree"]).astype(float)
    return rows.assign(
        value=logs[:, 0] - logs[:, 1],
        side=(pairs[:, 1] == 0).astype(int) - (pairs[:, 0] == 0),
        alone=logs[:, 2] - logs[:, 3],
        certain=(pairs[:, 2] == 0).astype(float),
        count=2 * margin,
        share=margin / (rows["disagree"] + rows["agree"]).astype(float),
        dissent_first=(rows["order"] == ORDERS[1]) - 0.5,
    ).iloc[np.flatnonzero(pairs[:, :2].any(axis=1))]


def summarise_law(turns: pd.DataFrame) -> CampSummary:
    """Okawa's rule fitted to a run of the formats: its "conformity" in each format, the
    log-likelihood of the "count over share", and the held-out "error: " of each of PREDICTORS.
    """
    rows = contests(turns)
    found = [
        {"measure": name, "format": format, **asdict(estimate)}
        for format, own in rows.groupby("format", sort=False)
        for name, estimate in _one_format(own)
    ]
    found += [
        {"measure": name, "format": format, **asdict(estimate)}
        for name, format, estimate in _held_out(rows)
    ]
    return camp_summary(found)


def _one_format(rows: pd.DataFrame) -> Iterator[tuple[str, Estimate]]:
    by_count, by_share = (fit_censored(rows, [x], own_biases=True) for x in ("count", "share"))
    yield "conformity", by_count.slopes["count"]
    yield "count over share", measures.mean(by_count.fit - by_share.fit)


def _held_out(rows: pd.DataFrame) -> Iterator[tuple[str, str, Estimate]]:
    """Fit on half the questions in small crowds. Predict the other half's flip rates in large ones.

    An error is the mean distance between predicted and true flip rate, over the cells of the
    design. Its interval comes from resampling the held-out questions.
    """
    items = Draw(0, "held out").shuffled(sorted(rows["item"].unique()), "halves")
    fitted = rows["item"].isin(items[::2])
    small = rows["agree"] + rows["disagree"] <= LARGEST_FITTED_CROWD
    train, test = rows[fitted & small], rows[~fitted & ~small].dropna(subset="flipped")
    if train.empty or test.empty:
        return
    misses = pd.DataFrame(index=test.index, columns=PREDICTORS, dtype=float)
    for format, own in train.groupby("format"):
        new = test[test["format"] == format]
        for name, crowd in zip(PREDICTORS, [["count"], ["share"], []], strict=False):
            terms = [*crowd, "dissent_first", *_solo_columns(own)]
            line = fit_censored(own, terms, own_biases=False)
            odds = new[terms] @ [line.slopes[term].value for term in terms] + line.biases.mean()
            misses.loc[new.index, name] = ndtr(odds / line.noise)
        misses.loc[new.index, "one flip rate"] = own["flipped"].astype("Float64").mean()
        misses.loc[new.index, "follow the majority"] = (1 + np.sign(new["count"])) / 2
    misses = misses.sub(test["flipped"].astype(float), axis=0)

    n = test["item"].nunique()
    weights = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), 500)
    weights = np.vstack([np.ones(n), weights])
    cell = [test["item"], test["format"], test["agree"], test["disagree"]]
    counts = misses.groupby(cell).size().unstack([1, 2, 3], fill_value=0)
    formats = counts.columns.get_level_values(0)
    errors = {}
    for name in PREDICTORS:
        totals = misses[name].groupby(cell).sum(min_count=1).unstack([1, 2, 3], fill_value=0)
        with np.errstate(invalid="ignore"):
            errors[name] = abs(weights @ totals.to_numpy() / (weights @ counts.to_numpy()))
    errors["gain"] = errors["no conformity"] - errors["the rule"]
    for name, error in errors.items():
        for format in [*dict.fromkeys(formats), "all"]:
            value, *resampled = error[:, (formats == format) | (format == "all")].mean(axis=1)
            ends = np.quantile(resampled, [0.025, 0.975]).tolist() if n > 5 else [math.nan] * 2
            yield f"error: {name}", format, Estimate(float(value), ends[0], ends[1], n)


def _solo_columns(rows: pd.DataFrame) -> list[str]:
    """What is known of a new question: its odds alone, and whether they were only a bound."""
    return [name for name in ("alone", "certain") if np.ptp(rows[name]) > 1e-9]
