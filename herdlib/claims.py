"""A paper's claim, our measurement of it, and a verdict computed from a stated rule."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import pandas as pd

from herdlib.measures import Estimate, at_chance, proportion
from herdlib.measures.intervals import SMALLEST_LOG_ODDS as SMALLEST_LOG_ODDS
from herdlib.measures.intervals import SMALLEST_SHARE as SMALLEST_SHARE
from herdlib.origin import Origin
from herdlib.studies.study import Hypothesis

Verdict = Literal["reproduced", "not reproduced", "inconclusive", "not testable here"]

# The smallest effect that matters is set by its unit, and is the same for every model and run.
SMALLEST_SHARE_PER_PEER = 0.01
SMALLEST_CORRELATION = 0.1
SMALLEST_BITS = 0.05  # of entropy: one panel in twenty splits evenly

EFFECT_RULE = (
    "An effect is what is left after its control. It is reproduced if our 95% interval lies wholly "
    "on the published side of zero, and our value reaches the smallest effect that matters. It is "
    "not reproduced if the whole interval falls short of that smallest effect, or takes in zero "
    "and falls short of the size published for the same benchmarks. Otherwise it is inconclusive, "
    "as a claim about knowledge is when the model answers that source no better than chance. A "
    "synthetic agent cannot test a claim about language models."
)
MAJORITY_RULE = (
    "A claim about runs is reproduced if the 95% interval for the share of runs that bear it out "
    "lies wholly above one half, not reproduced if it lies wholly below, and otherwise "
    "inconclusive."
)
LIMIT_RULE = (
    "A claim that two things agree is reproduced if the 95% interval for their gap lies wholly "
    "below the stated limit, not reproduced if it lies wholly above, and otherwise inconclusive."
)
FORMULA_RULE = (
    "A claim about the formula is computed, and is reproduced if the stated test holds. It says "
    "nothing about language models."
)
RECOUNT_RULE = "A claim about a paper's own numbers is reproduced if its printed values give it."
NO_REASONING = (
    "The result {} with the paper, but answers-only mode leaves out the reasoning that the claim "
    "is about."
)
NOT_A_MODEL = "A synthetic agent is not a language model."
AT_CHANCE = "Alone, the model is not clearly above chance on questions from this source."
TOO_FEW = "These answers are too few or too alike to measure it."


@dataclass(frozen=True)
class Claim:
    """One row of the ledger. `basis` names what our value was measured on."""

    id: str
    paper: str
    statement: str
    published: str
    ours: str
    verdict: Verdict
    rule: str
    basis: str
    note: str = ""
    smallest: float | None = None


def about_reasoning(claims: Iterable[Claim], mode: str) -> list[Claim]:
    """Claims about agents who reason. A run in answers-only mode cannot settle one."""
    results = {} if mode == "reasoned" else {"reproduced": "agrees", "not reproduced": "disagrees"}
    return [
        replace(claim, verdict="inconclusive", note=NO_REASONING.format(results[claim.verdict]))
        if claim.verdict in results
        else claim
        for claim in claims
    ]


def counting(text: str, noun: str) -> str:
    """The text with what it counts after each "n = 24"."""
    return re.sub(r"n = \d+(,\d{3})*", lambda n: f"{n[0]} {noun}".rstrip(), text)


@dataclass(frozen=True)
class Judge:
    """Makes the claims of one paper, from measurements of one origin."""

    paper: str
    origin: Origin

    def effect(
        self,
        id: str,
        statement: str,
        effect: Estimate,
        turns: pd.DataFrame | None,
        *,
        published: str,
        size: float | None = None,
        falls: bool = False,
        smallest: float = SMALLEST_SHARE,
        counts: str = "",
    ) -> Claim:
        """Apply EFFECT_RULE to a claim that `effect` is positive, or negative if it `falls`.

        `turns` show whether the model knows anything (see `all_alone`); give None for a claim that
        needs no knowledge. `size` is the published effect, if there is one. `counts` is what the
        effect's n counts, such as "questions".
        """
        sign = -1 if falls else 1
        low, high = sorted((sign * effect.low, sign * effect.high))
        verdict: Verdict
        if self.origin.kind == "synthetic":
            verdict, note = "not testable here", NOT_A_MODEL
        elif not (effect.n or effect.missing):
            verdict, note = "not testable here", "No question in this run is of the kind needed."
        elif turns is not None and at_chance(turns):
            verdict, note = "inconclusive", AT_CHANCE
        elif math.isnan(effect.low):
            verdict, note = "inconclusive", TOO_FEW
        elif high < 0:
            verdict, note = "not reproduced", "The effect runs the other way."
        elif high < smallest:
            verdict, note = "not reproduced", "Any effect is too small to matter."
        elif low > 0 and sign * effect.value >= smallest:
            verdict, note = "reproduced", ""
        elif low > 0:
            verdict, note = "inconclusive", "There is an effect, but it may be too small to matter."
        elif size is not None and high < abs(size):
            verdict, note = "not reproduced", "Any effect is smaller than the published one."
        else:
            verdict, note = "inconclusive", "The interval takes in zero."
        ours, basis = counting(format(effect, "+.3f"), counts), str(self.origin)
        return Claim(
            id, self.paper, statement, published, ours, verdict, EFFECT_RULE, basis, note, smallest
        )

    def agreement(
        self,
        id: str,
        statement: str,
        gap: Estimate,
        *,
        limit: float,
        published: str,
        turns: pd.DataFrame | None = None,
        counts: str = "",
    ) -> Claim:
        """Apply LIMIT_RULE to a claim that `gap` is under `limit`."""
        verdict: Verdict
        if self.origin.kind == "synthetic":
            verdict, note = "not testable here", NOT_A_MODEL
        elif turns is not None and at_chance(turns):
            verdict, note = "inconclusive", AT_CHANCE
        elif math.isnan(gap.low):
            verdict, note = "inconclusive", TOO_FEW
        elif gap.low <= limit <= gap.high:
            verdict, note = "inconclusive", "The interval takes in the limit."
        else:
            verdict, note = "reproduced" if gap.high < limit else "not reproduced", ""
        ours = counting(f"a gap of {gap:.3f}, against a limit of {limit:g}", counts)
        basis = str(self.origin)
        return Claim(
            id, self.paper, statement, published, ours, verdict, LIMIT_RULE, basis, note, limit
        )

    def hypothesis(self, planned: Hypothesis, outcomes: pd.DataFrame) -> Claim:
        """The verdict on a planned study's hypothesis, from its table of outcomes."""
        id, statement, effect = planned.id, planned.statement, planned.effect(outcomes)
        size, smallest = planned.published, planned.smallest
        published = "" if size is None else f"{size:+.3f}"
        if planned.alike:
            return self.agreement(id, statement, effect.size, limit=smallest, published=published)
        return self.effect(
            id, statement, effect, None, published=published, size=size, smallest=smallest
        )

    def formula(self, id: str, statement: str, holds: Any, *, published: str, ours: str) -> Claim:
        """Apply FORMULA_RULE, or RECOUNT_RULE to published values. `ours` is what was computed."""
        verdict: Verdict = "reproduced" if holds else "not reproduced"
        rule = RECOUNT_RULE if self.origin.kind == "published" else FORMULA_RULE
        return Claim(id, self.paper, statement, published, ours, verdict, rule, str(self.origin))

    def untestable(self, id: str, statement: str, *, published: str, why: str) -> Claim:
        return Claim(
            id, self.paper, statement, published, "not measured", "not testable here", "",
            str(self.origin), why,
        )  # fmt: skip

    def most_runs(
        self,
        id: str,
        statement: str,
        outcomes: Any,
        *,
        published: str,
        test: str,
        as_published: bool = True,
    ) -> Claim:
        """Apply MAJORITY_RULE to one yes or no for each run. `test` says what a yes means.

        A run whose settings are not `as_published` cannot test the claim.
        """
        share = proportion(int(sum(outcomes)), len(outcomes))
        verdict: Verdict = (
            "reproduced"
            if share.low > 0.5
            else "not reproduced"
            if share.high < 0.5
            else "inconclusive"
        )
        ours, note = counting(f"{share:.0%} of runs {test}", "runs"), ""
        if not as_published:
            verdict, note = "not testable here", "This run's settings are not the published ones."
        return Claim(
            id,
            self.paper,
            statement,
            published,
            ours,
            verdict,
            MAJORITY_RULE,
            str(self.origin),
            note,
        )
