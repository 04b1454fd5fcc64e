"""Recordings of the planned studies."""

from herdlib.models import MAIN_MODEL, SECOND_FAMILY
from herdlib.recording.recipe import Recipe
from herdlib.studies import amplification, cascades, evidence, strategies, wording
from herdlib.studies.study import Study


def recipe(study: Study, model: str, shard: int) -> Recipe:
    return Recipe(model, study.outcomes, study.sources, study.questions, shard, study.hypotheses)


RECIPES = {
    "evidence-smollm3": recipe(evidence.STUDY, MAIN_MODEL, 6),
    "evidence-reasoned-smollm3": recipe(evidence.WITH_REASONS, MAIN_MODEL, 10),
    "strategies-smollm3": recipe(strategies.STUDY, MAIN_MODEL, 5),
    "cascades-smollm3": recipe(cascades.STUDY, MAIN_MODEL, 1),
    "wording-smollm3": recipe(wording.STUDY, MAIN_MODEL, 25),
    "names-fresh-smollm3": recipe(amplification.STUDY, MAIN_MODEL, 6),
    "evidence-granite": recipe(evidence.STUDY, SECOND_FAMILY, 12),
    "evidence-reasoned-granite": recipe(evidence.WITH_REASONS, SECOND_FAMILY, 10),
    "wording-granite": recipe(wording.STUDY, SECOND_FAMILY, 50),
}
