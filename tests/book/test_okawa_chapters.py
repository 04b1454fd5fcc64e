"""The chapters on real models that lock in, as built."""

import ast
import json
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from herdlib import ising, load_questions
from herdlib.publish.chapters import Book
from herdlib.recording.record import recorded_outcomes
from herdlib.studies import amplification
from tests.book.pages import chapter
from tests.helpers import herdlib


def test_the_phase_diagram_changes_with_no_call(tmp_path):
    changes = {"temperatures": "0,0.33", "biases": "-2,0.07", "rounds": 3, "seed": 9, "cold": 0}
    flags = [part for pair in changes.items() for part in ("-p", *pair)]
    result = herdlib("run", "phase_diagram", *flags, "--dry-run", "--out", tmp_path / "out")
    assert "needs 0 calls" in result.stdout, result.stderr


def test_the_chain_on_the_page_is_the_librarys():
    cells = Book.original().chapters["phase_diagram"].read().cells
    nodes = [n for c in cells if c.cell_type == "code" for n in ast.parse(c.source).body]
    chain = [n for n in nodes if getattr(n, "name", "") in ("tally", "endings")]
    page = {"np": np, "reduce": reduce, "agents": 11}
    exec(ast.unparse(ast.Module(chain, [])), page)
    rule = ising.ising_kind(11, peers=10, conformity=0.1, bias=0.1, temperature=0.5)
    consensus = page["endings"](rule.start, rule.curve, 10) @ abs(np.linspace(-1, 1, 12))
    assert consensus == pytest.approx(0.953047, abs=1e-6)
    curve = np.random.default_rng(0).random(11)
    exact = ising.final_split([ising.Kind(11, 0.3, curve)], 3)
    assert page["endings"](0.3, curve, 3) == pytest.approx(exact, abs=1e-12)


def test_the_diagram_has_its_boundary_in_sight(built):
    cells = pd.read_csv(built / "results/phase_diagram/tables/phase_diagram.csv")
    rows = cells[cells["series"] != "control"].groupby(["series", "Bias"])["value"]
    assert rows.ngroups == 22
    assert rows.min().max() < 0.67 < rows.max().min()


def test_the_planned_hypotheses_are_judged_as_the_study_judges_them(built):
    claims = json.loads((built / "results/phase_diagram/claims.json").read_bytes())
    outcomes = recorded_outcomes("names-fresh-smollm3")
    for plan in amplification.STUDY.hypotheses:
        [claim] = [claim for claim in claims if claim["id"] == plan.id]
        assert claim["ours"] == f"{plan.effect(outcomes):+.3f}".replace(")", " questions)")


def test_a_price_file_gives_the_returns_curve(tmp_path):
    stocks = load_questions("stocks")[0].options
    rows = [f"{stock},100,{110 if place < 4 else 100}" for place, stock in enumerate(stocks)]
    (tmp_path / "prices.csv").write_text("\n".join(["stock,start,end", *rows]), encoding="utf-8")
    flags = ["-p", "prices", tmp_path / "prices.csv", "-p", "runs", 6, "--out", tmp_path]
    result = herdlib("run", "portfolio", *flags)
    assert result.returncode == 0, result.stderr
    returns, shares = (
        pd.read_csv(tmp_path / f"results/portfolio/tables/{name}.csv")["value"]
        for name in ("returns", "final_us_share")
    )
    assert returns.tolist() == pytest.approx((10 * shares).tolist())


def test_the_real_debate_shows_the_figures_own_number(page, built):
    widget = chapter(page, built, "phase_diagram")
    widget.locator("input[name=temperature]").fill("2.5")
    widget.get_by_label("Its own bias is").select_option("left as it is")
    points = pd.read_csv(built / "results/phase_diagram/tables/cooling.csv")
    model, alone = points.query("Temperature == 2.5")["value"]
    expect(widget).to_contain_text(f"Expected consensus: {model:.2f}, against {alone:.2f}")
    before = widget.locator("svg").first.inner_html()
    widget.get_by_role("button", name="New seed").click()
    assert widget.locator("svg").first.inner_html() != before


def test_the_knobs_have_a_safe_setting(page, built):
    widget = chapter(page, built, "knobs")
    expect(widget).to_contain_text("Not safe")
    widget.locator("input[name=temperature]").fill("2")
    widget.locator("input[name=heard]").fill("1")
    expect(widget).to_contain_text("Not safe")
    widget.get_by_label("Prompt").select_option("firm")
    expect(widget).to_contain_text("Safe: talk adds under 5 points")
