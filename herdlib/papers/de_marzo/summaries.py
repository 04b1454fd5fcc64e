"""What the book keeps of the records: fits, binned rates, and the outcome of each sweep."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from herdlib import measures
from herdlib.papers.de_marzo.files import Records
from herdlib.papers.de_marzo.names import MILD_PAIRS
from herdlib.papers.de_marzo.theory import can_lock, fit_curve, sweep

CURVE = ["study", "experiment", "model", "pair", "peers", "temperature"]
SPLIT_EDGES = [-1.01, -0.7, -0.35, -0.15, 0.15, 0.35, 0.7, 1.01]
STUBBORN_BIN = 3
FEWEST_SETTINGS = 3
CLOSE = 0.05


@dataclass(frozen=True)
class Summary:
    """Tables of our own results.

    `fits` has a row for each curve. One that never `crosses` one half shows little of its force.
    `splits` pools the letters' curves in bins of m. `loops` has a row for each sweep, and `sweeps`
    the mild pairs' in bins. `comparison` counts the fits whose force is within 5% of the authors'.
    """

    fits: pd.DataFrame
    splits: pd.DataFrame
    loops: pd.DataFrame
    sweeps: pd.DataFrame
    comparison: pd.DataFrame

    def main(self, study: str) -> pd.DataFrame:
        """The fits with 50 peers at temperature 0.2."""
        return self.fits[(self.fits["study"] == study) & (self.fits["experiment"] == "main")]

    def series(self, setting: str) -> pd.DataFrame:
        """The fits that vary "peers" or "temperature", where a power of it can be fitted.

        That takes a curve that crosses one half at three settings or more, and a positive force.
        """
        rows = self.fits[(self.fits["experiment"] == setting) & self.fits["crosses"]]
        forces = rows.groupby(["model", "pair"])["force"]
        return rows[(forces.transform("size") >= FEWEST_SETTINGS) & (forces.transform("min") > 0)]


def summarise(records: Records) -> Summary:
    fits = _fits(records.counts)
    letters = records.counts.query("study == 'letters' and experiment == 'main'")
    opinions = fits[(fits["study"] == "opinions") & (fits["experiment"] == "main")]
    mild = records.sweeps[records.sweeps["pair"].isin(list(MILD_PAIRS))]
    steps = mild.assign(bin=(mild["stubborn"] / STUBBORN_BIN).round())
    return Summary(
        fits,
        _splits(letters),
        _loops(records.sweeps.merge(opinions[["model", "pair", "force", "bias"]])),
        steps.groupby(["model", "pair", "bin"], as_index=False).mean().drop(columns="bin"),
        _comparison(opinions.merge(records.their_fits)),
    )


def tipping_point(stubborn: Any, opinions: Any) -> float:
    """The number of stubborn agents at which the group first takes the side that they move to.

    It is missing if the group is on that side from the start, or never gets there.
    """
    won = np.sign(stubborn[-1] - stubborn[0]) * np.asarray(opinions) > 0
    return float(stubborn[won.argmax()]) if won.any() and not won[0] else math.nan


def _fits(counts: pd.DataFrame) -> pd.DataFrame:
    fits: list[dict[str, object]] = []
    for keys, rows in counts.groupby(CURVE):
        about = dict(zip(CURVE, keys, strict=True))
        # The letters are swapped at random, so neither can be favoured.
        biased = about["study"] == "opinions"
        force, bias, gap = fit_curve(rows["m"], rows["share"], rows["tries"], biased=biased)
        found = {"force": force.value, "low": force.low, "high": force.high, "n": force.n}
        crosses = bool(rows["share"].min() < 0.5 < rows["share"].max())
        fits.append({**about, **found, "bias": bias, "gap": gap, "crosses": crosses})
    return pd.DataFrame(fits)


def _splits(counts: pd.DataFrame) -> pd.DataFrame:
    found = []
    for (model, _), rows in counts.groupby(["model", pd.cut(counts["m"], SPLIT_EDGES).cat.codes]):
        share = measures.proportion(rows["share"] @ rows["tries"], rows["tries"].sum())
        found.append({
            "model": model, "m": np.average(rows["m"], weights=rows["tries"]),
            "value": share.value, "low": share.low, "high": share.high, "n": share.n,
        })  # fmt: skip
    return pd.DataFrame(found)


def _loops(sweeps: pd.DataFrame) -> pd.DataFrame:
    found = []
    for (model, pair), rows in sweeps.groupby(["model", "pair"]):
        force, bias = rows[["force", "bias"]].iloc[0]
        counts, up, down = (rows[name].to_numpy() for name in ("stubborn", "up", "down"))
        rising, falling = sweep(force, bias, counts), sweep(force, bias, counts[::-1])
        heads = [sweep(force, bias, path, counting=True) for path in (counts, counts[::-1])]
        found.append({
            "model": model, "pair": pair,
            "can_lock": bool(can_lock(force, bias)),
            "locked": bool(np.interp(0, counts, up) * np.interp(0, counts, down) < 0),
            "tips_up": tipping_point(counts, up),
            "tips_down": tipping_point(counts[::-1], down[::-1]),
            "theory_up": tipping_point(counts, rising),
            "theory_down": tipping_point(counts[::-1], falling),
            "counting_up": tipping_point(counts, heads[0]),
            "counting_down": tipping_point(counts[::-1], heads[1]),
        })  # fmt: skip
    return pd.DataFrame(found)


def _comparison(both: pd.DataFrame) -> pd.DataFrame:
    close = (both["force"] / both["their_force"] - 1).abs() < CLOSE
    return close.groupby(both["model"]).agg(pairs="size", close="sum").reset_index()
