"""Published values of Zhang et al. (2024), arXiv:2310.02124, mostly for gpt-3.5-turbo-1106."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from herdlib.origin import Origin

PAPER, REVIEW = "Zhang et al.", "A review of Zhang et al."
ORIGIN = Origin("published", "Zhang et al., gpt-3.5-turbo")
LLAMA = Origin("published", "Zhang et al., Llama 2 Chat 13B")
TITLES = {"mmlu": "MMLU", "math": "MATH", "chess": "Chess"}
STRATEGIES = tuple("".join(rounds) for rounds in product(("p0", "p1"), repeat=3))
CATEGORIES = ["right to right", "wrong to wrong", "wrong to right", "right to wrong"]
TRIALS = 5
# Of their 24 ANOVAs over societies, those with p < 0.05. The second is the review's count for the
# snapshot of July 2023.
SIGNIFICANT_TESTS, SIGNIFICANT_IN_JULY = 17, 1

# Accuracy in percent with its sample standard deviation, for each of the STRATEGIES.
_TABLE_2 = {
    ("mmlu", "S1"): "66.4±1.7 65.2±3.6 52.8±4.8 59.2±3.6 45.6±1.7 51.6±2.2 62.0±0.0 46.0±0.0",
    ("mmlu", "S2"): "66.0±0.0 65.2±1.8 58.0±0.0 66.0±0.0 44.0±0.0 46.0±0.0 53.2±2.7 46.0±0.0",
    ("mmlu", "S3"): "70.4±4.3 64.4±0.9 57.6±1.7 52.8±2.3 41.2±5.4 49.2±4.6 51.2±1.8 62.0±0.0",
    ("mmlu", "S4"): "69.6±3.9 65.2±3.6 54.8±5.2 58.4±1.7 34.4±2.2 46.0±4.9 56.4±2.2 62.0±0.0",
    ("math", "S1"): "46.8±4.2 46.4±3.3 42.8±4.6 33.6±7.4 38.8±2.7 38.4±3.9 45.2±2.7 35.2±1.1",
    ("math", "S2"): "50.4±2.6 52.8±2.3 49.6±3.0 38.8±3.9 38.8±3.6 45.6±2.2 46.4±4.1 35.2±1.1",
    ("math", "S3"): "47.6±4.8 48.0±3.2 47.2±4.8 38.0±7.1 37.6±3.3 39.2±5.4 42.4±3.0 40.0±2.5",
    ("math", "S4"): "50.4±1.7 49.6±1.7 53.2±1.1 40.0±2.0 44.0±3.2 45.6±4.3 45.6±3.6 41.6±1.7",
    ("chess", "S1"): "54.4±1.7 52.0±0.0 52.0±5.1 51.6±5.2 54.4±1.7 51.2±1.8 50.4±1.7 52.0±0.0",
    ("chess", "S2"): "48.0±0.0 49.2±1.1 46.0±0.0 54.0±0.0 50.0±0.0 52.0±0.0 42.0±2.5 52.0±0.0",
    ("chess", "S3"): "48.4±1.7 48.0±2.8 54.8±5.0 45.2±3.4 48.4±2.6 44.8±3.4 50.4±1.7 53.6±0.9",
    ("chess", "S4"): "51.6±4.6 44.0±2.5 54.4±3.0 53.6±5.5 45.6±2.2 48.0±2.0 43.6±0.9 52.0±0.0",
}
# Percent of debating agents in each of the CATEGORIES, in rounds 1 to 3.
_FIGURE_6 = {
    "mmlu": [(63.73, 24.07, 0.6, 0.9), (45.9, 35.85, 2.02, 1.83), (46.64, 33.59, 2.66, 2.27)],
    "math": [(36.47, 34.13, 1.87, 1.03), (36.23, 35.48, 1.82, 1.72), (38.1, 37.22, 2.17, 1.77)],
    "chess": [(32.1, 22.7, 1.67, 1.9), (36.05, 33.65, 2.0, 2.43), (36.86, 35.48, 2.34, 2.18)],
}
_FIGURE_28 = [(34.87, 36.70, 4.20, 3.53), (36.90, 38.13, 3.27, 2.82), (34.72, 37.34, 3.27, 2.38)]

TABLE_2 = pd.DataFrame(
    [
        (task, society, strategy, *(float(x) / 100 for x in cell.split("±")))
        for (task, society), cells in _TABLE_2.items()
        for strategy, cell in zip(STRATEGIES, cells.split(), strict=True)
    ],
    columns=["task", "society", "strategy", "mean", "sd"],
)
FIGURE_6 = pd.DataFrame.from_dict(
    {
        f"{TITLES[task]}, round {round_}": [percent / 100 for percent in kinds]
        for task, rounds in _FIGURE_6.items()
        for round_, kinds in enumerate(rounds, start=1)
    },
    orient="index",
    columns=CATEGORIES,
)
LLAMA_ON_MMLU = pd.DataFrame(_FIGURE_28, [1, 2, 3], CATEGORIES) / 100


def task_of(source: str) -> str | None:
    """Which of the paper's three tasks a source is, if any."""
    return task if (task := source.removeprefix("zhang_")) in TITLES else None


def anova_p(means: ArrayLike, deviations: ArrayLike, trials: int = TRIALS) -> float:
    """Their test: a one-way ANOVA, from each group's mean and sample standard deviation.

    With no spread within the groups, any difference between them has p = 0.
    """
    centres, spreads = np.asarray(means, dtype=float), np.asarray(deviations, dtype=float)
    between, within = trials * centres.var(ddof=1), (spreads**2).mean()
    if within < 1e-18:
        return 0.0 if between > 1e-18 else 1.0
    return float(special.fdtrc(len(centres) - 1, len(centres) * (trials - 1), between / within))
