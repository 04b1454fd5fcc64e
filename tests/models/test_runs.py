"""When stored replies are used again, and when a model is asked afresh."""

import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from herdlib import Debate, Decoding, HerdError, Request, one_run, open_model, run
from herdlib.base.folders import data_folder
from herdlib.models import runs
from herdlib.publish.results import update_results
from tests.helpers import ROOT, question
from tests.publish.test_results import MODEL_PARAMETERS, notebook
from tests.server.helpers import model_at
from tests.server.mock import MockServer, completion, error

QUESTIONS = [question(str(n), gold=0) for n in range(4)]
NUMBERS = count()


@pytest.fixture
def later(monkeypatch):
    """Go on as a later process would."""
    return lambda: monkeypatch.setattr(runs, "_STARTED", f"process {next(NUMBERS)}")


class Agent:
    """What it says is out of Herd's sight. It fails once it has given `room` replies."""

    def __init__(self):
        self.behind, self.calls, self.room = ["A"], 0, 10**6

    def __call__(self, messages):
        if self.calls >= self.room:
            raise ConnectionError
        self.calls += 1
        return self.behind[0]

    def open(self, **options):
        return open_model(self, concurrency=1, **options)


def debate(model, questions=QUESTIONS, **design):
    """Sixteen calls, on all the questions."""
    return run(model, questions, {"debate": Debate()}, agents=2, **design)


def stop_after(calls, agent, action):
    agent.room = agent.calls + calls
    with pytest.raises(HerdError, match="ConnectionError"):
        action()
    agent.room = 10**6


def test_a_finished_run_is_asked_afresh_and_its_replies_are_kept(later):
    agent = Agent()
    debate(agent.open())
    agent.behind[0] = "B"
    later()
    assert set(debate(agent.open())["answer"]) == {1} and agent.calls == 32
    with closing(sqlite3.connect(data_folder() / "store.sqlite")) as database:
        kept = database.execute("SELECT value, count(*) FROM held GROUP BY value").fetchall()
    assert kept == [('"A"', 16), ('"B"', 16)]
    later()
    assert set(debate(agent.open(name="Agent", max_calls=0))["answer"]) == {1}
    assert not list(data_folder().glob("*.lock"))


def test_a_name_vouches_for_a_function(later):
    agent = Agent()
    debate(agent.open(name="v1"))
    later()
    with one_run(gated=True) as this:
        debate(agent.open(name="v1"))
    assert (agent.calls, this.replayed, this.asked) == (16, 16, 0)


@pytest.mark.parametrize("samples", [None, 3])
@pytest.mark.parametrize("how", ["later process", "new model", "same model"])
def test_a_stopped_run_is_resumed_once(later, how, samples):
    agent = Agent()
    whole = 24 if samples else 16  # agents with one prompt share a reading
    model = agent.open(samples=samples)
    design = {"decoding": Decoding()} if samples else {}
    for _ in range(2):
        stop_after(7, agent, lambda model=model: debate(model, **design))
        if how == "later process":
            later()
        model = model if how == "same model" else agent.open(samples=samples)
    debate(model, **design)
    assert agent.calls == whole
    later()
    debate(agent.open(samples=samples), **design)
    assert agent.calls == 2 * whole


def test_the_runs_of_a_block_are_resumed_together_and_counted_once(later, capsys):
    agent = Agent()

    def both():
        with one_run() as this:
            debate(agent.open(), QUESTIONS[:2])
            debate(agent.open())
        return this.replayed, this.asked

    stop_after(11, agent, both)
    later()
    assert both() == (11, 5) and agent.calls == 16
    assert "replays 4 stored" in capsys.readouterr().err
    assert both() == (16, 0)
    later()
    assert both() == (0, 16)


def test_a_dry_run_counts_as_the_real_one_would_and_finishes_nothing(later):
    agent = Agent()
    requests = [Request(q) for q in QUESTIONS]

    def cost():
        later()
        with one_run() as this:
            calls = agent.open(samples=1).cost_of_reading(requests).calls
        assert (this.asked, this.replayed) == (0, 0)
        return calls

    stop_after(3, agent, lambda: agent.open(samples=1).read(requests))
    assert [cost(), cost()] == [1, 1]
    agent.open(samples=1).read(requests)
    assert cost() == 4


def test_replies_that_were_refused_are_not_resumed(later):
    agent, requests = Agent(), [Request(question(str(n))) for n in range(12)]
    agent.behind[0] = "Hmm."
    with pytest.raises(HerdError, match="label mass"):
        agent.open(samples=1).read(requests)
    agent.behind[0] = "A"
    later()
    assert {r.label_mass for r in agent.open(samples=1).read(requests)} == {1}


def test_a_notebook_that_changes_a_prompt_in_another_cell_is_asked_afresh():
    cells = {"SAY": "A"}
    exec("def agent(messages): return SAY", cells)
    assert set(debate(open_model(cells["agent"]))["answer"]) == {0}
    cells["SAY"] = "B"
    assert set(debate(open_model(cells["agent"]))["answer"]) == {1}


def test_a_run_that_is_still_under_way_lends_no_reply(later):
    first, second = Agent(), Agent()
    second.behind[0] = "B"
    with one_run():
        debate(first.open())
        later()
        (beside := threading.Thread(target=debate, args=(second.open(),))).start()
        beside.join()
        assert set(debate(first.open())["answer"]) == {0}
    assert (first.calls, second.calls) == (16, 16)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sets(st.integers(0, 3), min_size=1), st.integers(0, 4)), max_size=6))
def test_each_reply_serves_one_finished_run_and_none_is_paid_for_twice(
    later, tmp_path, monkeypatch, history
):
    monkeypatch.setenv("HERDLIB_CACHE", str(tmp_path / str(next(NUMBERS))))
    agent, waiting = Agent(), set()
    for cases, room in history:
        later()
        agent.calls, agent.room, new = 0, room, sorted(cases - waiting)
        with suppress(HerdError):
            run(
                agent.open(),
                [QUESTIONS[n] for n in sorted(cases)],
                {"c": Debate(heard=0)},
                rounds=0,
            )
        assert agent.calls == min(room, len(new))
        waiting = waiting - cases if room >= len(new) else waiting | set(new[:room])


SCRIPT = """
import os, sys
import herdlib as herd

def agent(messages):
    with open(sys.argv[1], "a") as calls:
        if calls.tell() == 5 and sys.argv[2] == "die":
            os._exit(9)
        calls.write(".")
    return "A"

questions = herd.load_questions("starter")[:4]
herd.run(herd.open_model(agent, concurrency=1), questions, {"c": herd.Debate()}, agents=2)
"""


@pytest.mark.slow
def test_a_script_that_is_killed_resumes_and_is_then_asked_afresh(tmp_path):
    calls, totals = tmp_path / "calls", []
    for how in ("die", "live", "live"):
        subprocess.run([sys.executable, "-c", SCRIPT, calls, how], cwd=ROOT, check=how == "live")
        totals.append(calls.stat().st_size)
    assert totals == [5, 16, 32]
    assert not list(data_folder().glob("*.lock"))


CHAPTER = """
from herdlib import Debate, load_questions, open_model, run
questions = load_questions("starter")[:{}]
run(open_model(model, **model_options), questions, {{"c": Debate(heard=0)}}, rounds=0)
"""
MINE = """
from pathlib import Path

def agent(messages):
    with open("calls", "a") as calls:
        if calls.tell() == 3 and Path("broken").exists():
            raise ConnectionError
        calls.write(".")
    return "A"
"""


@pytest.mark.slow
def test_the_notebooks_of_one_command_are_one_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "mine_in_a_book.py").write_text(MINE, "utf-8")
    chapters = [
        notebook(tmp_path / f"{name}.ipynb", MODEL_PARAMETERS, CHAPTER.format(size))
        for name, size in [("a", 2), ("b", 5)]
    ]
    values = {"model": "python:mine_in_a_book:agent", "model_options": {"concurrency": 1}}

    def build(**how):
        return update_results(chapters, dict.fromkeys("ab", values), tmp_path, **how).calls

    (tmp_path / "broken").touch()
    with pytest.raises(HerdError, match="ConnectionError"):
        build()
    (tmp_path / "broken").unlink()
    assert build() == 2 and (tmp_path / "calls").stat().st_size == 5
    assert build(dry_run=True) == 5


def written(server, gated, **options):
    """The answers, the replies that were replayed, and the calls."""
    server.calls.clear()
    with one_run(gated=gated) as this:
        turns = debate(
            model_at(server, concurrency=1, **options), reply_tokens=9, decoding=Decoding()
        )
    return set(turns["answer"]), this.replayed, len(server.calls)


def test_a_server_is_asked_afresh_under_a_gate_unless_it_has_a_revision(later):
    with MockServer(lambda body: completion("A", {"A": 0.9})) as server:
        assert written(server, False) == written(server, True, revision="1") == ({0}, 0, 17)
        server.respond = lambda body: completion("B", {"B": 0.9}, model="mock-2")
        later()
        assert written(server, False) == written(server, True, revision="1") == ({0}, 16, 0)
        for _ in range(2):
            later()
            assert written(server, True) == ({1}, 0, 17)
        assert written(server, False) == ({1}, 16, 0)


def test_a_gated_run_on_a_server_resumes(later):
    with MockServer(lambda body: completion("A", {"A": 0.9})) as server:
        server.script = [completion("A", {"A": 0.9})] * 11 + [error(402)]
        with pytest.raises(HerdError, match="run out"):
            written(server, True)
        later()
        assert written(server, True) == ({0}, 10, 6)
