import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import HerdError, measures, show
from herdlib.base.context import within
from herdlib.claims import Judge
from herdlib.experiments import NoOpinion, all_alone, run
from herdlib.measures import Estimate
from herdlib.models import RECORDED_MODEL, open_model
from herdlib.origin import Origin
from herdlib.papers import cho
from herdlib.questions import choose_questions
from tests.helpers import page_of, question, reading, scripted

REAL = Judge("Paper", Origin("run", "a model"))


def solo(right):
    """Scored turns of a model that is right on `right` of 40 two-option questions."""
    questions = [question(str(i), 2, gold=int(i >= right)) for i in range(40)]
    return measures.scored(
        run(scripted(lambda _: reading(0.9, 0.1)), questions, {"c": NoOpinion()})
    )


@pytest.mark.parametrize(
    ("low", "high", "falls", "verdict"),
    [
        (0.01, 0.11, False, "reproduced"),
        (0.01, 0.04, False, "real but small"),
        (0.01, 0.07, False, "real but small"),
        (-0.3, -0.1, False, "not reproduced"),
        (-0.02, 0.1, False, "not reproduced"),
        (-0.02, 0.3, False, "inconclusive"),
        (-0.3, -0.1, True, "reproduced"),
        (0.1, 0.3, True, "not reproduced"),
        (-0.3, 0.02, True, "inconclusive"),
    ],
)
def test_the_rule_for_effects(low, high, falls, verdict):
    effect, size = Estimate((low + high) / 2, low, high, 40), -0.2 if falls else 0.2
    assert (
        REAL.effect("", "", effect, solo(36), published="", size=size, falls=falls).verdict
        == verdict
    )


@given(st.lists(st.floats(-0.2, 0.2), min_size=3, max_size=3).map(sorted), st.booleans())
def test_no_cross_while_the_published_size_is_in_our_interval(numbers, falls):
    low, size, high = numbers
    effect, falls = Estimate((low + high) / 2, low, high, 40), size < 0 or (falls and not size)
    claim = REAL.effect("", "", effect, None, published="", size=size, falls=falls)
    assert claim.verdict != "not reproduced"


@pytest.mark.parametrize(
    ("low", "high", "with_room", "at_a_ceiling"),
    [
        (0.01, 0.03, "real but small", "inconclusive"),
        (-0.01, 0.01, "not reproduced", "inconclusive"),
        (0.1, 0.2, "reproduced", "reproduced"),
    ],
)
def test_a_ceiling_is_no_sign_that_an_effect_is_small(low, high, with_room, at_a_ceiling):
    effect = Estimate((low + high) / 2, low, high, 40)
    claims = [REAL.effect("", "", effect, None, published="", room=x) for x in (0.06, 0.04)]
    assert [claim.verdict for claim in claims] == [with_room, at_a_ceiling]


def test_a_claim_names_its_model_and_a_figure_that_was_shown():
    judge = Judge("Paper", Origin("run", "SmolLM3-3B in int8, reasoned"))
    claim = judge.effect("", "", Estimate(0.2, 0.1, 0.3, 40), None, published="", figure="flip")
    assert claim.model == "SmolLM3"
    with within(shown={"flips"}), pytest.raises(HerdError, match="Did you mean flips"):
        show.claims([claim])


def test_a_guessing_model_a_synthetic_agent_and_no_data_settle_nothing():
    clear, synthetic = Estimate(0.2, 0.1, 0.3, 40), Judge("Paper", Origin("synthetic", "ising"))
    assert REAL.effect("", "", clear, solo(23), published="").verdict == "inconclusive"
    assert synthetic.effect("", "", clear, solo(36), published="").verdict == "not testable here"
    assert REAL.effect("", "", Estimate(), solo(36), published="").verdict == "not testable here"


@pytest.mark.parametrize(
    ("hits", "verdict"), [(70, "reproduced"), (55, "inconclusive"), (30, "not reproduced")]
)
def test_the_rule_for_runs(hits, verdict):
    assert (
        REAL.most_runs("", "", [i < hits for i in range(100)], published="", test="").verdict
        == verdict
    )


def test_other_settings_cannot_test_a_claim_about_runs():
    claim = REAL.most_runs("", "", [False] * 99, published="", test="", as_published=False)
    assert claim.verdict == "not testable here"


def test_the_published_size_is_that_of_the_benchmarks_that_ran():
    def gap(*sources):
        turns = pd.DataFrame({"source": sources, "item": range(len(sources))})
        return cho.gap(cho.FLIP_RATES, "2nd", "last", turns)

    assert gap("cho_arc_challenge")[1] == pytest.approx(0.05)
    assert gap("arc_challenge", "mmlu_pro")[1] == pytest.approx((0.05 + 0.26) / 2)
    assert gap("starter") == ("+0.19 (0.48 against 0.29) over their benchmarks", None)


@pytest.mark.parametrize(
    ("low", "high", "right", "verdict"),
    [
        (0.01, 0.09, 40, "reproduced"),
        (0.05, 0.2, 40, "inconclusive"),
        (0.11, 0.2, 40, "not reproduced"),
        (0.01, 0.09, 20, "inconclusive"),
    ],
)
def test_agreement_within_a_limit(low, high, right, verdict):
    gap = Estimate(low, low, high, 6)
    claim = REAL.agreement("id", "", gap, limit=0.1, published="", turns=solo(right))
    assert claim.verdict == verdict


def test_an_n_says_what_it_counts():
    claim = REAL.effect(
        "", "", Estimate(0.2, 0.1, 0.3, 1200, 3), None, published="", counts="turns"
    )
    assert claim.ours == "+0.200 (+0.100 to +0.300, n = 1,200 turns, 3 more unreadable)"


def test_competence_is_judged_on_every_recorded_question_of_the_source():
    flan, few = open_model(RECORDED_MODEL), choose_questions(["cho_arc_challenge"], 10)
    table = measures.scored(run(flan, few, {"control": NoOpinion()}))
    everything = all_alone(flan, table)
    assert len(everything) == 200 and not flan.went_live
    assert measures.at_chance(table) and not measures.at_chance(everything)
    assert len(all_alone(scripted(lambda _: reading(0.9, 0.1)), solo(30))) == 40


def shown(default_run, display, *arguments):
    with page_of(default_run=default_run) as page:
        display(*arguments)
    return "".join(page)


@pytest.mark.parametrize(
    ("default_run", "holds", "expected"),
    [
        (True, True, "It herds."),
        (False, True, "It is 0.3."),
        (False, pd.NA, "It is 0.3."),
        (None, True, "It herds."),
        (None, False, "It is 0.3."),
    ],
)
def test_a_finding_is_for_the_default_run(default_run, holds, expected):
    assert expected in shown(default_run, show.finding, "It herds.", holds, "It is 0.3.")
    points = shown(default_run, show.remember, "Use a control.", ("It herds.", holds))
    assert "Use a control." in points and ("It herds." in points) == (expected == "It herds.")


def test_a_finding_that_fails_on_the_defaults_is_reported_and_noted():
    with within(failed_findings=(failed := [])):
        html = shown(True, show.finding, "It herds.", False, "It is 0.3.")
        shown(True, show.remember, ("It flips.", pd.NA))
    assert "herd-warning" in html and "It is 0.3." in html and "herd-finding" not in html
    assert failed == ["It herds.", "It flips."]
