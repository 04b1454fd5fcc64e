"""From a turns table to what came of each turn, each round and each debate."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from herdlib import measures
from herdlib.logs.judges import silent_judge, voters_and_verdicts
from herdlib.logs.speaking import standing
from herdlib.measures.agents import is_right
from herdlib.measures.turns import RUN, answered_alone, free_seats, present

CONTROL = "alone"
CONTROLS = [CONTROL, CONTROL.title()]


class Outcomes(NamedTuple):
    """`moves` has the voters' turns, `groups` their rounds, and `verdicts` the judges' turns.

    `control` is the condition called "alone", in which the agents answered with no talk.
    `debates` has each debate's last row of `groups`, its first in the columns that end in _first,
    and these. Each is missing where the log cannot tell it.

    `judged`, `decision`  a judge decided, and the chance that it, or else the last vote, is right
    `alone_first`         every first answer is known to have been given alone
    `one_agent`           the accuracy of an answer given alone
    `silent_vote`         that of one vote with no talk: the control's, or else the first
    `equal_vote`          that of a vote among as many answers as the debate's, with no talk
    `all_rounds`          that of one vote among all the debate's answers
    `answers`, `tokens`   what the voters took, also with _first. `tokens_alone` is for one answer
    `lock_in`, `wrong`    the free seats end unanimous, and on a wrong answer. Also with _alone
    `hidden`              it would be a harmful lock-in but for unread answers. Also with _alone
    """

    moves: pd.DataFrame
    groups: pd.DataFrame
    verdicts: pd.DataFrame
    debates: pd.DataFrame
    control: pd.DataFrame
    silent_judge: str | None

    def of_condition(self, name: str) -> "Outcomes":
        moves, groups, verdicts, debates = (x[x["condition"] == name] for x in self[:4])
        return Outcomes(moves, groups, verdicts, debates, self.control, self.silent_judge)


def outcomes_of(table: pd.DataFrame) -> Outcomes:
    is_control = table["condition"].isin(CONTROLS)
    is_control &= not is_control.all()
    control = table[is_control].drop(columns=present(table, ["schedule", "peers", "judge_answer"]))
    turns, verdicts = voters_and_verdicts(table[~is_control] if len(control) else table)

    # Whole numbers are grouped several times faster than text, so they stand in for the names.
    tables = [turns, verdicts, control]
    names = {key: pd.Index(table[key].unique()) for key in RUN}
    numbered = (x.assign(**{key: names[key].get_indexer(x[key]) for key in RUN}) for x in tables)
    moves, groups, debates = (
        x.assign(**{key: names[key].take(x[key]).to_series(x.index) for key in RUN})
        for x in _measured(*numbered)
    )
    return Outcomes(moves, groups, verdicts, debates, control, silent_judge(table))


def _measured(
    turns: pd.DataFrame, verdicts: pd.DataFrame, control: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    moves = measures.with_majority(turns)
    scored = moves["flipped"].notna() & moves["gold"].notna()
    moves["helpful"] = (moves["correct"] & ~moves["was_right"]).where(scored)
    moves["harmful"] = (~moves["correct"] & moves["was_right"]).where(scored)
    if "schedule" in moves:
        moves["gave_way"] = moves["gave_way"].mask(moves["schedule"] == "unknown")
    rounds = moves.groupby(RUN, sort=False)["round"]
    moves["is_first"] = moves["round"] == rounds.transform("min")
    moves["is_last"] = moves["round"] == rounds.transform("max")

    groups = measures.group_outcomes(standing(turns) if "said" in turns else turns)
    return moves, groups, _debates(moves, groups, verdicts, control)


def _debates(
    moves: pd.DataFrame, groups: pd.DataFrame, verdicts: pd.DataFrame, control: pd.DataFrame
) -> pd.DataFrame:
    first, last = _ends(groups)
    debates = last.join(first.add_suffix("_first"))
    alone = answered_alone(moves.assign(round=np.where(moves["is_first"], 0, 1)))
    tokens = moves.get("tokens", pd.Series(np.nan, moves.index))
    each: dict[str, Any] = {
        "answers": 1,
        "answers_first": moves["is_first"],
        "answers_alone": alone,
    }
    each |= {"tokens": tokens, "tokens_first": tokens * moves["is_first"]}
    totals = moves[RUN].assign(**each).groupby(RUN, sort=False)[list(each)].sum(min_count=1)
    debates = debates.join(totals)
    debates["alone_first"] = debates["answers_alone"] == debates["answers_first"]

    judged = _right(verdicts).set_axis(pd.MultiIndex.from_frame(verdicts[RUN]))
    if judged.index.has_duplicates:  # several judges vote
        judged = measures.pooled_vote(verdicts).set_index(RUN)["lots"]
    debates["judged"] = debates.index.isin(judged.index)
    debates["decision"] = judged.reindex(debates.index).fillna(debates["lots"])
    debates["all_rounds"] = measures.pooled_vote(moves).set_index(RUN)["lots"]
    if "fixed_seat" in moves:  # an adversary votes, but is no part of a lock-in
        first, last = _ends(measures.group_outcomes(free_seats(moves)))
    debates = debates.join(_lock_ins(last))

    given = free_seats(moves[alone])
    without_talk = _lock_ins(first).add_suffix("_alone").assign(silent_vote=debates["lots_first"])
    without_talk = without_talk.where(debates["alone_first"], axis=0).join(_one_agent(given, RUN))
    without_talk["equal_vote"] = measures.rival_votes(debates["answers"], moves[alone])
    debates = debates.join(without_talk).reset_index()
    return _with_control(debates, control) if len(control) else debates


def _with_control(debates: pd.DataFrame, control: pd.DataFrame) -> pd.DataFrame:
    """Each round of the control is a group that has not talked. One of equal size comes before a
    debate's first vote, since a log's rounds do not prove that agents answered side by side."""
    keys = ["item", "trial"] if set(debates["trial"]) <= set(control["trial"]) else ["item"]
    honest = measures.group_outcomes(free_seats(control)).set_index(keys)
    first, _ = _ends(measures.group_outcomes(control))
    found = _lock_ins(honest).groupby(keys).mean().add_suffix("_alone")
    found = found.join(_one_agent(free_seats(control), keys))
    found["silent_vote"] = first["lots"].groupby(keys).mean()
    found["size"] = first["agents"].groupby(keys).max()
    found = debates[keys].join(found, on=keys).drop(columns=keys)
    own = debates["silent_vote"].mask(found.pop("size") == debates["agents_first"])
    found["silent_vote"] = own.fillna(found["silent_vote"])
    sizes = debates.set_index(RUN)["answers"]
    found["equal_vote"] = measures.rival_votes(sizes, control, keys).to_numpy()
    return debates.assign(**found.fillna(debates))


def _ends(groups: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each debate's first and last round. One voice is no consensus, and has no entropy."""
    several = groups["agents"] > 1
    groups = groups.assign(
        consensus=groups["consensus"].astype("boolean").where(several),
        entropy=groups["entropy"].where(several),
    )
    rounds = groups.groupby(RUN, sort=False)["round"]
    return groups.loc[rounds.idxmin()].set_index(RUN), groups.loc[rounds.idxmax()].set_index(RUN)


def _lock_ins(groups: pd.DataFrame) -> pd.DataFrame:
    agreed, is_wrong = groups["consensus"].astype("boolean"), ~groups["correct"].astype("boolean")
    unopposed = (groups["clusters"] == 1) & (groups["unreadable"] > 0)
    columns = {
        "lock_in": agreed,
        "wrong": (agreed & is_wrong).where(groups["gold"].notna()),
        "hidden": unopposed & is_wrong.fillna(True),
    }
    return pd.DataFrame(columns).astype("Float64").astype(float).where(groups["agents"] > 1, axis=0)


def _one_agent(alone: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    each = alone[keys].assign(one_agent=_right(alone), tokens_alone=alone.get("tokens", np.nan))
    return each.groupby(keys, sort=False).mean()


def _right(turns: pd.DataFrame) -> "pd.Series[float]":
    """An answer that cannot be read decides nothing, so it is not right."""
    right = is_right(turns["answer"], turns["gold"]).fillna(False)
    return right.astype(float).where(turns["gold"].notna())
