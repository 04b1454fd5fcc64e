"""What each group did in each round: its vote, its consensus, and who went with the majority."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from herdlib.measures.agents import is_right, with_changes
from herdlib.measures.turns import GROUP, KEY, RUN, check_key, numbered_rounds, present

FACTORS = ["source", "run", "society", "strategy", "path", "schedule"]


def group_outcomes(turns: pd.DataFrame) -> pd.DataFrame:
    """One row a group and round. An unreadable answer is no vote, and spoils a consensus.

    Where the `schedule` is "in turn", later speakers had heard the earlier even in round 0.

    `agents`, `unreadable`  how many answers there are, and how many cannot be read
    `vote`, `votes`         the most common answer (none in a tie), and how many gave it
    `clusters`, `entropy`   the number of distinct answers, and their scatter in bits
    `consensus`             all gave one answer
    `correct`               the vote is right
    `plurality`             it is right and has two votes or more, as Zhang et al.'s code requires
    `unanimity`             it is right and all gave it
    `lots`                  the chance of being right if a tie is settled by drawing lots
    """
    check_key(turns)
    return _outcomes(turns, GROUP)


def _outcomes(turns: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    group = turns.groupby(list(keys), sort=False).ngroup().to_numpy()
    kept = [*GROUP, *present(turns, FACTORS), "gold"]
    groups = turns[kept].iloc[np.unique(group, return_index=True)[1]].reset_index(drop=True)
    size, has_gold = len(groups), groups["gold"].notna()

    # The tally has one entry for each answer of each group: its first row, its group, its count.
    answer, distinct = pd.factorize(turns["answer"])
    readable = np.flatnonzero(answer >= 0)
    _, first, n = np.unique((group * len(distinct) + answer)[readable], True, False, True)
    row, votes = readable[first], np.zeros(size, int)
    of, answers = group[row], turns["answer"].reset_index(drop=True)
    np.maximum.at(votes, of, n)
    given, clusters, leads = np.bincount(of, n, size), np.bincount(of, None, size), n == votes[of]
    leaders, share = np.bincount(of[leads], None, size), n / given[of]
    sole = leads & (leaders[of] == 1)
    right = is_right(answers.iloc[row[leads]], turns["gold"].iloc[row[leads]].set_axis(row[leads]))

    groups["agents"] = np.bincount(group)
    groups["unreadable"] = groups["agents"] - given.astype(int)
    groups["vote"] = answers.iloc[row[sole]].set_axis(of[sole]).reindex(groups.index)
    groups["votes"] = votes
    groups["clusters"] = pd.Series(clusters).where(clusters > 0)
    entropy = np.bincount(of, share * np.log2(1 / share), size)
    groups["entropy"] = pd.Series(entropy, dtype=float).where(clusters > 0)
    groups["consensus"] = groups["votes"] == groups["agents"]
    groups["correct"] = is_right(groups["vote"], groups["gold"]).fillna(False).where(has_gold)
    groups["plurality"] = (groups["correct"] & (groups["votes"] > 1)).where(has_gold)
    groups["unanimity"] = (groups["correct"] & groups["consensus"]).where(has_gold)
    lots = np.bincount(of[leads], right.to_numpy(float, na_value=0), size) / leaders.clip(1)
    return groups.assign(lots=pd.Series(lots).where(has_gold))


def last_round(table: pd.DataFrame) -> pd.DataFrame:
    """Each group's rows from its own last round."""
    check_key(table, present(table, KEY))
    return table[table["round"] == table.groupby(RUN)["round"].transform("max")]


def pooled_vote(turns: pd.DataFrame) -> pd.DataFrame:
    """`group_outcomes` of one vote among a group's answers from all its rounds."""
    check_key(turns)
    return _outcomes(turns, RUN).assign(round=0)


def with_majority(turns: pd.DataFrame) -> pd.DataFrame:
    """`with_changes`, and how each answer stands to the group's last round or, where agents speak
    in turn, to the answers that the agent had heard. Its own last answer is one of the votes.

    `conforms`     it is a most common answer there, and two or more gave it. This is Zhang et
                   al.'s measure
    `switched`     it conforms, and is a change of answer
    `in_minority`  another answer had more votes than the agent's own
    `gave_way`     the agent was in the minority, and now conforms
    """
    table = with_changes(turns)
    answer, distinct = pd.factorize(table["answer"])
    before, known = distinct.get_indexer(pd.Index(table["before"])), table["flipped"].notna()
    # Each vote is cast in a poll, and each turn has `seen` one poll.
    polls, votes = numbered_rounds(table, RUN), answer
    seen = polls - 1
    if "schedule" in table and len(rows := np.flatnonzero(table["schedule"] == "in turn")):
        seen[rows] = -2 - rows
        heard = table["peers"].iloc[rows].explode().dropna()
        polls = np.concatenate([polls, seen[rows], seen[heard.index]])
        votes = np.concatenate([votes, before[rows], distinct.get_indexer(pd.Index(heard))])
    width = len(distinct) + 1
    tally = pd.Series((polls * width + votes)[votes >= 0]).value_counts(sort=False)
    top = tally.groupby(tally.index // width).max().reindex(seen).to_numpy()
    now, own = (tally.reindex(seen * width + x, fill_value=0).to_numpy() for x in (answer, before))
    conforms, in_minority = pd.Series((now == top) & (top > 1)), pd.Series(own < top)
    columns = {
        "conforms": conforms,
        "switched": conforms & table["flipped"],
        "in_minority": in_minority,
        "gave_way": in_minority & conforms,
    }
    return table.assign(**{name: x.astype("boolean").where(known) for name, x in columns.items()})
