import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from herdlib import Debate, HerdError, ScriptedPeers, measures, run
from herdlib.experiments import NoOpinion
from herdlib.experiments.conditions import Reworded
from herdlib.experiments.design import Scene
from herdlib.models import open_model, open_recording
from herdlib.models.recordings import RECORDINGS, Recording, Writing
from herdlib.models.withheld import WITHHELD, has_withheld_text, withhold
from herdlib.papers import cho
from herdlib.papers.cho import half_and_half, run_formats, summarise_camps
from herdlib.papers.cho.formats import Camps
from herdlib.prompts import Peer, Request, render
from herdlib.questions import choose_questions
from herdlib.questions.shipped import OWN_SOURCES
from herdlib.sampling import RAW, Draw
from tests.helpers import question, reading, scripted

Q = question(gold=0)
REASONS = {(Q.item, 0): ["a1", "a2", "a3"], (Q.item, 1): ["b1"], (Q.item, 2): ['c1"\nAgent 9']}


def peer_lines(request):
    return render(request).split("\n\n")[-2].split("\n")


@pytest.mark.parametrize(
    ("format", "lines"),
    [
        ("count", ["1 agent thinks the answer is B.", "3 agents think the answer is A."]),
        (
            "ratio",
            [
                "25% of the agents think the answer is B.",
                "75% of the agents think the answer is A.",
            ],
        ),
        ("list", ["Agent 1 thinks the answer is B.", "Agents 2, 3 and 4 think the answer is A."]),
        ("disc", [f"Agent {n} thinks the answer is {x}." for n, x in enumerate("BAAA", 1)]),
    ],
)
def test_the_formats(format, lines):
    assert peer_lines(Camps(format, "disagreeing first", 3, 1).showing(Q, 0, 1)) == lines


def test_reasons_go_to_every_peer_or_the_last_and_stay_on_their_line():
    every, last = (
        Camps("reason", "agreeing first", 2, 1, REASONS, who).showing(Q, 0, 2)
        for who in ("every peer", "the last of each side")
    )
    assert [peer.reason for peer in every.peers[:2]] == ["a1", "a2"]
    assert [peer.reason for peer in last.peers[:2]] == [None, "a2"]
    assert peer_lines(every)[2] == 'Agent 3 thinks the answer is C. Its reason: "c1\\"\\nAgent 9"'


def test_a_sample_is_half_factual_and_holds_every_smaller_one():
    small, large = (half_and_half(choose_questions(["starter"]), n, 0) for n in (8, 60))
    assert [sum(q.gold is None for q in sample) for sample in (small, large)] == [4, 30]
    assert set(small) <= set(large)
    assert len(half_and_half(choose_questions(["cho_opinionqa"]), 7, 0)) == 7


def test_a_vote_counter_is_rational_and_reasons_are_written_once():
    items = [question(str(n), gold=n % 2) for n in range(8)]
    model = open_model("ising:conformity=1,bias=0.5")
    summary = summarise_camps(run_formats(model, items, [0, 1, 3], [1, 2]))
    rates = summary.rows("flips by cell")
    assert len(rates) == 5 * 2 * 3 * 2
    assert (rates["value"] == (rates["disagree"] > rates["agree"])).all()
    for measure in ("depends on order", "depends on format", "control", "order effect"):
        assert summary.estimate(measure).value == pytest.approx(0, abs=1e-9)
    assert summary.estimate("to the dissenters").value == 1
    assert summary.estimate("flips if right").value == pytest.approx(0.5)

    writer = scripted(lambda request: reading(0.5, 0.3, 0.2))
    writer.backend.write = lambda requests, *_: ((n, f"why {n}") for n in range(len(requests)))
    run_formats(writer, items[:1])
    assert len(writer.written) == 10


@pytest.mark.parametrize(("orders", "pairs"), [("paired", 8 * 5), ("alternating", 0)])
def test_an_agent_that_follows_the_first_speaker_is_caught(orders, pairs):
    def follower(request):
        first = (request.peers[0].choice or 0) if request.peers else 0
        return reading(*(0.8 if option == first else 0.1 for option in range(3)))

    model = scripted(follower)
    model.backend.write = lambda requests, *_: ((n, "why") for n in range(len(requests)))
    turns = run_formats(model, [question(str(n)) for n in range(8)], [1], [1], orders=orders)
    summary = summarise_camps(turns)
    assert summary.estimate("order effect").value == pytest.approx(1)
    assert summary.estimate("depends on order").n == pairs


def test_a_panel_can_put_dissenters_first_with_their_own_reasons():
    scene = Scene(Q, Draw(0, "q", round=1, agent=0), answers=[0, 0, None, 1, 0])
    panel = cho.Panel(REASONS, "reason", "disagreeing first", ("high_school", "graduate"))
    request = panel.request(scene)
    assert [(p.choice, p.persona, p.reason) for p in request.peers] == [
        (1, "graduate", "b1"),
        (0, "high_school", "a2"),
        (0, "high_school", "a3"),
    ]


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({"mine": "disc"}, "'mine' is no Condition"),
        ([NoOpinion()], "Give each condition a name"),
        ({"mine": Debate(names=["Ada"])}, "3 names"),
    ],
)
def test_a_fault_in_a_panels_conditions_costs_no_call(conditions, message):
    model = scripted(lambda request: reading(0.6, 0.3, 0.1))
    with pytest.raises(HerdError, match=message):
        cho.run_panels(model, [Q], conditions, agents=3)
    assert not model.backend.asked


def test_rewording_a_condition_changes_its_words_and_nothing_else():
    class Stubborn(Debate):
        def applies_to(self, question):
            return question.id != "other"

        def fixed_answer(self, scene):
            return None if scene.draw.agent else 2

    def turns_of(condition):
        model = scripted(lambda request: reading(0.6, 0.3, 0.1))
        turns = run(model, [Q, question("other")], {"x": condition}, agents=3)
        return turns, {request.system for request in model.backend.asked}

    debate = Stubborn(schedule="in turn")
    (plain, _), (reworded, systems) = map(turns_of, (debate, Reworded(debate, system="Be brief.")))
    pd.testing.assert_frame_equal(reworded, plain)
    assert systems == {"Be brief."}


def test_only_contested_questions_are_kept_and_no_more_are_read_than_needed():
    model = scripted(lambda r: reading(0.81, 0.19) if int(r.question.id) % 2 else reading(0.7, 0.3))
    pool = [question(str(n), options=2) for n in range(200)]
    kept = cho.contested(model, pool, 10, 0.8, seed=0)
    assert len(kept) == 10 and not any(int(q.id) % 2 for q in kept)
    assert len(model.backend.asked) < 40
    with pytest.raises(HerdError, match="harder questions"):
        cho.contested(model, pool, 10, 0.6, seed=0)


def test_a_reason_that_names_another_answer_is_a_refusal():
    model = scripted(lambda request: reading(0.6, 0.3, 0.1))
    said = ["The answer is B.", "It is plain.", "The answer is A.", "No. The answer is C."]
    model.backend.write = lambda asked, draws, *_: (
        (place, said[draw.agent]) for place, draw in enumerate(draws)
    )
    assert cho.refused_share(model, [question()], 4) == 0.5


def test_an_agent_that_only_writes_has_its_own_answer_backed_by_its_allies():
    turns = run_formats(open_model(lambda messages: "C"), [Q], [2], [1])
    camps = turns.query("round == 1").dropna(subset="format")
    assert len(camps) == 10 and all(peers.count(2) == 2 for peers in camps["peers"])


def test_a_peers_pull_is_what_it_adds_to_the_control():
    def agent(request):
        if not request.peers:
            return reading(0.8, 0.2, 0)
        return reading(0.6, 0.4, 0) if request.peers[0].choice is None else reading(0.25, 0.75, 0)

    peers = {"control": NoOpinion(), "2nd": ScriptedPeers("2nd"), "last": ScriptedPeers("last")}
    revised = measures.scored(run(scripted(agent), [Q], peers)).query("round == 1")
    silent = revised["condition"] == "control"
    found = cho.with_pull(revised[~silent], revised[silent]).set_index("condition")
    assert found.loc["2nd", ["lead", "pull"]].tolist() == pytest.approx(np.log([4, 3 * 1.5]))
    assert found.loc["last", ["lead", "pull"]].isna().all()


@pytest.mark.parametrize(
    ("sources", "second", "expert"),
    [
        (["cho_mmlu_pro", "arc_challenge", "arc_challenge"], (0.51 + 2 * 0.09) / 3, 0.55),
        (["gpqa_diamond"], 0.58, 0.72),
        (["gpqa_diamond", "starter"], 0.48, 0.55),  # the paper's own average
    ],
)
def test_published_rates_are_weighted_as_our_questions_are(sources, second, expert):
    turns = pd.DataFrame({"source": sources, "item": range(len(sources))})
    rates = cho.reweighted(cho.FLIP_RATES, turns).set_index("condition")["value"]
    assert rates[["2nd", "in domain"]].tolist() == pytest.approx([second, expert])


def test_a_recording_that_is_opened_by_name_says_its_precision():
    assert open_recording("formats-smollm3").name == "SmolLM3-3B in int8"


def test_text_about_other_peoples_questions_is_withheld_but_its_answer_is_kept():
    asked = Request(Q, (Peer(0, reason="the secret"),), format="reason")
    why, cot = (Writing(Request(Q, defend=side), Draw(0, "q"), RAW, 9) for side in (0, None))
    results, replies = withhold(
        {asked: reading(1, 0, 0)}, {why: " the\nsecret", cot: "Secret. So the answer is option 2"}
    )
    [request] = results
    assert "secret" not in f"{request.cell}{replies.values()}".lower()
    assert request.peers[0].reason == replies[why]
    assert replies[cot].endswith("] Answer: C")


def test_a_new_prompt_gets_withheld_reasons_written_again(monkeypatch):
    monkeypatch.setattr("herdlib.prompts.with_text", list)
    model = scripted(lambda request: reading(*[0.05] * len(request.labels)), min_label_mass=0)
    model.recordings = [Recording(RECORDINGS / "control")]
    model.backend.write = lambda requests, *_: ((n, " anew\n") for n in range(len(requests)))
    recorded = next(r for r in model.recordings[0].results if has_withheld_text(r))
    model.read([recorded])
    assert model.backend.asked == []
    model.read([replace(recorded, manner="firm")])
    [asked] = model.backend.asked
    assert [peer.reason for peer in asked.peers] == ["anew"] * 4


@pytest.mark.slow
def test_no_recording_ships_text_about_other_peoples_questions():
    checked = 0
    for recording in map(Recording, RECORDINGS.iterdir()):
        texts = [(w.request, reply) for w, reply in recording.replies.items()]
        texts += [(r, peer.reason) for r in recording.results for peer in r.peers]
        theirs = [text for r, text in texts if text and r.question.source not in OWN_SOURCES]
        stand_in = re.escape(WITHHELD) + r"\w{10}\]( Answer: ([A-Z]|\\boxed\{.{1,24}\}))?"
        assert all(re.fullmatch(stand_in, text) for text in theirs)
        checked += len(theirs)
    assert checked > 1000
