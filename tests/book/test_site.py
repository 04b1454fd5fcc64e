"""The built site in Chromium, from file:// with the network blocked."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
from playwright.sync_api import expect

SLIDERS = [("introduction", "peers")] + [
    ("cooling", name) for name in ("temperature", "conformity", "bias", "agents")
]


def chapter(page, built, name):
    page.goto((built / "html" / "notebooks" / f"{name}.html").as_uri())
    return page.locator(".herd-widget")


def test_the_index_opens_the_introduction(page, built):
    page.goto((built / "html" / "index.html").as_uri())
    expect(page.locator(".herd-crowd")).to_be_visible()


@pytest.mark.parametrize(("name", "slider"), SLIDERS)
def test_a_slider_changes_the_picture_by_mouse_and_by_keyboard(page, built, name, slider):
    widget = chapter(page, built, name)
    control, picture = widget.locator(f"input[name={slider}]"), widget.locator(".herd-panels")
    assert widget.locator("input[type=range]").count() == [n for n, _ in SLIDERS].count(name)
    start, before = control.input_value(), picture.screenshot()

    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.55, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.2, box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()
    dragged, after_mouse = control.input_value(), picture.screenshot()
    assert dragged != start
    assert after_mouse != before

    control.press("ArrowRight")
    assert float(control.input_value()) > float(dragged)
    assert picture.screenshot() != after_mouse
    assert page.url.endswith(f"{name}.html")  # the theme turns pages on arrow keys


def test_play_step_new_seed_and_the_threshold(page, built):
    widget = chapter(page, built, "cooling")
    expect(widget).to_contain_text("= temperature 0.57. The group is no colder")
    for round_ in (0, 1):
        widget.get_by_role("button", name="Step").click()
        expect(widget).to_contain_text(f"Round {round_}:")
    widget.get_by_role("button", name="Play").click()
    expect(widget).to_contain_text("Round 30:", timeout=30_000)
    before = widget.locator("svg").first.inner_html()
    widget.get_by_role("button", name="New seed").click()
    assert widget.locator("svg").first.inner_html() != before
    widget.get_by_label("Agents hear").select_option("everyone")
    widget.locator("input[name=temperature]").fill("0.2")
    expect(widget).to_contain_text("0.030 × 35 peers = temperature 1.05. The group is colder")


def test_the_crowd_widget_shows_the_runs_own_numbers(page, built):
    widget = chapter(page, built, "introduction")
    widget.locator("input[name=peers]").fill("3")
    turns = pd.read_csv(built / "results" / "introduction" / "turns.csv").query(
        "condition == '3 dissenting'"
    )
    answers = turns.pivot(index="item", columns="round", values="answer")
    expect(widget).to_contain_text(
        f"it changes {(answers[0] != answers[1]).mean():.0%} of its answers"
    )
    expect(widget).to_contain_text("Agent 3 thinks")
    widget.get_by_label("The peers").select_option(index=1)
    widget.locator("select[name=agent]").select_option("flan-t5-base")
    expect(widget).to_contain_text("Agent 3 has also read")
    expect(widget).to_contain_text("Run on flan-t5-base")


@pytest.mark.parametrize("name", ["preliminaries", "cooling"])
def test_formulas_are_typeset(page, built, name):
    chapter(page, built, name)
    top, bottom = (
        part.bounding_box() for part in page.locator("div.math mfrac").first.locator("> *").all()
    )
    assert top["y"] + top["height"] <= bottom["y"]
    assert "\\" not in "".join(page.locator(".math").all_inner_texts())
    assert (
        page.evaluate("document.fonts.load('1em \"Herd Math\"').then(fonts => fonts.length)") == 1
    )


def test_every_page_fits_a_phone_has_alt_text_and_links_that_work(page, built):
    page.set_viewport_size({"width": 380, "height": 800})
    paths = sorted(
        [*(built / "html").glob("notebooks/*.html"), *(built / "html").glob("book/**/*.html")]
    )
    assert len(paths) >= 13
    for path in paths:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, path.name
        assert page.locator("article img:not([alt]), article img[alt='']").count() == 0
        assert page.locator("article .stderr").count() == 0
        for link in map(
            urlsplit, page.locator("article a").evaluate_all("links => links.map(a => a.href)")
        ):
            if link.scheme == "file":
                target = Path(url2pathname(link.path)).read_text("utf-8")
                assert not link.fragment or f'id="{link.fragment}"' in target, link


def test_search_works_with_no_network(page, built):
    page.goto((built / "html" / "search.html").as_uri() + "?q=Onsager")
    expect(page.locator("#search-results")).to_contain_text("Cooling a debate")
