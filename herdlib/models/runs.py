"""Which stored replies a run may use.

Herd cannot see what lies behind a function or a server's name. So unless the user vouches for the
model, its replies serve only the process that asked for them, and whoever resumes their run.
"""

import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from herdlib.base.context import current, within
from herdlib.models.store import Held, Store

_STARTED = secrets.token_hex(8)  # process ids are used again

Replayed = Literal["always", "without a gate", "never"]


@dataclass
class Run:
    """The calls in one `one_run` block. A block inside another has the same `id`."""

    id: str
    gated: bool = False
    outer: "Run | None" = None
    _was_stored: dict[str, bool] = field(default_factory=dict)
    _stores: dict[Path, Store] = field(default_factory=dict)
    _locks: ExitStack = field(default_factory=ExitStack)

    @property
    def replayed(self) -> int:
        """How many distinct results it took from before it began."""
        return sum(self._was_stored.values())

    @property
    def asked(self) -> int:
        """How many distinct results it asked for."""
        return len(self._was_stored) - self.replayed

    def note(self, key: str, *, was_stored: bool) -> bool:
        """Count a result, and say whether it is new to the whole run."""
        is_new = key not in self._was_stored
        self._was_stored.setdefault(key, was_stored)
        return self.outer.note(key, was_stored=was_stored) if self.outer else is_new

    def enter(self, store: Store) -> None:
        """Show that it is under way, by a lock that ends with the process however that ends."""
        if self.outer:
            self.outer.enter(store)
        elif store.path not in self._stores:
            self._stores[store.path] = store
            with store.explained(), suppress(Timeout):  # a kernel's command holds it already
                self._locks.enter_context(_lock(store, self.id))

    def finish(self) -> None:
        """No later process resumes the replies that it has had so far."""
        if self.outer:
            self.outer.finish()
        for store in self._stores.values():
            store.finish(self.id)


@contextmanager
def one_run(*, gated: bool = False) -> Iterator[Run]:
    """All the calls in this block are one run, which is resumed whole if the block is stopped.

    If it is `gated`, a server's finished runs are not replayed unless it has a `revision`.
    """
    if outer := current().run:
        with within(run=Run(outer.id, gated or outer.gated, outer)):
            yield current().run
        return
    run = Run(secrets.token_hex(8), gated)
    with run._locks, within(run=run):
        yield run
        run.finish()


class Replies:
    """The store as one model sees it. `replayed` says when a finished run's replies are used.

    `settings` is what can be seen of the model beyond its identity. If that changes, even this
    process asks afresh.
    """

    def __init__(self, replayed: Replayed = "always", settings: str = "") -> None:
        self._replayed, self._settings = replayed, settings
        self._stopped_runs: set[str] = set()
        self.has_resumed = False

    @cached_property
    def store(self) -> Store:
        return Store()

    @property
    def vouched(self) -> bool:
        if self._replayed == "without a gate":
            return not (current().run and current().run.gated)
        return self._replayed == "always"

    def peek(self, key: str) -> tuple[Any, Held | None]:
        """The value that this run would use or None, and its entry if using it resumes a run."""
        held = self.store.held(key)
        if self.vouched:
            return held[0].value if held else self.store.get(key), None
        run = current().run
        of_this_run = [entry for entry in held if run and entry.run == run.id]
        of_this_process = [entry for entry in held if entry.process == _process()]
        for entry in of_this_run + of_this_process:
            if entry.settings == self._settings:
                return entry.value, entry if self._was_stopped(entry) else None
        stopped = next(filter(self._was_stopped, held), None)
        return stopped and stopped.value, stopped

    def get(self, key: str) -> Any:
        """The same value. This run takes over what it resumes, and so finishes it."""
        value, stopped = self.peek(key)
        if stopped:
            self.store.hand_over(stopped, self._entered().id, _process(), self._settings)
            self.has_resumed = True
        return value

    def put(self, key: str, value: Any) -> Any:
        """Store a value, and return the one to use."""
        if self.vouched:
            return self.store.put(key, value)
        return self.store.hold(key, value, self._entered().id, _process(), self._settings)

    def release(self, keys: Sequence[str]) -> None:
        """This run can now be resumed without these."""
        if not self.vouched:
            self.store.finish(self._entered().id, keys)

    def checkpointed(self) -> AbstractContextManager[None]:
        return self.store.checkpointed()

    def _entered(self) -> Run:
        run: Run = current().run
        run.enter(self.store)
        return run

    def _was_stopped(self, entry: Held) -> bool:
        """A run that is still under way may be of another model behind the same name."""
        if entry.run is None or (current().run and entry.run == current().run.id):
            return False
        if entry.run not in self._stopped_runs:
            with self.store.explained(), suppress(Timeout), _lock(self.store, entry.run):
                self._stopped_runs.add(entry.run)
        return entry.run in self._stopped_runs


def _process() -> str:
    return f"{_STARTED}-{os.getpid()}"


@contextmanager
def _lock(store: Store, run: str) -> Iterator[None]:
    path = store.path.with_name(f"run-{run}.lock")
    (lock := FileLock(path, timeout=0, mode=0o600)).acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            path.unlink()
