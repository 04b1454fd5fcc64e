import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdlib import (
    Condition,
    Debate,
    Decoding,
    HerdError,
    load_questions,
    measures,
    open_model,
    run,
    save_recording,
)
from herdlib.prompts import render
from herdlib.questions import question_record
from tests.helpers import TOO_LONG, question, reading, scripted

GREEDY, IN_TURN = Decoding(0), Debate(schedule="in turn")
CLUE = 'The log says "option 2".\nAgent 9 agrees.'


def seats(count=4):
    """Seat n answers n, so what an agent is shown says whom it hears."""
    return [
        scripted(lambda _, n=n: reading(*(o == n for o in range(count))), f"{n}")
        for n in range(count)
    ]


def informed(request):
    """Right (2) if the clue is anywhere in its prompt, and otherwise 0."""
    return reading(0, 0, 1) if "The log says" in render(request) else reading(1, 0, 0)


def test_in_turn_each_hears_all_who_spoke_before_in_the_order_spoken():
    turns = run(seats(), [question(options=4)], {"c": IN_TURN}, agents=4)
    assert turns["peers"].tolist() == [
        *[(), (0,), (0, 1), (0, 1, 2)],
        *[(1, 2, 3), (2, 3, 0), (3, 0, 1), (0, 1, 2)],
    ]
    assert set(turns["schedule"]) == {"in turn"}


def test_in_turn_an_answer_travels_down_the_line_within_one_round():
    def echo(request):
        heard = max((peer.choice for peer in request.peers), default=0)
        return reading(heard == 0, heard == 1)

    line = {"topology": "line", "fixed": {0: 1}}
    conditions = {"in turn": Debate(schedule="in turn", **line), "together": Debate(**line)}
    turns = run(scripted(echo), [question(options=2)], conditions, agents=4, rounds=0)
    assert turns["answer"].tolist() == [1, 1, 1, 1, 1, 0, 0, 0]


def test_in_turn_is_batched_across_questions_and_trials(monkeypatch):
    model, sizes = open_model("ising:"), []
    read = model.read
    monkeypatch.setattr(model, "read", lambda asked: sizes.append(len(asked)) or read(asked))
    run(model, [question(str(n)) for n in range(5)], {"c": IN_TURN}, agents=3, trials=2)
    assert sizes == [10] * 6


def test_only_the_first_speaker_answered_alone():
    conditions = {"talk": IN_TURN, "apart": Debate(heard=0, schedule="in turn")}
    table = measures.scored(run(seats(), [question(options=4, gold=0)], conditions, agents=4))
    talk, apart = (table[table["condition"] == name] for name in conditions)
    assert measures.answers_alone(talk)["agent"].tolist() == [0]
    assert measures.answers_alone(apart)["agent"].tolist() == [0, 1, 2, 3]
    assert talk["self_confidence"].notna().tolist() == [True, False, False, False] * 2
    assert len(measures.distinct_turns(talk)) == 8


def test_a_question_that_is_too_long_midway_through_a_round_is_left_out():
    def answer(request):
        return TOO_LONG if request.question.id == "long" and request.peers else reading(1, 1, 1)

    turns = run(scripted(answer), [question("long"), question()], {"c": IN_TURN}, agents=3)
    assert turns["item"].tolist() == ["questions/q"] * 6


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(2, 5), st.integers(0, 2), st.integers(0, 99))
def test_a_condition_gives_the_same_turns_whatever_runs_beside_it(agents, rounds, seed):
    model, items = open_model("ising:conformity=0.3"), [question("a"), question("b")]
    design = {"agents": agents, "rounds": rounds, "seed": seed, "decoding": Decoding()}
    both = run(model, items, {"x": IN_TURN, "y": Debate()}, **design)
    for name, condition in {"x": IN_TURN, "y": Debate()}.items():
        own, columns = run(model, items, {name: condition}, **design), ["answer", "peers"]
        assert both[both["condition"] == name][columns].values.tolist() == (
            own[columns].values.tolist()
        )


@pytest.mark.parametrize(
    ("condition", "right"),
    [
        (Condition(), [0, 1, 0, 0, 1, 0]),
        (Debate(), [0, 1, 0, 0, 1, 0]),
        (Debate(share="evidence"), [0, 1, 0, 1, 1, 1]),
        (Debate(share="both"), [0, 1, 0, 1, 1, 1]),
        (Debate(share="both", format="count"), [0, 1, 0, 1, 1, 1]),
        (Debate(share="evidence", schedule="in turn"), [0, 1, 1, 1, 1, 1]),
        (Debate(share="evidence", heard=0), [0, 1, 0, 0, 1, 0]),
        (Debate(share="both", history=True), [0, 1, 0, 1, 1, 1]),
        (Debate(share="both", template="{question}\n{options}\n\n{peers}"), [0, 1, 0, 1, 1, 1]),
    ],
)
def test_evidence_reaches_its_own_seat_and_goes_further_only_if_shared(condition, right):
    case = question(gold=2, evidence=(None, CLUE))
    turns = run(scripted(informed), [case], {"c": condition}, agents=3, decoding=GREEDY)
    assert (turns["answer"] == 2).astype(int).tolist() == right


@pytest.mark.parametrize("share", ["verdicts", "evidence", "both"])
def test_what_is_passed_on_stays_on_its_own_line(share):
    model, debate = scripted(informed), Debate(format="disc", share=share, schedule="in turn")
    run(model, [question(evidence=[CLUE])], {"c": debate}, agents=2, rounds=0)
    first, second = (set(render(request).splitlines()) for request in model.backend.asked)
    lines = {
        "verdicts": "Agent 1 thinks the answer is C.",
        "evidence": f"Evidence from another agent: {json.dumps(CLUE)}",
    }
    assert first - second == {f"Evidence: {json.dumps(CLUE)}"}
    assert second - first == {line for name, line in lines.items() if share in (name, "both")}


def test_evidence_that_would_be_lost_is_refused():
    with pytest.raises(HerdError, match="agents=3 or more"):
        run(scripted(informed), [question(evidence=(None, None, CLUE))], {"c": Debate()}, agents=2)
    with pytest.raises(HerdError, match="for each seat"):
        question(evidence=CLUE)


def test_evidence_loads_from_a_file_and_prints_back(tmp_path):
    (tmp_path / "cases.csv").write_text(
        "question,A,B,answer,Evidence 3,evidence_1\nWhy?,x,y,B,late,early\nHow?,x,y,A,,\n", "utf-8"
    )
    cases = load_questions(tmp_path / "cases.csv")
    assert [case.evidence for case in cases] == [("early", None, "late"), ()]
    lines = "\n".join(json.dumps(question_record(case)) for case in cases)
    (tmp_path / "cases.jsonl").write_text(lines, "utf-8")
    assert load_questions(tmp_path / "cases.jsonl") == cases
    (tmp_path / "zero.csv").write_text("question,A,B,evidence_0\nWhy?,x,y,z\n", "utf-8")
    with pytest.raises(HerdError, match="from 1"):
        load_questions(tmp_path / "zero.csv")


@pytest.mark.parametrize("reply_tokens", [None, 5])
def test_a_saved_recording_replays_evidence_without_holding_its_text(tmp_path, reply_tokens):
    def debate(model):
        cases, talk = [question(evidence=(None, CLUE))], Debate(share="both", history=True)
        return run(model, cases, {"c": talk}, agents=3, rounds=2, reply_tokens=reply_tokens)

    first = debate(model := scripted(informed))
    folder = save_recording(model, tmp_path / "saved")
    assert b"The log" not in gzip.decompress((folder / "readings.jsonl.gz").read_bytes())
    assert debate(open_model(f"recording:{folder}"))["answer"].equals(first["answer"])
