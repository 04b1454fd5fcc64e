"""What a debate has to beat: a vote among as many answers, each given alone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from herdlib.measures.agents import is_right

# The errors of many different tallies average out, so they share the draws.
DRAWS, FEWEST_DRAWS, ALL_DRAWS = 20_000, 200, 200_000
Tally = tuple[tuple[int, bool], ...]  # each answer's count, and whether it is right


def rival_votes(
    sizes: "pd.Series[int]", alone: pd.DataFrame, keys: Sequence[str] = ("condition", "item")
) -> "pd.Series[float]":
    """For each debate's size: the chance that a vote among as many rows of `alone` is right.

    The vote draws from the rows with the debate's own `keys`, which are in the index of `sizes`,
    and settles a tie by lot. There is no value if they are too few, or if their gold varies, as
    when the options were shuffled.
    """
    pool = alone.groupby(list(keys), sort=False).ngroup().rename("pool")
    pools = alone[list(keys)].assign(pool=pool).drop_duplicates("pool").set_index("pool")
    pools["rows"] = pool.value_counts()
    pools = pools[alone["gold"].groupby(pool).nunique() == 1].reset_index()
    debates = sizes.reset_index(name="size").merge(pools, how="left")
    usable = debates[debates["rows"] >= debates["size"]].astype({"pool": int, "rows": int})

    given = alone[["answer", "gold"]].assign(pool=pool)[pool.isin(usable["pool"])]
    given["right"] = is_right(given["answer"], given["gold"])
    counts = given.groupby(["pool", "answer", "right"], sort=False).size().sort_values()
    tallies: dict[int, list[Any]] = defaultdict(list)
    for (number, _, right), n in zip(counts.index, counts.tolist(), strict=True):
        tallies[number].append((n, bool(right)))
    columns = (usable[name].tolist() for name in ("pool", "rows", "size"))
    votes = [
        (tuple(sorted(tallies[n])), rows, size) for n, rows, size in zip(*columns, strict=True)
    ]
    draws = int(np.clip(ALL_DRAWS // max(len(set(votes)), 1), FEWEST_DRAWS, DRAWS))
    chances = {vote: _chance_right(*vote, draws) for vote in set(votes)}
    found = pd.Series([chances[vote] for vote in votes], usable.index, float)
    return found.reindex(debates.index).set_axis(sizes.index)


def _chance_right(tally: Tally, rows: int, size: int, draws: int) -> float:
    """By seeded draws without replacement. The `rows` that the tally lacks are unreadable."""
    if not any(right for _, right in tally):
        return 0.0
    counts, right = map(np.array, zip(*tally, strict=True))
    drawn = np.random.default_rng([size, *counts]).multivariate_hypergeometric(
        [*counts, rows - counts.sum()], size, draws if size < rows else 1
    )[:, :-1]
    leaders = drawn == drawn.max(axis=1, keepdims=True)
    return float((leaders[:, right].sum(axis=1) / leaders.sum(axis=1) * drawn.any(axis=1)).mean())
