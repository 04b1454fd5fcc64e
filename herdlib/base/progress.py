"""Progress and notices. They go to standard error, and never into a published page."""

import re
import sys
from typing import TYPE_CHECKING, NoReturn, TextIO

from herdlib.base.context import current

if TYPE_CHECKING:
    from tqdm import tqdm

TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def _stream() -> TextIO:
    # A kernel's sys.stderr is the cell's output, while its real one is the user's terminal.
    return (sys.__stderr__ if current().results else None) or sys.stderr


def notice(message: str) -> None:
    print(f"{message}\n", end="", file=_stream(), flush=True)  # in one piece, as threads share it


def progress_bar(total: int, description: str, *, shown: bool = True) -> "tqdm[NoReturn]":
    """A bar that appears only for slow work, and is sparing in a log file."""
    from tqdm import tqdm  # scoring a log starts sooner without it

    stream = _stream()
    watched = stream.isatty() or type(stream).__module__.startswith("ipykernel")
    return tqdm(
        total=total,
        desc=description,
        unit="call",
        file=stream,
        disable=not shown,
        delay=1,
        mininterval=0.2 if watched else 15,
        maxinterval=60,
        smoothing=0.02,
    )
