"""Cho et al.'s section 3 in log-odds: how sure an agent was, and how hard one peer pulls."""

import math
from typing import Any

import pandas as pd


def with_pull(dissent: pd.DataFrame, control: pd.DataFrame) -> pd.DataFrame:
    """Scored turns with one peer, and two more columns. A chance of 0 or none leaves them missing.

    `lead`  the log-odds of the agent's first answer over the peer's, when it was alone
    `pull`  how far the peer moves those log-odds its way, beyond the turns of the `control`
    """
    unmoved = dict(zip(control["item"], control["probabilities"], strict=True))
    columns = dissent[["item", "probabilities", "peers", "before"]].itertuples(index=False)
    pull = [
        _log_odds(chances, peer, first) - _log_odds(unmoved.get(item), peer, first)
        for item, chances, (peer,), first in columns
    ]
    pairs = zip(dissent["self_confidence"], dissent["peer_confidence"], strict=True)
    lead = [_log_odds(pair, 0, 1) for pair in pairs]
    return dissent.assign(lead=lead, pull=pull).astype({"lead": float, "pull": float})


def _log_odds(chances: Any, option: int, other: int) -> float:
    known = isinstance(chances, tuple) and chances[option] > 0 and chances[other] > 0
    return math.log(chances[option] / chances[other]) if known else math.nan
