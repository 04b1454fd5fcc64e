import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.helpers import herdlib

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in (None, "localhost", "127.0.0.1"):
        raise RuntimeError("the default book must not use the network")

sys.addaudithook(refuse)
"""


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The default book, built where torch cannot be imported and with no store, data or hub."""
    folder = tmp_path_factory.mktemp("book")
    for name in ("torch", "transformers", "huggingface_hub"):
        (folder / f"{name}.py").write_text("raise ImportError('not for the default book')", "utf-8")
    (folder / "sitecustomize.py").write_text(NO_NETWORK, "utf-8")
    bare = {
        "PYTHONPATH": str(folder),
        "HERDLIB_CACHE": str(folder / "cache"),
        "HERDLIB_DATA": str(folder),
    }
    result = herdlib("build", "--out", folder / "out", env=bare)
    assert result.returncode == 0, result.stderr
    assert result.stdout.strip() == str(folder / "out" / "html" / "index.html")
    assert not (folder / "cache").exists()
    return folder / "out"


@pytest.fixture(scope="package")
def browser():
    names = [os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        pytest.skip("Chromium is not on PATH. Install it, or set CHROMIUM to its path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """A page with no network. The test fails on a console error or an outside request."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 1000})
    page, faults = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield page
    context.close()
    assert faults == []
