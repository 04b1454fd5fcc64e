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

Verdict = Literal[
    "reproduced", "real but small", "not reproduced", "inconclusive", "not testable here"
]

# The smallest effect that matters is set by its unit, and is the same for every model and run.
SMALLEST_SHARE_PER_PEER = 0.01
SMALLEST_CORRELATION = 0.1

EFFECT_RULE = (
    "An effect is what is left after its control. If our 95% interval lies wholly on the published "
    "side of zero, it is reproduced, or real but small if our value is under the smallest effect "
    "that matters. Failing that, it is not reproduced if the whole interval falls short of that "
    "smallest effect or of the published size, but never while the published size lies in our "
    "interval. Otherwise it is inconclusive, as a claim about knowledge is when the model answers "
    "no better than chance, and as a failed or small effect is when a ceiling left no room for one "
    "that matters. A synthetic agent cannot test a claim about language models."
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
    smallest: float | None = None  # the rule's threshold: the smallest effect, or the limit
    model: str = ""
    figure: str | None = None  # the name of the figure or table that shows it


def about_reasoning(claims: Iterable[Claim], mode: str) -> list[Claim]:
    """Claims about agents who reason. A run in answers-only mode cannot settle one."""
    agrees = {"reproduced": "agrees", "real but small": "agrees", "not reproduced": "disagrees"}
    results = {} if mode == "reasoned" else agrees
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
        room: float = math.inf,
        counts: str = "",
        figure: str | None = None,
    ) -> Claim:
        """Apply EFFECT_RULE to a claim that `effect` is positive, or negative if it `falls`.

        `turns` show whether the model knows anything (see `all_alone`); give None for a claim that
        needs no knowledge. `size` is the published effect, if there is one. `room` is the most that
        a ceiling lets the effect be. `counts` is what the effect's n counts, such as "questions".
        `figure` names the figure or table that shows it.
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
        elif room < smallest and not (low > 0 and sign * effect.value >= smallest):
            verdict, note = "inconclusive", f"A ceiling left room for only {room:.3f}."
        elif low > 0:
            verdict, note = (
                "reproduced" if sign * effect.value >= smallest else "real but small",
                "",
            )
        elif size is not None and low <= abs(size) <= high:
            verdict, note = "inconclusive", "The interval takes in zero and the published size."
        elif high < 0:
            verdict, note = "not reproduced", "The effect runs the other way."
        elif high < smallest:
            verdict, note = "not reproduced", "Any effect is too small to matter."
        elif size is not None and high < abs(size):
            verdict, note = "not reproduced", f"Any effect is under the published {abs(size):.3g}."
        else:
            verdict, note = "inconclusive", "The interval takes in zero."
        ours = counting(format(effect, "+.3f"), counts)
        return self._claim(
            id, statement, published, ours, verdict, EFFECT_RULE, figure, note, smallest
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
        figure: str | None = None,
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
        return self._claim(id, statement, published, ours, verdict, LIMIT_RULE, figure, note, limit)

    def hypothesis(
        self,
        planned: Hypothesis,
        outcomes: pd.DataFrame,
        turns: pd.DataFrame | None = None,
        *,
        figure: str | None = None,
    ) -> Claim:
        """The verdict on a planned study's hypothesis, from its table of outcomes.

        `turns` are as in `effect`.
        """
        id, statement, effect = planned.id, planned.statement, planned.effect(outcomes)
        size, smallest = planned.published, planned.smallest
        stated = "no size is given" if size is None else f"{size:+.3f}"
        published = f"{stated}; our test was planned before the recording"
        told: Any = {"published": published, "figure": figure, "counts": "questions"}
        if planned.alike:
            return self.agreement(id, statement, effect.size, limit=smallest, turns=turns, **told)
        return self.effect(id, statement, effect, turns, size=size, smallest=smallest, **told)

    def formula(
        self,
        id: str,
        statement: str,
        holds: Any,
        *,
        published: str,
        ours: str,
        test: str = "",
        figure: str | None = None,
    ) -> Claim:
        """Apply FORMULA_RULE, or RECOUNT_RULE to published values.

        `ours` is what was computed, and `test` says when the claim `holds`, with any threshold.
        """
        verdict: Verdict = "reproduced" if holds else "not reproduced"
        rule = RECOUNT_RULE if self.origin.kind == "published" else FORMULA_RULE
        note = f"The test: {test}." if test else ""
        return self._claim(id, statement, published, ours, verdict, rule, figure, note)

    def untestable(self, id: str, statement: str, *, published: str, why: str) -> Claim:
        verdict: Verdict = "not testable here"
        return self._claim(id, statement, published, "not measured", verdict, "", None, why)

    def most_runs(
        self,
        id: str,
        statement: str,
        outcomes: Any,
        *,
        published: str,
        test: str,
        as_published: bool = True,
        figure: str | None = None,
    ) -> Claim:
        """Apply MAJORITY_RULE to one yes or no for each run. `test` says what a yes means.

        A run whose settings are not `as_published` cannot test the claim.
        """
        share = proportion(int(sum(outcomes)), len(outcomes))
        verdict: Verdict
        if not as_published:
            verdict, note = "not testable here", "This run's settings are not the published ones."
        elif share.low > 0.5 or share.high < 0.5:
            verdict, note = "reproduced" if share.low > 0.5 else "not reproduced", ""
        else:
            verdict, note = "inconclusive", "The interval takes in one half."
        ours = counting(f"{share:.0%} of runs {test}", "runs")
        return self._claim(id, statement, published, ours, verdict, MAJORITY_RULE, figure, note)

    def _claim(
        self,
        id: str,
        statement: str,
        published: str,
        ours: str,
        verdict: Verdict,
        rule: str,
        figure: str | None,
        note: str,
        smallest: float | None = None,
    ) -> Claim:
        basis, model = str(self.origin), self.origin.model
        return Claim(
            id, self.paper, statement, published, ours, verdict, rule, basis, note, smallest,
            model, figure,
        )  # fmt: skip
