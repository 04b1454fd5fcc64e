"""The one route between a command and a notebook's kernel. This half runs in the kernel.

A first cell calls `begin`, and a last one `end`. Neither is kept in the executed notebook.
"""

import logging
import re
from dataclasses import astuple
from itertools import count
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

from herdlib.base.context import RunContext, Tally, adopt, current
from herdlib.models import Model, save_recording
from herdlib.models.plan import Plan
from herdlib.models.runs import Run
from herdlib.publish.cost import past_their_recordings
from herdlib.show.export import write_json

NOTES_FILE = "notes.json"


def begin(results: str, calls_made: int, dry_run: bool, default_run: bool, run_id: str) -> None:
    plan: Plan | None = {} if dry_run else None
    run = Run(run_id)  # the command finishes it, after the last of its notebooks
    adopt(RunContext(Path(results), Tally(calls_made), plan, run=run, default_run=default_run))
    # On its way out, ipykernel closes a socket that another of its threads may still flush.
    logging.getLogger("tornado.general").setLevel(logging.CRITICAL)
    # A chapter may stop early with nothing to run, and its calls still count.
    kernel: Any = get_ipython()
    kernel.events.register("post_run_cell", lambda cell: None if cell.success else end())


def end() -> None:
    run = current()
    assert run.results and run.tally
    described = [model.describe() for model in run.models]
    if not run.plan:  # or some results are made up
        _save_recordings(run.models, run.results / "recordings")
    notes = {
        "calls_made": run.tally.calls,
        "plan": {key: astuple(cost) for key, cost in (run.plan or {}).items()},
        "settings": run.settings,
        "models": [model for n, model in enumerate(described) if model not in described[:n]],
        "left_out": run.left_out,
        "unrecorded": past_their_recordings(run.models),
        "failed_findings": run.failed_findings,
    }
    write_json(run.results / NOTES_FILE, notes)


def _save_recordings(models: list[Model], folder: Path) -> None:
    """One for each model whose results the book does not ship."""
    for model in models:
        if model.went_live and (model.served or model.written):
            name = re.sub(r"[^\w.]+", "-", model.name).strip(".")
            names = (folder / (f"{name}-{n}" if n > 1 else name) for n in count(1))
            save_recording(model, next(path for path in names if not path.exists()))
