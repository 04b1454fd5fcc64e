"""Speaking turns: agents reply one after another, and may have heard whatever was said before."""

import re
from collections.abc import Collection
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.judges import titled
from herdlib.measures.groups import group_outcomes
from herdlib.measures.turns import AGENT, RUN
from herdlib.parsing.failures import is_error_text
from herdlib.tables.limits import MAX_CELLS

UNKNOWN = (
    "The log does not say whether the agents of a round heard each other, so figures that depend "
    "on it are left out. Pass --schedule in-turn if each heard all who spoke before it, or "
    "--schedule together if they answered side by side."
)
LONGEST_FAREWELL = 160
_FAREWELL = re.compile(
    r"(?i)thank|bye\b|terminate|glad|pleasure|(good|great|nice) (discussion|debate|talk|work|job)"
    r"|nothing (\w+ )?to add|no further|\b(done|concluded|adjourned)\b"
)
_CHANGE_OF_MIND = re.compile(
    r"(?i)convinc|persuad|conced|reconsider|switch|chang\w* my|was wrong|mistake"
    r"|you('re| are) right|\b(go|side|agree) with|instead|actually|however"
)


def in_rounds(turns: pd.DataFrame) -> pd.DataFrame:
    """The turns in the order spoken, with each agent's k-th reply as its round k."""
    turns = turns[~turns["agent"].str.casefold().isin(("user", "system"))]
    turns = turns.sort_values("round", kind="stable", ignore_index=True)
    return turns.assign(round=turns.groupby(AGENT, sort=False).cumcount() + 1)


def padding(turns: pd.DataFrame, kinds: Collection[str]) -> "pd.Series[bool]":
    """The null rounds after an early stop. Any other null is a lost answer, and so unreadable.

    A debate stopped if it was unanimous, and most of those that had agreed as early and for as
    long went no further. On a form, a round that is empty has not been played.
    """
    if (said := (turns["reply"] != "") | turns["failed"]).all():
        return ~said
    last = turns["round"].where(said).groupby([turns[x] for x in RUN]).transform("max")
    if not (is_after := turns["round"] > last).any() or "form" in kinds:
        return is_after
    played = turns[~is_after]
    rounds = group_outcomes(standing(played) if "conversation" in kinds else played)
    debates = (rounds := rounds.sort_values("round")).groupby(RUN, sort=False)
    ends = rounds["round"] == debates["round"].transform("max")
    alike = ends.groupby([rounds["condition"], rounds["round"], debates["consensus"].cumsum()])
    stops = ends & rounds["consensus"] & (alike.transform("mean") > 0.5)
    return is_after & pd.MultiIndex.from_frame(turns[RUN]).isin(
        pd.MultiIndex.from_frame(rounds.loc[stops, RUN])
    )


def closing_words(turns: pd.DataFrame, is_chat: bool) -> tuple["pd.Series[bool]", list[str]]:
    """Replies such as thanks, which leave the vote as silence does. The list has a warning, if any.

    Any other reply with no answer may hide a changed vote, and so stays, as unreadable. Outside a
    chat only a whole round can close a debate.
    """
    counts = turns["answer"].notna()
    said = turns["reply"][~counts].astype(str)
    if said.empty or not (is_chat or any(map(_FAREWELL.search, said.unique()))):
        return pd.Series(False, turns.index), []
    counts |= ((said == "") | said.map(is_error_text)).reindex(turns.index, fill_value=False)
    agents, debates = ([turns[x] for x in key] for key in (AGENT, RUN))
    last = turns["round"].where(counts).groupby(agents).transform("max")
    held = turns["answer"].where(turns["round"] == last)
    agreed = is_chat & (held.groupby(debates).transform("nunique") == 1)
    signs = said[(turns["round"] > last)[said.index]].map(_signs_of_closing).astype(int)
    is_closing = signs.reindex(turns.index, fill_value=0) + agreed >= 2
    if is_chat:  # a moderator has no vote to hide, but most of a panel are not moderators
        is_voter = counts.groupby(turns["agent"]).transform("any")
        has_title = turns["agent"].isin(titled(turns))
        voters, mute = (turns["agent"][x].nunique() for x in (is_voter, ~is_voter & ~has_title))
        is_closing |= ~is_voter & (voters >= max(2, mute))
        spoke_last = turns["round"] == last.fillna(turns["round"].groupby(agents).transform("max"))
        is_closing |= has_title & ~counts & ~spoke_last
    else:
        is_closing = is_closing.groupby([*debates, turns["round"]]).transform("all")
    return is_closing, [
        f"Some replies have no answer and were skipped, such as {agent}'s “{reply[:60]}”. If they "
        "hold votes, name the allowed answers with --labels."
        for agent, reply in turns.loc[is_closing, ["agent", "reply"]][:1].to_numpy()
    ]


def _signs_of_closing(reply: str) -> int:
    """Two are needed. A third sign, in a chat, is that all had agreed."""
    signs = (len(reply) <= LONGEST_FAREWELL) + bool(_FAREWELL.search(reply))
    return 0 if _CHANGE_OF_MIND.search(reply) else signs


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
