"""A planned study, and the hypotheses that it is to decide."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from herdlib.measures import Estimate, gap
from herdlib.measures.intervals import SMALLEST_SHARE
from herdlib.models import Model
from herdlib.questions import Question


@dataclass(frozen=True)
class Hypothesis:
    """That `column` is higher in the condition `first` than in `second`, by at least `smallest`.

    If they are `alike`, it is that the two differ by less. `published` is a source's own effect.
    """

    id: str
    statement: str
    column: str
    first: str
    second: str
    smallest: float = SMALLEST_SHARE
    published: float | None = None
    alike: bool = False

    def effect(self, outcomes: pd.DataFrame) -> Estimate:
        one, other = (outcomes[outcomes["condition"] == c] for c in (self.first, self.second))
        return gap(one, other, self.column)


@dataclass(frozen=True)
class Study:
    """`outcomes` runs the design on questions of one source, and its docstring describes it.

    It returns a table with `condition`, `item` and the hypotheses' columns. The study takes a
    seeded sample of up to `questions` from each source.
    """

    outcomes: Callable[[Model, Sequence[Question]], pd.DataFrame]
    sources: Sequence[str]
    questions: int
    hypotheses: Sequence[Hypothesis]
