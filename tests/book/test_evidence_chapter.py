"""The chapter on private evidence, as built."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from herdlib.questions import LABELS, load_questions
from tests.book.pages import chapter


@pytest.mark.parametrize(
    ("choices", "condition", "source", "first"),
    [
        ((0, 0, 0, 0), "1 verdicts together", "hidden_clue", None),
        ((2, 1, 1, 0), "2 both in turn", "hidden_clue", {0, 3}),
        ((1, 2, 2, 1), "3 evidence in turn", "shared_clue", {2, 4}),
    ],
)
def test_the_widget_shows_the_runs_own_answers(page, built, choices, condition, source, first):
    widget = chapter(page, built, "evidence")
    for menu, place in zip(widget.locator("select").all(), choices, strict=True):
        for _ in range(place):
            menu.press("ArrowDown")
    widget.get_by_role("button", name="Next case").press("Enter")

    cases = [c for c in load_questions(source) if not first or len(c.evidence) - 1 in first]
    turns = pd.read_csv(built / "results/evidence/turns.csv").query("condition == @condition")
    own = turns[turns["item"] == cases[1].item].sort_values(["agent", "round"])
    marked = [f"{LABELS[x]} {'✓' if x == cases[1].gold else '✗'}" for x in own["answer"]]
    expect(widget.get_by_role("cell")).to_have_text(marked)
    expect(widget).to_contain_text(cases[1].evidence[-1])
    [vote] = own.query("round == 2")["answer"].mode()
    expect(widget).to_contain_text(f"The last vote goes to {LABELS[vote]}")
    expect(widget).to_contain_text(f"Case 2 of {len(cases)}.")

    last = turns[turns["item"].isin([case.item for case in cases])].query("round == 2")
    wins = [
        (rows["answer"].mode() == rows["gold"].iloc[0]).mean() for _, rows in last.groupby("item")
    ]
    expect(widget).to_contain_text(f"the group is right {sum(wins) / len(wins):.0%} of the time")


def test_the_ranking_has_the_cost_of_each_protocol_and_both_kinds_of_case(built):
    rows = pd.read_csv(built / "results/evidence/tables/protocols.csv")
    ranks = rows.groupby("row", sort=False)["value"].mean().round(6)
    assert ranks.is_monotonic_decreasing and set(rows["n"]) == {60, 36} and len(rows) == 20
    calls = dict(name.split("\ncalls: ") for name in ranks.index)
    assert (calls["sealed vote"], calls["evidence in turn"]) == ("5", "15")
