"""The built site in Chromium, from file:// with the network blocked."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.book.pages import chapter

WIDGETS = {
    "introduction": ["peers"],
    "formats": [],
    "cascades": [],
    "societies": ["round"],
    "group_size": ["agents", "accuracy"],
    "real_debates": ["agents", "adversaries"],
    "cooling": ["temperature", "scatter", "conformity", "bias", "agents"],
    "one_law": ["temperature", "scatter", "conformity", "bias", "agents"],
    "runaway": ["temperature", "coupling", "bias", "start"],
    "phase_diagram": ["temperature", "bias", "rounds"],
    "evidence": [],
    "knobs": ["temperature", "heard", "top_p"],
    "mixing": ["spread", "coupling", "temperature", "bias"],
    "majority_force": ["stubborn"],
}
EACH_PICTURE = """menu => [...menu.options].map((_, index) => {
    menu.selectedIndex = index;
    for (const kind of ["input", "change"]) menu.dispatchEvent(new Event(kind, {bubbles: true}));
    return menu.closest(".herd-widget").querySelector(".herd-panels").innerHTML;
})"""


def test_the_index_opens_the_introduction(page, built):
    page.goto((built / "html" / "index.html").as_uri())
    page.wait_for_url("**/introduction.html")
    expect(page.locator(".herd-crowd")).to_be_visible()


@pytest.mark.parametrize("name", [name for name, sliders in WIDGETS.items() if sliders])
def test_every_slider_changes_the_picture_by_mouse_and_by_keyboard(page, built, name):
    widget = chapter(page, built, name)
    picture = widget.locator(".herd-panels")
    assert widget.locator("input[type=range]").count() == len(WIDGETS[name])
    for slider in WIDGETS[name]:
        control = widget.locator(f"input[name={slider}]")
        start, before = control.input_value(), picture.screenshot()

        control.scroll_into_view_if_needed()
        box = control.bounding_box()
        page.mouse.move(box["x"] + box["width"] * 0.55, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + box["height"] / 2)
        page.mouse.up()
        dragged, after_mouse = control.input_value(), picture.inner_html()
        assert dragged != start, slider
        assert picture.screenshot() != before, slider

        control.press("ArrowRight")
        assert float(control.input_value()) > float(dragged), slider
        assert picture.inner_html() != after_mouse, slider
        control.fill(start)
    assert page.url.endswith(f"{name}.html")  # the theme turns pages on arrow keys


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
    expect(widget).to_contain_text("Agent 3 has also read")
    expect(widget).to_contain_text("Run on SmolLM3")


@pytest.mark.parametrize("name", ["formats", "societies", "group_size", "phase_diagram", "knobs"])
def test_every_choice_of_every_menu_changes_the_picture(page, built, name):
    widget = chapter(page, built, name)
    for slider in widget.locator("input[type=range]").all()[:1]:
        slider.fill("0.5" if name == "knobs" else "3")  # so hot that no two debates are alike
    menus = widget.locator("select").all()
    assert menus
    for menu in menus:
        # Two prompts can both be certain in one setting, so each choice is seen in two.
        seen = []
        for place in (0, 1):
            for other in menus:
                other.select_option(index=place)
            seen.append(menu.evaluate(EACH_PICTURE))
        choices = list(zip(*seen, strict=True))
        assert len(set(choices)) == len(choices) > 1 and "NaN" not in str(choices)


@pytest.mark.parametrize("name", ["preliminaries", "cooling", "runaway"])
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


def test_the_download_button_gives_the_notebook_that_ran(page, built):
    chapter(page, built, "runaway")
    page.get_by_role("button", name="Download this page").click()
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    assert download.value.suggested_filename == "runaway.ipynb"
    ran = built / "results/runaway/runaway.ipynb"
    assert download.value.path().read_text("utf-8") == ran.read_text("utf-8")


def test_search_works_with_no_network(page, built):
    page.goto((built / "html" / "search.html").as_uri() + "?q=Onsager")
    expect(page.locator("#search-results")).to_contain_text("Cooling a debate")
