"""A measure summed up for each item, from which its rate and its paired differences follow."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from herdlib.measures.intervals import Estimate, clustered_proportion, mean


class Totals(NamedTuple):
    """For each unit, such as an item, that has any values: their mean, sum and number."""

    means: "pd.Series[float]"
    sums: Any
    counts: Any

    @classmethod
    def of(cls, columns: Mapping[str, Any], units: "pd.Series[Any]") -> dict[str, "Totals"]:
        """Each column has a value, or a missing one, for each entry of `units`."""
        place, names = pd.factorize(units, sort=True)
        found = {}
        for name, column in columns.items():
            values = column.to_numpy(float, na_value=np.nan)
            known = ~np.isnan(values)
            sums, counts = (np.bincount(place[known], x, len(names)) for x in (values[known], None))
            has_any = counts > 0
            index, sums, counts = names[has_any].rename(units.name), sums[has_any], counts[has_any]
            found[name] = cls(pd.Series(sums / counts, index), sums, counts)
        return found

    @property
    def value(self) -> float:
        """The mean over all the values."""
        return float(self.sums.sum() / self.counts.sum()) if len(self.counts) else np.nan

    @property
    def rate(self) -> Estimate:
        return clustered_proportion(self.sums, self.counts)

    @property
    def mean(self) -> Estimate:
        """Of values that are no shares, with the width of interval that the units allow."""
        value, spread = self.value, mean(self.means)
        half = spread.high - spread.value
        return Estimate(value, value - half, value + half, int(self.counts.sum()))
