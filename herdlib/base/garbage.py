"""The garbage collector's settings, for the processes that herdlib starts."""

import gc


def collect_seldom() -> None:
    """A run makes millions of small objects that stay, so searching them only costs time."""
    gc.set_threshold(200_000)  # not gc.freeze, which can leave a user's open files unwritten
