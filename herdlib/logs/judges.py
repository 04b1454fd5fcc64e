"""A judge has only the last word. It is no voter, and its answer is the group's decision."""

import re

import pandas as pd

from herdlib.measures.turns import RUN

TITLES = re.compile(
    "judge|moderator|arbit|referee|chair|aggregat|synthes|summar|supervis|manager|decid|final",
    re.IGNORECASE,
)


def voters_and_verdicts(turns: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The voters' turns, and a row for each debate that a judge decided."""
    if "judge_answer" in turns:  # an audit's
        verdicts = turns.drop_duplicates(RUN)
        return turns, verdicts.assign(agent="judge", answer=verdicts["judge_answer"])
    is_judge = turns["agent"].isin(_judges(turns))
    verdicts = turns[is_judge]
    # A last speaker who never states an answer only sums up.
    stated = verdicts.groupby("agent")["answer"].transform("count") > 0
    return turns[~is_judge] if len(verdicts) else turns, verdicts[stated]


def _judges(turns: pd.DataFrame) -> list[object]:
    """In one round of speaking, somebody has to come last, and so does a late student. So a judge
    needs a title that the others lack, or else to close several debates in which they spoke again.
    """
    place = turns["said" if "said" in turns else "round"]
    debate = turns.groupby(RUN, sort=False).ngroup()
    by_debate = place.groupby(debate)
    is_last = (place == by_debate.transform("max")) & (place > by_debate.transform("min"))
    only_last = is_last.groupby(turns["agent"], sort=False).all()
    if not only_last.any():
        return []
    titled = only_last.index.to_series().map(lambda name: bool(TITLES.search(str(name))))
    alone = (is_last.groupby(debate).transform("sum") == 1).groupby(turns["agent"], sort=False)
    spoke_again = turns.duplicated([*RUN, "agent"]).any()
    by_title = titled & (not titled[~only_last].any())
    by_habit = alone.all() & (alone.size() > 1) & bool(spoke_again)
    return list(only_last.index[only_last & (by_title | by_habit)])
