"""Our own models and every set of published records, as points on the same two axes."""

from dataclasses import dataclass

import pandas as pd
import scipy

from herdlib import measures
from herdlib.experiments.prediction import Responses
from herdlib.ising import fit_potts
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.origin import Origin
from herdlib.papers import amayuelas, becker, de_marzo
from herdlib.papers.amayuelas.records import shipped_debates
from herdlib.papers.becker.records import RESULTS as PEOPLE
from herdlib.papers.cho.records import shipped_statistics
from herdlib.papers.de_marzo.records import shipped_summary

CHO = Origin("re-analysed", "gpt-4o-mini among scripted peers (Cho et al.)")
CHO_PEERS = 6  # their crowds of 2 to 10, on average


@dataclass(frozen=True)
class Place:
    """`force` is conformity × peers ÷ temperature. `lean` is the typical size of a question's own
    bias, in log-odds. The places of one `source` were all obtained in one way."""

    source: Origin
    name: str
    force: Estimate
    lean: float
    peers: float

    @property
    def conformity(self) -> Estimate:
        return self.force.times(1 / self.peers)


def place_of(model: Origin, responses: Responses) -> Place:
    """A model whose odds we have read, at temperature 1."""
    source = (
        Origin("run", "models that we read, on the chore task") if model.kind == "run" else model
    )
    force = responses.fit.conformity.times(responses.peers)
    lean = float(pd.Series(responses.leans).abs().median())
    return Place(source, model.name, force, lean, responses.peers)


def places_of(score: Score) -> list[Place]:
    """A class: a place for each of its conditions that can be placed."""
    parts = score.conditions if len(score.conditions) > 1 else {"This class": score}
    return [
        Place(
            score.origin, name, force, measures.typical_lean(x.turns), x.groups["agents"].mean() - 1
        )
        for name, x in parts.items()
        if (force := x.estimates["conformity_times_peers"]).n
    ]


def published_places() -> list[Place]:
    return [_cho(), *_debates(), *_majorities(), people()]


def people(fit: str = "as a class") -> Place:
    row = PEOPLE.read()["forces"].set_index("fit").loc[fit].to_dict()
    force = Estimate(row["value"], row["low"], row["high"], int(row["n"]))
    return Place(becker.ORIGIN, "People", force, row["lean"], row["peers"])


def _cho() -> Place:
    law = shipped_statistics()
    conformity, lean = (law.estimate(x, format="list") for x in ("conformity", "typical lean"))
    return Place(CHO, "gpt-4o-mini", conformity.times(CHO_PEERS), lean.value, CHO_PEERS)


def _debates() -> list[Place]:
    peers = amayuelas.AGENTS - 1
    return [
        Place(
            amayuelas.ORIGIN,
            name,
            fit_potts(turns).conformity.times(peers),
            measures.typical_lean(turns),
            peers,
        )
        for name, turns in shipped_debates(amayuelas.HONEST).items()
    ]


def _majorities() -> list[Place]:
    summary = shipped_summary()
    letters = [
        Place(
            de_marzo.LETTERS,
            row["model"],
            Estimate(row["force"], row["low"], row["high"], row["n"]),
            row["bias"],
            row["peers"],
        )
        for row in summary.main("letters").to_dict("records")
    ]
    opinions = [
        Place(
            de_marzo.OPINIONS,
            str(model),
            _median(rows["force"]),
            float(rows["bias"].abs().median()),
            float(rows["peers"].mean()),
        )
        for model, rows in summary.main("opinions").groupby("model")
    ]
    return [*letters, *opinions]


def _median(values: "pd.Series[float]") -> Estimate:
    low, high = scipy.stats.quantile_test(values.to_numpy()).confidence_interval()
    return Estimate(float(values.median()), float(low), float(high), len(values))
