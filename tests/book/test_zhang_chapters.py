"""The chapters on societies, as built."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from herdlib.measures import independent_group
from herdlib.questions import choose_questions
from tests.book.pages import chapter


def test_the_transcript_marks_the_changes_that_the_run_has(page, built):
    widget = chapter(page, built, "societies")
    turns = pd.read_csv(built / "results/societies/tables/brief_turns.csv")
    turns = turns.query("strategy == 'p0p0p0'")
    chosen = widget.get_by_label("Question").locator("option:checked").inner_text()
    [item] = [q.item for q in choose_questions(["starter"]) if q.text.startswith(chosen)]
    own = turns[turns["item"] == item]
    changes = own.pivot(index="round", columns="agent", values="answer").diff().abs() > 0
    assert changes.any(axis=None)
    for round_ in (1, 2, 3):
        widget.get_by_role("button", name="Next round").click()
        expect(widget.locator(".herd-change")).to_have_count(int(changes.loc[round_].sum()))
        expect(widget).to_contain_text(own.query("round == @round_")["reply"].iloc[0])


def test_the_transcript_says_whom_a_reply_means_by_a_number(page, built):
    widget = chapter(page, built, "societies")
    widget.get_by_role("button", name="Next round").click()
    card = widget.locator(".herd-turn").filter(has_text="Agent Y,")
    expect(card).to_contain_text("To Y, “Agent 1” is X and “Agent 2” is Z.")


def test_the_control_for_conformity_keeps_its_own_answer_and_hears_nobody(built):
    turns = pd.read_csv(built / "results/conformity/turns.csv").query("step == 'reflect'")
    shares = pd.read_csv(built / "results/conformity/tables/with_and_without.csv")
    control = shares[shares["series"].str.startswith("control")]
    assert set(turns["peers"]) == {"[]"}
    assert set(control["n"]) == {len(turns)}


@pytest.mark.parametrize(
    ("options", "chances"), [("two", [0.6, 0.4]), ("four", [0.6, *[0.4 / 3] * 3])]
)
def test_the_voters_widget_agrees_with_python(page, built, options, chances):
    widget = chapter(page, built, "group_size")
    widget.get_by_label("Options").select_option(options)
    group = independent_group([chances] * 6, gold=0)
    for index, rule in enumerate(["plurality", "lots", "unanimity"]):
        widget.get_by_label("Scoring rule").select_option(index=index)
        expect(widget).to_contain_text(f"right {group[rule]:.0%} of the time")
    expect(widget).to_contain_text(f"{group['clusters']:.2f} distinct answers")
