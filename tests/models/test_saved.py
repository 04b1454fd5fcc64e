"""A run's results reach a colleague: as a recording, or as a copy of the store."""

import gzip
import json
import shutil

import pytest

from herdlib import Debate, Decoding, HerdError, Question, Request, open_model, run, save_recording
from herdlib.base.context import Tally, within
from herdlib.models.store import Store
from herdlib.publish import handover
from herdlib.questions import OpenQuestion
from herdlib.questions.selection import with_two_options
from tests.helpers import question, reading, scripted
from tests.server.mock import MockServer

QUESTIONS = [question(str(n), gold=0, source="mine") for n in range(3)]


def debate(model, questions=QUESTIONS, **design):
    return run(model, questions, {"c": Debate(names=["A", "B", "C"])}, agents=3, rounds=2, **design)


def contents(folder):
    rows = gzip.decompress((folder / "readings.jsonl.gz").read_bytes())
    return rows.decode() + (folder / "manifest.json").read_text("utf-8")


@pytest.fixture
def colleague(tmp_path, monkeypatch):
    def replay(model):
        folder = save_recording(model, tmp_path / "sent")
        monkeypatch.setenv("HERDLIB_CACHE", str(tmp_path / "theirs"))
        return open_model(f"recording:{folder}")

    return replay


def test_a_servers_run_replays_with_no_server_and_no_key(colleague, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    designs = [
        {"decoding": Decoding()},
        {"decoding": Decoding(), "questions": with_two_options(QUESTIONS)},
        {"decoding": Decoding(0.5), "reply_tokens": 4},
    ]
    with MockServer() as server:
        model = open_model("openai:mock", server.url, api_key_env="MY_KEY")
        ours = [debate(model, **design) for design in designs]
    theirs = colleague(model)
    assert theirs.name == "mock"
    for design, turns in zip(designs, ours, strict=True):
        assert debate(theirs, **design).equals(turns)
    for private in ("sk-0123456789", "127.0.0.1", "Question 0?", "option 1"):
        assert private not in contents(tmp_path / "sent")
    with pytest.raises(HerdError, match="does not hold these turns"):
        debate(theirs, [question("new")], decoding=Decoding())


def test_a_functions_replies_replay_under_another_file_name(colleague):
    replies = iter(f"Answer: {n % 7}" for n in range(99))
    model = open_model(lambda messages: next(replies), name="mine")
    ours = debate(model, [OpenQuestion("q", "1 + 1?", ("2",), task="math")])
    renamed = OpenQuestion("q", "1 + 1?", ("2",), source="copy", task="math")
    assert debate(colleague(model), [renamed])["reply"].equals(ours["reply"])


def test_replies_about_a_private_question_keep_only_their_answers(colleague, tmp_path):
    secret = [Question("q", "Xylophone?", ("yes", "no"), private=True)]
    model = open_model(lambda messages: "A xylophone, I see. Answer: B")
    debate(model, secret)
    assert set(debate(colleague(model), secret)["answer"]) == {1}
    assert "ylophone" not in contents(tmp_path / "sent")


def test_what_cannot_be_saved_or_replayed_says_why(tmp_path):
    model, folder = scripted(lambda _: reading(0.5, 0.3, 0.2)), tmp_path / "sent"
    with pytest.raises(HerdError, match="after the run"):
        save_recording(model, folder)
    with pytest.raises(HerdError, match="synthetic"):
        save_recording(open_model("ising:"), folder)
    with pytest.raises(HerdError, match="no readable manifest"):
        open_model(f"recording:{folder}")
    model.read([Request(question())])
    save_recording(model, folder)
    with pytest.raises(HerdError, match="already exists"):
        save_recording(model, folder)
    manifest = json.loads((folder / "manifest.json").read_bytes()) | {"model": "openai:other"}
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    with pytest.raises(HerdError, match="was altered"):
        open_model(f"recording:{folder}")


def test_a_chapter_leaves_a_recording_of_each_live_model(tmp_path):
    with within(results=tmp_path, tally=Tally(), models=[]):
        live = [
            open_model(lambda m: "A", name="my agent"),
            open_model(lambda m: "B", name="my agent"),
        ]
        ours = [debate(model) for model in live]
        debate(open_model("ising:"), decoding=Decoding())
        handover.end()
    folders = sorted((tmp_path / "recordings").iterdir())
    assert [folder.name for folder in folders] == ["my-agent", "my-agent-2"]
    for folder, turns in zip(folders, ours, strict=True):
        assert debate(open_model(f"recording:{folder}")).equals(turns)


def copy_of_the_file(store, folder):
    folder.mkdir()
    shutil.copy(store.path, folder)
    return folder


def test_the_stores_file_is_whole_after_a_close_though_another_has_it_open(tmp_path):
    other, store = Store(), Store()
    store.put("key", 1)
    del store
    assert Store(copy_of_the_file(other, tmp_path / "copy")).get("key") == 1


def test_the_stores_file_is_whole_after_a_run_in_a_notebook_that_is_still_open(
    tmp_path, monkeypatch
):
    def agent(messages):
        return "A"

    other, model = Store(), open_model(agent)
    ours = debate(model)
    monkeypatch.setenv("HERDLIB_CACHE", str(copy_of_the_file(other, tmp_path / "copy")))
    assert debate(open_model(agent, max_calls=0)).equals(ours)
