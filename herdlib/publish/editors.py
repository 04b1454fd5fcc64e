"""A notebook's exercises on its page. Each is up to three cells: `given`, `exercise`, `check`."""

import ast
import json
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

import nbformat

from herdlib.exercises import GIVEN
from herdlib.publish.chapters import tags_of
from herdlib.publish.runtime import IN_SITE, NUMPY
from herdlib.show import markup

IN_JUPYTER = "open this chapter's notebook in Jupyter"
WHERE_SERVED = (
    "To run this here, start <code>python -m http.server</code> in the book's folder, and open "
    f"<code>localhost:8000</code>. Or {IN_JUPYTER}."
)
# A page from file:// can start no worker, and keeps the text.
LOADER = (
    '<script>if (location.protocol !== "file:") addEventListener("DOMContentLoaded", () => '
    f'import("../{IN_SITE}/editor.js"));</script>'
)


def _first_function(source: str) -> ast.FunctionDef | None:
    return next((n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef)), None)


def stub(solution: str) -> str:
    """What a student starts from: the cell down to the docstring of its first function."""
    if not (function := _first_function(solution)):
        return "# Your answer"
    first = function.body[0]
    end = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
    return "\n".join([*solution.split("\n")[:end], "    ...  # your answer"])


def _said(cell: Any) -> str:
    return "".join(output.get("data", {}).get("text/plain", "") for output in cell.outputs)


def _checks(cells: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Each exercise with its check, or with None."""
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        if "exercise" in tags_of(cell):
            yield cell, following if following and "check" in tags_of(following) else None


def faults(cells: Sequence[Any]) -> Iterator[str]:
    """Why the exercises of an executed notebook cannot be handed out."""
    for cell, check in _checks(cells):
        if not (check and _first_function(cell.source)):
            yield "A cell tagged exercise must define a function, and come before one tagged check."
        elif not _said(check).startswith("Right"):
            yield f"A solution does not pass its own check. {_said(check)}"


def with_editors(cells: Sequence[Any], runs: bool) -> Iterator[Any]:
    """The cells, with an editor before each solution. It holds the check, and the given arrays."""
    checks = {cell.id: check for cell, check in _checks(cells) if check}
    given: dict[str, Any] = {}
    for cell in cells:
        for output in cell.get("outputs", []):
            given |= json.loads(output.get("data", {}).pop(GIVEN, "{}"))  # Sphinx would refuse it
        if cell.id in checks and (function := _first_function(cell.source)):
            exercise = {
                "name": function.name,
                "check": checks[cell.id].source,
                "given": json.dumps(given, separators=(",", ":")),  # as text, since it may hold NaN
                "numpy": NUMPY.file,
            }
            yield _editor(exercise, stub(cell.source), runs)
            given = {}
        if "check" not in tags_of(cell):
            yield cell


def _editor(exercise: dict[str, str], code: str, runs: bool) -> Any:
    name = escape(exercise["name"])
    data = f' data-exercise="{escape(json.dumps(exercise))}"' if runs else ""
    how = WHERE_SERVED if runs else f"To run this, {IN_JUPYTER}."
    html = (
        f'<div class="herd-exercise" id="exercise-{name}" role="group" aria-label="{name}"{data}>'
        f'<pre tabindex="0">{escape(code)}</pre><p class="herd-caption">{how}</p></div>'
    )
    shown = {"text/html": markup.block(html, LOADER if runs else "")}
    output = nbformat.v4.new_output("display_data", shown)
    return nbformat.v4.new_code_cell("#", outputs=[output], metadata={"tags": ["remove-input"]})
