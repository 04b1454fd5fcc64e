"""Speaking turns: agents reply one after another, and may have heard whatever was said before."""

from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.measures.turns import AGENT, RUN
from herdlib.parsing.failures import is_error_text
from herdlib.tables.limits import MAX_CELLS

UNKNOWN = (
    "The log does not say whether the agents of a round heard each other, so figures that depend "
    "on it are left out. Pass --schedule in-turn if each heard all who spoke before it, or "
    "--schedule together if they answered side by side."
)


def in_rounds(turns: pd.DataFrame) -> pd.DataFrame:
    """The turns in the order spoken, with each agent's k-th reply as its round k."""
    turns = turns[~turns["agent"].str.casefold().isin(("user", "system"))]
    turns = turns.sort_values("round", kind="stable", ignore_index=True)
    return turns.assign(round=turns.groupby(AGENT, sort=False).cumcount() + 1)


def closing_words(turns: pd.DataFrame) -> tuple["pd.Series[bool]", list[str]]:
    """What an agent says after its last answer, such as thanks. Like silence, it leaves the vote.

    All that a moderator says counts, since it never answers. The list has a warning, if any.
    """
    failed = turns["reply"].map(lambda x: not x or is_error_text(x)).astype(bool)
    counts = turns["answer"].notna() | failed
    last = turns["round"].where(counts).groupby([turns[x] for x in AGENT]).transform("max")
    is_voter = counts.groupby(turns["agent"]).transform("any")
    is_closing = (turns["round"] > last) | (~is_voter & (turns["agent"][is_voter].nunique() > 1))
    return is_closing, [
        f"Some replies have no answer and were skipped, such as {agent}'s “{reply[:60]}”. If they "
        "hold votes, name the allowed answers with --labels."
        for agent, reply in turns.loc[is_closing, ["agent", "reply"]][:1].to_numpy()
    ]


def peers_heard(turns: pd.DataFrame) -> "pd.Series[Any]":
    """For turns in the order spoken: each other agent's latest answer, or None if unreadable."""
    debates = turns.groupby(RUN, sort=False)
    if debates["agent"].transform("nunique").sum() > MAX_CELLS:
        raise HerdError(
            f"Speaking turns times agents is more than the limit of {MAX_CELLS:,}. "
            "Split the log, or give it a column of rounds in which all agents answer."
        )
    latest: list[dict[str, Any]] = [{} for _ in range(debates.ngroups)]
    heard = []
    for debate, agent, answer in zip(
        debates.ngroup(), turns["agent"], turns["answer"], strict=True
    ):
        heard.append(tuple(said for other, said in latest[debate].items() if other != agent))
        latest[debate][agent] = None if pd.isna(answer) else answer
    return pd.Series(heard, turns.index, object)


def standing(turns: pd.DataFrame) -> pd.DataFrame:
    """For votes: an agent that has stopped speaking holds its last answer to the debate's end."""
    turns = turns.reset_index(drop=True)
    ends = turns.groupby(RUN)["round"].transform("max")
    is_last = turns["round"] == turns.groupby([*RUN, "agent"])["round"].transform("max")
    held = turns.loc[turns.index.repeat((ends - turns["round"]) * is_last)]
    later = held["round"].to_numpy() + held.groupby(level=0).cumcount().to_numpy() + 1
    together = pd.concat([turns, held.assign(round=later)])
    return together.sort_values([*RUN, "round"], kind="stable", ignore_index=True)
