"""The chapters on published records, as built."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.book.pages import chapter


def test_a_turned_group_stays_turned_when_the_stubborn_leave(page, built):
    widget = chapter(page, built, "majority_force")
    for stubborn, share in [(0, r"\d"), (30, r"[89]\d"), (0, r"(9\d|100)"), (-30, r"\d")]:
        widget.locator("input[name=stubborn]").fill(str(stubborn))
        both = f"Theory: {share}% for coffee. Measured: {share}% for coffee"
        expect(widget).to_contain_text(re.compile(both))


def test_the_attack_widget_shows_the_chapters_forecast_and_marks_extrapolation(page, built):
    widget = chapter(page, built, "real_debates")
    table = pd.read_csv(built / "results/real_debates/tables/forecast.csv")
    rows = table[table["row"] == "Llama-3-8B on MMLU"].set_index("series")
    forecast, attacked = (
        "{value:.0%} ({low:.0%} to {high:.0%})".format(**rows.loc[measure])
        for measure in ("the forecast", "attacked, and the adversary held")
    )
    widget.get_by_label("Model").select_option("Llama-3-8B on MMLU")
    expect(widget).to_contain_text(f"right {forecast} of the time. Measured: {attacked}")
    bands = widget.locator(".herd-band").all()
    assert len(bands) == 2 and all(band.bounding_box()["height"] > 0 for band in bands)
    widget.locator("input[name=agents]").fill("5")
    expect(widget).to_contain_text("Extrapolation: these records have no such group")
