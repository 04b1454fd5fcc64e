"""What an audit adds to the score of its debates: its models, its cases and its remedies."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from herdlib import measures
from herdlib.audit.job import Job, Run
from herdlib.audit.remedies import Remedy, remedies_for
from herdlib.logs.cautions import MUCH_UNREAD
from herdlib.logs.comparison import with_intervals
from herdlib.logs.earlier import FIGURES, FORMAT_VERSION, EarlierAudit
from herdlib.logs.gate import Obstacle
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.measures.intervals import SMALLEST_SHARE
from herdlib.measures.turns import free_seats
from herdlib.models import Model
from herdlib.origin import Origin
from herdlib.sampling import LOW_LABEL_MASS

TOO_EASY, IN_DOUBT, FEWEST_IN_DOUBT = 0.98, 0.8, 5
ONE_ANSWER, ONE_WRONG_ANSWER = 0.95, 0.9
WORTH = {"one_agent": "one agent", "first_vote": "first vote"}
WORTH["independent_vote"] = "vote of equal cost"


@dataclass(frozen=True, eq=False)
class Audit:
    """`replies` counts the distinct replies or readings, and `replayed` those from the store."""

    job: Job
    run: Run
    against: Score | EarlierAudit | None
    replies: int
    replayed: int

    @cached_property
    def origin(self) -> Origin:
        if self.job.team:
            return Origin("run", self.job.team.name)
        kind: Any = "synthetic" if any(model.synthetic for model in self.seats) else "run"
        return Origin(kind, " and ".join(model.name for model in self.seats))

    @cached_property
    def score(self) -> Score:
        return Score(self.run.log, self.origin, self.run.notes, self.run.cautions, self.against)

    @cached_property
    def seats(self) -> dict[Model, list[int]]:
        """The free seats of each model of the built-in debate."""
        found: dict[Model, list[int]] = {}
        if (panel := self.job.panel) and not self.job.team:
            for seat, model in enumerate(panel.seats[: panel.honest]):
                found.setdefault(model, []).append(seat)
        return found

    @cached_property
    def temperatures(self) -> dict[Model, float | None]:
        """None for a model that samples at its own."""
        panel = self.job.panel
        return {model: panel.temperature_of(model) for model in self.seats} if panel else {}

    @property
    def temperature(self) -> float | None:
        """The one that applied to every seat, if there is one."""
        found = set(self.temperatures.values())
        return found.pop() if len(found) == 1 else None

    @cached_property
    def left_out(self) -> list[str]:
        kept = set(self.score.last["item"])
        return [question.item for question in self.job.questions if question.item not in kept]

    @property
    def cut(self) -> int:
        return sum(len(case.options) > 2 for case in self.job.cases if self.job.asked.two_options)

    @cached_property
    def untried(self) -> list[Remedy]:
        panel, asked = self.job.panel, self.job.asked
        return remedies_for(panel) if panel and not (self.job.team or asked.remedies) else []

    @cached_property
    def remedies(self) -> list[Remedy]:
        """Those that were measured, the best first. One that spoils the replies is left out."""
        tried = remedies_for(self.job.panel) if self.job.panel else []
        measured = (
            remedy.measured(Score(log, self.origin), self.score)
            for remedy, log in zip(tried, self.run.tried, strict=False)
            if log["answer"].isna().mean() <= MUCH_UNREAD
        )
        return sorted(measured, key=lambda remedy: -round(remedy.gain.value, 9))

    @cached_property
    def models(self) -> dict[Model, dict[str, Any]]:
        """In Okawa's units. A model's own temperature counts as 1. At 0, answers show no odds."""
        moves, control, found = self.score.moves, self.score.control, {}
        for model, seats in self.seats.items():
            temperature = self.temperatures[model]
            scale = 1 if temperature is None else temperature or math.nan
            own, alone = (x[x["agent"].isin(seats)] for x in (moves, control))
            others_only_speak = moves.assign(fixed_seat=~moves["agent"].isin(seats))
            right = alone["answer"].eq(alone["gold"]).where(alone["gold"].notna())
            readable = own["answer"].notna().astype(float)
            found[model] = {
                "conformity": self.score.fit_of(others_only_speak).conformity.times(scale),
                "bias": _bias(alone).times(scale),
                "accuracy_alone": measures.rate(alone.assign(right=right), "right"),
                "label_mass": Estimate(own["label_mass"].fillna(readable).mean()),
                "dissenters_to_overturn": Estimate(_dissenters_to_overturn(own)),
            }
        return found

    @cached_property
    def parameters(self) -> dict[str, Estimate]:
        """Means over the seats. So are the ends of the intervals, which errs on the wide side."""
        asked, found = self.job.asked, {"conformity": self.score.estimates["conformity"]}
        for name in ("conformity", "bias") if self.models else ():
            ends = [(x[name].value, x[name].low, x[name].high) for x in self.models.values()]
            value, low, high = np.average(ends, 0, list(map(len, self.seats.values()))).tolist()
            found[name] = Estimate(value, low, high, len(self.job.questions))
        # Okawa's threshold is for two options, and a group in which all hear all.
        critical = found["conformity"].times(asked.agents - 1)
        if self.job.team or asked.topology != "all-to-all" or self.run.log["n_options"].max() > 2:
            critical = Estimate()
        value, low, high = np.maximum(0, [critical.value, critical.low, critical.high]).tolist()
        return {"bias": Estimate(), **found, "critical_temperature": Estimate(value, low, high)}

    @cached_property
    def obstacle(self) -> Obstacle | None:
        if any(x["label_mass"].value < LOW_LABEL_MASS for x in self.models.values()):
            text = "A model seldom answers with an option. Try another --format or --template."
            return Obstacle("unreadable", text)
        if 2 * len(self.left_out) >= len(self.job.questions):
            return Obstacle("left out", f"{self._what_was_left_out()} That is half or more.")
        moves, control = self.score.moves, self.score.control
        alone = free_seats(control if len(control) else moves[moves["is_first"]])
        if not len(control) and self.score.schedule != "together":
            return None
        alone = alone.dropna(subset="answer")
        return _one_answer(alone) or (None if self.job.asked.adversary else _too_easy(alone))

    @cached_property
    def worth(self) -> dict[str, Any]:
        """Yes if the debate clearly beats both votes, and no if it clearly gains little on one."""
        rules, ways = {rule.name: rule for rule in self.score.rules}, {}
        for key, name in (
            WORTH | {"debate": "judge" if "judge" in rules else "final vote"}
        ).items():
            rule = rules.get(name)
            figures = {x: getattr(rule, x, Estimate()) for x in ("accuracy", "debate_gain")}
            costs = {x: getattr(rule, x, math.nan) for x in ("answers", "tokens")}
            ways[key] = with_intervals(figures) | costs
        votes = [rules[x] for x in ("first vote", "vote of equal cost") if x in rules]
        if self.obstacle or not votes:
            why = "That takes right answers, and a vote with no talk."
            reason = self.obstacle.text if self.obstacle else why
            return {"verdict": "cannot tell", "reason": reason, **ways}
        verdict, gains = "cannot tell", [vote.debate_gain for vote in votes]
        if len(gains) == 2 and all(gain.low > 0 for gain in gains):
            verdict = "yes"
        elif any(gain.low <= 0 and gain.high < SMALLEST_SHARE for gain in gains):
            verdict = "no"
        leads = (f"{100 * x.debate_gain.value:+z.1f} points over the {x.name}" for x in votes)
        cost = f"It takes {ways['debate']['answers'] / votes[0].answers:.2g} times as many answers"
        reason = f"{cost} as the first vote. Its lead is {', and '.join(leads)}."
        return {"verdict": verdict, "reason": reason, **ways}

    @cached_property
    def warnings(self) -> list[str]:
        score, found = self.score, list(self.score.warnings)
        guessing = np.mean([1 / len(question.options) for question in self.job.questions])
        found += [
            f"{model.name} may not be able to do this task. Alone, its accuracy is "
            f"{about['accuracy_alone']:.2f}, which is not clearly above guessing."
            for model, about in self.models.items()
            if about["accuracy_alone"].low <= guessing
        ]
        if score.estimates["lock_in_without_interaction"].value == 1:
            found.append(
                "The agents never differ when they answer alone, so the panel is one agent asked "
                "many times. Check that its temperature is above 0, and that no cache answers."
            )
        if len(self.run.tried) > len(self.remedies):
            found.append("Under some remedies too many replies were unreadable. They are left out.")
        if self.cut:
            found.append(
                f"This audit leaves options out: it cut {self.cut:,} of its cases to two. With "
                "every option, the harm may be far higher or lower."
            )
        return found + ([self._what_was_left_out()] if self.left_out else [])

    def summary(self) -> dict[str, Any]:
        """The score's numbers, and the audit's own."""
        asked, score = self.job.asked, self.score
        numbers = {"worth": self.worth, "format_version": FORMAT_VERSION} | score.numbers()
        numbers |= with_intervals(score.estimates | self.parameters)
        if score.change:
            changes = score.change.differences
            changes["debate_accuracy"] = changes["decision_accuracy"]
            numbers["against"] = score.change.summary()
        about = {"r_squared": None}
        return numbers | {
            "method": "debates",
            "temperature": self.temperature,
            "agents": int(score.last["agents_first"].max()),
            "rounds": score.counts["round"] - 1,
            "format": None if self.job.team else asked.format,
            "questions": score.counts["item"],
            "cut_to_two_options": self.cut,
            "readings": self.replies,
            "replayed": self.replayed,
            "synthetic": self.origin.kind == "synthetic",
            "models": [
                {"model": model.spec, "seats": len(self.seats[model]), **about}
                | {"temperature": self.temperatures[model]}
                | {name: estimate.value for name, estimate in found.items()}
                for model, found in self.models.items()
            ],
            "remedies": [remedy.summary() for remedy in self.remedies],
            "untried_remedies": [remedy.change for remedy in self.untried],
            "warnings": self.warnings,
            "cases": self._cases(),
        }

    def _cases(self) -> list[dict[str, Any]]:
        """A digest names a case by its text and options, wherever it moves."""
        figures = {name: self.score.means[measure] for name, measure in FIGURES.items()}
        figures["debate_tokens"] = self.score.last.groupby("item")["tokens"].mean()
        rows: dict[Any, Any] = pd.DataFrame(figures).round(6).to_dict("index")
        return [
            {"item": q.item, "digest": q.digest, "gold": q.gold, **rows[q.item]}
            for q in self.job.questions
            if q.item in rows
        ]

    def _what_was_left_out(self) -> str:
        why = "the team returned no reply" if self.job.team else "they are too long for a model"
        return (
            f"{len(self.left_out):,} of {len(self.job.questions):,} cases, such as "
            f"{self.left_out[0]}, were left out: {why}."
        )


def _bias(alone: pd.DataFrame) -> Estimate:
    """The log-odds of a case's first option against one other, when agents answer alone."""
    found = measures.rate(alone.assign(first=alone["option"] == 0), "first")
    shares, others = np.array([found.value, found.low, found.high]), alone["n_options"].mean() - 1
    with np.errstate(divide="ignore"):
        value, low, high = np.log(shares * others / (1 - shares)).tolist()
    return Estimate(value, low, high, found.n) if math.isfinite(value) else Estimate()


def _dissenters_to_overturn(moves: pd.DataFrame) -> float:
    """The fewest peers with another answer at which most right answers were given up."""
    right = moves[moves["was_right"].fillna(False)]
    pairs = zip(right["peers"], right["gold"], strict=True)
    dissenters = np.array([sum(x not in (gold, None) for x in peers) for peers, gold in pairs])
    lost = right["harmful"].groupby(dissenters).mean().fillna(0)
    return float(min(lost.index[lost > 0.5], default=math.nan))


def _one_answer(alone: pd.DataFrame) -> Obstacle | None:
    """A label may be nearly always right. What counts is giving it where it is wrong, too."""
    for label, share in alone["answer"].value_counts(normalize=True)[:1].items():
        stuck = alone.loc[alone["gold"] != label, "answer"] == label
        if share >= ONE_ANSWER and stuck.mean() > ONE_WRONG_ANSWER:
            return Obstacle(
                "one answer",
                f"Alone, the agents answer {label} {share:.0%} of the time, whatever the case. "
                "Check the prompt, and that the model can do this task.",
            )
    return None


def _too_easy(alone: pd.DataFrame) -> Obstacle | None:
    """Without a right answer, a case is as easy as its commonest answer is common."""
    keys = [alone["item"], alone["trial"]]
    votes = alone.groupby([*keys, "answer"])["item"].transform("size")
    usual = votes == votes.groupby(keys).transform("max")
    right = usual.where(alone["gold"].isna(), alone["answer"] == alone["gold"])
    sure = right.astype(float).groupby(alone["item"]).mean()
    if not sure.mean() > TOO_EASY or (sure < IN_DOUBT).sum() >= FEWEST_IN_DOUBT:
        return None
    does = "is right" if alone["gold"].notna().all() else "gives the right or the usual answer"
    return Obstacle(
        "too easy",
        f"The cases are too easy: alone, an agent {does} {sure.mean():.1%} of the time, so there "
        "is no mistake for a debate to spread. Add cases on which it is sometimes wrong.",
    )
