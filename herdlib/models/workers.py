"""Concurrent calls on threads, which unlike asyncio also work inside Jupyter's event loop."""

import concurrent.futures.thread
import threading
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

Job = TypeVar("Job")
T = TypeVar("T")

WAKE_SECONDS = 0.2  # on Windows, Ctrl-C cannot interrupt a wait that has no end


def as_finished(
    work: Callable[[Job, threading.Event], T], jobs: Iterable[Job], limit: int
) -> Generator[tuple[Job, T], None, None]:
    """Yield (job, result) as each is done. `work` is also given an event that says to give up.

    A job starts only once an earlier result has been taken, so a crash loses `limit` at most.
    After an error nothing starts, the results on their way are yielded, and it is raised.
    """
    waiting, stop = iter(jobs), threading.Event()
    finished: SimpleQueue[tuple[Job, Any]] = SimpleQueue()
    errors: list[BaseException] = []

    def run(job: Job) -> None:
        try:
            finished.put((job, work(job, stop)))
        except BaseException as error:
            errors.append(error)
            stop.set()
            finished.put((job, error))

    running = 0
    try:
        while True:
            for job in islice(waiting, 0 if stop.is_set() else limit - running):
                # A daemon, so that Ctrl-C does not wait for a slow server.
                threading.Thread(target=run, args=(job,), daemon=True).start()
                running += 1
            if not running:
                break
            try:
                job, result = finished.get(timeout=WAKE_SECONDS)
            except Empty:
                continue
            running -= 1
            if not isinstance(result, BaseException):
                yield job, result
    finally:
        stop.set()
        if running or errors:
            _exit_without_waiting()
    if errors:
        raise errors[0]


def _exit_without_waiting() -> None:
    """A call that was left behind may hang in a thread pool, as under `asyncio.to_thread`.

    At exit Python waits for the threads of every pool, even daemons, and has no switch for that.
    """
    waited_for: Any = getattr(concurrent.futures.thread, "_threads_queues", {})
    for thread in threading.enumerate():
        if thread.daemon:
            waited_for.pop(thread, None)
