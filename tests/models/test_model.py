import math
from collections import Counter

import pytest

from herdlib import HerdError
from herdlib.models import RECORDED_MODEL, open_model
from herdlib.prompts import Peer, Request
from herdlib.questions import CHO_SAMPLES, choose_questions
from herdlib.sampling import Decoding, Draw
from tests.helpers import question, reading, scripted


def steady(request):
    return reading(0.5, 0.3, 0.2)


def test_nothing_is_computed_twice():
    requests = [Request(question()), Request(question()), Request(question(), (Peer(1),))]
    first, second, other = scripted(steady), scripted(steady), scripted(steady, "other")
    assert first.read(requests) == second.read(requests) == other.read(requests)
    assert [len(model.backend.asked) for model in (first, second, other)] == [2, 0, 2]


def test_three_agents_with_one_prompt_keep_their_own_replies():
    requests, draws = [Request(question())] * 3, [Draw(0, "q", agent=a) for a in range(3)]
    first, again = scripted(steady), scripted(steady)
    assert first.write(requests, draws) == again.write(requests, draws) == ["A", "B", "C"]
    assert again.backend.asked == []


def test_the_cost_counts_only_what_is_not_stored():
    requests = [Request(question(str(i))) for i in range(5)]
    model = scripted(steady)
    model.read(requests[:2])
    assert model.cost_of_reading(requests).calls == 3


def test_work_past_the_cap_is_refused_before_any_call():
    model = scripted(steady, max_calls=4)
    with pytest.raises(HerdError, match="--max-calls"):
        model.read([Request(question(str(i))) for i in range(5)])
    assert model.backend.asked == []


def test_low_label_mass_stops_a_run_early():
    model = scripted(lambda _: reading(0.015, 0.005, 0))
    with pytest.raises(HerdError, match=r"label mass is 0\.02"):
        model.read([Request(question(str(i))) for i in range(100)])
    assert len(model.backend.asked) == 10


def test_recordings_replay_stubs_with_no_text_and_no_store(tmp_path, monkeypatch):
    monkeypatch.setattr("herdlib.questions.selection.load_questions", None)
    stubs = choose_questions(CHO_SAMPLES)
    assert Counter(stub.source for stub in stubs) == dict.fromkeys(CHO_SAMPLES, 200)
    assert {stub.text for stub in stubs} == {""}
    readings = open_model(RECORDED_MODEL).read([Request(stub) for stub in stubs[-200:]])
    assert min(r.label_mass for r in readings) > 0.5
    assert not (tmp_path / "cache").exists()


def test_recordings_serve_only_the_model_that_made_them():
    assert open_model(RECORDED_MODEL).recordings
    for options in [{"revision": "other"}, {"dtype": "bfloat16"}, {"replay": False}]:
        assert not open_model(RECORDED_MODEL, **options).recordings
    assert not open_model("hf:google/flan-t5-large").recordings


def test_a_new_prompt_without_torch_names_the_install_command(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(HerdError, match=r"pip install .*\[hf\]"):
        open_model(RECORDED_MODEL).read([Request(question())])


def test_the_synthetic_agent_follows_the_ising_rule_wherever_options_are_shown():
    peers = (Peer(0), Peer(0), Peer(0), Peer(1), Peer())
    model = open_model("ising:conformity=0.3,bias=0.2")
    [shuffled] = model.read([Request(question(options=2), peers, order=(1, 0))])
    first, second = shuffled.probabilities()
    assert math.log(first / second) == pytest.approx(2 * 0.3 * 2 + 0.2)
    [reply] = model.write(
        [Request(question(options=2), peers, (1, 0))], [Draw(0, "q")], Decoding(0)
    )
    assert reply.endswith("Answer: B")


@pytest.mark.parametrize(
    ("spec", "options", "advice"),
    [
        ("gpt-4o", {}, "Write hf:"),
        ("hf:", {}, "Write hf:"),
        ("ising:conformty=1", {}, "conformity and bias"),
        ("ising:bias=nan", {}, "as numbers"),
        ("hf:x", {"max_call": 1}, "Did you mean max_calls"),
        ("hf:x", {"max_calls": -1}, "max_calls"),
        ("hf:x", {"samples": 5}, "only to openai:"),
        ("hf:x", {"base_url": "http://127.0.0.1:1/v1"}, "only to openai:"),
    ],
)
def test_a_bad_model_gets_advice(spec, options, advice):
    with pytest.raises(HerdError, match=advice):
        open_model(spec, **options)
