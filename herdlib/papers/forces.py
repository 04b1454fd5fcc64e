"""The force of the peers, conformity × peers ÷ temperature, in every set of published records."""

import pandas as pd
import scipy

from herdlib.ising import fit_potts
from herdlib.measures import Estimate
from herdlib.origin import Origin
from herdlib.papers import amayuelas, becker, cho, de_marzo
from herdlib.papers.amayuelas.records import shipped_debates
from herdlib.papers.becker.records import RESULTS as PEOPLE

CHO_PEERS = 6  # their crowds of 2 to 10, on average


def published() -> dict[Origin, dict[str, Estimate]]:
    """Each source's forces by name, strongest first. People have one for each of two fits."""
    majorities = de_marzo.shipped_summary()
    letters = majorities.main("letters").rename(columns={"force": "value"})
    opinions = majorities.main("opinions").groupby("model")["force"]
    listed = cho.shipped_statistics().estimate("conformity", format="list")
    people = PEOPLE.read()["forces"]
    forces = {
        de_marzo.LETTERS: _estimates(letters, "model"),
        de_marzo.OPINIONS: {str(model): _median(pairs) for model, pairs in opinions},
        amayuelas.ORIGIN: {
            name: fit_potts(turns).conformity.times(amayuelas.AGENTS - 1)
            for name, turns in shipped_debates(amayuelas.HONEST).items()
        },
        cho.RECORDS: {"gpt-4o-mini": listed.times(CHO_PEERS)},
        becker.ORIGIN: _estimates(people.assign(name="People, " + people["fit"]), "name"),
    }
    return {
        source: dict(sorted(own.items(), key=lambda named: -named[1].value))
        for source, own in forces.items()
    }


def _estimates(table: pd.DataFrame, name: str) -> dict[str, Estimate]:
    rows = table.to_dict("records")
    return {row[name]: Estimate(row["value"], row["low"], row["high"], row["n"]) for row in rows}


def _median(values: "pd.Series[float]") -> Estimate:
    low, high = scipy.stats.quantile_test(values.to_numpy()).confidence_interval()
    return Estimate(float(values.median()), float(low), float(high), len(values))
