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
from herdlib.widgets import Cooling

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
    graph, biases = ising.peer_graph(group, agents), ising.mostly_leaning(agents, 0.26)
    python_runs = ising.simulate(graph, bias=biases, runs=RUNS, **shared).mean(axis=2)
    for statistic in (lambda m: m, np.abs, np.square):
        ours, theirs = statistic(np.array(browser_runs)), statistic(python_runs)
        error = np.sqrt((ours.var(axis=0) + theirs.var(axis=0)) / RUNS)
        assert (abs(ours.mean(axis=0) - theirs.mean(axis=0)) <= 4 * error + 1e-9).all()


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
