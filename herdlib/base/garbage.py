"""The garbage collector's settings, for the processes that herdlib starts."""

import gc


def collect_seldom() -> None:
    """A run makes millions of small objects that stay, so searching them only costs time."""
    gc.set_threshold(200_000)
    gc.freeze()  # only what is loaded so far: a user's open files must still be closed at exit
