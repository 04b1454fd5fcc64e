"""The commands, as a user runs them."""

import csv
import html
import json
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from herdlib import measures
from herdlib.logs import Score, open_log
from herdlib.publish.chapters import Book
from herdlib.publish.kernel import COLLECT_SELDOM
from tests.helpers import ROOT, compile_tables, herdlib

CHAPTERS = 25
RUNS = CHAPTERS + sum(len(chapter.also) for chapter in Book(ROOT).chapters.values())
SYNTHETIC = "ising:conformity=0.3,bias=0.2"
HOSTILE = '=1+1 {x} $y$ </script><script>throw "ran"</script><img src=x onerror=alert(1)>'


def test_a_second_execution_prints_the_same_thing(built, tmp_path, monkeypatch):
    startup = tmp_path / "profile_default" / "startup"
    startup.mkdir(parents=True)
    (startup / "collect_seldom.py").write_text(COLLECT_SELDOM, "utf-8")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebooks = sorted(map(str, built.glob("results/*/*.ipynb")))
    assert len(notebooks) == CHAPTERS
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env"]
    command += ["-n", "2", "--dist", "loadscope", *notebooks]
    result = subprocess.run(command, cwd=built, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout[-4000:]


def test_a_second_build_executes_nothing_and_renders_no_chapter_again(built, installed):
    page = built / "html/notebooks/cooling.html"
    written = page.stat().st_mtime_ns
    result = installed("build", cwd=built.parent)
    assert (result.returncode, result.stderr.count("unchanged")) == (0, RUNS)
    assert page.stat().st_mtime_ns == written


def test_the_ledger_has_every_chapters_claims(built):
    ledger = json.loads(herdlib("claims", "--json", "--out", built).stdout)
    assert len({claim["chapter"] for claim in ledger}) == CHAPTERS - 2
    assert len({claim["id"] for claim in ledger}) <= 100
    order = {claim["model"]: claim["verdict"] for claim in ledger if claim["id"] == "cho-order"}
    assert order["gpt-4o-mini"] == order["SmolLM3"] == "reproduced" != order["flan-t5-base"]
    verdicts = {claim["id"]: claim["verdict"] for claim in ledger}
    assert verdicts["okawa-worked-example"] == "reproduced"
    assert verdicts["okawa-hot-example"] == "not reproduced"
    assert verdicts["zhang-17-of-24"] == "reproduced"
    cheap = [c for c in ledger if c["paper"] == "Zhang et al." and "answers-only" in c["basis"]]
    assert cheap and "reproduced" not in {claim["verdict"] for claim in cheap}
    page = (built / "html" / "book" / "claims.html").read_text("utf-8")
    for claim in ledger:
        assert all(claim[key] for key in ("paper", "published", "ours", "verdict"))
        assert html.escape(claim["ours"]) in page


def test_every_exported_turns_table_scores_to_the_same_numbers(built):
    paths = [path for path in built.glob("results/**/*turns*.csv") if "also" not in path.parts]
    assert len(paths) >= 16
    for path in paths:
        turns = pd.read_csv(path, dtype={"answer": str}, low_memory=False)
        keys = [key for key in ("condition", "temperature", "model", "order") if key in turns]
        keys += ["item", "trial"]
        turns = (
            turns.astype(dict.fromkeys(keys, object))
            .fillna(dict.fromkeys(keys, ""))
            .sort_values("round")
        )
        before = turns.groupby([*keys, "agent"])["answer"].shift()
        flips = (turns["answer"] != before)[turns["answer"].notna() & before.notna()]
        last = turns[turns["round"] == turns.groupby(keys)["round"].transform("max")].groupby(keys)
        agreed = (last["answer"].nunique() == 1) & (last["answer"].count() == last.size())
        score = Score.of(open_log(path))
        found = score.moves["flipped"].mean(), measures.last_round(score.groups)["consensus"].mean()
        assert found == pytest.approx((flips.mean(), agreed.mean())), path
        if path == built / "results/societies/turns.csv":
            own = score.last[~score.last["condition"].str.contains("alone")]
            shown = pd.read_csv(built / "results/societies/tables/strategies.csv").dropna()
            assert own["correct"].mean() == pytest.approx(shown["value"].mean())


def test_a_misspelt_parameter_runs_nothing(tmp_path):
    result = herdlib("run", "confidence", "-p", "n_qestions", "5", "--out", tmp_path / "out")
    assert result.returncode == 1
    assert "Did you mean n_questions?" in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "out").exists()


def test_every_exported_table_compiles(built, tmp_path):
    tables = sorted(built.glob("results/*/tables/*.tex"))
    assert "Missing character" not in compile_tables(tables, tmp_path)
    assert len(tables) >= 15 and not any("U+" in path.read_text("utf-8") for path in tables)


def test_the_book_on_a_synthetic_agent_and_hostile_questions(built, installed, tmp_path, page):
    path = tmp_path / "=mine.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [[f"{HOSTILE} {i}", HOSTILE, "=2+2", "AB"[i % 2], f"<b>{i % 2}"] for i in range(6)]
        csv.writer(file).writerows([["question", "A", "B", "answer", "domain"], *rows])
    out = tmp_path / "out"
    shutil.copytree(built / "results", out / "results")  # as after a first build
    result = installed(
        "build", "--model", SYNTHETIC, "--questions", path, "--out", out, cwd=built.parent
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("unchanged") == 6  # the chapters that take no model

    for name in ("introduction", "preliminaries", "confidence"):
        page.goto((out / "html" / "notebooks" / f"{name}.html").as_uri())
        article = page.locator("article")
        expect(article).to_contain_text(HOSTILE)
        expect(article).to_contain_text(f"Settings of this run: model {SYNTHETIC}, size quick")
        expect(article).to_contain_text("Synthetic, not a language model")
    for path in (out / "html" / "notebooks").glob("*.html"):
        page.goto(path.as_uri())
        assert not re.search(r"\bnan\b|Run on ising", page.locator("article").inner_text()), path
        assert page.locator("article .stderr").count() == 0, path
    ledger = json.loads(herdlib("claims", "--json", "--out", out).stdout)
    assert not any(claim["also"] for claim in ledger)
    assert {c["verdict"] for c in ledger if "ising (" in c["basis"]} == {"not testable here"}
    fit = pd.read_csv(out / "results/phase_diagram/tables/fits.csv")
    assert fit["value"][:2].tolist() == pytest.approx([0.3, 0.2])
    for table in out.glob("results/**/*.csv"):
        cells = [cell for row in csv.reader(table.read_text("utf-8").splitlines()) for cell in row]
        assert not any(cell.startswith("=") for cell in cells), table
