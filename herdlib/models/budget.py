"""The hard cap on model calls."""

import os
import threading
from pathlib import Path

from herdlib.errors import HerdError

# A command that runs several notebooks names a file here. It grows by one byte a call,
# so that one cap covers them all.
TALLY_VARIABLE = "HERDLIB_TALLY"


class Budget:
    """Counts calls, and refuses the one that would pass `limit`."""

    def __init__(self, limit: int | None = None) -> None:
        self.limit = limit
        tally = os.environ.get(TALLY_VARIABLE)
        self._tally = Path(tally) if tally else None
        self._spent = 0
        self._lock = threading.Lock()

    @property
    def spent(self) -> int:
        """The calls so far. With a tally, those of every model that shares it."""
        return self._tally.stat().st_size if self._tally else self._spent

    def check(self, calls: int) -> None:
        """Refuse work that cannot be finished within the cap."""
        if self.limit is not None and self.spent + calls > self.limit:
            raise HerdError(
                f"This run needs {calls:,} more call(s) after {self.spent:,}, and the cap is "
                f"{self.limit:,}. Raise it with --max-calls (in a notebook, the model option "
                "max_calls), or ask fewer questions. Finished calls are stored."
            )

    def spend(self, calls: int = 1) -> None:
        """Call this before each attempt, a retry included."""
        with self._lock:
            self.check(calls)
            self._spent += calls
            try:
                if self._tally:
                    with self._tally.open("ab") as file:
                        file.write(b"." * calls)
            except OSError as error:
                raise HerdError(
                    f"Cannot count calls in {self._tally}: {error.strerror}. Check that the disk "
                    "has room, then run the same command again. Finished calls are stored."
                ) from error
