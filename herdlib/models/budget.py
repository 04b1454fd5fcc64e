"""The hard cap on model calls."""

from herdlib.base.context import Tally, current
from herdlib.errors import HerdError


class Budget:
    """Counts calls, and refuses the one that would pass `limit`."""

    def __init__(self, limit: int | None = None) -> None:
        self.limit = limit
        self._tally = current().tally or Tally()

    @property
    def spent(self) -> int:
        """The calls so far. In one command, those of all its models."""
        return self._tally.calls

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
        with self._tally.lock:
            self.check(calls)
            self._tally.calls += calls
