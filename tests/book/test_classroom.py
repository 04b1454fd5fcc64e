"""What a lecturer and an engineer get from the installed package."""

import csv
import json
import re

import nbformat
import pytest
from playwright.sync_api import expect

from herdlib import score_log
from tests.book.pages import PHONE, TYPE_SIZES, faults_on_a_phone
from tests.book.test_build import CHAPTERS, HOSTILE, SYNTHETIC
from tests.book.test_site import WIDGETS
from tests.helpers import herdlib
from tests.logs.test_class_game import play

NO_EXERCISES = ("introduction", "conclusion")
SOLVED = {"solution", "exercise"}
PAGE_SIZE = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"


def code_of(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_every_chapter_has_aims_and_solutions_that_ran_and_start_folded(built, page):
    paths = [p for p in built.glob("results/*/*.ipynb") if p.stem not in NO_EXERCISES]
    assert len(paths) == CHAPTERS - len(NO_EXERCISES)
    for path in paths:
        assert re.search(r"About \d+ minutes", nbformat.read(path, 4).cells[0].source), path
        solutions = [cell for cell in code_of(path) if SOLVED & set(cell.metadata["tags"])]
        assert 1 <= len(solutions) <= 3 and all(cell.outputs for cell in solutions), path
    page.goto((built / "html/notebooks/cooling.html").as_uri())
    answer = page.locator(".output.stream", has_text="is a coin toss")
    expect(answer).to_be_hidden()
    page.locator("summary", has_text="Show the solution").first.press("Enter")
    expect(answer).to_be_visible()


def test_the_student_edition_differs_only_in_its_solutions_and_keeps_their_work(
    built, installed, tmp_path
):
    assert installed("build", "--student", cwd=tmp_path).returncode == 0
    paths = sorted(tmp_path.glob("_build/student/notebooks/*.ipynb"))
    assert len(paths) == CHAPTERS
    for path in paths:
        solved = code_of(built.parent / "notebooks" / path.name)
        for own, cell in zip(code_of(path), solved, strict=True):
            tags = cell.metadata.get("tags", [])
            if "exercise" in tags:
                start = own.source.removesuffix("    ...  # your answer")
                assert cell.source.startswith(start) and start.endswith('"""\n'), path
            else:
                assert own.source == ("# Your answer" if "solution" in tags else cell.source)
    worked = paths[0].with_name("cooling.ipynb")
    worked.write_text(worked.read_text("utf-8").replace("# your answer", "# mine"), "utf-8")
    assert f"Kept {worked}" in installed("build", "--student", cwd=tmp_path).stderr
    assert "# mine" in worked.read_text("utf-8")


def test_a_repository_address_adds_launch_buttons_and_an_install_cell(built, installed, tmp_path):
    assert "colab.research" not in (built / "html/notebooks/mixing.html").read_text("utf-8")
    installed("init", ".", cwd=tmp_path)
    config = tmp_path / "_config.yml"
    config.write_text(
        config.read_text("utf-8").replace('url: ""', "url: https://github.com/o/r"), "utf-8"
    )
    assert installed("run", "runaway", "-p", "runs", 5, cwd=tmp_path).returncode == 0
    html = (tmp_path / "_build/runs/runaway/html/notebooks/runaway.html").read_text("utf-8")
    assert "colab.research.google.com/github/o/r/blob/student/notebooks/runaway.ipynb" in html
    assert "mybinder.org/v2/gh/o/r/student?urlpath=lab/tree/notebooks/runaway.ipynb" in html
    installed("build", "--student", cwd=tmp_path)
    assert (tmp_path / "_build/student/runtime.txt").read_text("utf-8") == "python-3.11\n"
    install = code_of(tmp_path / "_build/student/notebooks/runaway.ipynb")[0].source
    assert '"pandas>=' in install and '--no-deps "git+https://github.com/o/r"' in install
    assert not re.search("ipykernel|ipywidgets", install)

    again = installed("init", ".", cwd=tmp_path)
    assert (again.returncode, "github.com/o/r" in config.read_text("utf-8")) == (1, True)


def test_the_zip_has_the_student_notebooks_and_no_link_to_itself(built, unzipped):
    assert len(list(unzipped.glob("student/notebooks/*.ipynb"))) == CHAPTERS
    link = re.compile(rb'href="[^"]*herd-book.zip"')
    assert link.search((built / "html/book/teaching.html").read_bytes())
    assert [path for path in unzipped.rglob("*.html") if link.search(path.read_bytes())] == []
    assert b"(you are reading that copy)" in (unzipped / "book/teaching.html").read_bytes()


def test_a_chapter_leads_to_its_widget_alone_and_to_a_full_screen(unzipped, page):
    page.goto((unzipped / "notebooks/runaway.html").as_uri())
    page.get_by_role("link", name="Open this widget by itself").click()
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("document.fullscreenElement !== null")


@pytest.mark.parametrize("name", WIDGETS)
def test_a_widget_alone_works_and_fits_a_projector_in_large_type(unzipped, page, name):
    assert (
        f'href="../widgets/{name}.html"'.encode()
        in (unzipped / f"notebooks/{name}.html").read_bytes()
    )
    for width, height in [(1920, 1080), (1366, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        page.goto((unzipped / "widgets" / f"{name}.html").as_uri())
        before, sizes = page.locator(".herd-widget").inner_html(), [page.evaluate(PAGE_SIZE)]
        for slider in page.locator("input[type=range]").all():
            slider.press("End")
        for menu in [] if WIDGETS[name] else page.locator(".herd-widget select").all():
            menu.select_option(index=menu.locator("option").count() - 1)
        assert page.locator(".herd-widget").inner_html() != before
        assert [*sizes, page.evaluate(PAGE_SIZE)] == [[width, height]] * 2
        assert page.evaluate(TYPE_SIZES)["widget"] >= height / 70


def test_a_missing_extra_gives_the_command_that_installs_it(installed, tmp_path):
    (tmp_path / "config.json").write_text("{}", "utf-8")
    result = installed("ask", "starter", "--model", f"hf:{tmp_path}", cwd=tmp_path)
    assert 'python -m pip install "herdlib[hf]"' in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("tool", ["audit", "score"])
def test_a_report_stands_alone_fits_a_phone_and_keeps_text_as_text(installed, page, tmp_path, tool):
    rows = [["question", "A", "B", "answer"], [HOSTILE, "yes", "no", "A"]]
    flags = ["--model", SYNTHETIC, "--questions", "input.csv"]
    if tool == "score":
        rows, flags = [["item", "agent", "round 1", "round 2", "gold"]], ["input.csv"]
        rows += [[f"{HOSTILE}{n}", f"{HOSTILE}{m}", "A", "B", "A"] for n in "12" for m in "12"]
    with (tmp_path / "input.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    result = installed(tool, *flags, "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["report"] == str(tmp_path / f"herd-{tool}.html")
    page.set_viewport_size(PHONE)
    page.goto((tmp_path / f"herd-{tool}.html").as_uri())
    expect(page.locator("main")).to_contain_text(HOSTILE)
    assert page.locator("script, img:not([alt])").count() == 0
    assert faults_on_a_phone(page) == []


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (1024, 768)])
def test_a_tally_and_the_closing_slide_each_fill_a_projector(page, tmp_path, width, height):
    sheet = play(1, 30).replace({"Danube": HOSTILE})
    page.set_viewport_size({"width": width, "height": height})
    page.goto(score_log(sheet).save(tmp_path).as_uri())
    boxes = [screen.bounding_box() for screen in page.locator(".herd-screen").all()]
    assert [box["height"] for box in boxes] == [height] * 2
    assert page.evaluate(PAGE_SIZE)[0] == width and page.locator("script").count() == 0


def test_a_class_gets_its_report_in_the_chapter_and_a_new_sheet_is_read_again(tmp_path):
    sheet = tmp_path / "class.csv"
    for last, rate in [("Left", "66.7%"), ("Right", "33.3%")]:
        rows = ["Nickname,Round 1,Round 2", "s1,Left,Left", "s2,right,left", f"s3,Right,{last}"]
        sheet.write_text("\n".join(rows), "utf-8")
        result = herdlib("run", "your_logs", "-p", "log", sheet, "--out", tmp_path)
        assert result.returncode == 0, result.stderr
        html = (tmp_path / "html/notebooks/your_logs.html").read_text("utf-8")
        assert f"change their answer in {rate}" in html
        assert "Herding in class.csv" in html


def test_chapters_that_need_right_answers_say_so_and_stop_nothing(tmp_path):
    names = ["societies", "conformity"]
    flags = ["--model", SYNTHETIC, "--questions", "chores", "--out", tmp_path]
    result = herdlib("run", *names, *flags)
    assert result.returncode == 0, result.stderr
    for name in names:
        assert "Not run." in (tmp_path / f"html/notebooks/{name}.html").read_text("utf-8")
