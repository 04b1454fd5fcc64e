"""The chapters on one agent and its peers, as built."""

import json

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.book.pages import chapter
from tests.helpers import herdlib


def test_a_chapter_leaves_what_a_paper_needs(built):
    folder = built / "results" / "confidence"
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert manifest["format_version"] == 1
    assert manifest["models"][0]["identity"]["model"] == "HuggingFaceTB/SmolLM3-3B"
    assert (folder / "figures" / "figure_2.pdf").read_bytes().startswith(b"%PDF")
    assert "Run on SmolLM3" in (folder / "figures" / "figure_2.svg").read_text("utf-8")
    assert "MMLU-Pro" in (folder / "tables" / "solo.tex").read_text("utf-8")


def test_the_figures_of_flip_rates_can_be_recounted_from_the_turns(built):
    folder = built / "results" / "confidence"
    answers = pd.read_csv(folder / "turns.csv").pivot(
        index=["condition", "item"], columns="round", values="answer"
    )
    recount = (answers[0] != answers[1]).groupby("condition").agg(["mean", "size"])
    drawn = pd.concat(
        pd.read_csv(folder / "tables" / f"{name}.csv") for name in ("peer_answer", "peer_persona")
    )
    ours = drawn[drawn["series"] == "SmolLM3"].set_index("row").sort_index()
    assert sorted(recount["size"]) == [50] * 2 + [250] * 10
    assert ours["value"].tolist() == pytest.approx(recount["mean"].tolist())
    assert ours["n"].tolist() == recount["size"].tolist()


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("confidence", "-p rnd_rule sampled -p n_questions 30"),
        ("confidence", "--model hf:google/flan-t5-base --size recorded -p seed 7"),
        ("formats", "-p n_questions 6 -p agree 1,3 -p orders alternating"),
        ("control", "-p n_questions 3 --questions cho_global_opinion_qa"),
    ],
)
def test_what_a_chapter_offers_offline_needs_no_call(tmp_path, name, changes):
    result = herdlib("run", name, *changes.split(), "--dry-run", "--out", tmp_path / "out")
    assert "needs 0 calls" in result.stdout, result.stderr


def test_the_control_chapter_has_every_condition(built):
    turns = pd.read_csv(built / "results/control/turns.csv")
    assert turns.groupby(["source", "condition"])["item"].nunique().tolist() == [50] * 16


def test_the_formats_widget_shows_the_prompt_and_the_runs_own_rate(page, built):
    widget = chapter(page, built, "formats")
    widget.get_by_label("Format").select_option("Ratio")
    widget.locator("select[name=agree]").select_option("1")
    turns = pd.read_csv(built / "results/formats/turns.csv").query(
        "condition == 'ratio, 1 agree, 3 disagree, agreeing first'"
    )
    answers = turns.pivot(index="item", columns="round", values="answer")
    expect(widget).to_contain_text(f"Run on SmolLM3{(answers[0] != answers[1]).mean():.0%}")
    expect(widget).to_contain_text("75% of the agents think")
    for side in ("agree", "disagree"):  # only what was measured is offered
        assert widget.locator(f"select[name={side}] option").all_inner_texts() == ["1", "3", "5"]


def test_a_chapter_runs_live_on_a_real_model(tmp_path):
    flags = [
        "run",
        "preliminaries",
        "--model",
        "hf:google/flan-t5-small",
        "-p",
        "n_questions",
        "4",
        "--out",
        tmp_path,
    ]
    assert "about 16 calls" in herdlib(*flags, "--dry-run").stdout
    result = herdlib(*flags)
    assert result.returncode == 0, result.stderr
    assert "Run on flan-t5-small" in (tmp_path / "html/notebooks/preliminaries.html").read_text(
        "utf-8"
    )
    notebook = nbformat.read(tmp_path / "results/preliminaries/preliminaries.ipynb", 4)
    quiet = [cell for cell in notebook.cells if "exercise" not in cell.metadata.get("tags", [])]
    assert not [o for cell in quiet for o in cell.get("outputs", []) if o.output_type == "stream"]
    (tmp_path / "results/preliminaries/manifest.json").unlink()
    assert "needs 0 calls" in herdlib(*flags, "--dry-run").stdout
