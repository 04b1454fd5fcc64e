"""How two conditions differ, or one run from an earlier one."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from herdlib.measures import Estimate
from herdlib.measures.estimates import paired_gap

CONTROLS = "control", "baseline", "alone", "solo", "silent", "before", "no", "without", "none"
ENOUGH_PAIRS = 5


class Side(Protocol):
    """`means` has a row for each `unit` (item, trial or agent) and a column for each measure."""

    @property
    def unit(self) -> str: ...
    @property
    def means(self) -> Mapping[str, "pd.Series[float]"]: ...
    @property
    def estimates(self) -> Mapping[str, Estimate]: ...


@dataclass(frozen=True)
class Comparison:
    """Each measure minus its value in the side named `against`.

    `pairs` is the number of units that both sides have. If it is 0, the sides were compared as two
    independent samples.
    """

    against: str
    unit: str
    pairs: int
    differences: dict[str, Estimate]

    @property
    def method(self) -> str:
        if self.pairs:
            return f"paired on {self.pairs:,} {self.unit}{'' if self.pairs == 1 else 's'}"
        return f"by {self.unit}" if self.unit == "agent" else f"not paired by {self.unit}"

    def summary(self) -> dict[str, Any]:
        about = {"against": self.against, "unit": self.unit, "pairs": self.pairs}
        return with_intervals(self.differences) | about


def with_intervals(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    """As `--json` has them: each value under its name, and all the `intervals` together."""
    intervals = {name: [found.low, found.high] for name, found in estimates.items()}
    return {name: found.value for name, found in estimates.items()} | {"intervals": intervals}


def baseline_of(names: Sequence[str]) -> str:
    """The condition that is named like a control, or else the first."""
    controls = (x for word in CONTROLS for x in names if word in re.findall("[a-z]+", x.lower()))
    return next(controls, next(iter(names), ""))


def compare(new: Side, old: Side, against: str) -> Comparison:
    unit = new.unit if new.unit == old.unit else "item"
    differences, pairs = {}, 0
    for name, estimate in new.estimates.items():
        has_means = new.unit == old.unit and name in new.means and name in old.means
        if has_means and (shared := _pairs(new.means[name].index, old.means[name].index, unit)):
            differences[name] = paired(new.means[name], old.means[name])
            pairs = max(pairs, shared * (new.means[name].index.name == unit))
        else:
            differences[name] = _unpaired(estimate, old.estimates.get(name, Estimate()))
    return Comparison(against, unit, pairs, differences)


def paired(new: "pd.Series[float]", old: "pd.Series[float]") -> Estimate:
    """The mean difference over the units that both have."""
    are_shares = all(((x.to_numpy() >= 0) & (x.to_numpy() <= 1)).all() for x in (new, old))
    found = paired_gap(new, old, are_shares)
    return found if found.n > 1 else Estimate(found.value, n=found.n)


def _pairs(new: "pd.Index[Any]", old: "pd.Index[Any]", unit: str) -> int:
    """A few students who turn up in both halves of a room do not make it a paired design."""
    shared = len(new.intersection(old))
    enough = 2 * shared >= min(len(new), len(old))
    return shared if enough or (unit == "item" and shared >= ENOUGH_PAIRS) else 0


def _unpaired(new: Estimate, old: Estimate) -> Estimate:
    """Newcombe's (1998) interval, made of the two sides' own."""
    if math.isnan(value := new.value - old.value):
        return Estimate()
    below = math.hypot(new.value - new.low, old.high - old.value)
    above = math.hypot(new.high - new.value, old.value - old.low)
    return Estimate(value, value - below, value + above, new.n + old.n)
