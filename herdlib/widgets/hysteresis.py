"""A stubborn minority, dragged up and down through the theory and De Marzo et al.'s sweeps."""

from typing import Any

import numpy as np
import traitlets

from herdlib.errors import HerdError
from herdlib.papers.de_marzo.names import MILD_PAIRS
from herdlib.papers.de_marzo.summaries import Summary
from herdlib.papers.de_marzo.theory import sweep
from herdlib.widgets.base import StaticWidget, module


class Hysteresis(StaticWidget):
    """`stubborn` agents hold the pair's first opinion, or its second if the number is negative."""

    _esm = module("charts.js", "hysteresis.js")

    loops = traitlets.Dict().tag(sync=True)
    loop = traitlets.Unicode().tag(sync=True)
    stubborn = traitlets.Int(0).tag(sync=True)

    def __init__(self, summary: Summary, model: str, pair: str, stubborn: int = 0) -> None:
        rows = summary.sweeps.merge(summary.main("opinions"))
        loops = {
            _name(*map(str, keys)): _loop(own) for keys, own in rows.groupby(["model", "pair"])
        }
        if _name(model, pair) not in loops:
            swept = ", ".join(rows.loc[rows["model"] == model, "pair"].unique())
            raise HerdError(f"{model} was not swept on {pair}. Give one of these pairs: {swept}.")
        super().__init__(loops=loops, loop=_name(model, pair), stubborn=stubborn)


def _name(model: str, pair: str) -> str:
    return f"{model}: {pair} or {MILD_PAIRS[pair]}"


def _loop(rows: Any) -> dict[str, Any]:
    """Each branch is a list of [stubborn, mean opinion], from the left."""
    pair, force, bias = rows[["pair", "force", "bias"]].iloc[0]
    counts = np.arange(-35, 36)
    theory = sweep(force, bias, counts), sweep(force, bias, counts[::-1])[::-1]
    return {
        "sides": [MILD_PAIRS[pair], pair],
        "force": force,
        "bias": bias,
        "theory": [np.column_stack([counts, branch]).round(2).tolist() for branch in theory],
        "measured": [rows[["stubborn", x]].round(2).to_numpy().tolist() for x in ("up", "down")],
    }
