"""Where herdlib keeps files on the user's machine."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def chosen_folder() -> Path | None:
    """The folder that the user named, for the store and downloads alike."""
    chosen = os.environ.get("HERDLIB_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else None


def cache_folder() -> Path:
    """For what can be downloaded again."""
    return chosen_folder() or user_cache_path("herdlib", appauthor=False)


def data_folder() -> Path:
    """For the store, which cleaning tools must leave alone."""
    return chosen_folder() or user_data_path("herdlib", appauthor=False)
