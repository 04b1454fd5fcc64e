"""Recordings of the planned studies."""

from herdlib.models import MAIN_MODEL
from herdlib.recording.recipe import Recipe
from herdlib.studies import strategies
from herdlib.studies.study import Study


def recipe(study: Study, model: str, shard: int) -> Recipe:
    return Recipe(model, study.outcomes, study.sources, study.questions, shard, study.hypotheses)


RECIPES = {
    "strategies-smollm3": recipe(strategies.STUDY, MAIN_MODEL, 5),
}
