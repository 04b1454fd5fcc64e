"""Calling a user's own function: under the cap and a timeout, with its errors explained."""

import asyncio
import inspect
import os
import re
import threading
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.models.backend import Results
from herdlib.models.budget import Budget
from herdlib.models.identity import code_of, settings_of, source_of
from herdlib.models.options import ModelOptions
from herdlib.models.runs import Replies
from herdlib.models.store import key_for
from herdlib.models.workers import as_finished
from herdlib.prompts import one_line

T = TypeVar("T")

TIMEOUT_SECONDS = 600  # an agent may use tools, and a team holds a whole debate
SECRET_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
RESUME = "Its finished replies are stored, so the same run goes on from here."


class UserFunction:
    """What an agent and a team have in common."""

    def __init__(
        self, function: Callable[[Any], object], name: str, options: ModelOptions, budget: Budget
    ) -> None:
        self.function, self.name, self.options, self.budget = function, name, options, budget
        self.source = key_for(source_of(function))
        self.replies = Replies("always" if options.name else "never", settings_of(function))

    def _each(self, work: Callable[[int], T], count: int) -> Results[T]:
        return as_finished(lambda n, stop: work(n), range(count), self.options.concurrency)

    def _call(self, argument: object, item: str) -> object:
        self.budget.spend()
        timeout = self.options.timeout or TIMEOUT_SECONDS
        outcome: Future[object] = Future()
        # A thread cannot be stopped, so the call gets one that can be left behind.
        threading.Thread(target=_run, args=(self.function, argument, outcome), daemon=True).start()
        if not wait([outcome], timeout).done and outcome.cancel():
            _LOOP.replace_if_blocked()
            raise HerdError(
                f"{self.name} timed out on {item}: it gave no reply in {timeout:g} s. If it needs "
                f"longer, raise the model option timeout. {RESUME}"
            )
        if error := outcome.exception():
            cause = described(error, self.function)
            raise HerdError(f"{self.name} failed on {item} with {cause}. {RESUME}") from error
        return outcome.result()

    def _refuse(self, error_text: str, item: str) -> NoReturn:
        raise HerdError(
            f"{self.name} failed on {item}: its reply is an error's text ({_quoted(error_text)}), "
            f"which was not stored. {RESUME}"
        )


def _run(function: Callable[[Any], object], argument: object, outcome: "Future[object]") -> None:
    try:
        reply = function(argument)
        if inspect.isawaitable(reply):
            task = asyncio.run_coroutine_threadsafe(_awaited(reply), _LOOP.get())
            outcome.add_done_callback(lambda _: task.cancel())
            reply = task.result()
    except BaseException as error:
        with suppress(InvalidStateError):  # it has timed out
            outcome.set_exception(error)
    else:
        with suppress(InvalidStateError):
            outcome.set_result(reply)


class _SharedLoop:
    """On its own thread, since Jupyter's is busy running the cell. There is one for all calls,
    since an async client's connections belong to the loop that opened them."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
            return self._loop

    def replace_if_blocked(self) -> None:
        """An async function that hangs in a plain call would hold up every later one."""
        with self._lock:
            if self._loop:
                self._loop.call_soon_threadsafe((turned := threading.Event()).set)
                if not turned.wait(1):
                    self._loop = None


_LOOP = _SharedLoop()


async def _awaited(reply: Awaitable[object]) -> object:
    try:
        return await reply
    except (SystemExit, KeyboardInterrupt) as error:  # they would end the loop, and hang the run
        raise RuntimeError(repr(error)) from error


def described(error: BaseException, function: Callable[..., object] | None = None) -> str:
    """On one line, with its place in the user's file."""
    text = _quoted(f"{type(error).__name__}: {error}")
    code = function and code_of(function)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if code and frame.filename == code.co_filename]
    return text + (f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else "")


def _quoted(text: str) -> str:
    """On one line, and without the environment's keys."""
    for name, value in os.environ.items():
        if SECRET_VARIABLE.search(name) and len(value.strip()) >= 8:
            text = text.replace(value.strip(), f"[{name}]")
    return well_formed(one_line(text).rstrip(".: ")[:500])
