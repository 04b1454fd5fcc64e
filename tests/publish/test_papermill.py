"""Plain papermill, with no help from a herdlib command."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from tests.helpers import ROOT
from tests.server.mock import MockServer

pytestmark = pytest.mark.slow


def papermill(folder, **pairs):
    """On a copy of a chapter, away from the book."""
    source = shutil.copy(ROOT / "notebooks/preliminaries.ipynb", folder / "mine.ipynb")
    flags = [word for name, value in pairs.items() for word in ("-p", name, str(value))]
    command = [sys.executable, "-m", "papermill", source, folder / "out.ipynb", *flags]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_it_takes_lists_and_false_and_spends_what_the_dry_run_said(tmp_path):
    with MockServer() as server:
        model = {"model": "openai:mock", "base_url": server.url, "replay": "false"}
        lists = {"temperatures": "[0.5, 3]", "questions": "[starter]"}
        result = papermill(tmp_path, **model, **lists, n_questions=3)
        assert result.returncode == 0, result.stderr
        assert "needs about 12 calls" in result.stderr and 12 <= len(server.calls) <= 14
    assert "unknown parameter" not in result.stderr and "Unable to parse" not in result.stderr
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    shown = str([cell.get("outputs") for cell in cells])
    assert "T = 0.5" in shown and "T = 3" in shown and shown.count("<img") == 1
    assert "herd-finding" not in shown and "Stand-in" not in shown


def test_a_run_past_the_cap_spends_nothing(tmp_path):
    with MockServer() as server:
        # The first step fits under this cap, and the whole notebook does not.
        model = {"model": "openai:mock", "base_url": server.url, "model_options": "{max_calls: 30}"}
        result = papermill(tmp_path, **model, n_questions=10)
        assert (result.returncode, server.calls) == (1, [])
    assert "needs 40 more call(s) after 0, and the cap is 30" in result.stderr


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({"n_qestions": 5}, "Did you mean n_questions?"),
        ({"questions": "chores24"}, "The recordings do not cover this run of mine"),
    ],
)
def test_a_misspelt_name_and_a_run_that_is_not_recorded_are_refused(tmp_path, pairs, message):
    result = papermill(tmp_path, **pairs)
    assert result.returncode == 1 and message in result.stderr
