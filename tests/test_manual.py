"""The manual's examples run as they are printed."""

import re
import shlex
import shutil
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import herdlib
from herdlib.logs import Score, open_log
from tests import helpers
from tests.helpers import ROOT, python_blocks


def example(page, monkeypatch):
    names = {"__name__": "example"}
    monkeypatch.setitem(sys.modules, "example", sys.modules[__name__])  # for dataclasses
    exec(python_blocks(page)[0], names)
    return names


def test_the_new_designs_run_offline_from_one_import():
    blocks = python_blocks("add-an-experiment")
    names = {}
    exec("".join(blocks), names)
    assert blocks[0].count("import ") == 1 and len([*filter(None, blocks[0].split("\n"))]) <= 20
    assert names["model"].budget.spent == 0
    flips = names["revised"].groupby("condition")["flipped"].mean()
    assert flips["nobody"] < min(flips["first"], flips["last"])
    last = names["last"].query("not fixed_seat")
    won = (last["answer"] == 0).groupby(last["condition"]).mean().tolist()
    assert won == sorted(won) and won[3] > won[0] + 0.2
    assert names["claim"].verdict == "reproduced"
    assert names["debates"].query("round == 0 and not fixed_seat")["answer"].mean() > 0.5
    assert names["more_trials"]["trial"].nunique() == 100
    assert "seed 0 first" in set(names["side_by_side"]["condition"])


@pytest.mark.slow
def test_the_new_design_becomes_a_chapter_with_a_figure_a_claim_and_a_null_result(tmp_path):
    def build(*more):
        cells = [new_markdown_cell("# Minority"), *map(new_code_cell, [*blocks, *more])]
        nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks/minority.ipynb")
        return helpers.herdlib("build", cwd=tmp_path)

    blocks, out = python_blocks("add-an-experiment"), tmp_path / "_build"
    shutil.copytree(ROOT / "book/_static", tmp_path / "book/_static")
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "book/claims.md").write_text("# Claims\n```{claims-ledger}\n```\n", "utf-8")
    toc = "format: jb-book\nroot: notebooks/minority\nchapters:\n- file: book/claims\n"
    (tmp_path / "_toc.yml").write_text(toc, "utf-8")

    refused = build('show.finding("Nobody is won over.", effect.high < 0, otherwise="")')
    assert refused.returncode == 1 and "minority: Nobody is won over." in refused.stderr
    ran = helpers.herdlib("run", "minority", "--out", out, cwd=tmp_path)
    assert ran.returncode == 0 and "no longer" not in ran.stderr + refused.stderr
    assert "do not bear out" in (out / "html/notebooks/minority.html").read_text("utf-8")

    assert build().returncode == 0
    points = pd.read_csv(out / "results/minority/tables/minority.csv")
    assert points["committed"].tolist() == [0, 1, 2, 3] and points["value"].is_monotonic_increasing
    assert "minority.html#figure-minority" in (out / "html/book/claims.html").read_text("utf-8")


def test_the_stand_in_agent_debates_and_never_flips(capsys):
    exec(python_blocks("your-agent")[0], {})
    assert re.fullmatch(r"0\.00 \(.*n = 30\)\n", capsys.readouterr().out)


def test_the_first_command_audits_a_real_model_with_no_torch(tmp_path):
    pages = [(ROOT / x).read_text("utf-8") for x in ("README.md", "book/guide/getting-started.md")]
    [line] = {re.search(r"^herdlib .*", page, re.MULTILINE)[0] for page in pages}
    for name in ("torch", "transformers", "onnxruntime"):  # these hide the real ones
        (tmp_path / f"{name}.py").write_text("raise ImportError", "utf-8")
    found = helpers.herdlib(*shlex.split(line)[1:], cwd=tmp_path)
    assert found.returncode == 0 and "SmolLM3" in found.stdout and "56 cases" in found.stdout


def test_importing_herdlib_loads_nothing_slow():
    slow = "{'pandas', 'scipy', 'matplotlib', 'networkx', 'openai', 'torch'}"
    code = f"import sys, herdlib; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


def test_the_few_lines_write_a_log_that_scores(tmp_path, monkeypatch):
    def ask(agent, question, heard):
        return heard.get("first", f"I think so, yes.\nAnswer: {'B' if agent == 'first' else 'A'}")

    log_debate = example("score", monkeypatch)["log_debate"]
    log_debate(tmp_path / "log.csv", [("Why?", "A")], ["first", "second", "third"], ask)
    found = Score.of(open_log(tmp_path / "log.csv")).summary()
    assert (found["first_vote_accuracy"], found["final_vote_accuracy"]) == (1, 0)
    assert found["flip_rate"] == pytest.approx(2 / 9)


def test_the_reference_lists_the_whole_public_interface():
    text = (ROOT / "book" / "guide" / "api.md").read_text("utf-8")
    listed = re.findall(r"(?<!module):: herdlib\.(\w+)$", text, re.MULTILINE)
    assert {*listed, "measures"} == set(herdlib.__all__)
    assert all(getattr(herdlib, name) for name in herdlib.__all__)
