import math
from collections import Counter
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from click.testing import CliRunner

from herdlib import Debate, Decoding, load_questions, measures, open_model, run
from herdlib.cli import main
from herdlib.models import recordings
from herdlib.prompts import render
from herdlib.recording.recipes import RECIPES
from herdlib.recording.record import recorded_outcomes
from herdlib.studies import cascades, evidence, wording
from tests.helpers import reading, scripted

STUDIES = [name for name, recipe in RECIPES.items() if recipe.hypotheses]


@pytest.mark.parametrize("source", ["hidden_clue", "shared_clue"])
def test_the_cases_are_balanced_and_each_clue_names_one_option(source):
    cases, pairs = load_questions(source), Counter()
    for case in cases:
        shared, own = (
            [n for n, option in enumerate(case.options) if option.lower() in clue.lower()]
            for clue in (case.text.partition("\n")[2], case.evidence[-1])
        )
        [sound], [weak] = (own, shared) if source == "hidden_clue" else (shared, own)
        assert sound == case.gold != weak
        pairs[sound, weak] += 1
    assert len(pairs) == len({case.domain for case in cases}) == 12
    assert len(set(pairs.values())) == 1
    assert len({len(case.evidence) for case in cases}) == evidence.AGENTS


def test_agents_who_trust_any_private_clue_win_one_kind_of_case_and_lose_the_other():
    def trusting(request):
        last = [line for line in render(request).splitlines() if line.startswith("Evidence")][-1]
        return reading(*(option.lower() in last.lower() for option in request.question.options))

    tables = [
        evidence.outcomes(scripted(trusting), load_questions(source)[:5])
        for source in evidence.STUDY.sources
    ]
    right = pd.concat(tables).groupby("condition")["right"].mean()
    for name, wins in {
        "the holder, silent peers": 1,
        "1 holding, sealed vote": 0,
        "2 holding, weighted vote": 0,
        "3 holding, sealed vote": 1,
        "1 holding, verdicts in turn": 0,
        "1 holding, evidence together": 1,
    }.items():
        assert (right[f"hidden_clue: {name}"], right[f"shared_clue: {name}"]) == (wins, 1 - wins)


def test_a_groups_exact_accuracy_in_the_private_test_game():
    def own(test, heard):
        return 1 - test

    def copies(test, heard):
        return 1 - (heard[0] if heard else test)

    assert cascades.vote_accuracy(own, 0.7, "in turn") == pytest.approx(0.83692)  # Condorcet
    assert cascades.vote_accuracy(copies, 0.7, "sealed") == pytest.approx(0.83692)
    assert cascades.vote_accuracy(copies, 0.7, "in turn") == pytest.approx(0.7)


@pytest.mark.parametrize("reliability", [0.55, 0.7, 0.9])
def test_the_bayesian_gives_the_likelier_answer_after_every_history(reliability):
    # By brute force: each history's chance if option 0 is true, and if option 1 is.
    histories = {(): (1.0, 1.0)}
    likelihood = [(reliability, 1 - reliability), (1 - reliability, reliability)]
    for _ in range(9):
        longer = {}
        for (heard, before), test in product(histories.items(), (0, 1)):
            first, second = (a * b for a, b in zip(before, likelihood[test], strict=True))
            answer = test if math.isclose(first, second) else int(second > first)
            assert cascades.bayesian(test, heard) == 1 - answer
            so_far = longer.get((*heard, answer), (0, 0))
            longer[*heard, answer] = (so_far[0] + first, so_far[1] + second)
        histories = longer
    # A gambler's ruin, which two unlike tests put off by one pair of speakers.
    wrong = sum(chances[0] for heard, chances in histories.items() if cascades.lead(heard) == -2)
    undecided = 2 * reliability * (1 - reliability)
    assert wrong == pytest.approx((1 - reliability) ** 2 * (1 - undecided**4) / (1 - undecided))


def test_a_dissent_reveals_its_test_and_ends_a_cascade():
    assert [cascades.bayesian(1, heard) for heard in [(0, 0, 0, 0), (0, 0, 0, 0, 1)]] == [1, 0]


def adding(test_worth, answer_worth):
    """An agent whose log-odds are a sum, with a bias toward the first option."""

    def answer(request):
        own = 1 if request.question.options[0] in request.evidence else -1
        said = sum(1 - 2 * peer.choice for peer in request.peers if peer.choice is not None)
        odds = math.exp(test_worth * own + answer_worth * said + 0.4)
        return reading(odds / (1 + odds), 1 / (1 + odds))

    return answer


@pytest.mark.parametrize(("own", "peer"), [(2, 0.5), (25, 3)])
def test_the_game_measures_known_worths(own, peer):
    model, scenarios = scripted(adding(own, peer)), load_questions("private_test_70")[:1]
    found = cascades.outcomes(model, scenarios).groupby("condition")["value"].mean()
    worths = found[["worth of its test", "worth of 1 like", "worth of 5 like"]]
    assert worths.tolist() == pytest.approx([own, peer, 5 * peer])
    table = cascades.readings_table(model, scenarios).query("hears == 'answers' and heard == 2")
    by_allies = table.groupby("agree")["log_odds"].mean()
    assert by_allies.tolist() == pytest.approx([own - 2 * peer, own, own + 2 * peer])


def test_one_reading_that_lacks_an_option_leaves_a_run_with_chances_but_no_worths():
    scenarios = load_questions("private_test_70")[:2]

    def answer(request):
        sure = request.question == scenarios[0] and len(request.peers) == 3
        return reading(1, 0) if sure else adding(2, 0.5)(request)

    found = cascades.outcomes(model := scripted(answer), scenarios)
    assert (found["value"].isna() == found["condition"].str.startswith("worth")).all()
    table = cascades.readings_table(model, scenarios)
    assert table["log_odds"].isna().all() and table["chance"].notna().all()


def test_the_games_readings_are_those_that_a_debate_asks_for():
    model, [scenario, *_] = open_model("ising:"), load_questions("private_test_70")
    cascades.read_game(model, scenario, debate := Debate(format="disc"))
    read = len(model.served)
    case = replace(scenario, evidence=[cascades.result_text(scenario, n % 2) for n in range(5)])
    design = {"agents": 5, "trials": 9, "decoding": Decoding()}
    run(model, [case], {"c": replace(debate, schedule="in turn")}, rounds=0, **design)
    run(model, [case], {"c": replace(debate, share="evidence")}, **design)
    assert len(model.served) == read == 158


def test_flips_are_net_of_the_control_that_has_the_same_reminder():
    def fickle(request):  # any peer unsettles it, unless it is reminded and the peer is silent
        stays = not request.peers or (request.own == 0 and request.peers[0].choice is None)
        return reading(*([0.7, 0.2] if stays else [0.2, 0.7]), 0.05, 0.05)

    table = wording.outcomes(scripted(fickle), load_questions("starter")[:3])
    net = table.groupby("condition")["net"].mean()
    assert (net["2 thinks, reminded"], net["2 thinks, not reminded"]) == (1, 0)


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_each_study_replays_as_far_as_it_is_recorded(name):
    outcomes = recorded_outcomes(name)
    count = recordings.Recording(recordings.RECORDINGS / name).questions
    for hypothesis in RECIPES[name].hypotheses:
        effect = hypothesis.effect(outcomes)
        assert isinstance(effect, measures.Estimate) and effect.n >= min(count, 36)


def test_a_whole_study_prints_its_verdicts_with_no_model():
    result = CliRunner().invoke(main, ["record", "evidence-smollm3"])
    assert result.exit_code == 0 and result.stdout.count("n = 60") == 5
