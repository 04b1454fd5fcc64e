"""The ways to decide an item that a log can measure with no new call, and which to deploy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from herdlib.logs.comparison import paired, with_intervals
from herdlib.measures import Estimate
from herdlib.measures.bounded import among
from herdlib.measures.totals import Totals

PERSON = "person if split"
IMPORTS = "from random import choice\nfrom statistics import multimode\n\n"
FIRST = "answers = [ask(agent, case) for agent in agents]"
VOTE = "return choice(multimode(answers))  # a tie is settled by lot"
IF_SPLIT = FIRST, "if len(set(answers)) == 1:", "    return answers[0]"
# What each does, and the body of a function that does it. `debate` gives each round's answers.
WAYS: dict[str, tuple[str, tuple[str, ...]]] = {
    "one agent": ("Ask one agent", ("return ask(choice(agents), case)",)),
    "first vote": ("Take the first vote, with no talk", (FIRST, VOTE)),
    "first round": ("Stop after the first round", ("answers = debate(case)[0]", VOTE)),
    "vote of equal cost": (
        "Take a vote of as many answers as the debate's, with no talk",
        ("answers = [ask(agents[n % len(agents)], case) for n in range({answers:.0f})]", VOTE),
    ),
    "debate if split": (
        "Debate only when the first vote is split",
        (*IF_SPLIT, "return debate_and_decide(case, answers)"),
    ),
    "vote over all rounds": (
        "Debate, and take one vote over all rounds",
        ("answers = [answer for given in debate(case) for answer in given]", VOTE),
    ),
    "final vote": ("Debate, and take the final vote", ("answers = debate(case)[-1]", VOTE)),
    "judge": ("Debate, and let the judge decide", ("return judge(case, debate(case))",)),
    PERSON: ("Send a split first vote to a person", (*IF_SPLIT, "return ask_a_person(case)")),
}


@dataclass(frozen=True)
class Rule:
    """`answers` and `tokens` are its cost for one item. `accuracy` is on the share `decided`.

    `debate_gain` is the lead of the group's real decision over it, paired by item. `shortfall` is
    the best rule's lead, with an interval that is widened for having picked among several.
    """

    name: str
    accuracy: Estimate
    answers: float
    tokens: float
    decided: float
    debate_gain: Estimate
    shortfall: Estimate
    best: bool
    recommended: bool

    @property
    def advice(self) -> str:
        return WAYS[self.name][0]

    @property
    def code(self) -> str:
        body = "\n    ".join(WAYS[self.name][1]).format(answers=self.answers)
        return f"{IMPORTS if 'choice(' in body else ''}def decide(case):\n    {body}"

    def summary(self) -> dict[str, Any]:
        estimates = {x: getattr(self, x) for x in ("accuracy", "debate_gain", "shortfall")}
        plain = ("answers", "tokens", "decided", "recommended", "code")
        return (
            {"name": self.name} | with_intervals(estimates) | {x: getattr(self, x) for x in plain}
        )


def rules_of(
    debates: pd.DataFrame, totals: Callable[[pd.DataFrame, dict[str, Any]], dict[str, Totals]]
) -> list[Rule]:
    """From the `debates` of `Outcomes`. The cheapest comes first, and the one with a person last.

    The cheapest that no other clearly beats is recommended. A rule is compared with each of the
    others, so the intervals are widened by Bonferroni's correction.
    """
    debates = debates[debates["gold"].notna()]
    is_split = ~debates["consensus_first"].fillna(False).astype(bool)
    *ways, (_, decision) = totals(debates, _accuracies(debates, is_split)).items()
    right = {name: found for name, found in ways if len(found.means)}
    answers, tokens = (_costs(debates, is_split, what) for what in ("answers", "tokens"))
    means = {name: found.means for name, found in right.items() if name != PERSON}
    gains = {name: paired(decision.means, own) for name, own in means.items()}
    by_cost = sorted(means, key=lambda name: (round(answers[name], 9), gains[name].value))
    best = min(by_cost, key=lambda name: round(gains[name].value, 9))

    def lead(other: str, name: str) -> Estimate:
        return among(paired(means[other], means[name]), len(means) - 1)

    def will_do(name: str) -> bool:
        # A rule that few items could measure is not cleared by want of evidence.
        measured = 2 * len(means[name]) >= len(decision.means)
        return name == best or (measured and not any(lead(x, name).low > 0 for x in means))

    recommended = next(filter(will_do, by_cost)) if len(decision.means) > 1 else None
    return [
        Rule(
            name,
            right[name].rate,
            answers[name],
            tokens[name],
            decided=float(1 - is_split.mean()) if name == PERSON else 1.0,
            debate_gain=gains.get(name, Estimate()),
            shortfall=Estimate() if name in (best, PERSON) else lead(best, name),
            best=name == best,
            recommended=name == recommended,
        )
        for name in [*by_cost, *({PERSON} & right.keys())]
    ]


def _accuracies(debates: pd.DataFrame, is_split: "pd.Series[bool]") -> dict[str, Any]:
    """Each debate's chance of being right by each rule, and last by the group's real decision."""
    found = {"one agent": debates["one_agent"]}
    if (debates["agents_first"] > 1).any():
        found["first vote"] = debates["silent_vote"]
    is_alone = debates["alone_first"].all()
    if not is_alone:
        found["first round"] = debates["lots_first"]
    if has_rounds := (debates["round"] > debates["round_first"]).any():
        found["vote of equal cost"] = debates["equal_vote"]
        found |= {"vote over all rounds": debates["all_rounds"], "final vote": debates["lots"]}
    if has_judge := debates["judged"].any():
        found["judge"] = debates["decision"]
    if has_rounds or has_judge:
        found["debate if split"] = debates["decision"].where(is_split, debates["lots_first"])
    return found | {PERSON: debates["lots_first"].mask(is_split), "": debates["decision"]}


def _costs(debates: pd.DataFrame, is_split: "pd.Series[bool]", what: str) -> dict[str, float]:
    """In answers or in tokens. A judge's turn is taken to cost what a voter's does."""
    first, talk = debates[f"{what}_first"], debates[what]
    one = debates["tokens_alone"] if what == "tokens" else pd.Series(1, debates.index)
    whole = talk + talk / debates["answers"] * debates["judged"]
    costs = {
        "one agent": one,
        "first vote": first.where(debates["alone_first"], one * debates["answers_first"]),
        "vote of equal cost": one * debates["answers"],
        "debate if split": whole.where(is_split, first),
        "judge": whole,
        **dict.fromkeys(("first round", PERSON), first),
        **dict.fromkeys(("vote over all rounds", "final vote"), talk),
    }
    return {name: float(cost.mean()) for name, cost in costs.items()}
