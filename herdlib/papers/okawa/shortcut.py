"""A test of "read once, sample here": debates in which a server does all of its own sampling."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from herdlib import measures
from herdlib.experiments.debate import Debate, Order
from herdlib.experiments.loop import run
from herdlib.experiments.prediction import Responses, chance_of_first
from herdlib.models import Model
from herdlib.questions import Question
from herdlib.sampling import Decoding

SERVER_RECORDING = "debates-on-a-server"
AGENTS, ROUNDS, QUESTIONS, TRIALS = 3, 2, 2, 4
# Temperatures, and logit biases on the letter A. The recorded model leans to B, so these bring its
# chances toward the middle, where a wrong prediction shows.
SETTINGS = list(product((0.6, 1.0), (1.0, 2.5)))
ORDERS: tuple[Order, ...] = ("written", "reversed")


def sampled_debates(server: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """The turns of small debates at each setting, with each option first. A turn is one call."""
    tables = []
    # Each gets its own seed, so that no two turns share a random draw.
    for seed, ((temperature, bias), order) in enumerate(product(SETTINGS, ORDERS)):
        turns = run(
            server, questions[:QUESTIONS], {f"debate {seed}": Debate(order=order, terse=True)},
            agents=AGENTS, rounds=ROUNDS, trials=TRIALS, reply_tokens=1, seed=seed,
            decoding=_decoding(temperature, bias, order),
        )  # fmt: skip
        tables.append(turns.assign(temperature=temperature, bias=bias))
    return pd.concat(tables, ignore_index=True)


def check_turns(turns: pd.DataFrame, responses: Responses) -> tuple[pd.DataFrame, float]:
    """The calibration of each turn of `sampled_debates` against its reading, and the test's p.

    `responses` are to two peers. A turn with an unreadable peer has no reading, and is left out.
    """
    readings = {
        (response.question.item, response.debate.order, answers): reading
        for response in responses.each
        for answers, reading in {(): response.alone, **response.readings}.items()
    }
    chances = [
        chance_of_first(readings[item, order, peers], _decoding(t, bias, order))
        if (item, order, peers) in readings
        else np.nan
        for item, order, peers, t, bias in turns[
            ["item", "order", "peers", "temperature", "bias"]
        ].to_numpy()
    ]
    return measures.calibration(1 - turns["answer"].astype("Float64").astype(float), chances)


def _decoding(temperature: float, bias: float, order: str) -> Decoding:
    return Decoding(temperature, logit_bias=(bias, 0.0) if order == "written" else (0.0, bias))
