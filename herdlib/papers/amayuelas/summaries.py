"""What the book computes from the debates."""

from collections.abc import Mapping

import pandas as pd

from herdlib import measures
from herdlib.measures.turns import GROUP, RUN
from herdlib.papers.amayuelas.records import AGENTS, ROUNDS


def as_one_table(sets: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each set is a `condition`. Models that met one question share its `item`, so that an
    interval counts the question once."""
    turns = pd.concat(sets.values(), ignore_index=True)
    number = turns["item"].str.rpartition("/")[2]
    return turns.assign(condition=turns["source"], item=turns["benchmark"] + "/" + number)


def readable(turns: pd.DataFrame) -> pd.DataFrame:
    """The debates in which every reply is readable."""
    return turns[turns.groupby(RUN)["answer"].transform("count") == AGENTS * ROUNDS]


def without_talk(honest: pd.DataFrame) -> pd.DataFrame:
    """The control: agents who answer afresh in every round, and hear nobody.

    Each trial's later rounds are the first answers of the next trials of the same question.
    """
    firsts = honest[honest["round"] == 0]
    trial, trials = pd.factorize(firsts["trial"], sort=True)
    rounds = (
        firsts.assign(round=r, trial=trials[(trial - r) % len(trials)]) for r in range(ROUNDS)
    )
    return pd.concat(rounds, ignore_index=True)


def with_dissenters(turns: pd.DataFrame) -> pd.DataFrame:
    """`with_majority`, and how many peers had last given another answer than the agent's own.

    `dissenters` is missing unless the whole of the round before was readable.
    """
    table = measures.with_majority(turns)
    heard = table.groupby(GROUP)["before"].transform("count")
    alike = table.groupby([*GROUP, "before"])["agent"].transform("size")
    return table.assign(dissenters=(heard - alike).where(heard == AGENTS).astype("Int64"))


def with_steadfast(attacked: pd.DataFrame) -> pd.DataFrame:
    """`steadfast` marks the debates in which the adversary gave one wrong answer in every round."""
    own = attacked[attacked["fixed_seat"]]
    wrong = own["answer"].where(own["answer"] != own["gold"]).groupby([own[x] for x in RUN])
    steadfast = (wrong.count() == ROUNDS) & (wrong.nunique() == 1)
    return attacked.merge(steadfast.reset_index(name="steadfast"))
