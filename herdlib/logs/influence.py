"""The pull of peers in a log with no control, where it can be told from a view that they share.

Agents who share a view of an item give each other's answers without listening, and a plain fit
counts that as conformity.
"""

from dataclasses import replace

import pandas as pd

from herdlib.logs.speaking import peers_heard
from herdlib.measures.choices import ChoiceFit, fit_choice_model
from herdlib.measures.intervals import Estimate
from herdlib.measures.turns import KEY, RUN, free_seats

MOST_RIVALS, MOST_SEATS = 4, 10


def influence(turns: pd.DataFrame, plain: ChoiceFit) -> dict[str, Estimate]:
    """The weights `peer` and `own`, for agents who answer together. `plain` is the turns' fit."""
    found = {name: plain.terms[name] for name in ("peer", "own")}
    items = plain.debates.turns["item"].unique()
    if len(items) == 1 or pd.isna(found["peer"].value):  # one item has a bias of its own
        return found
    turns = turns[turns["item"].isin(items)]
    first = free_seats(turns[turns["round"] == 0])[[*KEY, "answer", "gold"]]
    if (fit := _against_other_trials(turns, first)) and pd.notna(fit.terms["peer"].value):
        return {name: fit.terms[name] for name in found}
    # A placebo: first answers were given alone, so whatever seems to pull on them is shared.
    first = first.groupby(RUN, sort=False).head(MOST_SEATS)
    shared = fit_choice_model(first.assign(schedule="in turn", peers=peers_heard(first)))
    if not (placebo := shared.terms["peer"]).low <= 0 <= placebo.high:
        return dict.fromkeys(found, Estimate())
    return found | {"peer": replace(found["peer"], low=found["peer"].low - max(placebo.value, 0))}


def _against_other_trials(turns: pd.DataFrame, first: pd.DataFrame) -> ChoiceFit | None:
    """An agent's first answers in an item's other trials are a control, unless a gold that moves
    shows that the options were shuffled."""
    debates = first.drop_duplicates(RUN)[[*RUN, "gold"]]
    cases = debates.groupby(["condition", "item"], sort=False)
    if cases["trial"].size().median() < 2 or cases["gold"].nunique().max() > 1:
        return None
    debates = debates[RUN].assign(
        debate=range(len(debates)), place=cases.cumcount(), trials=cases["trial"].transform("size")
    )
    debates = debates[debates["trials"] > 1]
    given = first.merge(debates[[*RUN, "place"]]).drop(columns="trial")
    others = pd.concat(
        debates.assign(place=(debates["place"] + step) % debates["trials"])[
            debates["trials"] > step
        ]
        for step in range(1, MOST_RIVALS + 1)
    )
    control, turns = (
        x.assign(trial=x["debate"]) for x in (others.merge(given), turns.merge(debates))
    )
    return fit_choice_model(turns, control=control)
