"""The line after a parameters cell, which gives plain papermill the checks of `herdlib run`."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil
from IPython.core.getipython import get_ipython
from IPython.utils.capture import capture_output

from herdlib.base.context import RunContext, Tally, adopt, current, within
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.models.plan import Cost, Plan
from herdlib.publish.chapters import Book, Chapter, Typed, checked, parameters_in, tags_of
from herdlib.publish.cost import check_recorded, past_their_recordings

INJECTED = "# Parameters\n"  # how the cell that papermill adds begins
PATHS = ["PAPERMILL_INPUT_PATH", "PAPERMILL_OUTPUT_PATH"]  # from its --inject-paths


def resolve_parameters(namespace: dict[str, Any]) -> None:
    """Give each parameter its type, or refuse it. Call it with `globals()`.

    If papermill set any, the rest of the notebook then has a dry run, and a run that would pass
    its cap is refused with nothing spent.
    """
    history = namespace.get("In", [])[:-1]  # IPython's list of the cells that have run
    declared = next(filter(_declares, reversed(history)), "")
    if current().results or not declared:  # a command has done all this, or there is no notebook
        return
    known = parameters_in(declared)
    injected = _assigned_in(history[-1]) if history[-1].startswith(INJECTED) else []
    given = {name: _as_typed(namespace[name]) for name in injected if name not in PATHS}
    values = checked(known, {name: namespace[name] for name in known} | given)
    namespace.update(values)
    if not given:
        return
    changed = any(values[name] != known[name].default for name in given)
    adopt(replace(current(), tally=Tally(), default_run=False if changed else None))
    if "model" not in known:
        return
    if found := _this_notebook(declared, namespace):
        chapter, rest = found
        values = chapter.with_recorded_settings({name: values[name] for name in given})
        namespace.update(values)
        _check_cost(chapter.name, rest, dict(namespace), values)
    else:
        notice(
            "Cannot find this notebook's file, so its cost is checked only step by step. "
            "Run papermill with --inject-paths."
        )


def _declares(cell: str) -> bool:
    with suppress(SyntaxError):
        body = ast.parse(cell).body
        return bool(body) and all(isinstance(node, ast.AnnAssign) for node in body)
    return False


def _assigned_in(cell: str) -> list[str]:
    lines = (node for node in ast.parse(cell).body if isinstance(node, ast.Assign))
    return [ast.unparse(line.targets[0]) for line in lines]


def _as_typed(value: Any) -> Any:
    """papermill's -p guesses at numbers, and leaves lists and false as text."""
    return Typed(value) if type(value) in (str, int, float) else value


def _this_notebook(declared: str, namespace: Mapping[str, Any]) -> tuple[Chapter, list[str]] | None:
    """The first file that has this parameters cell, and its code after the cell that is running."""
    for chapter in map(Chapter, _likely_files(namespace)):
        with suppress(HerdError, ValueError):
            cells = [c for c in chapter.read().cells if "injected-parameters" not in tags_of(c)]
            code = [cell.source.strip() for cell in cells if cell.cell_type == "code"]
            return chapter, code[code.index(declared.strip()) + 2 :]
    return None


def _likely_files(namespace: Mapping[str, Any]) -> Iterator[Path]:
    """A kernel is not told its notebook. papermill's command line names it, and a script that calls
    papermill has most likely just saved it, or a copy, near by."""
    yield from (Path(namespace[name]) for name in PATHS if name in namespace)
    with suppress(psutil.Error):
        for parent in psutil.Process().parents()[:2]:  # on Windows, a launcher stands between
            yield from (Path(word) for word in parent.cmdline() if word.endswith(".ipynb"))
    yield from sorted(Path().glob("*.ipynb"), key=lambda path: -path.stat().st_mtime)
    yield from (chapter.path for chapter in Book.find().chapters.values())


def _check_cost(
    name: str, cells: Sequence[str], namespace: dict[str, Any], given: Mapping[str, Any]
) -> None:
    shell: Any = get_ipython()
    plan: Plan = {"": Cost()}  # once a plan has an entry, nothing is drawn or saved
    with within(**vars(RunContext(Path(), Tally(), plan))):
        with capture_output():
            for cell in cells:
                exec(shell.transform_cell(cell), namespace)
        models, cost = current().models, Cost.total(plan.values())
        if cost.calls:
            notice(f"This run needs {cost}.")
    for model in models:
        model.budget.check(cost.calls)
    check_recorded(name, given, past_their_recordings(models), plan)
