"""The force of the peers, as the slope of sampled choices, in published records and in readings."""

import numpy as np
import pandas as pd

from herdlib.experiments import Responses
from herdlib.ising import fit_potts
from herdlib.measures import Estimate, median
from herdlib.origin import Origin
from herdlib.papers import amayuelas, becker, cho, de_marzo
from herdlib.papers.amayuelas.records import shipped_debates
from herdlib.papers.becker.records import RESULTS as PEOPLE


def measured(responses: Responses, temperature: float = 1) -> "pd.Series[float]":
    """Each question's force, fitted as De Marzo et al. fit theirs.

    The chances are averaged over the orders of the peers and of the options. Their letters have no
    bias, so each prompt's own is cancelled.
    """
    group = responses.measured(responses.peers + 1, temperature=temperature, cancel_bias=True)
    m = np.linspace(-1, 1, responses.peers + 1)
    curves = np.reshape(group.curve, (-1, 2, len(m))).mean(axis=1)
    found = [de_marzo.fit_curve(m, curve, 1, biased=False).force.value for curve in curves]
    return responses.by_question(np.repeat(found, 2))


def published() -> dict[Origin, dict[str, Estimate]]:
    """Each source's forces by name, strongest first. People have one for each of two fits."""
    majorities = de_marzo.shipped_summary()
    letters = majorities.main("letters").rename(columns={"force": "value"})
    opinions = majorities.main("opinions").groupby("model")["force"]
    people = PEOPLE.read()["forces"]
    forces = {
        de_marzo.LETTERS: _estimates(letters, "model"),
        de_marzo.OPINIONS: {str(model): median(pairs) for model, pairs in opinions},
        amayuelas.ORIGIN: {
            name: fit_potts(turns).conformity.times(amayuelas.AGENTS - 1)
            for name, turns in shipped_debates(amayuelas.HONEST).items()
        },
        cho.RECORDS: {"gpt-4o-mini": cho.shipped_statistics().estimate("force", format="list")},
        becker.ORIGIN: _estimates(people.assign(name="People, " + people["fit"]), "name"),
    }
    return {
        source: dict(sorted(own.items(), key=lambda named: -named[1].value))
        for source, own in forces.items()
    }


def _estimates(table: pd.DataFrame, name: str) -> dict[str, Estimate]:
    rows = table.to_dict("records")
    return {row[name]: Estimate(row["value"], row["low"], row["high"], row["n"]) for row in rows}
