"""A run's context: all that the library is told, or notes down, beside its arguments.

A notebook calls `open_model` and `show.table` alike by hand and under `herdlib run`, so the
difference cannot be an argument. It is this one object, and nothing else.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass
class Tally:
    """The calls made so far by the models that share it."""

    calls: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass(frozen=True)
class RunContext:
    """The defaults are those of a script, or of a notebook that is run by hand."""

    # What the run is told.
    results: Path | None = None  # the folder for its files
    tally: Tally | None = None  # with one, a single cap covers every model
    plan: dict[str, Any] | None = (
        None  # with one, models call nothing, and note each call's cost here
    )
    run: Any = None  # the models.runs.Run that calls belong to, while there is one
    default_run: bool | None = None  # whether every parameter has its default; by hand, unknown

    # What it notes for the manifest, if it has a folder of results.
    settings: dict[str, Any] = field(default_factory=dict)
    models: list[Any] = field(default_factory=list)  # each Model that was opened
    left_out: dict[str, dict[str, str]] = field(default_factory=dict)  # by model: item and reason
    failed_findings: list[str] = field(default_factory=list)

    # What it notes in any case: each experiment's questions, and why some of them were left out.
    omissions: dict[frozenset[str], dict[str, str]] = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)  # the names of its figures and tables

    def note_left_out(self, model: str, reasons: dict[str, str], asked: Iterable[str] = ()) -> None:
        if self.results:
            self.left_out.setdefault(model, {}).update(reasons)
        if reasons:
            self.omissions.setdefault(frozenset(asked), {}).update(reasons)

    def left_out_beside(self, items: Iterable[str]) -> dict[str, str]:
        """What was left out of the experiments that kept just these questions, and why."""
        kept = set(items)
        return {
            item: why
            for asked, reasons in self.omissions.items()
            if kept <= asked and asked - kept <= reasons.keys()
            for item, why in sorted(reasons.items())
            if item in asked - kept
        }


_of_the_process = RunContext()
_of_a_block: ContextVar[RunContext] = ContextVar("context")


def current() -> RunContext:
    return _of_a_block.get(_of_the_process)


def adopt(context: RunContext) -> None:
    """For every cell and thread of a kernel."""
    global _of_the_process
    _of_the_process = context


@contextmanager
def within(**changes: Any) -> Iterator[None]:
    """Another context for one block, which other threads do not see."""
    token = _of_a_block.set(replace(current(), **changes))
    try:
        yield
    finally:
        _of_a_block.reset(token)
