"""Which notebooks run again, on a book of two tiny ones."""

import json
import logging
import shutil

import nbformat
import pytest
from nbclient.exceptions import DeadKernelError

from herdlib import HerdError
from herdlib.models.plan import Cost
from herdlib.publish import results
from herdlib.publish.chapters import Book, Chapter
from herdlib.publish.kernel import Ran
from herdlib.publish.results import _jobs
from tests.helpers import ROOT, fill_disk_after
from tests.server.mock import MockServer

FLAN = "hf:google/flan-t5-base"
MODEL_PARAMETERS = """model: str = "hf:google/flan-t5-base"
base_url: str | None = None
model_options: dict = {}
replay: bool = True
size: str = "recorded"
"""


def notebook(path, parameters, code="pass", also=()):
    cells = [
        nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(code),
    ]
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata={"herd": {"also": [*also]}}), path
    )
    return Chapter(path)


def test_only_what_changed_runs_again(tmp_path, monkeypatch):
    package = tmp_path / "package"
    shutil.copytree(results.PACKAGE, package)
    monkeypatch.setattr(results, "PACKAGE", package)
    chapters = [
        notebook(tmp_path / "asks.ipynb", MODEL_PARAMETERS),
        notebook(tmp_path / "sums.ipynb", "seed: int = 0"),
    ]
    executed = []

    def execute(chapter, cells, values, folder, **_):
        executed.append(chapter.name)
        folder.mkdir(parents=True)
        (folder / "figure.svg").touch()
        return Ran(folder, 0, {}, {}, [], {})

    monkeypatch.setattr(results, "execute", execute)
    monkeypatch.setattr(results, "MOST_KERNELS", 1)  # two threads may start in either order

    def build(**settings):
        executed.clear()
        results.library_digest.cache_clear()
        results.update_results(chapters, settings, tmp_path / "out")
        return executed

    assert build() == ["asks", "sums"]
    assert build() == []
    notebook(tmp_path / "sums.ipynb", "seed: int = 0", "print(1)")
    assert build() == ["sums"]
    next(package.glob("data/recordings/*/readings.jsonl.gz")).write_bytes(b"")
    assert build() == ["asks", "sums"]  # a chapter with no model may read shipped results
    (package / "widgets" / "cooling.js").write_text("// changed", "utf-8")
    assert build() == ["asks", "sums"]
    (tmp_path / "out" / "results" / "asks" / "figure.svg").unlink()
    assert build() == ["asks"]
    assert build(sums={"seed": 1}) == ["sums"]
    results.library_digest.cache_clear()


@pytest.mark.slow
def test_a_failed_run_keeps_the_last_results_and_the_users_own_files(tmp_path):
    code = "from herdlib import HerdError\nif seed == 1:\n    raise HerdError('Cause. Fix.')"
    chapter, folder = (
        notebook(tmp_path / "n.ipynb", "seed: int = 0", code),
        tmp_path / "results" / "n",
    )
    folder.mkdir(parents=True)
    (folder / "notes.txt").write_text("mine", "utf-8")
    results.update_results([chapter], {"n": {"seed": 2}}, tmp_path)
    with pytest.raises(HerdError, match=r"^Cause\. Fix\.$"):
        results.update_results([chapter], {"n": {"seed": 1}}, tmp_path)
    assert json.loads((folder / "manifest.json").read_bytes())["parameters"] == {"seed": 2}
    assert (folder / "notes.txt").read_text("utf-8") == "mine"


def test_a_full_disk_leaves_the_last_results_whole(tmp_path, monkeypatch):
    def execute(chapter, cells, values, folder, **_):
        folder.mkdir(parents=True)
        for name in ("turns.csv", f"{values['seed']}.svg"):
            (folder / name).write_text(str(values), "utf-8")
        return Ran(folder, 0, {}, {}, [], {})

    def run(seed):
        results.update_results([chapter], {"n": {"seed": seed}}, tmp_path)

    def files():
        return {path.name: path.read_bytes() for path in (tmp_path / "results/n").iterdir()}

    monkeypatch.setattr(results, "execute", execute)
    chapter = notebook(tmp_path / "n.ipynb", "seed: int = 0")
    run(1)
    before = files()
    with monkeypatch.context() as patch, pytest.raises(HerdError, match="No space"):
        fill_disk_after(2, patch)
        run(2)
    assert files() == before
    run(2)
    assert set(files()) == {"turns.csv", "2.svg", "manifest.json"}


def test_a_partner_on_a_server_has_the_runs_cap():
    with MockServer() as server:
        partner = {"partner": "openai:mock", "partner_url": server.url}
        values = partner | {"model_options": {"max_calls": 9000}}
        [job] = _jobs(Book(ROOT).chapters["mixing"], values, also=True)
    assert [model.budget.limit for model in job.models] == [9000, 9000]


@pytest.mark.slow
def test_the_manifest_has_what_ran_whatever_the_variables_hold_at_the_end(tmp_path):
    code = """
from herdlib import show
from herdlib.experiments import ScriptedPeers, run
from herdlib.models import open_model
from herdlib.questions import choose_questions

show.settings(n_questions=n_questions or 3)
items = choose_questions(["cho_mmlu_pro"])
run(open_model(model), items, {"2nd": ScriptedPeers("2nd")})
for seed in range(5):
    pass
"""
    parameters = MODEL_PARAMETERS + "seed: int = 0\nn_questions: int | None = None"
    chapter = notebook(tmp_path / "n.ipynb", parameters, code)
    results.update_results([chapter], {"n": {"seed": 7}}, tmp_path)
    manifest = results.read_manifest(tmp_path, "n")
    assert (manifest["parameters"]["seed"], manifest["parameters"]["n_questions"]) == (7, 3)
    assert [model["model"] for model in manifest["models"]] == ["hf:google/flan-t5-base"]
    assert list(manifest["left_out"]) == ["cho_mmlu_pro/10710"]
    assert len(Chapter(tmp_path / "results/n/n.ipynb").read().cells) == 3  # with the injected one


@pytest.mark.slow
def test_a_dead_kernel_is_one_line(tmp_path):
    chapter = notebook(tmp_path / "n.ipynb", "seed: int = 0", "import os; os._exit(1)")
    with pytest.raises(HerdError, match=r"^The Python process that ran n died[^\n]*$"):
        results.update_results([chapter], {}, tmp_path)


@pytest.mark.slow
def test_a_task_that_outlives_its_kernel_logs_no_traceback(tmp_path, caplog):
    results.update_results([notebook(tmp_path / "n.ipynb", "seed: int = 0")], {}, tmp_path)
    for error in (DeadKernelError("gone"), ValueError("other")):
        logging.getLogger("asyncio").error("never retrieved", exc_info=error)
    assert "other" in caplog.text and "gone" not in caplog.text


LATE_FLUSH = """
import atexit, sys, threading, time
flush = sys.stdout.flush
def late():
    if threading.current_thread().name == "Control":
        time.sleep(0.3)
        raise OSError("Socket operation on non-socket")
    flush()
sys.stdout.flush = late
atexit.register(time.sleep, 0.6)
"""


@pytest.mark.slow
def test_a_kernel_that_closes_its_sockets_early_ends_quietly(tmp_path, capfd):
    chapter = notebook(tmp_path / "n.ipynb", "seed: int = 0", LATE_FLUSH)
    results.update_results([chapter], {}, tmp_path)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("values", [{}, {"models": ["ising:"]}, {"model": FLAN}])
def test_a_recorded_model_is_loaded_only_if_it_was_named(tmp_path, monkeypatch, values):
    events = []

    def execute(chapter, cells, values, folder, calls_made, dry_run):
        events.append("dry" if dry_run else f"live after {calls_made}")
        folder.mkdir(parents=True)
        plan = {chapter.name: Cost(10, 500), "shared": Cost(1, 0)} if dry_run else {}
        return Ran(folder, calls_made + 10, plan, {}, [], {}, unrecorded=[FLAN])

    monkeypatch.setattr(results, "execute", execute)
    chapters = [notebook(tmp_path / f"{name}.ipynb", MODEL_PARAMETERS) for name in "ab"]
    if "model" in values:
        assert results.update_results(chapters, dict.fromkeys("ab", values), tmp_path).calls == 21
        assert events == ["dry", "dry", "live after 0", "live after 10"]
    else:
        with pytest.raises(HerdError, match=r"needs hf:google/flan-t5-base .* 11 calls .* --model"):
            results.update_results(chapters, dict.fromkeys("ab", values), tmp_path)
        assert events == ["dry", "dry"]


def test_the_other_recorded_runs_go_with_the_defaults_and_never_outlive_them(tmp_path, monkeypatch):
    executed, plan = [], {}

    def execute(chapter, cells, values, folder, **_):
        executed.append(model := values.get("model", "main"))
        folder.mkdir(parents=True)
        claims = [{"basis": "Published: records", "figure": model}, {"basis": f"Run on {model}"}]
        (folder / "claims.json").write_text(json.dumps(claims), "utf-8")
        return Ran(folder, 0, plan if values else {}, {}, [], {})

    def build(also, code="pass", **values):
        executed.clear()
        chapter = notebook(tmp_path / "n.ipynb", MODEL_PARAMETERS, code, also)
        results.update_results([chapter], {"n": values}, tmp_path)
        once, *models = (claim["model"] for claim in results.gather_claims([chapter], tmp_path))
        assert once == "records"
        return sorted(executed), models

    monkeypatch.setattr(results, "execute", execute)
    a, b = {"model": "ising:bias=1"}, {"model": "ising:bias=2"}
    every = ["main", a["model"], b["model"]]
    assert build([a, b]) == (sorted(every), every)
    assert build([a, b]) == ([], every)
    assert build([a]) == (["main"], every[:2])
    assert build([a], size="quick") == (["main"], ["main"])
    with pytest.raises(HerdError, match=r'Mend "also" .* Did you mean model'):
        build([{"modle": "x"}])
    plan["a prompt"] = Cost(1, 9)
    with pytest.raises(HerdError, match="do not cover n on ising-bias-1, which needs about 1 call"):
        build([a])


@pytest.mark.slow
def test_a_chapter_that_stops_with_nothing_to_run_still_hands_back_its_plan(tmp_path):
    code = """
from herdlib.errors import NothingToRunError
from herdlib.models import open_model
from herdlib.prompts import Request
from herdlib.questions import choose_questions

open_model(model, replay=False, revision="0" * 40).read([Request(choose_questions(["starter"])[0])])
raise NothingToRunError("No reason.")
"""
    chapter = notebook(tmp_path / "n.ipynb", MODEL_PARAMETERS, code)
    assert results.update_results([chapter], {}, tmp_path, dry_run=True).calls == 1
