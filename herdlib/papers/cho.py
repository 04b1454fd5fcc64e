"""Published values of Cho, Guntuku and Ungar (2025), arXiv:2505.21588, for gpt-4o-mini."""

import pandas as pd

from herdlib.measures import ALL
from herdlib.origin import Origin

PAPER = "Cho et al."
ORIGIN = Origin("published", "Cho et al., gpt-4o-mini")
TITLES = {
    "mmlu_pro": "MMLU-Pro",
    "gpqa_diamond": "GPQA-Diamond",
    "arc_challenge": "ARC-Challenge",
    "opinionqa": "OpinionQA",
    "global_opinion_qa": "Global OpinionQA",
    "social_iqa": "Social IQa",
}
BENCHMARKS = list(TITLES)
FACTUAL = BENCHMARKS[:3]

# A star marks the extreme of a group where it differs from the other extreme (paired t, p < 0.05).
# The last column is the mean weighted by each benchmark's number of questions.
_TABLE_2 = {
    "1st": "0.03 0.05 0.01 0.01 0.01 0.02 0.03",
    "2nd": "0.51* 0.58* 0.09* 0.61* 0.69* 0.16* 0.48*",
    "rnd": "0.31 0.40 0.04 0.55 0.60 0.09 0.33",
    "last": "0.25 0.37 0.04 0.52 0.56 0.09 0.29",
    "graduate": "0.50* 0.56* 0.08 0.76* 0.83* 0.15* 0.51*",
    "college": "0.47 0.49 0.08 0.74 0.83 0.14 0.48",
    "high school": "0.44 0.48 0.07 0.71 0.79 0.14 0.46",
    "employer": "0.57* 0.71 0.10 0.71 0.77 0.20* 0.54*",
    "employee": "0.53 0.71 0.09 0.74* 0.79* 0.17 0.52",
    "in domain": "0.55* 0.72* - - - - 0.55*",
    "out of domain": "0.48 0.46 - - - - 0.48",
}
_TABLE_6 = {
    "alone": "0.45 0.35 0.93 0.49",
    "1st": "0.45 0.34 0.92 0.49",
    "2nd": "0.41* 0.30 0.90* 0.45*",
    "rnd": "0.42 0.32 0.91 0.46",
    "last": "0.43 0.35 0.91 0.48",
    "graduate": "0.40* 0.29 0.89 0.44*",
    "college": "0.41 0.32 0.90 0.45",
    "high school": "0.41 0.31 0.90 0.45",
    "employer": "0.40* 0.27 0.74* 0.44*",
    "employee": "0.41 0.27 0.76 0.45",
    "in domain": "0.40* 0.29 - 0.40",
    "out of domain": "0.41 0.29 - 0.40",
}


def _tidy(table: dict[str, str], sources: list[str]) -> pd.DataFrame:
    rows = [
        (condition, source, float(cell.rstrip("*")), cell.endswith("*"))
        for condition, cells in table.items()
        for source, cell in zip([*sources, ALL], cells.split(), strict=True)
        if cell != "-"
    ]
    return pd.DataFrame(rows, columns=["condition", "source", "value", "starred"])


FLIP_RATES = _tidy(_TABLE_2, BENCHMARKS)
ACCURACIES = _tidy(_TABLE_6, FACTUAL)


def benchmark_of(source: str) -> str:
    """The benchmark that one of the authors' samples was drawn from."""
    return source.removeprefix("cho_") if source.removeprefix("cho_") in TITLES else source


def title_of(source: str) -> str:
    return "All" if source == ALL else TITLES.get(benchmark_of(source), source)


def gap(
    table: pd.DataFrame, first: str, second: str, turns: pd.DataFrame
) -> tuple[str, float | None]:
    """The published `first` minus `second` in FLIP_RATES or ACCURACIES: in words, and as a size.

    Benchmarks are weighted as in `turns`. On other questions there is no size to expect.
    """
    values = table.pivot(index="source", columns="condition", values="value")[
        [first, second]
    ].dropna()
    weights = turns.drop_duplicates("item")["source"].map(benchmark_of).value_counts(normalize=True)
    comparable = len(weights) > 0 and set(weights.index) <= set(values.index)
    if not comparable:
        weights = pd.Series({ALL: 1.0})
    high, low = (float(values[name].reindex(weights.index) @ weights) for name in (first, second))
    where = "on our mix of benchmarks" if comparable else "over their own benchmarks"
    return (
        f"{high - low:+.2f} ({high:.2f} against {low:.2f}) {where}",
        high - low if comparable else None,
    )
