"""The folder of results: which notebooks must run, what that costs, and running them."""

import datetime
import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_event_loop

from herdlib.base.files import write_together
from herdlib.base.progress import notice
from herdlib.base.surroundings import current
from herdlib.errors import HerdError
from herdlib.models import RECORDED_MODEL, Model, one_run, open_model, open_models
from herdlib.models.plan import Cost, Plan
from herdlib.models.store import Store
from herdlib.papers.okawa.prices import read_prices
from herdlib.publish.chapters import Chapter
from herdlib.publish.kernel import Ran, execute
from herdlib.questions import choose_questions
from herdlib.show.export import FORMAT_VERSION, write_json
from herdlib.tables import read_bytes

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ["herdlib", "numpy", "pandas", "scipy", "statsmodels", "matplotlib", "networkx"]
# For the claims of a folder that an earlier release wrote.
ADDED_TO_CLAIMS = {"smallest": None, "headline": False, "figure": None}
MOST_KERNELS = 4


@dataclass(frozen=True)
class Job:
    """A notebook whose stored results are missing or out of date."""

    chapter: Chapter
    values: Mapping[str, Any]
    models: Sequence[Model]
    stamp: str

    @property
    def names_a_model(self) -> bool:
        return any(self.values.get(name) for name in ("model", "models", "partner", "check_url"))


def read_manifest(out: Path, name: str) -> dict[str, Any] | None:
    try:
        manifest: dict[str, Any] = json.loads(
            (out / "results" / name / "manifest.json").read_bytes()
        )
        newer = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if newer:
        raise HerdError(
            f"The results in {out} come from a newer herdlib. Upgrade, or use another --out."
        )
    return manifest


def refuse(need: str) -> None:
    raise HerdError(
        f"{need} To go ahead, name the model: --model SPEC --size recorded. Or keep to the "
        "settings that the notebook's parameters cell says are recorded."
    )


@one_run()
def update_results(
    chapters: Sequence[Chapter],
    settings: Mapping[str, Mapping[str, Any]],
    out: Path,
    *,
    dry_run: bool = False,
    ask: Callable[[str], None] = refuse,
) -> Cost:
    """Execute the chapters that changed into `out`/results, and return what that was to cost.

    Each is first rehearsed with no live call. One that needed none is then already done.
    `ask` hears of work for a recorded model that the user did not name, and may stop it by raising.
    """
    jobs = [_job(chapter, settings.get(chapter.name, {})) for chapter in chapters]
    with tempfile.TemporaryDirectory(prefix="herdlib-", ignore_cleanup_errors=True) as scratch:
        live: list[tuple[Job, Plan]] = []
        for job, ran in _rehearsals(jobs, out, Path(scratch, "rehearsal")):
            if ran.plan:
                live.append((job, ran.plan))
            elif not dry_run:
                _publish(job, ran, out)
        cost = _cost_of(live)
        if dry_run or not live:
            return cost
        notice(f"This run needs {cost}.")
        for model in (model for job, _ in live for model in job.models):
            model.budget.check(cost.calls)
        for job, plan in live:
            recorded = [model.name for model in job.models if model.recordings]
            if recorded and not job.names_a_model and (own := Cost.total(plan.values())).calls:
                ask(
                    f"The recordings do not cover this run of {job.chapter.name}. It needs "
                    f"{' and '.join(recorded)} on this machine, for {own}: a download, and from "
                    "minutes to hours on a CPU."
                )
        current().run.enter(Store())  # the kernels' replies belong to this command's run
        calls_made = 0
        for number, (job, _) in enumerate(live, start=1):
            notice(f"[{number}/{len(live)}] {job.chapter.name}: asking the model")
            folder = Path(scratch, "live", job.chapter.name)
            ran = execute(job.chapter, job.values, folder, calls_made=calls_made, rehearse=False)
            calls_made = ran.calls_made
            _publish(job, ran, out)
        return cost


def _rehearsals(jobs: Sequence[Job], out: Path, scratch: Path) -> Iterator[tuple[Job, Ran]]:
    """Of the chapters that changed, in order. They ask no model, so several can run at once."""

    def rehearse(number: int) -> Ran | None:
        job = jobs[number]
        name, fresh = job.chapter.name, _is_fresh(job, out)
        notice(f"[{number + 1}/{len(jobs)}] {name}: {'unchanged' if fresh else 'executing'}")
        if fresh:
            return None
        with closing(ensure_event_loop()):  # or this thread's loop prints a traceback at exit
            return execute(job.chapter, job.values, scratch / name, calls_made=0, rehearse=True)

    # This pool's threads do not hold up an exit, and a kernel ends with its parent.
    with ThreadPool(min(MOST_KERNELS, os.cpu_count() or 1)) as pool:
        for job, ran in zip(jobs, pool.imap(rehearse, range(len(jobs))), strict=True):
            if ran:
                yield job, ran


def _cost_of(jobs: Sequence[tuple[Job, Plan]]) -> Cost:
    return Cost.total({key: cost for _, plan in jobs for key, cost in plan.items()}.values())


def _job(chapter: Chapter, values: Mapping[str, Any]) -> Job:
    """Open the model and the questions, so that a mistake in either shows before anything runs."""
    effective = chapter.defaults | dict(values)
    cells = [(cell.source, cell.metadata.get("tags")) for cell in chapter.read().cells]
    inputs: list[Any] = [cells, effective, _library_digest("code")]
    models: list[Model] = []
    if "model" in effective:
        options = effective["model_options"]
        if clash := {"base_url", "replay"} & set(options):
            raise HerdError(
                f"{min(clash)} is not a model option. Give it as a parameter of its own."
            )
        where = effective["base_url"], effective["replay"]
        # A chapter that chooses its own model takes a recorded one, with the same options and cap.
        spec = effective["model"] or RECORDED_MODEL
        models = (
            open_models([spec, *effective["models"]], *where, **options)
            if effective.get("models")
            else [open_model(spec, *where, **options)]
        )
        if effective.get("partner"):
            cap = options.get("max_calls")
            models.append(open_model(effective["partner"], effective["partner_url"], max_calls=cap))
        inputs += [_library_digest("data"), *(m.recordings or m.backend.identity for m in models)]
        if effective["size"] == "paper":
            inputs.append(os.environ.get("HERDLIB_DATA"))
    if effective.get("questions"):
        asked = choose_questions(effective["questions"], allow_open="mode" in effective)
        inputs.append([(q.item, q.digest, q.gold, q.domain) for q in asked])
    if effective.get("prices"):
        inputs.append(read_prices(effective["prices"]))
    for text in (value for value in effective.values() if isinstance(value, str)):
        if os.path.isfile(path := os.path.expanduser(text)):  # noqa: PTH111, PTH113 (never raise)
            inputs.append(hashlib.sha256(read_bytes(Path(path))).hexdigest())
    return Job(chapter, values, models, hashlib.sha256(repr(inputs).encode()).hexdigest())


@cache
def _library_digest(part: str) -> str:
    """A hash of the package's "code" or of its "data", which holds the recordings."""
    digest = hashlib.sha256(repr([version(name) for name in LIBRARIES]).encode())
    for path in sorted(PACKAGE.rglob("*")):
        inside = path.relative_to(PACKAGE)
        if (
            path.is_file()
            and "__pycache__" not in inside.parts
            and (inside.parts[0] == "data") == (part == "data")
        ):
            digest.update(inside.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def _is_fresh(job: Job, out: Path) -> bool:
    manifest = read_manifest(out, job.chapter.name) or {}
    folder = out / "results" / job.chapter.name
    return (
        all(model.vouched for model in job.models)
        and manifest.get("inputs") == job.stamp
        and all((folder / f).is_file() for f in manifest["files"])
    )


def _publish(job: Job, ran: Ran, out: Path) -> None:
    """Move a finished run into place. Only files that an earlier run wrote are ever removed."""
    made = {
        path.relative_to(ran.folder).as_posix(): path.read_bytes()
        for path in ran.folder.rglob("*")
        if path.is_file()
    }
    target = out / "results" / job.chapter.name
    outdated = set((read_manifest(out, job.chapter.name) or {}).get("files", [])) - made.keys()
    manifest = {
        "format_version": FORMAT_VERSION,
        "notebook": job.chapter.name,
        "date": datetime.date.today().isoformat(),
        "parameters": job.chapter.defaults | dict(job.values) | ran.settings,
        **({"not_run": ran.not_run} if ran.not_run else _what_answered(job, ran)),
        "versions": {name: version(name) for name in LIBRARIES},
        "files": sorted(made),
        "inputs": job.stamp,
    }
    # Until the last step the manifest has no inputs, so a half-moved folder never counts as fresh.
    unfinished = json.dumps(manifest | {"files": sorted({*made, *outdated}), "inputs": None})
    write_together(
        {target / "manifest.json": unfinished} | {target / name: made[name] for name in made}
    )
    for name in outdated:
        (target / name).unlink(missing_ok=True)
    write_json(target / "manifest.json", manifest)
    _report_omissions(job.chapter.name, manifest)


def _what_answered(job: Job, ran: Ran) -> dict[str, Any]:
    """What a recorded model left out of a comparison is not left out of the user's own run."""
    own = [model.spec for model in job.models] or list(ran.left_out)
    if "model" in ran.settings:
        own[0] = ran.settings["model"]
    left_out = {item: why for spec in own for item, why in ran.left_out.get(spec, {}).items()}
    return {"models": ran.models, "left_out": dict(sorted(left_out.items()))}


def _report_omissions(name: str, manifest: Mapping[str, Any]) -> None:
    if "not_run" in manifest:
        notice(f"{name} was not run. {manifest['not_run']}")
    ran = manifest.get("parameters", {})
    if ran.get("size") == "quick" and ran.get("n_questions"):
        notice(
            f"{name} asked at most {ran['n_questions']} questions of each source. "
            "For more, set the parameter n_questions, or use --size paper."
        )
    for item, reason in manifest.get("left_out", {}).items():
        notice(f"{name} left out {item} ({reason}).")


def gather_claims(chapters: Sequence[Chapter], out: Path) -> list[dict[str, Any]]:
    """The claims of every executed chapter, in the book's order."""
    paths = {chapter.name: out / "results" / chapter.name / "claims.json" for chapter in chapters}
    return [
        {**ADDED_TO_CLAIMS, **claim, "chapter": name}
        for name, path in paths.items()
        if path.is_file()
        for claim in json.loads(path.read_bytes())
    ]
