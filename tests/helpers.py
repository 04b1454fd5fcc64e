"""Small parts that several test files share."""

import errno
import math
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest

from herdlib.base import folders
from herdlib.base.context import within
from herdlib.models import Model, TooLong
from herdlib.models.budget import Budget
from herdlib.models.options import ModelOptions
from herdlib.questions import Question
from herdlib.sampling import Reading

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "herdlib"]


def herdlib(*arguments, cwd=ROOT, env=None, timeout=900, command=COMMAND):
    """Run the real command."""
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )


def uv(*arguments):
    """An installer that is quick enough to make an environment for one test."""
    command = [sys.executable, "-m", "uv", "--quiet", "--system-certs"]
    result = herdlib(*arguments, command=command)
    assert result.returncode == 0, result.stderr


def fill_disk_after(files, monkeypatch):
    """The disk has room for so many more files."""
    written = count()

    def sync(descriptor):
        if next(written) >= files:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)


def usual_folders(home, monkeypatch):
    """As for a user who has named no folder, and whose own are home/cache and home/data."""
    monkeypatch.delenv("HERDLIB_CACHE", raising=False)
    monkeypatch.setattr(folders, "user_cache_path", lambda *_, **__: home / "cache")
    monkeypatch.setattr(folders, "user_data_path", lambda *_, **__: home / "data")


@contextmanager
def page_of(**context):
    """Gathers the HTML of what a notebook would show in this block."""
    shown = []
    keep = patch("herdlib.show.display", lambda output: shown.append(output.html))
    with keep, within(**context):
        yield shown


def python_blocks(page):
    """The examples on a page of the manual."""
    text = (ROOT / "book" / "guide" / f"{page}.md").read_text("utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def question(id="q", options=3, gold=None, **fields):
    return Question(
        id, f"Question {id}?", tuple(f"option {i}" for i in range(options)), gold, **fields
    )


def reading(*probabilities):
    """One token an option. A zero means that the option was not seen."""
    return Reading(
        len(probabilities), tuple((i, math.log(p)) for i, p in enumerate(probabilities) if p)
    )


class Scripted:
    """A backend that answers by a function, and keeps the requests that reach it."""

    def __init__(self, answer, name="scripted"):
        self.answer, self.asked = answer, []
        self.identity, self.notes = {"model": name}, {}

    def read(self, requests):
        for position, request in enumerate(requests):
            self.asked.append(request)
            yield position, self.answer(request)

    def write(self, requests, draws, decoding, max_tokens):
        for position, request in enumerate(requests):
            self.asked.append(request)
            yield position, "ABCDEFGH"[(len(self.asked) - 1) % 8]


def scripted(answer, name="scripted", **options):
    settings = ModelOptions(**options)
    return Model(f"test:{name}", Scripted(answer, name), settings, Budget(settings.max_calls))


TOO_LONG = TooLong("9 tokens, over the limit of 8")


def compile_tables(tables, folder):
    """All of these .tex files in one run of pdflatex. Returns its log."""
    if not shutil.which("pdflatex"):
        pytest.skip("no pdflatex: install texlive-latex-recommended")
    body = "".join(f"{path.read_text('utf-8')}\\clearpage\n" for path in tables)
    opening = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
    (folder / "all.tex").write_text(f"{opening}{body}\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=batchmode", "all.tex"]
    status = subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode
    log = (folder / "all.log").read_text("utf-8", errors="replace")
    assert status == 0, log[-2000:]
    return log
