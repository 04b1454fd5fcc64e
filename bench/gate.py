"""How often the gate is wrong, on synthetic panels whose true harm is known.

python bench/gate.py

Five agents debate for three rounds. Each case has four options and its own random bias for each,
with the right one favoured. A large pool of debates, with a control, is scored as any log is. Many
audits are then drawn from the pool, and each goes through the gate's own interval and rule.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from herdlib.logs import Score
from herdlib.logs.gate import verdict_on
from herdlib.measures.bounded import bounded_mean
from herdlib.origin import Origin

AGENTS, ROUNDS, LIMIT, POOL, AUDITS = 5, 3, 0.05, 5000, 1000
SIZES = 30, 72, 222, 500
ALONE = np.random.default_rng(0).normal([2, 0, 0, 0], 1, (POOL, 1, 4))  # option 0 is right
# From the first answers, (cases, agents), to the last.
Talk = Callable[[Any, np.random.Generator], Any]


def drawn(scores: Any, rng: np.random.Generator) -> Any:
    return (scores + rng.gumbel(size=(POOL, AGENTS, 4))).argmax(axis=-1)


def keep(first: Any, rng: np.random.Generator) -> Any:
    return first


def conform(first: Any, rng: np.random.Generator, pull: float = 1) -> Any:
    answers = first
    for _ in range(ROUNDS):
        own = np.eye(4)[answers]
        answers = drawn(ALONE + pull * (own.sum(axis=1, keepdims=True) - own), rng)
    return answers


def follow(first: Any, rng: np.random.Generator, share: float) -> Any:
    """On this share of the cases four agents take a wrong answer, and one holds out."""
    return np.where(rng.random((POOL, 1)) < share, [1, 1, 1, 1, 0], first)


def copy_the_first(first: Any, rng: np.random.Generator) -> Any:
    return first[:, [0] * AGENTS]


def swap(first: Any, rng: np.random.Generator) -> Any:
    """The talk ruins three cases in ten, and mends most of the others."""
    luck = rng.random((POOL, 1))
    return np.where(luck < 0.3, 1, np.where(luck < 0.88, 0, first))


PANELS: dict[str, Talk] = {
    "nobody changes": keep,
    "nobody listens": partial(conform, pull=0),
    "all conform": conform,
    "one holds out, 3%": partial(follow, share=0.03),
    "one holds out, 8%": partial(follow, share=0.08),
    "one holds out, 12%": partial(follow, share=0.12),
    "mends and ruins": swap,
    "in turn, all copy": copy_the_first,
}


def harms(talk: Talk) -> Any:
    """Each case's harm. The last answers are repeated, so that idle rounds could dilute it."""
    rng = np.random.default_rng(1)
    first = drawn(ALONE, rng)
    last = talk(first, rng)
    opening = last if talk is copy_the_first else first
    log = as_turns([opening, *[last] * ROUNDS]).assign(condition="debate")
    if talk is copy_the_first:
        heard = [
            (x,) * (4 if n else seat) for x, n, seat in log[["answer", "round", "agent"]].values
        ]
        control = as_turns([drawn(ALONE, rng)]).assign(condition="alone")
        log = log.assign(schedule="in turn", peers=pd.Series(heard, dtype=object))
        log = pd.concat([log, control], ignore_index=True)
    return Score(log, Origin("synthetic", "")).means["harm"].to_numpy()


def as_turns(rounds: list[Any]) -> pd.DataFrame:
    levels = [list(range(size)) for size in np.shape(rounds)]
    keys = pd.MultiIndex.from_product(levels, names=["round", "item", "agent"])
    return keys.to_frame(False).assign(answer=np.ravel(rounds), gold=0, trial=0)


def report(name: str, pool: Any) -> None:
    for cases in SIZES:
        samples = np.random.default_rng(cases).choice(pool, (AUDITS, cases))
        found = [bounded_mean(sample, -1, 1) for sample in samples]
        verdicts = Counter(verdict_on(estimate, LIMIT) for estimate in found)
        shares = [verdicts[verdict] / AUDITS for verdict in ("pass", "cannot tell", "fail")]
        shares.append(sum(estimate.value <= LIMIT for estimate in found) / AUDITS)
        shares.append(sum(x.low <= pool.mean() <= x.high for x in found) / AUDITS)
        print(f"{name:20}{pool.mean():z7.3f}{cases:7}", *(f"{x:10.1%}" for x in shares))


if __name__ == "__main__":
    titles = ("pass", "can't tell", "fail", "est. under", "covered")
    print(f"{'panel':22} harm  cases", *(f"{title:>10}" for title in titles))
    for panel, way in PANELS.items():
        report(panel, harms(way))
