"""Executing one notebook with papermill."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from herdlib.base.context import current
from herdlib.base.files import write_atomically
from herdlib.base.progress import TERMINAL_COLOUR
from herdlib.errors import HerdError, NothingToRunError
from herdlib.models.plan import Cost, Plan
from herdlib.publish import handover
from herdlib.publish.chapters import Chapter

COLLECT_SELDOM = "import herdlib.base.garbage as _garbage; _garbage.collect_seldom()"
KERNEL_FLAGS = [
    "--log-level=CRITICAL",
    # Leaves the kernel's real standard error attached to the terminal, for progress.
    "--IPKernelApp.capture_fd_output=False",
    f"--IPKernelApp.exec_lines={COLLECT_SELDOM}",
    "--HistoryManager.enabled=False",  # or every cell would join the user's IPython history
]


class OwnPython(AsyncKernelManager):
    """Starts this interpreter, whatever other kernel the user has named python3."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **settings)


@dataclass(frozen=True)
class Ran:
    """What a kernel noted in its context. `not_run` is why the chapter stopped, if it did."""

    folder: Path
    calls_made: int
    plan: Plan
    settings: dict[str, Any]
    models: list[dict[str, Any]]
    left_out: dict[str, dict[str, str]]
    failed_findings: Sequence[str] = ()
    unrecorded: Sequence[str] = ()  # the recorded models that were asked something new
    not_run: str | None = None


def execute(
    chapter: Chapter,
    cells: Sequence[Any],
    values: Mapping[str, Any],
    folder: Path,
    *,
    calls_made: int,
    dry_run: bool,
) -> Ran:
    """Run these cells of the notebook, and leave the executed copy and its exports in `folder`."""
    folder.mkdir(parents=True)
    notebook, not_run = chapter.read(), None
    default_run = chapter.defaults | dict(values) == chapter.defaults
    told = str(folder), calls_made, dry_run, default_run, "" if dry_run else current().run.id
    first, last = (
        nbformat.v4.new_code_cell(f"import {handover.__name__} as _handover; _handover.{call}")
        for call in (f"begin{told!r}", "end()")
    )
    notebook.cells = [first, *cells, last]
    # The values are checked already, and papermill warns of any line that it cannot parse.
    logging.getLogger("papermill").setLevel(logging.ERROR)
    logging.getLogger("asyncio").addFilter(_is_not_a_dead_kernel)
    try:
        executed = papermill.execute_notebook(
            notebook,
            None,
            parameters=dict(values),
            kernel_name="python3",
            language="python",
            progress_bar=False,
            start_timeout=300,
            kernel_manager_class=OwnPython,
            store_widget_state=False,
            extra_arguments=KERNEL_FLAGS,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename != NothingToRunError.__name__:
            raise HerdError(_explain(chapter, error)) from None
        not_run = str(error.evalue)
        executed = _not_run_page(chapter, not_run)
    except DeadKernelError:
        raise HerdError(
            f"The Python process that ran {chapter.name} died, most likely for lack of memory. "
            "Free some, or choose a smaller model or size. Finished calls are stored: the same "
            "command resumes."
        ) from None
    else:
        executed.cells = executed.cells[1:-1]
    # Timings and paths would make two equal runs differ.
    executed.metadata.pop("papermill", None)
    for cell in executed.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if "injected-parameters" in cell.metadata.get("tags", []):
            cell.id = "injected-parameters"
    write_atomically(folder / chapter.path.name, nbformat.writes(executed) + "\n")
    notes = json.loads((folder / handover.NOTES_FILE).read_bytes())
    (folder / handover.NOTES_FILE).unlink()
    notes["plan"] = {key: Cost(*cost) for key, cost in notes["plan"].items()}
    return Ran(folder, **notes, not_run=not_run)


def _is_not_a_dead_kernel(record: logging.LogRecord) -> bool:
    """After Ctrl-C, a task that nobody awaits any longer may notice that the kernel has gone."""
    return not (record.exc_info and isinstance(record.exc_info[1], DeadKernelError))


def _not_run_page(chapter: Chapter, reason: str) -> Any:
    notebook = chapter.read()
    page = f"# {chapter.title}\n\n**Not run.** {reason}"
    notebook.cells = [nbformat.v4.new_markdown_cell(page, id="not-run")]
    return notebook


def _explain(chapter: Chapter, error: Any) -> str:
    if error.ename in [HerdError.__name__, *(kind.__name__ for kind in HerdError.__subclasses__())]:
        return str(error.evalue)
    if error.ename == "OSError":
        return f"{chapter.name} stopped: {error.evalue}. Check the disk, and run it again."
    trace = TERMINAL_COLOUR.sub("", "\n".join(error.traceback))
    return f"The code of {chapter.path.name} failed in cell [{error.exec_count}]:\n{trace}"
