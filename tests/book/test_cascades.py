"""The private-test game: its widget by itself, and its chapter as built."""

import json
import re
from itertools import product

import pandas as pd
import pytest
from playwright.sync_api import expect

from herdlib.studies import cascades
from herdlib.widgets import PrivateTest
from tests.book.test_widgets import in_browser


def test_the_other_players_are_the_librarys_bayesians_whatever_the_reader_says(page):
    games = list(product(product((0, 1), repeat=7), (0, 2, 4), (0, 1)))
    played = in_browser(page, PrivateTest, "given.map((game) => js.answersTo(...game))", games)
    for (tests, seat, yours), answers in zip(games, played, strict=True):
        due = [1 - cascades.bayesian(test, tuple(answers[:n])) for n, test in enumerate(tests)]
        assert answers == [*due[:seat], yours, *due[seat + 1 :]]


@pytest.mark.parametrize(
    ("guess", "ending"), [("orange", "wrong. 6 of the 8 tests were right, and 0 of"),
                          ("blue", "right. 6 of the 8 tests were right, and 4 of")]
)  # fmt: skip
def test_the_first_game_is_a_wrong_cascade_that_the_reader_can_break(page, guess, ending):
    page.set_content(PrivateTest().to_html())
    widget = page.locator(".herd-widget")
    expect(widget).to_contain_text("Before you, 4 said orange. Your test says blue.")
    expect(widget.locator(".herd-unknown")).to_have_count(11)
    widget.get_by_role("button", name=f"Say {guess}").press("Enter")
    expect(widget).to_contain_text(f"so you were {ending}")
    expect(widget.locator(".herd-unknown")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(widget).to_contain_text("Game 2. Before you")
    expect(widget.get_by_role("button", name="Say blue")).to_be_focused()


def test_many_games_give_the_exact_chances(page):
    page.set_content(PrivateTest().to_html())

    def wins():
        page.get_by_role("button", name="Play 10,000 games").click()
        return list(map(int, re.findall(r"(\d+)%", page.locator(".herd-long-run").inner_text())))

    assert wins() == pytest.approx([70, 81.9], abs=1.5)
    page.locator("input[name=seat]").fill("3")
    page.locator("input[name=reliability]").press("ArrowRight")
    assert wins() == pytest.approx([75, 84.4], abs=1.5)  # the majority of three


def test_the_chapter_judges_every_planned_hypothesis_beside_the_exact_bayesian(built):
    results = built / "results" / "cascades"
    claims = {claim["id"]: claim for claim in json.loads((results / "claims.json").read_bytes())}
    assert [claims[planned.id]["verdict"] for planned in cascades.STUDY.hypotheses] == [
        *["reproduced"] * 2,
        "inconclusive",
        *["real but small"] * 2,
    ]
    worth = pd.read_csv(results / "tables/worth.csv").set_index(["series", "heard"])["value"]
    drawn = worth["its test", 1] - worth["the answers", 1]
    assert claims["own-test-overweighted"]["ours"].startswith(f"{drawn:+.3f}")
    speakers = pd.read_csv(results / "tables/speakers.csv").set_index(["series", "Speaker"])
    right = speakers.loc["hears the earlier answers", "value"]
    assert right[[1, 3, 21]].tolist() == pytest.approx([0.7, 0.784, 0.49 / 0.58], abs=1e-4)
