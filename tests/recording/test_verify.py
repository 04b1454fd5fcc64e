import gzip
import json
import os
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from herdlib import HerdError, prompts
from herdlib.cli import main
from herdlib.models import RECORDED_MODEL, open_model, recordings
from herdlib.papers.zhang.societies import run_society
from herdlib.prompts import Request
from herdlib.questions import choose_questions, shipped_questions
from herdlib.recording.recipe import Recipe
from herdlib.recording.recipes import RECIPES
from herdlib.recording.record import record

NAME = "one-peer-starter"


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The folder of one recording, in a copy of them all that the library now reads."""
    shutil.copytree(recordings.RECORDINGS, tmp_path / "recordings")
    monkeypatch.setattr(recordings, "RECORDINGS", tmp_path / "recordings")
    return tmp_path / "recordings" / NAME


@pytest.fixture
def only_one(copy, monkeypatch):
    for other in copy.parent.iterdir():
        if other != copy:
            shutil.rmtree(other)
    monkeypatch.setattr("herdlib.recording.verify.RECIPES", {})
    return copy


def verify(*flags):
    result = CliRunner().invoke(main, ["verify", *flags])
    return result.exit_code, result.output


@pytest.mark.slow
def test_the_shipped_recordings_pass_and_stay_small():
    code, output = verify()
    assert (code, output.count("ok: ")) == (0, len(RECIPES))
    assert sum(path.stat().st_size for path in recordings.RECORDINGS.rglob("*.*")) < 15e6


def test_a_changed_prompt_fails_and_is_never_replayed(only_one, monkeypatch):
    monkeypatch.setitem(prompts.PERSONAS, "employer", "who is your boss")
    code, output = verify()
    assert code == 1
    assert "other prompts" in output
    with pytest.raises(HerdError, match="other prompts"):
        open_model(RECORDED_MODEL).read([Request(choose_questions(["starter"])[0])])


@pytest.mark.parametrize("change", [{"text": "Another?"}, {"gold": None}])
def test_a_changed_question_fails(only_one, monkeypatch, change):
    item = "starter/biology-01"
    monkeypatch.setitem(shipped_questions(), item, replace(shipped_questions()[item], **change))
    assert verify()[0] == 1


def alter_a_number(folder):
    path = folder / "readings.jsonl.gz"
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"-0.", b"-1.", 1)))


def rename_the_model(folder):
    manifest = json.loads((folder / "manifest.json").read_bytes())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"model": "hf:other"}), "utf-8")


def truncate(folder):
    path = folder / "readings.jsonl.gz"
    path.write_bytes(path.read_bytes()[:100])


@pytest.mark.slow
@pytest.mark.parametrize("damage", [alter_a_number, rename_the_model, truncate, shutil.rmtree])
def test_an_altered_or_missing_recording_fails(copy, damage):
    damage(copy)
    code, output = verify()
    assert code == 1
    assert f"FAILED: {NAME}" in output


@pytest.mark.slow
def test_live_readings_agree_with_the_recording(only_one):
    code, output = verify("--live", "--sample", "4")
    assert code == 0
    assert "4 readings repeated" in output


@pytest.mark.slow
def test_live_readings_expose_a_forgery_with_a_valid_checksum(only_one):
    recording = recordings.Recording(only_one)
    forged = {request: replace(r, tokens=((0, 0.0),)) for request, r in recording.results.items()}
    described = {
        name: recording.manifest[name] for name in ("model", "identity", "design", "command")
    }
    recordings.write_recording(only_one, forged, {}, **described)
    assert verify()[0] == 0
    assert verify("--live", "--sample", "4")[0] == 1


@pytest.mark.slow
@pytest.mark.skipif(not os.environ.get("HERDLIB_DATA"), reason="HERDLIB_DATA names no benchmarks")
def test_of_a_withheld_chat_the_first_replies_are_written_again(only_one, monkeypatch):
    def chat(model, questions):
        run_society(model, questions[:1], "half", ["p0"], agents=2, mode="reasoned", reply_tokens=8)

    tiny = Recipe("hf:HuggingFaceTB/SmolLM2-135M-Instruct", chat, ["zhang_chess"])
    monkeypatch.setitem(RECIPES, NAME, tiny)
    record(NAME)
    code, output = verify("--live", "--sample", "2")
    assert (code, "2 of 2 came out the same" in output) == (0, True), output


def test_what_cannot_be_repeated_is_not_verified(only_one, monkeypatch):
    def no_text(questions):
        raise HerdError("The questions cannot be fetched.")

    monkeypatch.setattr("herdlib.recording.verify.with_question_text", no_text)
    code, output = verify("--live")
    assert code == 3
    assert f"not verified: {NAME}, starter" in output
