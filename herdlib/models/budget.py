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
        self.spent = self._tally.stat().st_size if self._tally else 0
        self._lock = threading.Lock()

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
            self.spent += calls
            if self._tally:
                with self._tally.open("ab") as file:
                    file.write(b"." * calls)
