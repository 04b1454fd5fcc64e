"""The chapters on the theory, as built."""

import json
import re

import numpy as np
from playwright.sync_api import expect

from herdlib import ising
from tests.book.pages import chapter


def test_play_step_new_seed_and_the_threshold(page, built):
    widget = chapter(page, built, "cooling")
    expect(widget).to_contain_text("= temperature 0.57. The temperature is not below")
    for round_ in (0, 1):
        widget.get_by_role("button", name="Step").click()
        expect(widget).to_contain_text(f"Round {round_}:")
    widget.get_by_role("button", name="Play").click()
    expect(widget).to_contain_text("Round 30:", timeout=30_000)
    before = widget.locator("svg").first.inner_html()
    widget.get_by_role("button", name="New seed").click()
    assert widget.locator("svg").first.inner_html() != before
    widget.get_by_label("Agents hear").select_option("everyone")
    expect(widget.locator("input[name=conformity]")).to_have_value("0.25")
    expect(widget).to_contain_text("0.250 × 35 peers = temperature 8.75.")
    expect(widget).to_contain_text("lower the conformity")
    widget.locator("input[name=conformity]").fill("0.03")
    widget.locator("input[name=temperature]").fill("0.2")
    expect(widget).to_contain_text("0.030 × 35 peers = temperature 1.05. The temperature is below")


def test_cooling_opens_on_a_run_like_the_middle_one_of_many(page, built):
    dogs = int(re.search(r"(\d+) for dogs", chapter(page, built, "cooling").inner_text())[1])
    rule = {"conformity": 0.25, "bias": ising.mostly_biased(36, 0.26), "temperature": 1.3}
    ends = ising.simulate(ising.peer_graph("lattice", 36), rounds=30, runs=1000, **rule)[:, -1]
    low, high = np.quantile((ends > 0).sum(axis=1), [0.25, 0.75])
    assert low <= dogs <= high


def test_the_verdicts_that_can_fail(built):
    verdicts = {
        (claim["id"], claim["model"]): claim["verdict"]
        for name in ("runaway", "one_law")
        for claim in json.loads((built / "results" / name / "claims.json").read_bytes())
    }
    assert verdicts["okawa-runaway", "the Ising rule"] == "reproduced"
    assert verdicts["okawa-noise", "the Ising rule"] == "not reproduced"
    assert verdicts["law-places", "SmolLM3"] == verdicts["law-heat", "SmolLM3"] == "reproduced"
    assert verdicts["law-peers", "large models (De Marzo et al.)"] == "inconclusive"


def test_no_cooling_undoes_enough_scatter(page, built):
    widget = chapter(page, built, "one_law")
    expect(widget).to_contain_text("so a large group locks in")
    for name, value in {"scatter": "1.2", "temperature": "0.05"}.items():
        widget.locator(f"input[name={name}]").fill(value)
    expect(widget).to_contain_text("No cooling can change that.")
    locked = re.search(r"at least 90% on one side: (\d+)", widget.inner_text())
    assert int(locked[1]) < 20


def test_the_theory_widgets_show_the_known_values(page, built):
    expect(chapter(page, built, "runaway")).to_contain_text("0.04 → 0.28 → 0.86 → 1.00")
    expect(chapter(page, built, "mixing")).to_contain_text("uniform ○ 0.83, mixed ● 0.61")
