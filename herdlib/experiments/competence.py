"""Whether a model knows anything, judged once for each source and not on each small sample."""

import pandas as pd

from herdlib.base.context import within
from herdlib.experiments.design import Condition
from herdlib.experiments.loop import run
from herdlib.measures import answers_alone, scored
from herdlib.models import Model


def all_alone(model: Model, table: pd.DataFrame) -> pd.DataFrame:
    """The model's scored answers alone, to all that it has been asked of this table's sources.

    Those are its recordings, where they hold more questions than the table. It makes no call.
    """
    parts = []
    for source, own in answers_alone(table).groupby("source", sort=False):
        recorded = model.recorded_alone(str(source))
        if len(recorded) > own["item"].nunique():
            with within(results=None):  # what is too long here was not left out of the user's run
                own = scored(run(model, recorded, {"alone": Condition()}, rounds=0))
        parts.append(own)
    return pd.concat(parts, ignore_index=True)
