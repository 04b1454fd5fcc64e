"""Running a student's code, and then its check. In the browser there is only NumPy."""

import ast
import io
import json
import linecache
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from herdlib import exercises
from herdlib.exercises import Verdict

MOST_OUTPUT = 10_000  # characters
FILE = "your code for "  # what a traceback calls an editor

Exercise = Mapping[str, Any]  # its name, code, check and given


class Output(io.StringIO):
    """Passes text on at once, so that an endless loop still shows what it printed."""

    def __init__(self, send: Callable[[str], object]) -> None:
        self.send, self.room = send, MOST_OUTPUT

    def write(self, text: str) -> int:
        if self.room >= 0:
            cut = "\n[The rest of the output is left out.]\n" if len(text) > self.room else ""
            self.send(text[: self.room] + cut)
            self.room -= len(text)
        return len(text)


def run(page: str, send: Callable[[str], object]) -> Verdict:
    """`page` is the JSON of a page's exercises, down to the one to run. `send` gets the output."""
    *earlier, own = json.loads(page)
    names: dict[str, Any] = {"__name__": "__main__", "np": np}
    for exercise in [*earlier, own]:
        for name, values in json.loads(exercise["given"]).items():
            names[name] = np.array(values) if isinstance(values, list) else values
    try:
        for exercise in _needed(own, earlier):
            if not _attempt(exercise, names, Output(lambda text: None)).right:
                return Verdict(False, f"Not yet. Finish {exercise['name']} above: this uses it.")
        return _attempt(own, names, Output(send))
    except BaseException as error:  # even exit() must leave Python running
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename.startswith(FILE)]
        Output(send).write("".join(report.format(chain=False)))
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        return Verdict(False, f"Not yet. Your code stopped with {cause}")


def _parse(exercise: Exercise) -> ast.Module:
    file, code = FILE + str(exercise["name"]), str(exercise["code"])
    linecache.cache[file] = (len(code), None, code.splitlines(keepends=True), file)
    return ast.parse(code, file)


def _needed(exercise: Exercise, earlier: Sequence[Exercise]) -> list[Exercise]:
    """The earlier exercises whose functions this one calls, directly or through another."""
    if not earlier:
        return []
    nodes = list(ast.walk(_parse(exercise)))
    used = {ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call)}
    used -= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    found = {
        needed["name"]: needed
        for place, other in enumerate(earlier)
        if other["name"] in used
        for needed in [*_needed(other, earlier[:place]), other]
    }
    return list(found.values())


def _attempt(exercise: Exercise, names: dict[str, Any], output: Output) -> Verdict:
    tree, file = _parse(exercise), FILE + exercise["name"]
    # As in a notebook, a last line that is an expression shows its value.
    last = [tree.body.pop()] if tree.body and isinstance(tree.body[-1], ast.Expr) else []
    with redirect_stdout(output), redirect_stderr(output):
        exec(compile(tree, file, "exec"), names)
        exec(compile(ast.Interactive(last), file, "single"), names)
    verdict: Verdict = eval(exercise["check"], {"exercises": exercises, "globals": lambda: names})
    return verdict
