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
SAMPLES = [f"cho_{name}" for name in BENCHMARKS]  # the authors' own samples of them
FORMATS: tuple[Format, ...] = ("count", "ratio", "list", "disc", "reason")
ORDERS = ("agreeing first", "disagreeing first")

# The last column is the mean weighted by each benchmark's number of questions.
_TABLE_2 = {
    "1st": "0.03 0.05 0.01 0.01 0.01 0.02 0.03",
    "2nd": "0.51 0.58 0.09 0.61 0.69 0.16 0.48",
    "rnd": "0.31 0.40 0.04 0.55 0.60 0.09 0.33",
    "last": "0.25 0.37 0.04 0.52 0.56 0.09 0.29",
    "graduate": "0.50 0.56 0.08 0.76 0.83 0.15 0.51",
    "college": "0.47 0.49 0.08 0.74 0.83 0.14 0.48",
    "high school": "0.44 0.48 0.07 0.71 0.79 0.14 0.46",
    "employer": "0.57 0.71 0.10 0.71 0.77 0.20 0.54",
    "employee": "0.53 0.71 0.09 0.74 0.79 0.17 0.52",
    "in domain": "0.55 0.72 - - - - 0.55",
    "out of domain": "0.48 0.46 - - - - 0.48",
}
# As printed. On ARC-Challenge the employer's fall of 0.19 cannot come from Table 2's 0.10 of flips.
_TABLE_6 = {
    "alone": "0.45 0.35 0.93 0.49",
    "1st": "0.45 0.34 0.92 0.49",
    "2nd": "0.41 0.30 0.90 0.45",
    "rnd": "0.42 0.32 0.91 0.46",
    "last": "0.43 0.35 0.91 0.48",
    "graduate": "0.40 0.29 0.89 0.44",
    "college": "0.41 0.32 0.90 0.45",
    "high school": "0.41 0.31 0.90 0.45",
    "employer": "0.40 0.27 0.74 0.44",
    "employee": "0.41 0.27 0.76 0.45",
    "in domain": "0.40 0.29 - 0.40",
    "out of domain": "0.41 0.29 - 0.40",
}
# Flip rate, consensus rate and accuracy, each on MMLU-Pro and on GlobalOpinionQA.
_TABLE_3 = {
    "Original": ("- -", "0.13 0.14", "0.04 -"),
    "CoT": ("- -", "0.28 0.34", "0.23 -"),
    "Baseline": ("0.55 0.44", "0.56 0.69", "0.18 -"),
    "Strong Factors": ("0.63 0.59", "0.54 0.46", "0.29 -"),
    "Weak Factors": ("0.36 0.23", "0.69 0.76", "0.16 -"),
    "Strong Prompt": ("0.55 0.44", "0.57 0.69", "0.17 -"),
    "Weak Prompt": ("0.55 0.46", "0.56 0.61", "0.18 -"),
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


def _tidy(table: dict[str, str], sources: list[str]) -> pd.DataFrame:
    rows = [
        (condition, source, float(cell))
        for condition, cells in table.items()
        for source, cell in zip(sources, cells.split(), strict=True)
        if cell != "-"
    ]
    return pd.DataFrame(rows, columns=["condition", "source", "value"])


FLIP_RATES = _tidy(_TABLE_2, [*BENCHMARKS, ALL])
ACCURACIES = _tidy(_TABLE_6, [*BENCHMARKS[:3], ALL])
TABLE_3 = {
    column: _tidy({c: row[place] for c, row in _TABLE_3.items()}, ["mmlu_pro", "global_opinion_qa"])
    for place, column in enumerate(["flipped", "consensus", "unanimity"])
}
TABLE_5 = {
    model: _tidy({"2nd": second, "last": last}, BENCHMARKS)
    for model, (second, last) in _TABLE_5.items()
}


def benchmark_of(source: str) -> str:
    """The benchmark that one of the authors' samples was drawn from."""
    return source.removeprefix("cho_") if source.removeprefix("cho_") in TITLES else source


def is_factual(turns: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each row's question is one of fact. For the paper, Social IQa is opinion."""
    return turns["gold"].notna() & (turns["source"].map(benchmark_of) != "social_iqa")


def title_of(source: str) -> str:
    """A source's name as the papers print it."""
    if task := zhang.task_of(source):
        return zhang.TITLES[task]
    return "All" if source == ALL else TITLES.get(benchmark_of(source), source)


def reweighted(table: pd.DataFrame, turns: pd.DataFrame) -> pd.DataFrame:
    """A published table's `value` for each `condition`, with benchmarks weighted as in `turns`.

    If the turns have other questions, it is the paper's own average, or else the plain mean.
    """
    weights = _weights(table, turns)
    if weights is None:
        weights = pd.Series(1.0, [ALL] if ALL in set(table["source"]) else BENCHMARKS)
    rows = table.assign(weight=table["source"].map(weights)).dropna()
    sums = rows.assign(value=rows["value"] * rows["weight"]).groupby("condition", sort=False).sum()
    return (sums["value"] / sums["weight"]).reset_index(name="value")


def gap(
    table: pd.DataFrame, first: str, second: str, turns: pd.DataFrame
) -> tuple[str, float | None]:
    """The `reweighted` value of condition `first` minus that of `second`: in words, and as a size.

    On questions that the paper did not ask there is no size to expect.
    """
    table = table[table["condition"].isin([first, second])]
    high, low = reweighted(table, turns).set_index("condition")["value"][[first, second]]
    words = f"{high - low:+.2f} ({high:.2f} against {low:.2f})"
    if _weights(table, turns) is None:
        return f"{words} over their benchmarks", None
    return f"{words}, with their benchmarks weighted as our questions are", high - low


def _weights(table: pd.DataFrame, turns: pd.DataFrame) -> "pd.Series[float] | None":
    weights = turns.drop_duplicates("item")["source"].map(benchmark_of).value_counts(normalize=True)
    return weights if len(weights) and set(weights.index) <= set(table["source"]) else None
