"""A user's own function as a model."""

import asyncio
import json
import sys
import threading
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

from herdlib import Debate, Decoding, HerdError, Request, ScriptedPeers, open_model, run
from herdlib.errors import NothingToRunError
from herdlib.papers import okawa
from herdlib.papers.zhang import societies
from herdlib.studies import evidence
from tests.helpers import herdlib, question

QUESTIONS = [question(str(n), gold=0) for n in range(4)]


def debate(model, **design):
    return run(model, QUESTIONS, {"debate": Debate()}, agents=3, rounds=1, **design)


def contrary(messages):
    [message] = messages
    assert message["role"] == "user" and set(message) == {"role", "content"}
    return f"Hmm. Answer: {'B' if 'answered: A, A' in message['content'] else 'A'}"


async def contrary_later(messages):
    await asyncio.sleep(0)
    return contrary(messages)


@pytest.mark.parametrize("agent", [contrary, contrary_later, lambda m: contrary_later(m)])
def test_a_function_debates_and_is_not_asked_again(agent):
    model = open_model(agent)
    turns = debate(model)
    assert turns["answer"].tolist() == [0] * 12 + [1] * 12 and model.budget.spent == 24
    assert debate(open_model(agent, max_calls=0)).equals(turns)


def test_an_async_function_runs_inside_a_running_loop_and_always_on_one_loop():
    loops = set()

    async def agent(messages):
        loops.add(asyncio.get_running_loop())
        return "A"

    async def cell():
        return debate(open_model(agent, name="agent"))

    assert len(asyncio.run(cell())) == 24 and len(loops) == 1


def test_calls_overlap_up_to_the_concurrency():
    three, inside, most = threading.Barrier(3, timeout=60), [], []

    def agent(messages):
        inside.append(1)
        most.append(len(inside))
        three.wait()
        inside.pop()
        return "A"

    debate(open_model(agent, name="agent", concurrency=3))
    assert max(most) == 3


def test_the_cap_holds():
    model = open_model(contrary, max_calls=20)
    with pytest.raises(HerdError, match="the cap is 20"):
        debate(model)
    assert model.budget.spent == 12


@pytest.mark.parametrize("fault", [ConnectionError, SystemExit])
@pytest.mark.parametrize("is_async", [False, True])
def test_a_failure_names_its_item_hides_keys_and_loses_nothing(fault, is_async, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-0123456789")
    answered, broken = [], [True]

    def plain(messages):
        if broken and "Question 2" in messages[0]["content"]:
            raise fault("no access with sk-0123456789")
        answered.append(messages)
        return "A"

    async def later(messages):
        return plain(messages)

    agent = later if is_async else plain
    with pytest.raises(
        HerdError, match=rf"mine failed on questions/2 .*{fault.__name__}"
    ) as caught:
        debate(open_model(agent, name="mine"))
    assert "[MY_API_KEY]" in str(caught.value) and "sk-0" not in str(caught.value)
    assert is_async or "(test_function.py, line" in str(caught.value)
    assert len(answered) >= 6
    broken.clear()
    debate(open_model(agent, name="mine"))
    assert len(answered) == 24


def test_a_reply_must_be_text():
    with pytest.raises(HerdError, match="returned dict on questions/"):
        debate(open_model(lambda messages: {"content": "A"}))


def says(messages, letter="A"):
    return letter


def typed_at_a_prompt(letter):
    names = {}
    exec(f"def agent(messages): return {letter!r}", names)
    return names["agent"]


@pytest.mark.parametrize(
    "pair",
    [
        (lambda m: "A", lambda m: "B"),
        (partial(says, letter="A"), partial(says, letter="B")),
        (typed_at_a_prompt("A"), typed_at_a_prompt("B")),
    ],
)
def test_other_code_gets_other_replies(pair):
    assert [set(debate(open_model(agent))["answer"]) for agent in pair] == [{0}, {1}]


def test_a_name_tells_apart_what_the_source_does_not_and_its_lack_is_warned_of(capsys):
    def saying(letter):
        return lambda messages: letter

    models = [open_model(saying(letter), name=letter) for letter in "AB"]
    open_model(contrary)
    assert not capsys.readouterr().err
    assert [set(debate(model)["answer"]) for model in models] == [{0}, {1}]
    open_model(saying("C"))
    assert "its own name=" in capsys.readouterr().err


def test_a_scripted_peer_disagrees_with_what_the_agent_wrote():
    conditions = {rule: ScriptedPeers(rule) for rule in ("1st", "2nd", "uniform")}
    turns = run(open_model(lambda messages: "B"), QUESTIONS, conditions).query("round == 1")
    assert (turns["peers"].str[0] == 1).tolist() == [True] * 4 + [False] * 8


def test_a_function_is_not_given_a_decoding():
    with pytest.raises(HerdError, match="its own settings"):
        debate(open_model(contrary), decoding=Decoding(0.5))


def test_a_function_that_is_read_takes_any_temperature():
    replies = iter("AAAB" * 5 * 4)
    model = open_model(lambda messages: next(replies), concurrency=1).by_readings()
    turns = run(model, QUESTIONS, {"a": Debate()}, agents=3, rounds=0, decoding=Decoding(0))
    assert set(turns["answer"]) == {0} and set(turns["samples"]) == {10}


def test_the_chapters_defaults_claim_no_temperature_for_a_function():
    model = open_model(contrary)
    design = societies.design_for("quick", model, QUESTIONS, None, 1, None)
    turns = societies.run_society(model, QUESTIONS, "half", ["p0"], **design)
    assert design["temperature"] is None and turns["answer"].notna().all()
    cases = evidence.cases_from(["hidden_clue"], 1, 0)
    assert evidence.run_protocols(model, cases, 1)["answer"].notna().all()
    with pytest.raises(NothingToRunError, match="--samples 10"):
        okawa.require_temperatures(model, [1, 0.5])


def test_a_reading_counts_replies():
    replies = iter("AAAB?" * 2)
    model = open_model(lambda messages: next(replies), name="five")
    [found] = model.read([Request(question())])
    assert found.probabilities().tolist() == pytest.approx([0.75, 0.25, 0])
    assert (found.samples, found.label_mass) == (10, pytest.approx(0.8))
    turns = run(open_model(contrary, samples=2), QUESTIONS, {"c": Debate(heard=0)}, rounds=0)
    assert set(turns["probabilities"]) == {(1, 0, 0)}


def test_the_command_finds_a_function_in_the_working_folder(tmp_path):
    (tmp_path / "mine.py").write_text("async def agent(messages): return 'B'", encoding="utf-8")
    isolated = [
        sys.executable,
        "-P",
        "-m",
        "herdlib",
    ]  # as the installed script, which adds no folder
    flags = ["--limit", 1, "--model", "python:mine:agent", "--samples", 2]
    env = {"PYTHONPATH": str(Path(__file__).parents[2])}
    result = herdlib("ask", "starter", *flags, cwd=tmp_path, command=isolated, env=env)
    assert json.loads(result.stdout)["probabilities"][1] == 1, result.stderr


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("python:mine.py:agent", "write python:mine:agent"),
        ("python:json", "write python:mine:agent"),
        ("python:no_such_module:agent", "No module named"),
        ("python:json:agent", "no attribute 'agent'"),
        ("python:math:pi", "not a function"),
    ],
)
def test_a_function_that_cannot_be_found(spec, message):
    with pytest.raises(HerdError, match=message):
        open_model(spec)


@pytest.mark.slow
def test_the_chapter_on_confidence_counts_a_functions_replies(tmp_path):
    copied = 'messages[0]["content"].partition("answer is ")[2][:1] or "A"'
    (tmp_path / "mine.py").write_text(f"def agent(messages):\n    return {copied}", "utf-8")
    flags = ["--model", "python:mine:agent", "-p", "n_questions", 3, "--out", tmp_path]
    result = herdlib("run", "preliminaries", *flags, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    flips = pd.read_csv(tmp_path / "results/preliminaries/tables/flip_rates.csv")
    assert flips["value"].tolist() == [1, 0, 0]  # a dissenter, an ally and the control
