import os

import pytest
from hypothesis import settings

from herdlib.base.garbage import collect_seldom

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")
if "PYTEST_XDIST_WORKER" in os.environ:  # two workers on two cores: more threads only wait
    os.environ.setdefault("OMP_NUM_THREADS", "1")
collect_seldom()

# These execute chapters, or need a browser or a model.
HEAVY = (
    "tests/book",
    "tests/cli/test_run_on_a_server.py",
    "tests/models/test_families.py",
    "tests/models/test_fast_path.py",
    "tests/models/test_hf.py",
    "tests/models/test_templates.py",
    "tests/server/test_llama.py",
    "tests/test_versions.py",
)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out heavy files and slow tests.")
    parser.addoption("--all-chapters", action="store_true", help="Run each on Colab's versions.")


def pytest_ignore_collect(collection_path, config):
    heavy = [config.rootpath / path for path in HEAVY]
    return (config.getoption("quick") and collection_path in heavy) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """One worker takes the tests that share the built book. Other files go to whichever is free.

    The longest work comes first, so that both workers end together.
    """
    if config.getoption("quick"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    for item in items:
        group = "book" if "installed" in item.fixturenames else item.path.stem
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=lambda t: ("installed" not in t.fixturenames, not t.nodeid.startswith(HEAVY)))


@pytest.fixture(autouse=True)
def private_store(tmp_path, monkeypatch):
    """No test reads or writes the user's store, or sees the user's keys."""
    monkeypatch.setenv("HERDLIB_CACHE", str(tmp_path / "cache"))
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A user may lack a browser, a server or a data folder. In CI a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report
