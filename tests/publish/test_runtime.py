"""Fetching the browser's Python, and building without it."""

import hashlib
import shutil
import zipfile
from dataclasses import replace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from herdlib import HerdError
from herdlib.publish import editors, runtime
from tests.helpers import ROOT, herdlib


@pytest.mark.slow
def test_a_package_comes_from_the_users_own_registry_and_only_with_its_hash(tmp_path, monkeypatch):
    with zipfile.ZipFile(wheel := tmp_path / runtime.NUMPY.file, "w") as archive:
        archive.writestr("numpy-2.6.0.dist-info/METADATA", "Name: numpy\nVersion: 2.6.0\n")
        archive.writestr("numpy-2.6.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    with pytest.raises(HerdError, match="pinned hash"):
        runtime.NUMPY.fetch()
    assert not runtime.NUMPY.path.exists()
    own = replace(runtime.NUMPY, sha256=hashlib.sha256(wheel.read_bytes()).hexdigest())
    own.fetch()
    assert own.is_at(own.path) and not runtime.NUMPY.is_at(own.path)


def test_with_no_client_the_build_is_told_why(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert not runtime.is_ready(fetch=True)
    assert "npm is not installed" in capsys.readouterr().err


def twice():
    cells = {
        "remove-cell": "from herdlib import exercises",
        "exercise": 'def twice(x):\n    """Double it."""\n    return 2 * x',
        "check": 'exercises.check("twice", globals(), [("twice(2)", 4, "Add.")])',
    }
    return [new_code_cell(text, metadata={"tags": [tag]}) for tag, text in cells.items()]


def test_a_solution_that_fails_its_check_or_has_none_is_a_fault():
    cells = twice()
    cells[-1].outputs = [new_output("execute_result", {"text/plain": "Not yet. Add."})]
    assert list(editors.faults(cells)) == ["A solution does not pass its own check. Not yet. Add."]
    assert "tagged check" in next(editors.faults(cells[:-1]))


@pytest.mark.slow
def test_offline_the_book_is_built_with_its_exercises_as_text(tmp_path):
    shutil.copytree(ROOT / "book/_static", tmp_path / "book/_static")
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: notebooks/twice\n", "utf-8")
    (tmp_path / "notebooks").mkdir()
    notebook = new_notebook(cells=[new_markdown_cell("# Twice"), *twice()])
    nbformat.write(notebook, tmp_path / "notebooks/twice.ipynb")

    offline = {"npm_config_offline": "true", "npm_config_cache": str(tmp_path / "npm")}
    built = herdlib("build", cwd=tmp_path, env=offline)
    assert built.returncode == 0 and "with no Run button" in built.stderr, built.stderr
    page = (tmp_path / "_build/html/notebooks/twice.html").read_text("utf-8")
    assert "To run this, open" in page and "editor.js" not in page
