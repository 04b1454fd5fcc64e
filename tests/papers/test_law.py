"""The rule with places and scatter, on agents whose truth is known."""

import math

import numpy as np
import pytest
from scipy.special import expit

from herdlib import HerdError, measures
from herdlib.experiments import read_responses
from herdlib.papers import de_marzo, forces, okawa
from herdlib.papers.cho.force import listed_force
from herdlib.papers.cho.formats import run_formats
from herdlib.papers.de_marzo.summaries import tipping_point
from tests.helpers import question, reading, scripted

PLACES = {"lean": 100, "place": 100}


def weighing(weights, bias=lambda n: n / 3 - 1):
    """An agent whose log-odds are a question's bias plus a weight for each place in the list."""

    def answer(request):
        votes = [1 - 2 * peer.choice for peer in request.peers if peer.choice is not None]
        odds = bias(int(request.question.id)) + np.dot(weights(len(votes)), votes)
        return reading(expit(odds), expit(-odds))

    return scripted(answer)


def responses_of(weights, questions=6, **agent):
    asked = [question(str(n), 2) for n in range(questions)]
    return read_responses(weighing(lambda n: weights[:n], **agent), asked, len(weights))


@pytest.mark.parametrize("seed", range(3))
def test_the_choice_model_finds_each_place_and_the_lean(seed):
    weights = np.random.default_rng(seed).uniform(-1, 2, 3)
    terms = measures.fit_choice_model(responses_of(weights).turns, PLACES, read=True).terms
    found = [terms[name].value for name in ("lean", "place 1", "place 2", "place 3")]
    assert found == pytest.approx([1, *weights], abs=0.002)


def test_a_model_whose_likeliest_answer_never_changes_is_still_fitted():
    turns = responses_of([0.5, 0.25], bias=lambda n: 1 + n / 6).turns
    assert turns["answer"].nunique() == 1
    fit = measures.fit_choice_model(turns, PLACES, read=True)
    assert fit.terms["place 1"].value == pytest.approx(0.5, abs=0.002)


def test_what_the_turns_cannot_tell_is_refused():
    turns = responses_of([1, 1], 2).turns
    with pytest.raises(HerdError, match="no probabilities"):
        measures.fit_choice_model(turns.assign(probabilities=None), PLACES, read=True)
    with pytest.raises(HerdError, match="do not list"):
        measures.fit_choice_model(turns.drop(columns="peers"), PLACES)
    with pytest.raises(HerdError, match="control"):
        measures.fit_choice_model(turns, control=turns, read=True)


def test_with_equal_places_there_is_no_scatter_and_okawas_force():
    responses = responses_of([0.4] * 5, 2)
    assert responses.scatter == pytest.approx(0, abs=1e-6)
    assert forces.measured(responses, 0.5).tolist() == pytest.approx([2, 2], abs=1e-3)


def test_scatter_is_a_second_temperature():
    responses = responses_of(0.4 + np.array([1, -1, 0.7, -0.7, 0.4, -0.4, 0]), 1)
    assert responses.scatter == pytest.approx(math.sqrt(np.pi / 8 * 3.3), rel=0.01)
    for temperature in (0.5, 1, 3):
        predicted = 1.4 / math.hypot(temperature, responses.scatter)
        # A lopsided list has few orders, and so less scatter than the formula gives it.
        assert 0.8 < predicted / forces.measured(responses, temperature).iloc[0] <= 1


def test_questions_that_are_not_the_chores_are_split_in_half():
    old, fresh = okawa.old_and_fresh(responses_of([1], 5))
    assert [[q.id for q in half.questions] for half in (old, fresh)] == [list("13"), list("024")]


def test_the_force_in_two_camps_is_the_slope_of_the_choices():
    agent = weighing(lambda n: np.full(n, 3 / max(n, 1)), bias=lambda n: 0.1 + n / 6)
    turns = run_formats(agent, [question(str(n), 2) for n in range(6)], (1, 3), (1, 3))
    assert listed_force(turns).value == pytest.approx(1.5, abs=1e-3)


def test_an_agent_that_counts_heads_turns_where_the_stubborn_outweigh_its_lock():
    counts = np.arange(-10, 60)
    tips = tipping_point(counts, de_marzo.sweep(3, 0, counts, counting=True))
    assert tips == math.ceil(50 * de_marzo.largest_bias(3) / (2 * 3))
