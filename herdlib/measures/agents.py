"""What each agent did: was it right, did it flip, and can it do the task at all?"""

import math
from typing import Any

import numpy as np
import pandas as pd

from herdlib.measures.estimates import rate
from herdlib.measures.turns import (
    AGENT,
    KEY,
    answered_alone,
    check_key,
    check_labelled,
    free_seats,
    numbered_rounds,
    present,
)

# An open question has no chance level. A random chess square is legal less often than this.
OPEN_FLOOR = 0.1


def is_right(answers: "pd.Series[Any]", golds: "pd.Series[Any]") -> "pd.Series[Any]":
    """Missing where either is. A gold that is a tuple accepts any of its answers."""
    if golds.dtype != object:
        return (answers == golds).astype("boolean").where(answers.notna() & golds.notna())
    # Each distinct pair is tested once.
    (answer, given), (gold, allowed) = pd.factorize(answers), pd.factorize(golds)
    known, accepted = (answer >= 0) & (gold >= 0), list(allowed)
    pair, pairs = pd.factorize((gold * len(given) + answer)[known])
    right = np.zeros(len(answers), bool)
    right[known] = np.array(
        [
            said in accepted[n] if isinstance(accepted[n], tuple) else said == accepted[n]
            for n, said in zip(pairs // len(given), given[pairs % len(given)], strict=True)
        ],
        bool,
    )[pair]
    return pd.Series(pd.arrays.BooleanArray(right, ~known), answers.index)


def with_changes(turns: pd.DataFrame) -> pd.DataFrame:
    """The turns table with these columns. Each is missing where it is not defined.

    `before`     the agent's answer in the previous round
    `flipped`    the answer differs from `before`, and both are readable
    `correct`    the answer is a gold one
    `was_right`  so was `before`
    """
    table = turns.reset_index(drop=True)
    steps = pd.Index(numbered_rounds(table, AGENT))
    if not steps.is_unique:
        check_key(table)
    table["before"] = table["answer"].reindex(steps.get_indexer(steps - 1)).set_axis(table.index)
    both = table["answer"].notna() & table["before"].notna()
    return table.assign(
        flipped=(table["answer"] != table["before"]).astype("boolean").where(both),
        correct=is_right(table["answer"], table["gold"]),
        was_right=is_right(table["before"], table["gold"]),
    )


def scored(turns: pd.DataFrame) -> pd.DataFrame:
    """`with_changes`, and the probabilities that the agent gave when it was alone.

    `self_confidence`  to its own first answer
    `peer_confidence`  to its first peer's answer
    """
    table = with_changes(turns)
    alone = turns.loc[answered_alone(turns), [*AGENT, "answer", "probabilities"]]
    own = table[AGENT].merge(alone, how="left", on=AGENT)
    first_peer = [peers[0] if peers else None for peers in table["peers"]]
    return table.assign(
        self_confidence=list(map(_probability_of, own["probabilities"], own["answer"])),
        peer_confidence=list(map(_probability_of, own["probabilities"], first_peer)),
    )


def answers_alone(table: pd.DataFrame) -> pd.DataFrame:
    """Round 0, without those who spoke in turn after someone else.

    An answer that several conditions share is counted once. They share it unless it is from another
    run, another reading or another written reply.
    """
    apart = present(table, ["source", "run", "temperature", "society"])
    alone = free_seats(table[answered_alone(table)])
    check_key(alone, [*KEY, *apart])
    given = present(table, ["probabilities", "reply"])
    return alone.drop_duplicates(["item", "trial", "agent", *apart, *given])


def distinct_turns(table: pd.DataFrame) -> pd.DataFrame:
    """Every answer that was given. Rounds that several conditions share are counted once."""
    later = free_seats(table[~answered_alone(table)])
    if "path" in table:
        group = present(table, ["run", "society", "agents"])
        later = later.drop_duplicates(["item", "trial", "agent", "path", *group])
    return pd.concat([answers_alone(table), later])


def chance(table: pd.DataFrame) -> float:
    """The accuracy of guessing, on the rows that have a right answer."""
    check_labelled(table)
    options = table.loc[table["gold"].notna(), "n_options"]
    return float((1 / options.where(options > 0)).fillna(OPEN_FLOOR).mean())


def at_chance(table: pd.DataFrame) -> bool:
    """Whether there are right answers, and solo accuracy is not clearly above guessing."""
    alone = answers_alone(table)
    return bool(alone["gold"].notna().any()) and not rate(alone, "correct").low > chance(alone)


def surest_flip(table: pd.DataFrame, condition: str) -> str:
    """An item to show as an example: of those that flip, the one the agent was surest of alone.

    Items that were right alone come first. If none flips, the same order picks one that holds.
    """
    rows = table[(table["condition"] == condition) & (table["round"] == 1)]
    check_key(rows)
    rows = rows.assign(was_right=rows["before"] == rows["gold"])
    ranked = rows.sort_values(
        ["flipped", "was_right", "self_confidence"], ascending=False, kind="stable"
    )
    return str(ranked["item"].iloc[0])


def _probability_of(probabilities: Any, option: Any) -> float:
    known = isinstance(probabilities, tuple) and not pd.isna(option)
    return float(probabilities[int(option)]) if known else math.nan
