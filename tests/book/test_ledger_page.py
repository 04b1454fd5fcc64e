"""The built book's claims, and the pages that they open."""

import json
import re

import pytest
from playwright.sync_api import expect

from herdlib.publish.chapters import Book
from herdlib.publish.results import gather_claims
from tests.helpers import ROOT

COUNT = re.compile(r"\bn = \d+(?:,\d{3})*(?: to \d+(?:,\d{3})*)?( [A-Za-z])?")
MARKS = """marks => marks.map((mark) => ({
    link: mark.href,
    label: mark.title,
    column: mark.closest("table").tHead.rows[0].cells[mark.parentElement.cellIndex].textContent,
}))"""


@pytest.fixture(scope="module")
def claims(built):
    return gather_claims(list(Book(ROOT).chapters.values()), built)


@pytest.fixture
def marks(page, built):
    page.goto((built / "html/book/claims.html").as_uri())
    return page.locator(".herd-grid a").evaluate_all(MARKS)


def test_the_grid_has_a_mark_for_every_verdict_of_every_run(marks, claims):
    assert sorted(mark["label"].split(".")[0] for mark in marks) == sorted(
        claim["verdict"] for claim in claims
    )
    listed = {(c.name, name) for c in Book(ROOT).chapters.values() for name in c.also}
    assert {(claim["chapter"], claim["also"]) for claim in claims if claim["also"]} == listed


def test_every_mark_opens_its_own_models_figure(page, marks):
    for link in sorted({mark["link"] for mark in marks if "#figure-" in mark["link"]}):
        page.goto(link)
        figure = page.locator(":target")
        assert figure.count() == 1, link
        assert not figure.evaluate("figure => figure.closest('details')"), link
        expect(figure).to_be_in_viewport()
        named = page.locator(".herd-output:has(:target) .herd-badges").inner_text()
        ours = (mark for mark in marks if mark["link"] == link and "Run on" in mark["label"])
        assert [mark["column"] for mark in ours if mark["column"] not in named] == [], link


def test_each_number_in_the_conclusion_links_to_a_page_that_prints_it_and_has_a_verdict(
    page, built, claims
):
    pages = built / "html/notebooks"
    page.goto((pages / "conclusion.html").as_uri())
    findings = page.locator(".herd-finding").all()
    numbers = []
    for finding in findings:
        links = [(a.inner_text(), a.get_attribute("href")) for a in finding.locator("a").all()]
        written = re.findall(r"\b\d[\d.]*\b%?", finding.inner_text())
        assert written and written == [number for number, _ in links]
        numbers += links
    assert len(findings) >= 6
    judged = {f"{claim['chapter']}.html#figure-{claim['figure']}" for claim in claims}
    for link in dict.fromkeys(link for _, link in numbers):
        assert link in judged
        page.goto(f"{pages.as_uri()}/{link}")
        said = " ".join(page.locator(".herd-finding").all_inner_texts())
        printed = set(re.findall(r"\b\d[\d.]*\b%?", said))
        assert {number for number, to in numbers if to == link} <= printed, link


def test_a_claim_has_one_id_and_one_statement_and_a_figure_if_it_was_tested(claims):
    statements = {(claim["id"], claim["statement"]) for claim in claims}
    assert len(statements) == len({claim["id"] for claim in claims})
    tested = [claim for claim in claims if claim["verdict"] != "not testable here"]
    assert [claim["id"] for claim in tested if not (claim["figure"] and claim["model"])] == []


def test_a_link_to_a_folded_claim_opens_the_fold(page, built, claims):
    page.goto(f"{(built / 'html/book/claims.html').as_uri()}#{claims[-1]['id']}")
    expect(page.locator("details[open] .herd-entry:has(:target)")).to_be_in_viewport()


def test_every_n_says_what_it_counts(claims):
    counts = [
        (claim["id"], *count.group(0, 1))
        for claim in claims
        for count in COUNT.finditer(json.dumps(claim))
    ]
    assert len(counts) > 50
    assert [f"{id}: {count}" for id, count, noun in counts if not noun] == []
