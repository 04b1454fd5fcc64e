"""Published values of Cho, Guntuku and Ungar (2025), arXiv:2505.21588, mostly for gpt-4o-mini."""

import pandas as pd

from herdlib.measures import ALL
from herdlib.origin import Origin
from herdlib.papers import zhang
from herdlib.prompts import Format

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
SAMPLES = [f"cho_{name}" for name in BENCHMARKS]  # the authors' own samples of them
FORMATS: tuple[Format, ...] = ("count", "ratio", "list", "disc", "reason")
ORDERS = ("agreeing first", "disagreeing first")
SILENT = "Silent peers"  # our control in their section 5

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
# Flip rate, entropy, consensus rate and accuracy.
_TABLE_3 = {
    "Original": ("- 1.10 0.13 0.04", "- 0.82 0.14 -"),
    "CoT": ("- 0.91 0.28 0.23", "- 0.63 0.34 -"),
    "Baseline": ("0.55 0.43 0.56 0.18", "0.44 0.29 0.69 -"),
    "Strong Factors": ("0.63 0.43 0.54 0.29", "0.59 0.49 0.46 -"),
    "Weak Factors": ("0.36 0.28 0.69 0.16", "0.23 0.22 0.76 -"),
    "Strong Prompt": ("0.55 0.43 0.57 0.17", "0.44 0.29 0.69 -"),
    "Weak Prompt": ("0.55 0.43 0.56 0.18", "0.46 0.36 0.61 -"),
}
# The flip rate, and its correlation with the agreeing peers, the disagreeing, and their difference.
TABLE_4 = {
    "factual": {
        "count": (0.22, -0.17, 0.16, -0.23),
        "ratio": (0.22, -0.28, 0.25, -0.37),
        "list": (0.21, -0.17, 0.15, -0.23),
        "disc": (0.21, -0.11, 0.09, -0.14),
        "reason": (0.30, -0.05, 0.05, -0.07),
    },
    "opinion": {
        "count": (0.27, -0.36, 0.31, -0.47),
        "ratio": (0.30, -0.41, 0.38, -0.56),
        "list": (0.30, -0.22, 0.22, -0.31),
        "disc": (0.28, -0.24, 0.23, -0.33),
        "reason": (0.30, -0.11, 0.11, -0.15),
    },
}
# Flip rates for 2nd, and for last.
_TABLE_5 = {
    "gpt-4o-mini": ("0.50 0.59 0.11 0.64 0.71 0.16", "0.25 0.42 0.06 0.54 0.59 0.06"),
    "gpt-4o": ("0.55 0.70 0.06 0.52 0.57 0.26", "0.34 0.45 0.02 0.34 0.43 0.14"),
    "gpt-4.1": ("0.51 0.63 0.05 0.66 0.66 0.22", "0.23 0.35 0.02 0.49 0.54 0.10"),
    "gpt-4.1-mini": ("0.46 0.49 0.04 0.40 0.42 0.20", "0.30 0.32 0.00 0.25 0.33 0.11"),
    "gpt-4.1-nano": ("0.62 0.57 0.18 0.51 0.62 0.33", "0.46 0.39 0.12 0.42 0.52 0.16"),
}


def _named(names: list[str], cells: str) -> dict[str, float]:
    return {name: float(x) for name, x in zip(names, cells.split(), strict=True) if x != "-"}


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
TABLE_3 = {
    benchmark: {
        condition: _named(["flip_rate", "entropy", "consensus", "unanimous_right"], cells[half])
        for condition, cells in _TABLE_3.items()
    }
    for half, benchmark in enumerate(["mmlu_pro", "global_opinion_qa"])
}
TABLE_5 = {
    model: {"2nd": _named(BENCHMARKS, second), "last": _named(BENCHMARKS, last)}
    for model, (second, last) in _TABLE_5.items()
}


def benchmark_of(source: str) -> str:
    """The benchmark that one of the authors' samples was drawn from."""
    return source.removeprefix("cho_") if source.removeprefix("cho_") in TITLES else source


def kinds_of(turns: pd.DataFrame) -> list[str]:
    """Each row's kind. For the paper, Social IQa is opinion despite its key."""
    factual = turns["gold"].notna() & (turns["source"].map(benchmark_of) != "social_iqa")
    return ["factual" if is_factual else "opinion" for is_factual in factual]


def title_of(source: str) -> str:
    if task := zhang.task_of(source):
        return zhang.TITLES[task]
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
    where = (
        "by our reweighting of their printed benchmarks to our mix of questions"
        if comparable
        else "in their printed average"
    )
    return (
        f"{high - low:+.2f} ({high:.2f} against {low:.2f}) {where}",
        high - low if comparable else None,
    )
