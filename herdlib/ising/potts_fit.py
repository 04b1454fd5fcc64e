"""The rule with many options, as the choice model fits it to debates in which all hear all."""

from dataclasses import dataclass

import pandas as pd

from herdlib.ising.potts import Weights
from herdlib.measures.choices import USUAL_TERMS, ChoiceFit, fit_choice_model
from herdlib.measures.intervals import Estimate

FEWEST_ITEMS, FEWEST_DISPUTES = 10, 20


@dataclass(frozen=True, eq=False)
class PottsFit:
    """The rule has no `weights` to simulate, and its `terms` no values, if the debates are too few
    or too calm to tell four terms apart."""

    choices: ChoiceFit

    @property
    def weights(self) -> Weights | None:
        items = self.choices.debates.turns["item"].nunique()
        enough = items >= FEWEST_ITEMS and self.choices.disputes >= FEWEST_DISPUTES
        return Weights(*self.choices.weights.tolist()) if enough else None

    @property
    def terms(self) -> dict[str, Estimate]:
        terms = self.choices.terms
        return terms if self.weights else {name: Estimate(n=x.n) for name, x in terms.items()}

    @property
    def conformity(self) -> Estimate:
        return self.terms["peer"].times(0.5)


def fit_potts(turns: pd.DataFrame, without: tuple[str, ...] = ()) -> PottsFit:
    """First answers must have been given alone. The terms named in `without` are held at 0."""
    terms = {name: spread for name, spread in USUAL_TERMS.items() if name not in without}
    return PottsFit(fit_choice_model(turns, terms))
