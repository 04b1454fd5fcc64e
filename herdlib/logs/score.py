"""The one evaluator: the measures of any turns table, from a log or from an audit."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from herdlib import ising, measures
from herdlib.logs.cautions import cautions_about
from herdlib.logs.comparison import Comparison, baseline_of, compare, paired, with_intervals
from herdlib.logs.earlier import EarlierAudit
from herdlib.logs.influence import influence
from herdlib.logs.outcomes import CONTROL, Outcomes, outcomes_of
from herdlib.logs.reading import Log
from herdlib.logs.rules import Rule, rules_of
from herdlib.measures import Estimate
from herdlib.measures.bounded import bounded_mean
from herdlib.measures.choices import ChoiceFit
from herdlib.measures.totals import Totals
from herdlib.measures.turns import free_seats
from herdlib.origin import Origin

# A class is one trial of a few groups, which are large unless there is one question.
MOST_GROUPS_IN_A_CLASS, SMALLEST_CLASS, FEW_ITEMS = 24, 6, 5
MOST_CONDITIONS = 100


class Score:
    """A group is one item in one trial and condition. Its first and last rounds are its own.

    `turns` are the voters': a judge's are in `verdicts`, and the condition "alone" is the
    `control`. `notes` and `cautions` are what the log's reader had to say.
    """

    def __init__(
        self,
        turns: pd.DataFrame | Outcomes,
        origin: Origin,
        notes: Sequence[str] = (),
        cautions: Sequence[str] = (),
        against: "Score | EarlierAudit | None" = None,
    ) -> None:
        self._outcomes = turns if isinstance(turns, Outcomes) else outcomes_of(turns)
        self.moves, self.groups, self.verdicts, self.last, self.control = self._outcomes[:5]
        self.silent_judge = self._outcomes.silent_judge
        self.turns, self.origin, self.against = self.moves, origin, against
        self.notes, self.cautions = notes, cautions

    @classmethod
    def of(cls, log: Log, against: "Score | EarlierAudit | None" = None) -> "Score":
        origin = Origin("synthetic" if log.synthetic else "log", log.name)
        return cls(log.turns, origin, log.notes, log.warnings, against)

    @cached_property
    def counts(self) -> dict[str, int]:
        of_groups = {x: self.groups[x].nunique() for x in ("item", "trial", "condition", "round")}
        return {"answer": len(self.turns), "agent": self.turns["agent"].nunique()} | of_groups

    @cached_property
    def schedule(self) -> str:
        """Of a log's several schedules, the one that allows the fewest figures."""
        given = set(self.turns["schedule"].unique()) if "schedule" in self.turns else set()
        return next((name for name in ("unknown", "in turn") if name in given), "together")

    @property
    def talks(self) -> bool:
        """Whether anybody can have heard anybody."""
        return bool(self.counts["round"] > 1 or len(self.verdicts) or self.schedule == "in turn")

    @cached_property
    def is_class(self) -> bool:
        few = self.counts["trial"] == 1 and len(self.last) <= MOST_GROUPS_IN_A_CLASS
        large = self.groups["agents"].max() >= SMALLEST_CLASS or self.counts["item"] == 1
        of_a_model = "n_options" in self.turns or self.schedule != "together" or len(self.verdicts)
        return bool(few and large and not of_a_model)

    @cached_property
    def unit(self) -> str:
        """What intervals are clustered by. A class that plays one question is not one reading."""
        items = self.counts["item"]
        if "n_options" in self.turns:  # an audit speaks of its cases, however few
            return "item"
        if items == 1:
            return "trial" if self.counts["trial"] > 1 else "agent"
        crowded = self.groups["agents"].max() >= 2 * FEW_ITEMS
        return "agent" if self.is_class and crowded and items < FEW_ITEMS else "item"

    def totals(self, table: pd.DataFrame, columns: dict[str, Any]) -> dict[str, Totals]:
        """Of values for the rows of `table`, by the unit."""
        return Totals.of(columns, table[self.unit if self.unit in table else "item"])

    @cached_property
    def _totals(self) -> dict[str, Totals]:
        moves, ends = free_seats(self.moves), self.last
        talked = pd.Series(self.talks, ends.index)
        agreed = (
            ends["consensus"].fillna(False) & ends["alone_first"] & (len(moves) == len(self.moves))
        )
        at_first = (ends["consensus_first"] & (ends["vote"] == ends["vote_first"])).fillna(False)
        harmful, harmful_alone = (
            ends[f"wrong{x}"].where(ends["gold"].notna(), ends[f"lock_in{x}"])
            for x in ("", "_alone")
        )
        of_turns = {
            "flip_rate": moves["flipped"],
            "helpful_flip_rate": moves["helpful"],
            "harmful_flip_rate": moves["harmful"],
            "toward_majority_rate": moves["gave_way"],
            "first_answer_accuracy": moves["correct"].where(moves["is_first"]),
            "final_answer_accuracy": moves["correct"].where(moves["is_last"]),
        }
        of_debates = {
            "decision_accuracy": ends["decision"],
            "harm": (ends["silent_vote"] - ends["decision"]).where(talked),
            "consensus_rate": ends["consensus"],
            "entropy_bits": ends["entropy"],
            "first_vote_accuracy": ends["correct_first"],
            "final_vote_accuracy": ends["correct"],
            "first_vote_accuracy_by_lot": ends["lots_first"],
            "final_vote_accuracy_by_lot": ends["lots"],
            "one_agent_accuracy": ends["one_agent"],
            "independent_vote_accuracy": ends["equal_vote"].where(talked),
            "unanimous_at_first_accuracy": ends["correct"].where(agreed & at_first),
            "unanimous_by_talk_accuracy": ends["correct"].where(agreed & ~at_first),
            "lock_in_probability": ends["lock_in"],
            "lock_in_without_interaction": ends["lock_in_alone"],
            "wrong_lock_in_probability": ends["wrong"],
            "wrong_lock_in_without_interaction": ends["wrong_alone"],
            "added_lock_in": (harmful - harmful_alone).where(talked),
        }
        if "n_options" in moves:
            options = ends["item"].map(moves.groupby("item")["n_options"].first())
            lead = (options * ends["votes"] / ends["agents"] - 1) / (options - 1)
            of_debates["expected_consensus"] = lead.clip(0).where(options > 1)
        return self.totals(moves, of_turns) | self.totals(ends, of_debates)

    @cached_property
    def means(self) -> dict[str, "pd.Series[float]"]:
        """Each unit's own value of each measure that is a mean."""
        means = {name: totals.means for name, totals in self._totals.items()}
        return means | {name: after.means - before.means for name, after, before in self._gains}

    @cached_property
    def _gains(self) -> list[tuple[str, Totals, Totals]]:
        """Each measure that is a lead, and its two sides. A log of one round has none."""
        ends = self.last if self.counts["round"] > 1 else self.last[:0]
        leads = {
            "vote_gain": ("correct", "correct_first"),
            "vote_gain_by_lot": ("lots", "lots_first"),
            "gain_over_independent_vote": ("lots", "equal_vote"),
        }
        found = []
        for name, (after, before) in leads.items():
            sides = {after: ends[after].where(ends[before].notna()), before: ends[before]}
            one, other = self.totals(ends, sides).values()
            found.append((name, one, other))
        return found

    def gated(self, name: str, items: int | None = None) -> Estimate:
        """`harm` or `added_lock_in`. With `items`, as so many like these would tell it."""
        if name == "harm":
            return bounded_mean(self.means[name], -1, 1, items=items)
        # Talk cannot remove more lock-in than there is, and unread answers may hide some.
        alone = self.last["wrong_alone"].fillna(self.last["lock_in_alone"]).max()
        found = bounded_mean(self.means[name], -np.fmax(0.1, alone), 1, items=items)
        down, up = np.nan_to_num(self.last[["hidden_alone", "hidden"]].mean()).tolist()
        return Estimate(found.value, found.low - down, found.high + up, found.n).within(-1, 1)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        not_rates = {name: self.gated(name) for name in ("harm", "added_lock_in")}
        not_rates["entropy_bits"] = self._totals["entropy_bits"].mean.within(0, np.inf)
        found = {name: not_rates.get(name) or x.rate for name, x in self._totals.items()}
        for name, after, before in self._gains:
            # The value is over groups, so that it is the difference of the two rates.
            lead = paired(after.means, before.means)
            found[name] = lead.minus(lead.value - (after.value - before.value)).within(-1, 1)
        pulls = self._pulls
        conformity, times_peers = pulls["peer"].times(0.5), Estimate()
        if self.is_class and self.groups["agents"].max() >= SMALLEST_CLASS:
            of_class, times_peers = measures.class_conformity(self.turns)
            conformity = of_class if of_class.n else conformity
        # The forecast plays a rule with every term, for agents who all answer at once.
        plain = self.control.empty and pd.notna(pulls["peer"].value)
        rule = ising.PottsFit(self.fit)
        weights = rule.terms | (pulls if rule.weights else {})
        return found | {
            "conformity": conformity,
            "conformity_times_peers": times_peers,
            **{f"{term}_weight": weight for term, weight in weights.items()},
            "one_adversary_accuracy": ising.forecast_accuracy(rule) if plain else Estimate(),
        }

    @cached_property
    def fit(self) -> ChoiceFit:
        return self.fit_of(self.turns[:0] if self.schedule == "unknown" else self.turns)

    @property
    def _pulls(self) -> dict[str, Estimate]:
        """The weights `peer` and `own`, unless a view that the agents share could pass for them."""
        if len(self.control):
            return {name: self.fit.terms[name] for name in ("peer", "own")}
        if self.schedule != "together":  # too few answers were given alone to tell
            return dict.fromkeys(("peer", "own"), Estimate())
        return influence(self.turns, self.fit)

    def fit_of(self, turns: pd.DataFrame) -> ChoiceFit:
        """A control's first round may be the debate's own, and is then no rival to it."""
        later = self.control[self.control["round"] > self.control["round"].min()]
        control = later if len(later) else self.control
        return measures.fit_choice_model(turns, control=control if len(control) else None)

    @cached_property
    def rules(self) -> list[Rule]:
        """The ways to decide, the cheapest first. None without right answers."""
        return rules_of(self.last, self.totals) if self.is_ever_right else []

    @cached_property
    def is_ever_right(self) -> bool:
        """If not, the gold is missing, or is probably written in another way."""
        return bool(self.moves["correct"].any() or self.last[["decision", "one_agent"]].any().any())

    @cached_property
    def conditions(self) -> dict[str, "Score"]:
        """Each condition by itself, if the log names any. The control is not among them."""
        names = sorted(self.last["condition"].unique())
        if len(names) > MOST_CONDITIONS or not (any(names) or len(self.control)):
            return {}
        return {
            str(name) or "(none)": Score(self._outcomes.of_condition(name), self.origin)
            if len(names) > 1
            else self
            for name in names
        }

    @cached_property
    def sides(self) -> dict[str, "Score"]:
        """What is set side by side: the conditions, and the control or those of the earlier log."""
        if not isinstance(old := self.against, Score):
            control = {CONTROL: Score(self.control, self.origin)} if len(self.control) else {}
            return self.conditions | control
        if len(self.conditions) < 2:
            name = next(iter(self.conditions), "")
            return {"before": old.conditions.get(name, old), "after": self}
        sides = {}
        for name, part in self.conditions.items():
            if before := old.conditions.get(name) if len(old.conditions) > 1 else old:
                sides[f"{name}, before"] = before
            sides[name] = part
        return sides

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Each side against what it was before, or else against the control."""
        sides = self.sides
        if not isinstance(self.against, Score):
            base = baseline_of(list(sides))
            bases = {name: base for name in sides if name != base}
        elif len(self.conditions) < 2:
            bases = {"after": "before"}
        else:
            bases = {name: f"{name}, before" for name in sides if f"{name}, before" in sides}
        return {name: compare(sides[name], sides[base], base) for name, base in bases.items()}

    @cached_property
    def change(self) -> Comparison | None:
        """The whole against the earlier log or audit."""
        if not (old := self.against):
            return None
        return compare(self, old, old.origin.name if isinstance(old, Score) else old.name)

    @cached_property
    def warnings(self) -> list[str]:
        return cautions_about(self)

    def summary(self) -> dict[str, Any]:
        """What `--json` prints. A value that is not defined is NaN."""
        differences = {name: found.summary() for name, found in self.comparisons.items()}
        conditions = {
            name: side.numbers() | {"difference": differences.get(name)}
            for name, side in self.sides.items()
        }
        against = {"against": self.change.summary()} if self.change else {}
        return self.numbers() | {"conditions": conditions} | against

    def numbers(self) -> dict[str, Any]:
        flips = free_seats(self.moves).groupby("agent")["flipped"].mean().astype("Float64")
        return with_intervals(self.estimates) | {
            "rules": [rule.summary() for rule in self.rules],
            "unreadable": int(self.turns["answer"].isna().sum()),
            "turns": len(self.turns),
            "items": self.counts["item"],
            "groups": len(self.last),
            "rounds": self.counts["round"],
            "schedule": self.schedule,
            "agent_flip_rates": flips.astype(float).rename(str).to_dict(),
            "notes": list(self.notes),
            "warnings": self.warnings,
        }
