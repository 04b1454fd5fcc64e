import shutil

import pytest
from click.testing import CliRunner

from herdlib import HerdError
from herdlib.cli import main
from herdlib.models import recordings
from herdlib.questions import choose_questions
from herdlib.recording import record
from herdlib.recording.cho import crowds
from herdlib.recording.recipe import Recipe

SOURCES = ["starter", "chores24"]


@pytest.fixture
def make(tmp_path, monkeypatch):
    """Records three questions of each source as a new process would, failing after `stop`."""
    monkeypatch.setattr(recordings, "RECORDINGS", tmp_path / "recordings")
    name = "names"

    def make(stop=None, model="ising:conformity=0.2"):
        asked = []

        def design(reader, questions):
            if len(asked) == stop:
                raise HerdError("Stopped.")
            asked.extend(questions)
            crowds(reader, questions)

        record._open.cache_clear()
        monkeypatch.setitem(record.RECIPES, name, Recipe(model, design, SOURCES, 3))
        result = CliRunner().invoke(main, ["record", name])
        return result, asked, recordings.Recording(recordings.RECORDINGS / name)

    return make


def test_a_recording_goes_on_from_its_folder_and_ends_as_an_unbroken_one(make):
    result, _, part = make(stop=3)
    assert (result.exit_code, part.questions) == (1, 1)
    assert {request.question for request in part.results} == set(choose_questions(SOURCES, 1))

    result, asked, whole = make()
    assert (result.exit_code, whole.questions, len(asked)) == (0, 3, 4)
    assert {request.question for request in whole.results} == set(choose_questions(SOURCES, 3))
    assert make()[1] == []

    shutil.rmtree(whole.folder)
    assert make()[2].manifest == whole.manifest


def test_shards_of_another_model_are_not_mixed_in(make):
    make(stop=2)
    result, asked, part = make(model="ising:conformity=0.9")
    assert (result.exit_code, asked, part.questions) == (1, [], 1)
    assert "was begun on" in result.output
