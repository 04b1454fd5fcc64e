"""Conformity times peers, for one large group that plays a few questions with two options."""

import pandas as pd

from herdlib.measures.choices import fit_choice_model
from herdlib.measures.intervals import Estimate
from herdlib.measures.turns import GROUP, KEY

PRIOR_SPREAD = 3


def class_conformity(turns: pd.DataFrame, cluster: str = "agent") -> tuple[Estimate, Estimate]:
    """Conformity, and conformity times peers. Both are in units of the temperature, so a large
    group locks in if the second is above 1.

    The choice model has a bias for each question, which the first answers help to fix: a few later
    tallies cannot tell it from the peers' pull. The prior is on the product, since a class that all
    falls into line would give an infinite fit. A question is left out unless two answers make up
    nine tenths of its answers.
    """
    kept = []
    for _, rows in turns.groupby("item"):
        shares = rows["answer"].value_counts(normalize=True)
        if len(shares) > 1 and shares.iloc[:2].sum() >= 0.9:
            kept.append(rows.loc[rows["answer"].isin(shares.index[:2]), [*KEY, "answer"]])
    given = pd.concat(kept).assign(gold=None) if kept else turns[:0]
    later = given[GROUP].assign(round=given["round"] - 1)
    peers = float(later.merge(given.groupby(GROUP).size().reset_index(name="n"))["n"].mean()) - 1
    if not peers > 0:
        return Estimate(), Estimate()
    terms = {"peer": 2 * PRIOR_SPREAD / peers, "own": PRIOR_SPREAD, "item": PRIOR_SPREAD}
    conformity = fit_choice_model(given, terms, cluster=cluster).conformity
    return conformity, conformity.times(peers)
