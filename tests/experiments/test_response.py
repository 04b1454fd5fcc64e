import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import HerdError, exact_consensus, ising
from herdlib.experiments import Debate, read_responses, run
from herdlib.experiments.response import peer_orders
from herdlib.models import RECORDED_CHAT_MODEL, RECORDED_MODEL, open_model, open_recording
from herdlib.papers.okawa import shortcut
from herdlib.prompts import Request
from herdlib.questions import choose_questions
from herdlib.questions.selection import with_two_options
from herdlib.sampling import Decoding, Reading
from tests.helpers import TOO_LONG, question, reading, scripted

CHORES = choose_questions(["chores"])
SYNTHETIC = "ising:conformity=0.3,bias=-0.2"


@given(st.integers(1, 39), st.sampled_from([32, 128]))
def test_every_split_is_read_and_small_groups_in_every_order(peers, most):
    orders = peer_orders(peers, most)
    assert len(set(orders)) == len(orders) <= max(most, peers + 1)
    assert {sum(order) for order in orders} == set(range(peers + 1))
    assert (len(orders) == 2**peers) == (2**peers <= most)


@pytest.mark.parametrize("peers", [1, 5, 12])
def test_a_synthetic_agents_parameters_and_consensus_are_recovered(peers):
    found = read_responses(open_model(SYNTHETIC), CHORES[:2], peers)
    fit = found.fit
    assert (fit.conformity.value, fit.bias.value, fit.r_squared) == pytest.approx((0.3, -0.2, 1))
    for cancel, net in [(False, -0.1), (True, 0.1)]:
        exact = exact_consensus(peers + 1, conformity=0.3, bias=net, temperature=2, rounds=4)
        agents = found.measured(peers + 1, temperature=2, logit_bias=0.1, cancel_bias=cancel)
        assert ising.consensus([agents], 4) == pytest.approx([exact] * 4)


def test_some_of_the_responses_are_those_of_reading_only_their_questions():
    model = open_model(RECORDED_CHAT_MODEL, max_calls=0)
    found, part = (read_responses(model, asked, 2) for asked in (CHORES, CHORES[1::2]))
    assert found.fit.bias != part.fit.bias == found.only(CHORES[1::2]).fit.bias
    assert part.only(CHORES[:4]).questions == [CHORES[1], CHORES[3]]
    with pytest.raises(HerdError, match="None of these questions"):
        part.only(CHORES[::2])


def test_a_bias_to_a_letter_is_not_taken_for_a_bias_to_a_name():
    def prefers_a(request):
        return reading(0.8, 0.2) if request.shown == (0, 1) else reading(0.2, 0.8)

    found = read_responses(scripted(prefers_a), CHORES[:1], 2)
    assert found.biases == pytest.approx([math.log(4), -math.log(4)])
    assert (found.fit.bias.value, found.fit.conformity.value) == pytest.approx((0, 0))


def test_counts_of_samples_are_fitted_as_choices():
    agent, rng = open_model(SYNTHETIC).backend, np.random.default_rng(0)

    def sampled(request):
        ups = rng.binomial(20, agent.reading(request).probabilities()[0])
        return Reading(2, reading(ups / 20, 1 - ups / 20).tokens, samples=20)

    found = read_responses(scripted(sampled), CHORES, 5)
    assert not found.has_odds
    assert found.fit.conformity.low < 0.3 < found.fit.conformity.high
    assert found.biases.mean() == pytest.approx(-0.2, abs=0.06)


@pytest.mark.parametrize("fault", [TOO_LONG, reading(0, 0)])
def test_a_question_with_one_bad_reading_is_left_out_in_both_orders(fault):
    def answer(request):
        bad = request.question == CHORES[0] and request.order and len(request.peers) == 2
        return fault if bad else reading(0.5, 0.5)

    found = read_responses(scripted(answer, min_label_mass=0), CHORES[:2], 2)
    assert [r.question for r in found.each] == [CHORES[1]] * 2
    assert list(found.left_out) == [CHORES[0].item]
    with pytest.raises(HerdError, match="No question is left"):
        read_responses(scripted(answer, min_label_mass=0), CHORES[:1], 2)


def test_a_wide_question_keeps_its_right_answer():
    [narrow] = with_two_options([question(options=5, gold=3)])
    assert (len(set(narrow.options)), narrow.options[narrow.gold]) == (2, "option 3")
    with pytest.raises(HerdError, match="more than two options"):
        read_responses(open_model(SYNTHETIC), [question(options=3)], 2)


@pytest.mark.slow
@pytest.mark.parametrize("heard", [2, 5])
def test_the_chain_predicts_the_loop_on_a_real_models_readings(heard):
    model = open_model(RECORDED_MODEL, max_calls=0)
    found = read_responses(model, CHORES[:1], heard)
    exact = ising.consensus([found.measured(6, temperature=0.3, logit_bias=-0.6)], 3)[1]
    turns = run(
        model, CHORES[:1], {"": Debate(heard, "reversed")}, agents=6, rounds=3, trials=600,
        decoding=Decoding(0.3, logit_bias=(-0.6,)),
    )  # fmt: skip
    ends = (1 - 2 * turns.query("round == 3").groupby("trial")["answer"].mean()).abs()
    assert ends.mean() == pytest.approx(exact, abs=3.5 * ends.sem())


def test_the_check_of_the_shortcut_passes_a_true_sampler_and_fails_a_false_one():
    turns = shortcut.sampled_debates(open_model("ising:conformity=0.5,bias=-0.5"), CHORES)
    for spec, passes in [("ising:conformity=0.5,bias=-0.5", True), ("ising:bias=2", False)]:
        found = read_responses(open_model(spec), CHORES[:2], 2)
        assert (shortcut.check_turns(turns, found)[1] > 0.01) == passes


def test_the_recorded_server_agrees_with_the_readings_and_can_be_asked_nothing_else():
    server = open_recording(shortcut.SERVER_RECORDING)
    turns = shortcut.sampled_debates(server, CHORES)
    found = read_responses(open_model(RECORDED_CHAT_MODEL, max_calls=0), CHORES[:2], 2)
    assert len(turns) == 4 * 16 * 3 * 3
    assert shortcut.check_turns(turns, found)[1] > 0.01
    for spoilt in (turns.assign(bias=0), turns.assign(temperature=2 * turns["temperature"])):
        assert shortcut.check_turns(spoilt, found)[1] < 0.001
    with pytest.raises(HerdError, match="does not hold these turns"):
        server.read([Request(CHORES[0])])
    assert not open_model(server.spec).recordings


@pytest.mark.slow
def test_a_diagram_from_readings_takes_a_thousand_times_fewer_calls_than_its_debates():
    cells = [(t / 4, b / 2) for t in range(1, 6) for b in range(-2, 3)]
    reader, writer, asked = (
        scripted(lambda _: reading(0.7, 0.3)),
        scripted(None),
        [question(options=2)],
    )
    found = read_responses(reader, asked, 1)
    groups = [found.measured(2, temperature=t, logit_bias=b) for t, b in cells]
    diagram = [ising.consensus([group], 3).mean() for group in groups]
    assert len(set(np.round(diagram, 9))) > 20
    for seed, prompt in enumerate(found.each):
        for t, b in cells:
            design = {"agents": 2, "rounds": 3, "trials": 20, "decoding": Decoding(t, 1, (b,))}
            run(writer, asked, {"c": prompt.debate}, reply_tokens=1, seed=seed, **design)
    assert len(writer.backend.asked) > 1000 * len(reader.backend.asked) > 0
