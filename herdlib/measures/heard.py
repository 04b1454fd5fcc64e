"""Where agents speak one at a time, each has heard something different: its `peers` column."""

import pandas as pd

from herdlib.measures.turns import present


def hears_all_at_once(table: pd.DataFrame) -> bool:
    """Whether nothing in the table says that peers are other than all of the round before."""
    designs = table[present(table, ["schedule", "topology", "heard", "share"])]
    return "peers" not in table or not designs.notna().any(axis=None)


def heard_votes(table: pd.DataFrame) -> pd.DataFrame:
    """For the `turn` at each position of the table, how many peers (`n`) gave each `answer`."""
    answers = table["peers"].reset_index(drop=True).explode().dropna()
    heard = answers.rename_axis("turn").reset_index(name="answer")
    return heard.groupby(["turn", "answer"]).size().reset_index(name="n")
