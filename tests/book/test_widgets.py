"""The widgets' JavaScript: against the Python, and in a real JupyterLab."""

import os
import socket
import subprocess
import sys
import time

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from herdlib import ising
from herdlib.experiments import read_responses
from herdlib.models import RECORDED_CHAT_MODEL, open_model
from herdlib.questions import choose_questions
from herdlib.widgets import Cobweb, Cooling, RealDebate
from herdlib.widgets.readings import as_json

RUNS = 3000


@pytest.mark.parametrize("schedule", ["one at a time", "all at once"])
@pytest.mark.parametrize(
    ("group", "agents", "conformity", "temperature"),
    [("lattice", 36, 0.25, 0.6), ("lattice", 11, 0.25, 0), ("all-to-all", 20, 1 / 19, 0.9)],
)
def test_javascript_and_python_give_the_same_statistics(
    page, group, agents, conformity, temperature, schedule
):
    shared = {
        "conformity": conformity,
        "temperature": temperature,
        "rounds": 8,
        "schedule": schedule,
    }
    browser_runs = page.evaluate(
        """async ([code, settings, runs]) => {
            const url = "data:text/javascript," + encodeURIComponent(code);
            const { simulate } = await import(url);
            const means = (run) => simulate(settings, run).map((round) => round.mean);
            return Array.from({ length: runs }, (_, run) => means(run));
        }""",
        [
            Cooling()._esm,
            {**shared, "group": group, "agents": agents, "bias": 0.26, "seed": 0},
            RUNS,
        ],
    )
    graph, biases = ising.peer_graph(group, agents), ising.mostly_biased(agents, 0.26)
    python_runs = ising.simulate(graph, bias=biases, runs=RUNS, **shared).mean(axis=2)
    for statistic in (lambda m: m, np.abs, np.square):
        ours, theirs = statistic(np.array(browser_runs)), statistic(python_runs)
        error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / RUNS)
        assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4 * error + 1e-9).all()


def in_browser(page, widget, expression, given):
    """Evaluate an expression of `js`, the widget's exports, and `given`."""
    return page.evaluate(
        f"""async ([code, given]) => {{
            const js = await import("data:text/javascript," + encodeURIComponent(code));
            return {expression};
        }}""",
        [widget()._esm, given],
    )


def test_the_typical_run_has_the_median_majority_on_its_commoner_side(page):
    ends = [[0.9, -0.2, 0.1, 0.2, 0, 0.2, 0.5], [1, -1, 0, -1, 1, -1], [0, 0, 0.5]]
    assert in_browser(page, Cooling, "given.map(js.typicalRun)", ends) == [3, 1, 0]


@pytest.mark.parametrize(
    "given", [([1.5], 0.08, 0.35), ([1.5], 0, 1.6), ([1.6, 0.4], 0.002, 0.7), ([1], 0.6, 0.9)]
)
def test_javascript_finds_the_same_fixed_points(page, given):
    found = in_browser(page, Cobweb, "js.fixedPoints(js.meanFieldMap(...given))", given)
    exact = ising.fixed_points(coupling=given[0], bias=given[1], temperature=given[2])
    assert np.array(found) == pytest.approx(np.array(exact), abs=1e-6)


@pytest.mark.parametrize(
    ("heard", "settings"),
    [
        (5, {"temperature": 0.6, "bias": 0.1, "cancel_bias": True}),
        (2, {"temperature": 1.5, "bias": 1.0, "cancel_bias": False, "top_p": 0.7}),
        (5, {"temperature": 0, "bias": -0.3, "cancel_bias": True}),
    ],
)
def test_javascript_gives_the_same_debates_from_readings(page, heard, settings):
    model = open_model(RECORDED_CHAT_MODEL, max_calls=0)
    responses = read_responses(model, choose_questions(["chores"])[:2], heard)
    given = [as_json(responses), 6, {**settings, "rounds": 4, "seed": 0}]
    sampler = {"temperature": settings["temperature"], "top_p": settings.get("top_p", 1)}
    bias, cancel = settings["bias"], settings["cancel_bias"]
    measured = responses.measured(6, logit_bias=bias, cancel_bias=cancel, **sampler)
    rule = {"peers": heard, "conformity": responses.fit.conformity.value, **sampler}
    alone, with_peers = (
        ising.ising_kind(6, bias=bias + (not cancel) * own, **rule)
        for own in (responses.biases_alone, responses.biases)
    )
    ruled = ising.Kind(6, alone.start, with_peers.curve)
    for name, kind in [("endings", measured), ("predictedEndings", ruled)]:
        exact = ising.final_split([kind], 4)
        found = in_browser(page, RealDebate, f"js.{name}(...given)", given)
        assert found == pytest.approx(exact.mean(axis=0), abs=1e-3)
    if heard == 5:
        one = "js.debate(given[0].prompts[0], 6, given[2], run).at(-1).filter(Boolean).length"
        ups = in_browser(page, RealDebate, f"[...Array({RUNS}).keys()].map((run) => {one})", given)
        exact = ising.final_split([measured], 4)[0]
        assert np.bincount(ups, minlength=7) / RUNS == pytest.approx(exact, abs=0.03)


@pytest.fixture
def lab(tmp_path):
    """The address of a JupyterLab on loopback, with one notebook open."""
    cells = [
        "from herdlib.widgets import Cooling\nwidget, seen = Cooling(), []\n"
        "widget.observe(lambda change: seen.append(change.new), 'temperature')\nwidget",
        "print('Python saw', seen, 'and an opinion:', widget.opinion != 0)\nwidget.agents = 9",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "live.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    private = {name: str(tmp_path / name) for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")}
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *flags], cwd=tmp_path, env=os.environ | private
    )
    try:
        for _ in range(600):
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/lab/tree/live.ipynb?token=test"
    finally:
        server.terminate()
        server.wait(60)


def test_python_observes_and_sets_the_widget_in_jupyterlab(browser, lab):
    page = browser.new_page(viewport={"width": 1400, "height": 1400})
    page.set_default_timeout(120_000)
    page.goto(lab)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    editors = page.locator(".jp-Notebook .cm-content")
    editors.first.click()
    page.keyboard.press("Shift+Enter")
    page.locator(".herd-widget input[name=temperature]").press("ArrowLeft")
    editors.nth(1).click()
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-Notebook")).to_contain_text(
        "Python saw [1.25] and an opinion: True", timeout=60_000
    )
    expect(page.locator(".herd-widget input[name=agents]")).to_have_value("9", timeout=60_000)
    page.close()
