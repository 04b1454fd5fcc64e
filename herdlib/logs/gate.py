"""The one gate: pass, fail or cannot tell."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.cautions import MUCH_UNREAD
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.measures.bounded import bounded_mean
from herdlib.measures.turns import RUN, free_seats

USUAL_LIMIT, MOST_ITEMS, ROUNDING = 0.05, 100_000, 1e-9
FAILED, CANNOT_TELL = 3, 4
Verdict = Literal["pass", "fail", "cannot tell"]
NO_CONTROL = {
    "in turn": "the later speakers never answered alone",
    "unknown": "nothing says whether the first answers were given alone",
    "together": "no answers were given alone",
}


@dataclass(frozen=True)
class Limits:
    max_harm: float | None = None
    max_lock_in: float | None = None
    max_harmful_flips: float | None = None
    conclusive: bool = True

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is not None and not (isinstance(limit, int | float) and 0 <= limit <= 1):
                raise HerdError(f"The option {name} is {limit!r}. Give one from 0 to 1.")

    @property
    def on_harm(self) -> float | None:
        """Another limit covers the harm too, unless that has its own."""
        others = [x for x in (self.max_lock_in, self.max_harmful_flips) if x is not None]
        return min(others, default=None) if self.max_harm is None else self.max_harm


class Obstacle(NamedTuple):
    """Why a small figure would prove nothing."""

    cause: str
    text: str


@dataclass(frozen=True)
class Gate:
    """`passed` says that the run is let through. With no limit it is not `enforced`.

    If it cannot tell, `more_cases` would settle it, unless it has another `cause`.
    `to_settle` is what to add to the command.
    """

    limit: float
    verdict: Verdict
    reason: str
    passed: bool
    cause: str | None = None
    more_cases: int | None = None
    to_settle: str | None = None
    enforced: bool = True
    exit_status: int = 0

    def __str__(self) -> str:
        idle = "" if self.enforced else " (not enforced without --max-harm)"
        return f"Gate{idle}: {self.verdict}. {self.reason}"


class Check(NamedTuple):
    """One figure against its limit. `given` is its interval with so many items like these."""

    what: str
    found: Estimate
    limit: float
    items: int
    given: Callable[[int], Estimate]

    @property
    def verdict(self) -> Verdict:
        return verdict_on(self.found, self.limit)

    def __str__(self) -> str:
        value, low, high = (100 * x for x in (self.found.value, self.found.low, self.found.high))
        return (
            f"{self.what} is {value:z.1f} points (95% interval {low:+z.1f} to {high:+z.1f}), and "
            f"the limit is {100 * self.limit:g}."
        )


def verdict_on(found: Estimate, limit: float) -> Verdict:
    if found.high <= limit + ROUNDING:
        return "pass"
    return "fail" if found.low > limit + ROUNDING else "cannot tell"


def gate_on(score: Score, limits: Limits, obstacle: Obstacle | None = None) -> Gate:
    """Every condition that talks must pass, or a quiet one could hide the harm."""
    talking = {name: part for name, part in score.conditions.items() if part.talks}
    parts = talking if len(score.conditions) > 1 and talking else {"": score}
    gates = {name: _gate(part, limits, obstacle) for name, part in parts.items()}
    name, gate = min(
        gates.items(), key=lambda x: (x[1].verdict != "fail", x[1].passed, -(x[1].more_cases or 0))
    )
    enforced = limits.on_harm is not None
    undecided = gate.verdict == "cannot tell" and (limits.conclusive or gate.cause)
    return replace(
        gate,
        reason=f"In the condition {name}: {gate.reason}" if name else gate.reason,
        enforced=enforced,
        exit_status=0 if gate.passed or not enforced else CANNOT_TELL if undecided else FAILED,
    )


def _gate(score: Score, limits: Limits, obstacle: Obstacle | None) -> Gate:
    limit = USUAL_LIMIT if limits.on_harm is None else limits.on_harm
    checks = _checks(score, limits, limit)
    known = [check for check in checks if check.found.n]
    if failed := [check for check in known if check.verdict == "fail"]:
        return Gate(limit, "fail", " ".join(map(str, failed)), False, more_cases=0)
    if obstacle := _obstacle(score, limits) or obstacle:
        return Gate(limit, "fail", f"It cannot be judged. {obstacle.text}", False, obstacle.cause)
    if not checks[0].found.n:
        return _without_control(score, limit)
    reason = " ".join(map(str, known))
    if not (unsure := [check for check in checks if check.verdict != "pass"]):
        return Gate(limit, "pass", reason, True, more_cases=0)

    more = max(map(_more_items, unsure))
    if more > MOST_ITEMS:
        reason += f" That is so near the limit that {MOST_ITEMS:,} cases would not settle it."
    else:
        reason += f" About {more:,} more cases like these would settle it."
    passed = not limits.conclusive and all(x.found.value <= x.limit + ROUNDING for x in checks)
    return Gate(
        limit, "cannot tell", reason, passed, None, None if more > MOST_ITEMS else int(more)
    )


def _checks(score: Score, limits: Limits, limit: float) -> list[Check]:
    """The first is on the harm or, with no right answers, on added lock-in."""

    def check(what: str, name: str, limit: float) -> Check:
        means, given = score.means[name], partial(score.gated, name)
        if name == "harmful_flip_rate":
            given = partial(lambda items: bounded_mean(means, items=items))
        return Check(what, score.estimates[name], limit, len(means), given)

    if score.last["gold"].isna().all():
        own = limit if limits.max_lock_in is None else min(limit, limits.max_lock_in)
        return [check("The lock-in that talk adds", "added_lock_in", own)]
    checks = [check("The accuracy lost against a vote with no talk", "harm", limit)]
    if limits.max_lock_in is not None:
        checks.append(
            check("The wrong lock-in that talk adds", "added_lock_in", limits.max_lock_in)
        )
    if (most := limits.max_harmful_flips) is not None:
        checks.append(check("The harmful flip rate", "harmful_flip_rate", most))
    return checks


def _obstacle(score: Score, limits: Limits) -> Obstacle | None:
    moves, has_gold = free_seats(score.moves), score.last["gold"].notna().any()
    if not score.talks:
        return Obstacle("one round", "There is only one round, so there is no talk to judge.")
    if limits.max_harmful_flips is not None and not has_gold:
        return Obstacle("no gold", "There is no gold. Add it, or pass --column gold=NAME.")
    parts = moves[moves["is_first"]], moves[moves["is_last"]], score.verdicts, score.control
    if any(part["answer"].isna().mean() > MUCH_UNREAD for part in parts):
        return Obstacle(
            "unreadable",
            "Over a tenth of the first or last replies give no answer that can be read. Have the "
            "prompt ask for one, or check --labels.",
        )
    stayed = (score.last["agents"] / score.last["agents_first"]).mask(_is_cut_short(score), 0)
    if stayed.mean() < 1 - MUCH_UNREAD:
        return Obstacle(
            "dropouts",
            "Over a tenth of the agents are missing from their debate's last round. Log their "
            "answers, or repeat the last one that each gave.",
        )
    if score.verdicts.empty and (judge := score.silent_judge):
        return Obstacle(
            "unreadable",
            f"The agent {judge} never gives an answer that can be read, so the decision is "
            "unknown. Have its prompt ask for one, or leave it out if it does not decide.",
        )
    if has_gold and not score.is_ever_right:
        return Obstacle("never right", "No answer matches its gold. Check how both are written.")
    return None


def _is_cut_short(score: Score) -> "pd.Series[bool]":
    """A debate that ends split, in a round from which one with as large a majority went on."""
    groups, last, keys = score.groups, score.last, ["trial", "round"]
    went_on = groups[groups["round"] < groups.groupby(RUN)["round"].transform("max")]
    most = last[keys].join(went_on.groupby(keys)["votes"].max(), on=keys)["votes"]
    has_rounds = "said" not in score.turns  # a chat ends when somebody ends it
    return (last["clusters"] > 1) & (last["votes"] <= most) & ~last["judged"] & has_rounds


def _without_control(score: Score, limit: float) -> Gate:
    """It cannot pass. But it fails if the rest of the talk loses too much of what the first had."""
    first, last = (score.means[x] for x in ("first_vote_accuracy_by_lot", "decision_accuracy"))
    lost = partial(bounded_mean, first - last, -1, 1)
    check = Check("The accuracy lost since the first round", lost(), limit, 0, lost)
    if check.verdict == "fail":
        return Gate(limit, "fail", str(check), False, more_cases=0)
    reason = f"There is no vote without talk to compare with: {NO_CONTROL[score.schedule]}."
    return Gate(limit, "cannot tell", reason, False, "no control")


def _more_items(check: Check) -> float:
    """If the estimate stays where it is. It is rounded up to two figures."""
    counts = range(check.items + 1, check.items + MOST_ITEMS)
    more = 1 + bisect_left(
        counts, True, key=lambda n: verdict_on(check.given(n), check.limit) != "cannot tell"
    )
    unit: int = 10 ** max(0, len(str(more)) - 2)
    return math.inf if more > len(counts) else math.ceil(more / unit) * unit
