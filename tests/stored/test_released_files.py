"""A store, a recording and a result folder that each release wrote open whole."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from herdlib import open_model
from herdlib.cli import main
from herdlib.models.server.client import Client
from herdlib.origin import MODEL_COLOURS
from herdlib.publish import ledger
from herdlib.publish.results import read_manifest
from tests.helpers import ROOT, usual_folders
from tests.stored.fixtures import LOCAL, agent, answers_of


@pytest.fixture(params=["0.1.0", "0.1.0-b893999"])
def released(request):
    return Path(__file__).with_name(request.param)


@pytest.fixture
def expected(released):
    return json.loads((released / "expected.json").read_bytes())


def assert_same(model, expected):
    found = answers_of(model)
    assert (found["answers"], found["replies"]) == (expected["answers"], expected["replies"])
    for ours, theirs in zip(found["probabilities"], expected["probabilities"], strict=True):
        assert ours == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize("is_moved", [False, True])
def test_the_store_answers_everything_that_was_asked(
    released, expected, is_moved, tmp_path, monkeypatch
):
    shutil.copytree(released / "store", tmp_path / "cache")
    if is_moved:
        usual_folders(tmp_path, monkeypatch)
    monkeypatch.setattr(Client, "models", lambda *_: expected["listing"])  # that server is gone
    unasked = {"replay": False, "max_calls": 0, "min_label_mass": 0}
    assert_same(open_model(LOCAL, revision=expected["revision"], **unasked), expected["local"])
    for name, options in [("server", {}), ("sampled", {"samples": 3})]:
        assert_same(
            open_model("openai:mock", expected["url"], **options, **unasked), expected[name]
        )
    if "function" in expected:
        function = open_model(agent, name="v1", samples=2, max_calls=0)
        assert_same(function, expected["function"])
    assert (tmp_path / "cache" / "store.sqlite").exists() != is_moved


def test_the_recording_replays(released, expected):
    assert_same(open_model(f"recording:{released / 'recording'}"), expected["local"])


def test_the_result_folder_gives_its_claims(released, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    shutil.unpack_archive(released / "run.zip", out := tmp_path / "run")
    printed = json.loads(CliRunner().invoke(main, ["claims", "--json", "--out", str(out)]).stdout)
    assert len(printed) == len(expected["claims"]) > 0
    for ours, theirs in zip(printed, expected["claims"], strict=True):
        assert theirs.items() <= ours.items()
        assert ours["model"] in MODEL_COLOURS and ours["model"] in ours["basis"]
    text = CliRunner().invoke(main, ["claims", "--out", str(out)]).stdout
    page = ledger.page(printed, {"preliminaries": "Flips"}, "")
    assert all(claim["ours"] in text and claim["ours"] in page for claim in printed)
    assert page.count('<a class="herd-mark') == len(printed)
    files = read_manifest(out, "preliminaries")["files"]
    assert files and all((out / "results/preliminaries" / name).is_file() for name in files)
