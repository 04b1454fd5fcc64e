"""The folder of results: which notebooks must run, what that costs, and running them."""

import datetime
import hashlib
import json
import os
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

from jupyter_core.utils import ensure_event_loop

from herdlib.base.context import current
from herdlib.base.files import write_together
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.models import Model, one_run, open_model, open_models
from herdlib.models.plan import Cost
from herdlib.models.store import Store
from herdlib.origin import Origin
from herdlib.papers.okawa.prices import read_prices
from herdlib.publish.chapters import Chapter, tags_of
from herdlib.publish.cost import Ask, check_recorded, refuse
from herdlib.publish.kernel import Ran, execute
from herdlib.questions import choose_questions
from herdlib.show.export import FORMAT_VERSION, write_json
from herdlib.tables import read_bytes

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ["herdlib", "numpy", "pandas", "scipy", "statsmodels", "matplotlib", "networkx"]
NO_FIGURE = {"headline": False, "figure": None}
# For the claims of a folder that an earlier release wrote.
ADDED_TO_CLAIMS = {"smallest": None, **NO_FIGURE}
MOST_KERNELS = 4


@dataclass(frozen=True)
class Job:
    """One run of a notebook. `also` names it, if it is one of the other recorded runs."""

    chapter: Chapter
    also: str | None
    cells: Sequence[Any]
    values: Mapping[str, Any]
    models: Sequence[Model]
    stamp: str

    @property
    def name(self) -> str:
        return f"{self.chapter.name} on {self.also}" if self.also else self.chapter.name

    def folder(self, out: Path) -> Path:
        return out / "results" / self.chapter.name / (f"also/{self.also}" if self.also else "")


def read_manifest(out: Path, name: str) -> dict[str, Any] | None:
    return _manifest_in(out / "results" / name)


def also_folders(out: Path, name: str) -> list[Path]:
    return sorted(path.parent for path in (out / "results" / name).glob("also/*/manifest.json"))


def _manifest_in(folder: Path) -> dict[str, Any] | None:
    try:
        manifest: dict[str, Any] = json.loads((folder / "manifest.json").read_bytes())
        newer = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if newer:
        raise HerdError(
            f"The results in {folder} come from a newer herdlib. Upgrade, or use another --out."
        )
    return manifest


@one_run()
def update_results(
    chapters: Sequence[Chapter],
    settings: Mapping[str, Mapping[str, Any]],
    out: Path,
    *,
    also: bool = True,
    dry_run: bool = False,
    ask: Ask = refuse,
) -> Cost:
    """Execute the chapters that changed into `out`/results, and return what that was to cost.

    Each first has a dry run, and one that needed no live call is then already done. With `also`, a
    chapter that keeps its defaults has its other recorded runs too. `ask` hears of work for a
    recorded model that the user did not name, and may stop it by raising.
    """
    jobs = [job for c in chapters for job in _jobs(c, settings.get(c.name, {}), also)]
    with tempfile.TemporaryDirectory(prefix="herdlib-", ignore_cleanup_errors=True) as scratch:
        live: list[tuple[Job, Ran]] = []
        for job, ran in _dry_runs(jobs, out, Path(scratch, "dry")):
            if ran.plan and job.also:
                raise HerdError(
                    f"The recordings do not cover {job.name}, which needs "
                    f'{Cost.total(ran.plan.values())}. Record it, or take it out of "also" in the '
                    f"metadata of {job.chapter.path.name}."
                )
            if ran.plan:
                live.append((job, ran))
            elif not dry_run:
                _publish(job, ran, jobs, out)
        plan = {key: cost for _, ran in live for key, cost in ran.plan.items()}
        cost = Cost.total(plan.values())
        if dry_run or not live:
            return cost
        notice(f"This run needs {cost}.")
        for job, ran in live:
            for model in job.models:
                model.budget.check(cost.calls)
            check_recorded(job.name, job.values, ran.unrecorded, ran.plan, ask)
        current().run.enter(Store())  # the kernels' replies belong to this command's run
        calls_made = 0
        for number, (job, _) in enumerate(live, start=1):
            notice(f"[{number}/{len(live)}] {job.name}: asking the model")
            folder = Path(scratch, "live", job.name)
            ran = execute(
                job.chapter, job.cells, job.values, folder, calls_made=calls_made, dry_run=False
            )
            calls_made = ran.calls_made
            _publish(job, ran, jobs, out)
        return cost


def check_findings(chapters: Sequence[Chapter], out: Path) -> None:
    """A book is not rendered while an author's sentence is false."""
    failed = [
        f"{chapter.name}: {text}"
        for chapter in chapters
        for text in (read_manifest(out, chapter.name) or {}).get("failed_findings", [])
    ]
    if failed:
        raise HerdError(
            "The results do not bear out these findings. Rewrite each to say what was found. If "
            "you changed a default in a notebook, restore it, and give your value as a parameter.\n"
            + "\n".join(failed)
        )


def _dry_runs(jobs: Sequence[Job], out: Path, scratch: Path) -> Iterator[tuple[Job, Ran]]:
    """Of the jobs that changed, in order. They ask no model, so several can run at once."""

    def dry_run(number: int) -> Ran | None:
        job, fresh = jobs[number], _is_fresh(jobs[number], out)
        notice(f"[{number + 1}/{len(jobs)}] {job.name}: {'unchanged' if fresh else 'executing'}")
        if fresh:
            return None
        folder = scratch / job.name
        with closing(ensure_event_loop()):  # or this thread's loop prints a traceback at exit
            try:
                return execute(
                    job.chapter, job.cells, job.values, folder, calls_made=0, dry_run=True
                )
            except HerdError as error:
                raise (HerdError(f"In {job.name}: {error}") if job.also else error) from None

    # This pool's threads do not hold up an exit, and a kernel ends with its parent.
    with ThreadPool(min(MOST_KERNELS, os.cpu_count() or 1)) as pool:
        for job, ran in zip(jobs, pool.imap(dry_run, range(len(jobs))), strict=True):
            if ran:
                yield job, ran


def _jobs(chapter: Chapter, values: Mapping[str, Any], also: bool) -> Iterator[Job]:
    cells = chapter.read().cells
    yield _job(chapter, None, cells, values)
    if also and chapter.defaults | dict(values) == chapter.defaults:
        # The prose and the exercises are about the default run.
        exercises = {"solution", "given", "exercise", "check"}
        code = [c for c in cells if c.cell_type == "code" and exercises.isdisjoint(tags_of(c))]
        yield from (_job(chapter, name, code, own) for name, own in chapter.also.items())


def _job(
    chapter: Chapter, also: str | None, cells: Sequence[Any], values: Mapping[str, Any]
) -> Job:
    """Open the model and the questions, so that a mistake in either shows before anything runs."""
    effective = chapter.defaults | dict(values)
    models = _models(effective) if effective.get("model") else []
    inputs: list[Any] = [[(c.source, tags_of(c)) for c in cells], effective, library_digest()]
    inputs += [] if also else [list(chapter.also)]
    inputs += [model.recordings or model.backend.identity for model in models]
    if effective.get("size") == "paper":
        inputs.append(os.environ.get("HERDLIB_DATA"))
    if effective.get("questions"):
        asked = choose_questions(effective["questions"], allow_open="mode" in effective)
        inputs.append([(q.item, q.digest, q.gold, q.domain) for q in asked])
    if effective.get("prices"):
        inputs.append(read_prices(effective["prices"]))
    for text in (value for value in effective.values() if isinstance(value, str)):
        if os.path.isfile(path := os.path.expanduser(text)):  # noqa: PTH111, PTH113 (never raise)
            inputs.append(hashlib.sha256(read_bytes(Path(path))).hexdigest())
    stamp = hashlib.sha256(repr(inputs).encode()).hexdigest()
    return Job(chapter, also, cells, values, models, stamp)


def _models(values: Mapping[str, Any]) -> list[Model]:
    options = values.get("model_options", {})
    if clash := {"base_url", "replay"} & set(options):
        raise HerdError(f"{min(clash)} is not a model option. Give it as a parameter of its own.")
    where = values.get("base_url"), values.get("replay", True)
    if values.get("models"):
        return open_models([values["model"], *values["models"]], *where, **options)
    models = [open_model(values["model"], *where, **options)]
    if values.get("partner"):
        cap = options.get("max_calls")
        models.append(open_model(values["partner"], values.get("partner_url"), max_calls=cap))
    return models


@cache
def library_digest() -> str:
    """A hash of the package's code and data, and of the versions of what it computes with."""
    digest = hashlib.sha256(repr([version(name) for name in LIBRARIES]).encode())
    for path in sorted(PACKAGE.rglob("*")):
        if path.is_file() and "__pycache__" not in (inside := path.relative_to(PACKAGE)).parts:
            digest.update(inside.as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


def _is_fresh(job: Job, out: Path) -> bool:
    folder = job.folder(out)
    manifest = _manifest_in(folder) or {}
    return (
        all(model.vouched for model in job.models)
        and manifest.get("inputs") == job.stamp
        and all((folder / f).is_file() for f in manifest["files"])
    )


def _publish(job: Job, ran: Ran, jobs: Sequence[Job], out: Path) -> None:
    """Move a finished run into place. Only files that an earlier run wrote are ever removed."""
    made = {
        path.relative_to(ran.folder).as_posix(): path.read_bytes()
        for path in ran.folder.rglob("*")
        if path.is_file()
    }
    target = job.folder(out)
    outdated = set((_manifest_in(target) or {}).get("files", [])) - made.keys()
    manifest = {
        "format_version": FORMAT_VERSION,
        "notebook": job.chapter.name,
        "date": datetime.date.today().isoformat(),
        "parameters": job.chapter.defaults | dict(job.values) | ran.settings,
        **({"not_run": ran.not_run} if ran.not_run else _what_answered(job, ran)),
        "failed_findings": ran.failed_findings,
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
    if not job.also:
        _drop_runs_but({other.folder(out) for other in jobs}, also_folders(out, job.chapter.name))
        _report_omissions(job.name, manifest)


def _drop_runs_but(wanted: Collection[Path], folders: Sequence[Path]) -> None:
    """Or the ledger would show verdicts of code that has since changed."""
    for folder in folders:
        if folder not in wanted:
            for name in [*(_manifest_in(folder) or {}).get("files", []), "manifest.json"]:
                (folder / name).unlink(missing_ok=True)


def _what_answered(job: Job, ran: Ran) -> dict[str, Any]:
    """What a recorded model left out of a comparison is not left out of the user's own run."""
    own = [model.spec for model in job.models] or list(ran.left_out)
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
    for text in manifest["failed_findings"]:
        notice(f"The results of {name} do not bear out this finding: {text}")


def gather_claims(chapters: Sequence[Chapter], out: Path) -> list[dict[str, Any]]:
    """The claims of every run of every executed chapter, in the book's order.

    A verdict that the main run reached too, as on others' records, is listed only once, with the
    main run's figure.
    """
    found: list[dict[str, Any]] = []
    for name in (chapter.name for chapter in chapters):
        own = claims_in(out / "results" / name)
        found += [claim | {"chapter": name, "also": None} for claim in own]
        reached = [claim | NO_FIGURE for claim in own]
        for folder in also_folders(out, name):
            new = [claim for claim in claims_in(folder) if claim | NO_FIGURE not in reached]
            found += [claim | {"chapter": name, "also": folder.name} for claim in new]
    return found


def claims_in(folder: Path) -> list[dict[str, Any]]:
    if not (path := folder / "claims.json").is_file():
        return []
    try:
        return [
            claim
            | {key: claim.get(key, default) for key, default in ADDED_TO_CLAIMS.items()}
            | {"model": claim.get("model") or Origin.parse(claim["basis"]).model}
            for claim in json.loads(path.read_bytes())
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise HerdError(f"Cannot read {path}. Delete it, and run that chapter again.") from None
