"""The exercises in Chromium: from the lecturer's zip, under a sub-path, with no other host."""

import re
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from herdlib.publish import runtime
from herdlib.publish.chapters import tags_of
from tests.book.pages import PHONE, faults_on_a_phone
from tests.exercise_mistakes import EXERCISES, MISTAKES, changed

PATIENCE = 120_000  # milliseconds, for Python to start on a busy machine
RUN = """(box, [code, patience]) => new Promise((done, late) => {
    const [status, output] = [".herd-result", ".herd-printed"].map((x) => box.querySelector(x));
    box.querySelector("textarea").value = code;
    box.querySelector("button").click();
    const look = () => status.textContent.endsWith("…") || done([status.textContent, output.textContent]);
    new MutationObserver(look).observe(status, { childList: true });
    setTimeout(() => late(new Error(status.textContent)), patience);
})"""  # noqa: E501


@pytest.fixture(scope="module")
def address(unzipped):
    command = [sys.executable, "-u", "-m", "http.server", "--bind", "127.0.0.1", "0"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=unzipped.parent, **options) as server:
        try:
            port = re.search(r"port (\d+)", server.stdout.readline())[1]
            yield f"http://127.0.0.1:{port}/{unzipped.name}/"
        finally:
            server.terminate()


@pytest.fixture
def visit(browser, address):
    """Opens a chapter. The test fails on a script's error, or on a request to another host."""
    context = browser.new_context()
    context.set_default_timeout(PATIENCE)
    page, faults = context.new_page(), []
    page.asked = []
    context.on("request", lambda request: page.asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def open_chapter(name, html=None):
        if html:
            page.route(f"**/{name}.html", lambda r: r.fulfill(body=html, content_type="text/html"))
        page.goto(f"{address}notebooks/{name}.html")
        return page

    yield open_chapter
    context.close()
    assert faults + [url for url in page.asked if not url.startswith((address, "data:"))] == []


def attempt(page, name, code):
    """The verdict and the output."""
    box = page.locator(f"#exercise-{name}")
    box.locator("textarea").wait_for()
    return box.evaluate(RUN, [code, PATIENCE])


def test_a_solution_passes_and_prints_as_in_the_notebook_and_a_mistake_gets_its_hint(
    visit, built, unzipped
):
    # Python takes seconds to start, so one page gathers every chapter's editors.
    editors, solutions = [], []
    for name in dict.fromkeys(exercise["chapter"] for exercise in EXERCISES.values()):
        html = (unzipped / f"notebooks/{name}.html").read_text("utf-8")
        editors += re.findall(r'<div class="herd-exercise".*?</script>', html, re.DOTALL)
        cells = nbformat.read(built / "results" / name / f"{name}.ipynb", 4).cells
        solutions += [cell for cell in cells if "exercise" in tags_of(cell)]
    page = visit("together", html=f'<meta charset="utf-8">{"".join(editors)}')
    for name, solution in zip(EXERCISES, solutions, strict=True):
        for _, old, new, hint in (mistake for mistake in MISTAKES if mistake[0] == name):
            verdict, _ = attempt(page, name, changed(name, old, new))
            assert verdict.startswith("Not") and hint in verdict, (name, new)
        verdict, printed = attempt(page, name, solution.source)
        assert verdict == f"Right: {name} passes every case."
        assert printed == "".join(output.text for output in solution.outputs)


def test_a_student_on_a_phone_types_stops_a_loop_and_finds_the_code_after_a_reload(visit):
    page = visit("preliminaries")
    page.set_viewport_size(PHONE)
    box = page.locator("#exercise-softmax")
    code, status = box.get_by_role("textbox", name="softmax"), box.get_by_role("status")
    start = code.input_value()
    assert [url.rpartition("/")[2] for url in page.asked if runtime.IN_SITE in url] == ["editor.js"]

    code.fill("")
    page.keyboard.type("while True:\nprint('<img src=x onerror=alert(1)>' * 9)\n")
    page.keyboard.press("Backspace")
    typed = "while True:\n    print('<img src=x onerror=alert(1)>' * 9)\n"
    assert code.input_value() == typed
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(box.get_by_label("Output")).to_contain_text("is left out", timeout=PATIENCE)
    assert box.locator("img").count() == 0 and faults_on_a_phone(page) == []
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(status).to_have_text("Stopped.")

    code.fill("x = 1\nscores.reshape(99)")
    code.press("Control+Enter")
    expect(status).to_contain_text("stopped with ValueError", timeout=PATIENCE)
    files = re.findall(r'File "(.*)", line (\d+)', box.get_by_label("Output").inner_text())
    assert files == [("your code for softmax", "2")]

    page.reload()
    expect(code).to_have_value("x = 1\nscores.reshape(99)")
    page.once("dialog", lambda question: question.accept())
    box.get_by_role("button", name="Start again").click()
    page.reload()
    expect(code).to_have_value(start)


@pytest.mark.parametrize("lost", ["worker.js", "pyodide.asm.wasm"])
def test_a_failed_download_is_reported(visit, lost):
    page = visit("preliminaries")
    page.context.route(f"**/{lost}", lambda route: route.fulfill(status=404))
    assert "Python failed" in attempt(page, "softmax", "1")[0]


def test_from_a_file_an_exercise_is_text_with_a_line_on_how_to_run_it(page, unzipped):
    page.goto((unzipped / "notebooks/preliminaries.html").as_uri())
    box = page.locator("#exercise-softmax")
    expect(box).to_contain_text("def softmax(")
    expect(box).to_contain_text("python -m http.server")
    assert "np.exp((" not in box.inner_text() and box.get_by_role("button").count() == 0
