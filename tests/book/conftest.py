import os
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest
from playwright.sync_api import sync_playwright

from herdlib.publish import runtime
from tests.helpers import ROOT, herdlib

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in (None, "localhost", "127.0.0.1"):
        raise RuntimeError("the default book must not use the network")

sys.addaudithook(refuse)
"""


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Runs `herdlib` from the wheel, in a fresh environment with no store, data or network."""
    folder = tmp_path_factory.mktemp("wheel")
    venv.create(folder / "env")
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    [wheel] = folder.glob("*.whl")
    install = [
        "--python",
        folder / "env",
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
    ]
    subprocess.run([*pip, *install, wheel], check=True)
    assert not list((folder / "env").rglob("torch-*.dist-info"))

    (folder / "site").mkdir()
    (folder / "site" / "sitecustomize.py").write_text(NO_NETWORK, "utf-8")
    bare = {
        "PYTHONPATH": str(folder / "site"),
        "PYTHONDONTWRITEBYTECODE": "",  # or every kernel would compile pandas and scipy again
        "HERDLIB_CACHE": str(folder / "cache"),
        "HERDLIB_DATA": str(folder / "site"),
    }
    # The one download of a first build.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HERDLIB_CACHE", bare["HERDLIB_CACHE"])
        assert runtime.is_ready(fetch=True)

    def command(*arguments, cwd):
        return herdlib(*arguments, cwd=cwd, env=bare, command=[scripts / "herdlib"], timeout=1500)

    command.store = folder / "cache"
    return command


@pytest.fixture(scope="session")
def built(installed, tmp_path_factory):
    """The default book, from `herdlib init` and `herdlib build` outside the checkout."""
    folder = tmp_path_factory.mktemp("book")
    assert installed("init", "my book", cwd=folder).returncode == 0
    result = installed("build", cwd=folder / "my book")
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    out = folder / "my book" / "_build"
    assert result.stdout.strip() == str(out / "html" / "index.html")
    assert [path.name for path in installed.store.iterdir()] == ["browser"]
    return out


@pytest.fixture(scope="session")
def unzipped(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip")
    with zipfile.ZipFile(built / "html" / "herd-book.zip") as archive:
        archive.extractall(folder)
    return folder / "herd-book"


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
