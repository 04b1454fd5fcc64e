"""A line through log-odds of which some are known only to lie beyond a bound (a Tobit model)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy.special import log_ndtr

from herdlib.measures.intervals import Estimate

LEAST_NOISE = 1e-6


@dataclass(frozen=True)
class Line:
    """value = bias + slopes · predictors + normal noise. `fit` is each question's mean
    log-likelihood."""

    slopes: dict[str, Estimate]
    biases: "pd.Series[float]"
    noise: float
    fit: "pd.Series[float]"


def fit_censored(rows: pd.DataFrame, predictors: list[str], *, own_biases: bool) -> Line:
    """Maximum likelihood, with errors clustered by question.

    `rows` has `item`, `value`, and `side`: -1 or +1 where the truth lies below or above `value`,
    and otherwise 0. With `own_biases` each question has its own intercept, and one whose rows all
    lie beyond the same bound is dropped, since it says nothing of the slopes.

    In units of the noise the likelihood is concave (Olsen 1978), so Newton's method finds its top.
    """
    if own_biases:
        rows = rows[rows.groupby("item")["side"].transform("mean").abs() < 1]
    question, items = pd.factorize(rows["item"])
    group = question if own_biases else np.zeros(len(rows), int)
    side, seen = rows["side"].to_numpy(), (rows["side"] == 0).to_numpy()
    design = np.column_stack([-rows[predictors].to_numpy(float), rows["value"].to_numpy(float)])

    def means(values: Any, weights: Any) -> Any:
        totals = np.stack([np.bincount(group, weights * column) for column in values.T], axis=1)
        return totals / np.bincount(group, weights)[:, None]

    flat = design - means(design, np.ones(len(rows)))[group] if len(rows) else design
    if seen.sum() <= len(predictors) + 1 or np.linalg.matrix_rank(flat[:, :-1]) < len(predictors):
        empty = pd.Series(dtype=float)
        return Line(dict.fromkeys(predictors, Estimate(n=len(rows))), empty, math.nan, empty)
    start = np.append(np.linalg.lstsq(-flat[:, :-1], flat[:, -1])[0], 1)
    noise = float(np.sqrt(np.mean((flat @ start) ** 2)))
    theta = start / max(noise, LEAST_NOISE)
    biases = means(design, np.ones(len(rows))) @ theta

    for _ in range(200):
        z = design @ theta - biases[group]
        beyond = -side * z
        hazard = np.exp(scipy.stats.norm.logpdf(beyond) - log_ndtr(beyond))
        push = np.where(seen, -z, -side * hazard)
        weight = np.where(seen, 1, np.maximum(hazard * (hazard + beyond), 1e-12))
        centres = means(design, weight)
        centred = design - centres[group]
        scores = centred * push[:, None]
        scores[:, -1] += seen / theta[-1]
        curvature = centred.T @ (centred * weight[:, None])
        curvature[-1, -1] += seen.sum() / theta[-1] ** 2
        inverse = np.linalg.pinv(curvature, hermitian=True)
        step = inverse @ scores.sum(axis=0)
        shift = centres @ step - np.bincount(group, push) / np.bincount(group, weight)
        if noise < LEAST_NOISE or abs(step).max() < 1e-8 or theta[-1] > 2 / LEAST_NOISE:
            break
        damping = min(1, 0.5 * theta[-1] / max(-step[-1], 1e-300))
        theta, biases = theta + damping * step, biases + damping * shift

    slopes, n = theta[:-1] / theta[-1], len(items)
    gradient = np.column_stack([np.eye(len(slopes)), -slopes]) / theta[-1]
    influence = pd.DataFrame(scores @ inverse @ gradient.T).groupby(question).sum().to_numpy()
    errors = np.sqrt((influence**2).sum(axis=0) * n / max(n - 1, 1))
    halves = errors * (scipy.stats.t.ppf(0.975, n - 1) if n > 2 else math.nan)
    fit = np.where(seen, np.log(theta[-1]) + scipy.stats.norm.logpdf(z), log_ndtr(beyond))
    return Line(
        {
            name: Estimate(float(slope), float(slope - half), float(slope + half), len(rows))
            for name, slope, half in zip(predictors, slopes, halves, strict=True)
        },
        pd.Series(biases / theta[-1]),
        float(1 / theta[-1]),
        pd.Series(fit).groupby(items[question]).mean(),
    )
