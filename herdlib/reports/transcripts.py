"""The debates that are most worth reading: who said what, in which round."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from herdlib.logs.score import Score
from herdlib.measures.turns import RUN
from herdlib.reports.wording import agent_name, shortened

CASES, MOST_AGENTS, MOST_ROUNDS, MOST_REPLIES = 5, 40, 12, 60
LONGEST_LABEL, LONGEST_REPLY = 20, 4000
STORIES = (
    "The judge overruled a right vote",
    "A right majority was talked out of its answer",
    "The right answer led for a while, and lost",
    "Someone had the right answer, and gave it up",
    "The first vote was overturned",
    "Some agents changed their answer",
)


class ShownDebate(NamedTuple):
    """`answers` has a row an agent and a column a round. `replies` are headings with their text."""

    story: str
    about: str
    answers: pd.DataFrame
    replies: list[tuple[str, str]]


def worth_reading(score: Score) -> list[ShownDebate]:
    """In the order of STORIES. Within one, a clear final vote comes first, then the most harmful
    flips, and an item's other trials come last."""
    moved = score.moves.groupby(RUN, sort=False)[["flipped", "harmful"]].sum()
    led = score.groups.groupby(RUN, sort=False)["correct"].sum().rename("led")
    cases = score.last.join(moved.join(led), on=RUN)
    fell = (cases["harmful"] > 0) & ~cases["correct"].fillna(True)
    decided = cases["vote"].notna()
    tests = [
        cases["correct"] & (cases["decision"] == 0),
        fell & cases["correct_first"] & (2 * cases["votes_first"] > cases["agents_first"]),
        fell & (cases["led"] > 0),
        fell,
        decided & cases["vote_first"].notna() & (cases["vote"] != cases["vote_first"]),
        cases["flipped"] > 0,
    ]
    rank = np.select([test.fillna(False).to_numpy(bool) for test in tests], range(len(tests)), -1)
    cases = cases.assign(rank=rank, decided=decided)[rank >= 0]
    order = ["rank", "decided", "harmful", "flipped"]
    cases = cases.sort_values(order, ascending=[True, False, False, False])
    cases["repeat"] = cases.groupby("item").cumcount()
    cases = cases.sort_values(["rank", "repeat"])[:CASES]
    moves = score.moves[score.moves["item"].isin(cases["item"])]
    return [_transcript(case, moves, score.verdicts) for _, case in cases.iterrows()]


def _transcript(case: Any, moves: pd.DataFrame, verdicts: pd.DataFrame) -> ShownDebate:
    """The first rounds and the last, of the agents who left a right answer or flipped most."""
    debate, verdict = (x[(x[RUN] == case[RUN]).all(axis=1)] for x in (moves, verdicts))
    rounds = sorted(debate["round"].unique())
    turns = debate[debate["round"].isin([*rounds[: MOST_ROUNDS - 1], rounds[-1]])]
    moved = turns.groupby("agent")[["harmful", "flipped"]].sum()
    agents = moved.sort_values(["harmful", "flipped"], ascending=False).index[:MOST_AGENTS]
    turns = turns[turns["agent"].isin(agents)]
    turns = turns.sort_values("said" if "said" in turns else "round", kind="stable")

    answers: dict[str, dict[str, str]] = {}
    replies, item = [], str(case["item"])  # in many logs, the item is the question's text
    for turn in turns.to_dict("records"):
        text = _named(turn["answer"]) + (" ✓" if turn["correct"] is True else "")
        who, when = agent_name(turn["agent"]), f"Round {turn.get('numbered', turn['round'])}"
        answers.setdefault(who, {})[when] = text
        if isinstance(reply := turn.get("reply"), str) and len(reply) > len(text) + LONGEST_LABEL:
            replies.append((f"{when}, {who}: {text}", _ends_of(reply)))
    if replies and shortened(item) != item:
        replies.insert(0, ("The item", _ends_of(item)))

    where = ", ".join(f"{key} {_named(case[key])}" for key in RUN if case[key] != "")
    vote = "a tie" if pd.isna(case["vote"]) and case["votes"] else _named(case["vote"])
    about = [f"{where[:1].upper()}{where[1:]}." if where else "", f"The final vote is {vote}."]
    about += [f"The judge says {_named(answer)}." for answer in verdict["answer"]]
    if pd.notna(case["correct"]):
        golds = case["gold"] if isinstance(case["gold"], tuple) else [case["gold"]]
        about.append(f"The right answer is {' or '.join(map(_named, golds))}.")
    if len(turns) < len(debate):
        about.append(f"Shown are {len(turns):,} of its {len(debate):,} turns.")
    grid = pd.DataFrame(list(answers.values()), list(answers)).fillna("–")
    return ShownDebate(STORIES[case["rank"]], " ".join(about), grid, replies[:MOST_REPLIES])


def _named(text: Any) -> str:
    name = "unreadable" if pd.isna(text) else shortened(text)
    return f"“{name}”" if " " in name else name


def _ends_of(text: str) -> str:
    """A long text loses its middle, since a reply's conclusion is at one end."""
    if (left_out := len(text) - LONGEST_REPLY) <= 0:
        return text
    half = LONGEST_REPLY // 2
    return f"{text[:half]}\n[{left_out:,} characters left out]\n{text[-half:]}"
