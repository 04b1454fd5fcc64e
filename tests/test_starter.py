from collections import Counter

from herdlib import load_questions, measures
from herdlib.experiments import NoOpinion, run
from herdlib.models import RECORDED_MODEL, open_model
from herdlib.questions import choose_questions


def test_the_starter_set_is_balanced():
    questions = load_questions("starter")
    assert Counter(q.gold for q in questions) == {0: 15, 1: 15, 2: 15, 3: 15, None: 40}
    assert len({q.domain for q in questions if q.gold is not None}) == 6
    assert len({q.text for q in questions}) == 100


def test_a_small_model_beats_chance_on_it():
    turns = run(open_model(RECORDED_MODEL), load_questions("starter"), {"c": NoOpinion()})
    assert measures.rate(measures.answers_alone(measures.scored(turns)), "correct").low > 0.4


def test_a_larger_sample_contains_a_smaller_one_and_the_seed_matters():
    small, large = set(choose_questions(["starter"], 10)), set(choose_questions(["starter"], 30))
    assert small < large
    assert small != set(choose_questions(["starter"], 10, seed=1))
