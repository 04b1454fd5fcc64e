"""Every page of the built book, 390 pixels wide."""

from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pandas as pd
from matplotlib.figure import Figure

from herdlib import show
from herdlib.origin import THEORY
from tests.book.pages import PHONE, faults_on_a_phone
from tests.book.test_site import WIDGETS
from tests.helpers import page_of

SURVEY = """() => ({
    undescribed: document.querySelectorAll("article img:not([alt]), article img[alt='']").length,
    errors: document.querySelectorAll("article .stderr").length,
    widgets: document.querySelectorAll(".herd-widget").length,
    links: [...new Set([...document.querySelectorAll("article a")].map((link) => link.href))],
})"""
UNFOLD = """async () => {
    for (const fold of document.querySelectorAll("details:has(table, img)")) fold.open = true;
    await new Promise((done) => setTimeout(() => requestAnimationFrame(done)));
}"""
WIDE = pd.DataFrame(
    {f'"column" <{n}>': ["0.123\n0.100 to 0.150", "x" * 70] for n in range(9)}, ["a" * 70, "b"]
)


def test_every_page_is_legible_fits_and_has_alt_text_and_links_that_work(page, built):
    page.set_viewport_size(PHONE)
    paths = sorted(
        [
            *built.glob("html/notebooks/*.html"),
            *built.glob("html/also/*.html"),
            *built.glob("html/book/**/*.html"),
        ]
    )
    read, faults = cache(lambda path: Path(url2pathname(path)).read_bytes()), []
    for path in paths:
        page.goto(path.as_uri())
        found = page.evaluate(SURVEY)
        links = [link for link in map(urlsplit, found.pop("links")) if link.scheme == "file"]
        own = [
            f"nothing is at {link.geturl()}"
            for link in links
            if (f'id="{link.fragment}"' if link.fragment else "").encode() not in read(link.path)
        ]
        if found != {"undescribed": 0, "errors": 0, "widgets": path.stem in WIDGETS}:
            own.append(str(found))
        own += faults_on_a_phone(page)
        page.evaluate(UNFOLD)
        faults += [f"{path.name}: {x}" for x in dict.fromkeys(own + faults_on_a_phone(page))]
    assert not faults, "\n".join(faults)
    assert len(paths) >= 35


def show_wide_things(drawing):
    drawing.axes[0].set_xlabel("A label", fontsize=6)
    show.figure("tiny", drawing, [THEORY], alt="")
    show.table("wide", WIDE, [THEORY], caption="Wide")
    show.table("long", WIDE.iloc[:, :3], [THEORY], caption="Long")


def test_the_measures_find_small_type_and_wide_tables_and_a_page_mends_the_tables(page, built):
    page.set_viewport_size(PHONE)
    page.goto((built / "html/book/notation.html").as_uri())
    plain = Figure()
    plain.subplots()
    with page_of() as shown:
        show_wide_things(plain)
    html = "".join(shown)
    page.locator("article").evaluate("(article, html) => (article.innerHTML = html)", html)
    small, *wide = faults_on_a_phone(page)
    assert small == "figure-tiny has type of 4.9 px"
    assert ["does not fit" in fault for fault in wide] == [True, True]
    page.evaluate("fitTables(document)")
    assert faults_on_a_phone(page) == [small]
