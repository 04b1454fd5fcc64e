"""The recording that the chapter on audits replays."""

from collections.abc import Sequence
from itertools import product

from herdlib.experiments import Debate
from herdlib.models import MAIN_MODEL, Model
from herdlib.questions import Question
from herdlib.recording.recipe import Recipe


def panel_of_three(model: Model, questions: Sequence[Question]) -> None:
    """With every option kept: alone, and with every list of two peers' answers. So any debate of
    three agents replays, at any temperature and seed."""
    for question in questions:
        lists = [(), *product(range(len(question.options)), repeat=2)]
        model.read([Debate().showing(question, answers) for answers in lists])


RECIPES = {"panel-smollm3": Recipe(MAIN_MODEL, panel_of_three, ["cho_arc_challenge"], 56)}
