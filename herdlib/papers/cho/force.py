"""The force of the peers in Cho et al.'s design. This analysis is the book's own."""

import pandas as pd

from herdlib import measures
from herdlib.papers.de_marzo.theory import fit_curve


def listed_force(turns: pd.DataFrame) -> measures.Estimate:
    """The median over questions, in the List format, fitted as De Marzo et al. fit an opinion.

    A question's curve is the chance of the dissenters' option against the agent's first. One that
    never crosses one half shows little of its force, and is left out.
    """
    rows = measures.with_changes(turns[turns["format"] == "list"]).dropna(subset="before")
    points = []
    for turn in rows.to_dict("records"):
        first, chances = int(turn["before"]), turn["probabilities"]
        second = next((peer for peer in turn["peers"] if peer not in (first, None)), None)
        if second is not None and (both := chances[first] + chances[second]):
            m = (turn["disagree"] - turn["agree"]) / len(turn["peers"])
            points.append((turn["item"], m, chances[second] / both))
    curves = pd.DataFrame(points, columns=["item", "m", "share"]).groupby("item")
    return measures.median([
        fit_curve(curve["m"], curve["share"], 1).force.value
        for _, curve in curves
        if curve["share"].min() < 0.5 < curve["share"].max()
    ])  # fmt: skip
