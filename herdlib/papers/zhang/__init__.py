"""Zhang et al. (2024). The published values are at the top; the design is in `societies`."""

from herdlib.papers.zhang.published import (
    FIGURE_6,
    LLAMA,
    LLAMA_ON_MMLU,
    ORIGIN,
    PAPER,
    REVIEW,
    SIGNIFICANT_IN_JULY,
    SIGNIFICANT_TESTS,
    STRATEGIES,
    TABLE_2,
    TITLES,
    TRIALS,
    anova_p,
    task_of,
)

__all__ = [
    "FIGURE_6",
    "LLAMA",
    "LLAMA_ON_MMLU",
    "ORIGIN",
    "PAPER",
    "REVIEW",
    "SIGNIFICANT_IN_JULY",
    "SIGNIFICANT_TESTS",
    "STRATEGIES",
    "TABLE_2",
    "TITLES",
    "TRIALS",
    "anova_p",
    "task_of",
]
