"""The turns table: one row for each answer that an agent gave. The loop and the logs both make it.

Its key is `KEY`, and round 0 is each agent's first answer. Every table also has:

`source`         the benchmark or file. `item` is that name with the question's id
`answer`         an option, counted from 0, or a parsed result. Missing if unreadable
`gold`           the right answer, or a tuple of right answers. Missing for an opinion

A table with no column `schedule` is of agents who answered "together", so that round 0 was answered
alone. Where it is "in turn", or "unknown" in a log, that holds only for a turn with no `peers`.

The loop adds one column for each design factor, and:

`n_options`      0 for an open question
`peers`          the options that the agent was shown
`probabilities`  each option's, at temperature 1. None where the agent wrote
`label_mass`     the probability of answering with a letter at all
`unseen`         how many options the model reported nothing for
`samples`        the replies counted, if the probabilities are frequencies
`reply`          what the agent wrote, with `tokens`, the estimated size of prompt and reply
`fixed_seat`     the design gave this answer, and no model did. Only where it has such seats
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from herdlib.base.context import current
from herdlib.errors import HerdError

RUN = ["condition", "item", "trial"]  # one group, through all its rounds
GROUP = [*RUN, "round"]
AGENT = [*RUN, "agent"]
KEY = [*GROUP, "agent"]
# What came of a turn. Any other column may be a label that tells two tables' rows apart.
RESULTS = {
    *("answer", "peers", "probabilities", "label_mass", "unseen", "samples", "reply", "tokens"),
    *("before", "flipped", "correct", "was_right", "self_confidence", "peer_confidence"),
}


def check_key(table: pd.DataFrame, key: Sequence[str] = KEY) -> None:
    """Refuse a table in which two rows would pass for one turn."""
    if missing := [name for name in key if name not in table]:
        raise HerdError(
            f"This table has no column {missing[0]}. A turns table has one row for each "
            f"{', '.join(KEY)}: get one from run or read_log."
        )
    _refuse(table, table.duplicated(list(key)), key)


def numbered_rounds(table: pd.DataFrame, keys: Sequence[str]) -> Any:
    """A number for each row's `keys` and round, such that the round before has one less."""
    check_key(table[:0])
    rounds = table["round"].to_numpy(int)
    series = table.groupby(list(keys), sort=False, dropna=False).ngroup().to_numpy(int)
    return series * (rounds.max(initial=0) - rounds.min(initial=0) + 2) + rounds


def check_labelled(table: pd.DataFrame) -> None:
    """For a measure of any rows, such as a rate. If they are turns, they may be pooled from several
    tables, so long as some column says which is which."""
    if len(present(table, KEY)) == len(KEY) and table.duplicated(KEY).any():
        labels = table[[name for name in table if name not in RESULTS]]
        _refuse(table, labels.apply(_comparable).duplicated(), KEY)


def _comparable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column.map(repr) if column.dtype == object else column  # a list has no hash


def _refuse(table: pd.DataFrame, repeated: "pd.Series[bool]", key: Sequence[str]) -> None:
    if repeated.any():
        row = table[repeated.to_numpy()].iloc[0]
        place = ", ".join(f"{name} {row[name]}" for name in key)
        raise HerdError(
            f"This table has more than one row for {place}, so its runs would be mixed up. Join "
            "runs with herdlib.stacked([first, second]) in place of pd.concat."
        )


def present(table: pd.DataFrame, names: Iterable[str]) -> list[str]:
    return [name for name in names if name in table]


def free_seats(table: pd.DataFrame) -> pd.DataFrame:
    """Without the fixed seats. They vote, but they are no observation of how an agent behaves."""
    if "fixed_seat" not in table:
        return table
    return table[~table["fixed_seat"].isin([True])]


def answered_alone(table: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each turn is a first answer by an agent who had heard nobody."""
    alone = (table["round"] == 0).to_numpy(bool, copy=True)
    if "schedule" in table:
        spoken = alone & table["schedule"].isin(["in turn", "unknown"]).to_numpy()
        if spoken.any():
            alone[spoken] = [not len(peers) for peers in table["peers"][spoken]]
    return pd.Series(alone, table.index)


def observations(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that a rate or a fit may count."""
    check_labelled(table)
    return free_seats(table)


def stacked(
    runs: Sequence[pd.DataFrame] | Mapping[Any, pd.DataFrame], factor: str = "run"
) -> pd.DataFrame:
    """Several runs as one turns table, in which the column `run` keeps them apart.

    A list holds repeats of one design, such as other seeds. Its runs are numbered from 0, and
    their trials follow on. A dict holds runs to compare. Each key goes in front of its conditions'
    names, as in "small debate", and into the column `factor`.

    A question that any run left out is left out of all.
    """
    if isinstance(runs, pd.DataFrame) or not runs:
        raise HerdError("Give stacked a list or a dict of runs, as in stacked([first, second]).")
    tables, trials = [], 0
    for level, turns in runs.items() if isinstance(runs, Mapping) else enumerate(runs):
        check_key(turns)
        if isinstance(runs, Mapping):
            turns = turns.assign(condition=f"{level} " + turns["condition"].astype(str))
        else:
            turns = turns.assign(trial=trials + pd.factorize(turns["trial"], sort=True)[0])
            trials += turns["trial"].nunique()
        run = f"{level} " + turns["run"].astype(str) if "run" in turns else level
        tables.append(turns.assign(**{factor: level} | {"run": run}))
    return joined(tables)


def joined(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Tables whose keys differ already, without the questions that any of them left out."""
    left_out: dict[str, str] = {}
    for table in tables:
        left_out |= current().left_out_beside(table["item"].unique())
    turns = pd.concat(tables, ignore_index=True)
    turns = turns[~turns["item"].isin(left_out)].reset_index(drop=True)
    if turns.empty:
        raise HerdError("Every question is too long in some run. Give shorter questions.")
    turns.attrs["left_out"] = left_out
    return turns
