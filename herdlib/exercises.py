"""Checks for the exercises in which a student writes a function.

A check calls the function on a few cases, simplest first. Each case brings in one more part of the
model, so the first one to fail says which part is wrong.
"""

import math
import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from herdlib import ising, show
from herdlib.base.checking import unknown

RUNS = 600
STANDARD_ERRORS = 4.5  # a right simulation misses one case about once in 150,000 tries
ROUNDING = 1e-3

Answer = Callable[..., Any]


class _ShapeError(Exception):
    """The function returned the wrong kind of thing. The message says what is wanted."""


@dataclass(frozen=True)
class Case:
    """One number from the student's function. `slips` are wrong values whose cause is known."""

    what: str
    found: float
    right: float
    hint: str
    slips: tuple[tuple[float, str], ...] = ()
    tolerance: float = ROUNDING

    def fault(self) -> str | None:
        if abs(self.found - self.right) <= self.tolerance:
            return None
        known = (why for value, why in self.slips if abs(self.found - value) <= self.tolerance)
        hint = next(known, self.hint)
        return f"{self.what} should be {self.right:z.3g}, and yours is {self.found:z.3g}. {hint}"


def check(name: str, defined: Mapping[str, Any]) -> None:
    """Say whether the function `name` is right. Give `globals()` as `defined`.

    A missing or broken answer is reported, and stops nothing.
    """
    if name not in EXERCISES:
        raise unknown("exercise", name, EXERCISES)
    if not callable(defined.get(name)):
        show.say(f"Not answered yet. Define {name} above, run that cell, and run this one again.")
    elif fault := first_fault(name, defined[name]):
        show.warn(f"Not yet. {fault}")
    else:
        show.say(f"Right: {name} passes every case.")


def first_fault(name: str, answer: Answer) -> str | None:
    try:
        return next(filter(None, map(Case.fault, EXERCISES[name](answer))), None)
    except _ShapeError as error:
        return str(error)
    except Exception as error:  # it is the student's code, so it may be anything
        return f"Calling {name} raised {type(error).__name__}: {error}"


def _numbers(result: Any, shape: tuple[int, ...], wanted: str) -> Any:
    try:
        values = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        values = np.asarray(math.nan)
    if values.shape != shape or not np.isfinite(values).all():
        raise _ShapeError(f"Return {wanted}. Yours returned {reprlib.repr(result)}.")
    return values


def _fit_line(answer: Answer) -> Iterator[Case]:
    def cases(sums: list[int], odds: list[float], hint: str, *slips: Any) -> Iterator[Case]:
        result = answer(np.array(sums), np.array(odds, dtype=float))
        found = _numbers(result, (2,), "two numbers: the conformity, and then the bias")
        slope, height = np.polyfit(sums, odds, 1)
        given = f"For the sums {sums} and the log-odds {odds}, the"
        yield Case(f"{given} conformity", found[0], slope / 2, hint, slips)
        yield Case(f"{given} bias", found[1], height, hint)

    yield from cases(
        [-3, -1, 1, 3],
        [-1.1, -0.1, 0.9, 1.9],
        "They lie on a line, whose slope is twice the conformity and whose height is the bias.",
        (0.5, "That is the slope. The slope is twice the conformity."),
        (0.4, "That is the bias. Return the conformity first."),
    )
    yield from cases(
        [1, 3, 5],
        [-0.2, 0.6, 1.4],
        "These sums do not average 0. Take the means off before you find the slope, and give the "
        "line's height where the sum is 0.",
    )
    yield from cases(
        [-5, -1, -1, 1, 3, 5],
        [2.0, 1.5, 0.3, 0.2, -2.0, -1.0],
        "These points are scattered, and they fall. Use least squares, on all of them.",
    )


def _chance_of_dogs(answer: Answer) -> Iterator[Case]:
    def case(peer_sum: int, conformity: float, bias: float, heat: float, hint: str) -> Case:
        given = peer_sum, conformity, bias, heat
        found = float(_numbers(answer(*given), (), "one number: the chance of dogs"))
        lean = ising.expected_opinion(peer_sum, conformity=conformity, bias=bias, temperature=heat)
        right = (1 + float(lean)) / 2
        slips = ((1 - right, "That is the chance of cats. Check the sign in the exponent."),)
        return Case(f"chance_of_dogs{given}", found, right, hint, slips)

    yield case(0, 0.25, 0, 1, "Return a chance: log-odds of x are a chance of 1 / (1 + e^-x).")
    yield case(3, 0.25, 0, 1, "The peers add 2 × conformity × peer_sum to the log-odds.")
    yield case(0, 0.25, 0.6, 1, "The bias is added to the log-odds once, and is not halved.")
    yield case(3, 0.25, 0, 0.5, "Divide the log-odds by the temperature.")
    yield case(0, 0.25, 0.6, 0.5, "The temperature divides the bias too.")
    yield case(-4, 0.4, 0.2, 1.7, "The peers and the bias can pull against each other.")


def _debate(answer: Answer) -> Iterator[Case]:
    rng = np.random.default_rng(0)

    def case(given: tuple[int, float, float, float, int], hint: str, *slips: Any) -> Iterator[Case]:
        """Many debates against the exact chain, on their mean opinion and their consensus."""
        agents, conformity, bias, heat, rounds = given
        wanted = f"the final opinions of all {agents} agents, each +1 or -1"
        ends = np.array([_numbers(answer(*given, rng), (agents,), wanted) for _ in range(RUNS)])
        if strange := set(ends.ravel().tolist()) - {-1, 1}:
            raise _ShapeError(f"Return {wanted}. One of yours is {min(strange):g}.")
        rule = {"conformity": conformity, "bias": bias, "temperature": heat}
        split = ising.final_split([ising.ising_kind(agents, peers=agents - 1, **rule)], rounds)
        opinions, found = np.linspace(-1, 1, agents + 1), ends.mean(axis=1)
        for measure, of in [("opinion", np.positive), ("consensus", np.abs)]:
            right = float(split @ of(opinions))
            error = math.sqrt(split @ (of(opinions) - right) ** 2 / RUNS)
            what = f"Over {RUNS} calls of debate({', '.join(map(str, given))}, rng), the mean"
            known = slips if measure == "consensus" else ()
            yield Case(
                f"{what} {measure}", of(found).mean(), right, hint, known, STANDARD_ERRORS * error
            )

    alone = "In round 0 nobody is heard: each agent makes its own draw, with a peer sum of 0."
    yield from case((9, 0, 0.5, 0.5, 0), alone)
    yield from case((9, 1, 0, 1, 0), f"{alone} With rounds = 0, stop there.")
    yield from case((9, 0, 0.5, 0.5, 1), "In every round, each agent draws anew from its chance.")
    yield from case(
        (2, 1, 0, 0.1, 1),
        "Two cold agents should each copy what the other said last round.",
        (1, "The second agent heard the first one's new answer. Use last round's for both."),
        (0.75, "An agent hears itself. Take its own opinion out of the sum."),
    )
    heard = "Each round, an agent hears the sum of all the others' last opinions, not their mean."
    yield from case((9, 0.12, 0, 0.5, 1), f"{heard} Round 0 does not count toward rounds.")
    yield from case((9, 0.15, 0.2, 0.8, 6), "Each round starts from the one before.")


EXERCISES: dict[str, Callable[[Answer], Iterator[Case]]] = {
    "fit_line": _fit_line,
    "chance_of_dogs": _chance_of_dogs,
    "debate": _debate,
}
