"""The user's store: every result that a live model has given, in one SQLite file."""

import hashlib
import json
import sqlite3
import stat
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from herdlib.base.folders import cache_folder, chosen_folder, data_folder
from herdlib.base.progress import notice
from herdlib.errors import HerdError

FORMAT_VERSION = 1
FILE_NAME = "store.sqlite"
WAIT_FOR_LOCK_SECONDS = 60
# A release that does not know this table passes it over, so the format is the same.
HELD_TABLE = [
    "CREATE TABLE IF NOT EXISTS held (key TEXT NOT NULL, value TEXT NOT NULL, "
    "checksum TEXT NOT NULL, run TEXT, process TEXT NOT NULL, settings TEXT NOT NULL)",
    "CREATE INDEX IF NOT EXISTS held_by_key ON held (key)",
    "CREATE INDEX IF NOT EXISTS held_by_run ON held (run) WHERE run IS NOT NULL",
]


def key_for(*parts: Any) -> str:
    """The key of a result, from everything that decides it."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


class Held(NamedTuple):
    """A reply of a model that nobody vouched for. `run` is None once its run has finished."""

    row: int
    value: Any
    run: str | None
    process: str
    settings: str


class Store:
    """A map from keys to JSON values. Each write is committed at once; processes may share it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or data_folder()) / FILE_NAME
        with self.explained():
            _make_private(self.path)
            self._database = sqlite3.connect(
                self.path,
                timeout=WAIT_FOR_LOCK_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            # Unlike __del__, this also runs at exit.
            self._close = weakref.finalize(self, _close, self._database)
            self._prepare()
            if folder is None:
                self._move_in(cache_folder() / FILE_NAME)

    def get(self, key: str) -> Any:
        """The stored value, or None."""
        rows = self._execute("SELECT value, checksum FROM results WHERE key = ?", key)
        return self._checked(key, *rows[0]) if rows else None

    def put(self, key: str, value: Any) -> Any:
        """Store a value and return what is stored: of two writers, the first wins."""
        self._execute("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", *_entry(key, value))
        return self.get(key)

    def replace(self, key: str, value: Any) -> None:
        """Store a note that may change, such as what a server was last seen to run."""
        self._execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", *_entry(key, value))

    def hold(self, key: str, value: Any, run: str, process: str, settings: str) -> Any:
        """Store a value beside any that other runs got for this key, and return it as stored."""
        entry = _entry(key, value)
        self._execute("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?)", *entry, run, process, settings)
        return self._checked(*entry)

    def held(self, key: str) -> list[Held]:
        """Every value that is held for this key, the newest first."""
        rows = self._execute("SELECT rowid, * FROM held WHERE key = ? ORDER BY rowid DESC", key)
        return [Held(row[0], self._checked(*row[1:4]), *row[4:]) for row in rows]

    def hand_over(self, entry: Held, run: str, process: str, settings: str) -> None:
        query = "UPDATE held SET run = ?, process = ?, settings = ? WHERE rowid = ?"
        self._execute(query, run, process, settings, entry.row)

    def finish(self, run: str, keys: Sequence[str] | None = None) -> None:
        """Mark a run's values, or those of some keys, as no longer waiting to be resumed."""
        if keys is None:
            with self.checkpointed():
                self._execute("UPDATE held SET run = NULL WHERE run = ?", run)
        for key in keys or ():
            self._execute("UPDATE held SET run = NULL WHERE key = ? AND +run = ?", key, run)

    @contextmanager
    def checkpointed(self) -> Iterator[None]:
        """After this block, store.sqlite alone is a whole copy, even while the store stays open."""
        try:
            yield
        finally:
            _checkpoint(self._database)

    def _execute(self, query: str, *values: Any) -> list[Any]:
        with self.explained():
            return self._database.execute(query, values).fetchall()

    def _checked(self, key: str, text: Any, checksum: Any) -> Any:
        if not isinstance(text, str) or checksum != _checksum(key, text):
            raise self._damaged("an entry does not match its checksum")
        return json.loads(text)

    def _move_in(self, old_path: Path) -> None:
        """Take in the store that an earlier release kept in the cache folder.

        SQLite copies it, so its write-ahead log comes too, and the disks may differ. It is deleted
        only when the copy is on the disk, so a move that is stopped is simply made again.
        """
        if not old_path.is_file() or old_path.samefile(self.path):
            return
        with FileLock(self.path.with_name("move.lock"), mode=0o600):
            if not old_path.is_file():  # another process has just moved it
                return
            old = Store(old_path.parent)
            try:
                size = old._size()
                self._copy_from(old)
                is_done = old._take_for_itself() and old._size() == size
            finally:
                old._close()
            if is_done:  # or an earlier release still has it open, and it is copied again later
                with suppress(OSError):
                    old_path.unlink()
                    notice(f"Moved your stored results from {old_path} to {self.path}.")

    def _size(self) -> list[Any]:
        return self._execute("SELECT (SELECT count(*) FROM results), (SELECT count(*) FROM held)")

    def _take_for_itself(self) -> bool:
        """Leave write-ahead logging, which SQLite allows only to a file's sole user."""
        self._execute("PRAGMA busy_timeout = 0")
        try:
            self._database.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError:
            return False
        return True

    def _copy_from(self, old: "Store") -> None:
        self._execute("PRAGMA synchronous = FULL")
        self._execute("BEGIN IMMEDIATE")
        with self._database:
            for key, text, checksum in old._rows("results"):
                self._execute("INSERT OR IGNORE INTO results VALUES (?, ?, ?)", key, text, checksum)
                if self._execute("SELECT 1 FROM results WHERE key = ? AND value != ?", key, text):
                    self.put(f"{key}/{checksum}", old.get(key))  # both were paid for
            for row in old._rows("held"):
                if not self._execute("SELECT 1 FROM held WHERE key = ? AND value = ?", *row[:2]):
                    self._execute("INSERT INTO held VALUES (?, ?, ?, ?, ?, ?)", *row)
        self._execute("PRAGMA synchronous = NORMAL")
        _checkpoint(self._database)

    def _rows(self, table: str) -> Iterator[Any]:
        with self.explained():
            rows = self._database.execute(f"SELECT * FROM {table}")
            while batch := rows.fetchmany(1000):
                yield from batch

    def _prepare(self) -> None:
        database = self._database
        database.execute("BEGIN IMMEDIATE")
        with database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise HerdError(
                    f"The store {self.path} has format {version}, from a newer herdlib. "
                    "Upgrade herdlib, or set HERDLIB_CACHE to another folder."
                )
            if version == 0:
                if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise self._damaged("it is some other program's database")
                database.execute(
                    "CREATE TABLE results (key TEXT PRIMARY KEY, value TEXT NOT NULL, "
                    "checksum TEXT NOT NULL) WITHOUT ROWID"
                )
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for statement in HELD_TABLE:
                database.execute(statement)
        deadline = time.monotonic() + WAIT_FOR_LOCK_SECONDS
        while True:
            try:
                database.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # This one statement does not wait for another process's lock.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        database.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
            damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
            if isinstance(error, sqlite3.Error) and code in damage:
                raise self._damaged(str(error)) from error
            raise HerdError(
                f"Cannot use the store {self.path}: {error}. Check that the disk has room and the "
                "folder is writable (HERDLIB_CACHE moves it), then run the same command again. "
                "Finished calls are kept."
            ) from error

    def _damaged(self, cause: str) -> HerdError:
        return HerdError(
            f"The store {self.path} is damaged ({cause}) and has been left as it is. Restore it "
            "from a backup, or move it aside or set HERDLIB_CACHE to start a new one."
        )


def _make_private(path: Path) -> None:
    """Replies may quote the user's cases. SQLite gives its other files the mode of this one."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    # Never open one that exists: closing it would drop this process's locks on it.
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    files = [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm")]
    for found in files if chosen_folder() else [path.parent, *files]:
        with suppress(OSError):
            mode = stat.S_IMODE(found.stat().st_mode)
            shared_on_purpose = chosen_folder() and mode & stat.S_IWGRP
            if mode & 0o077 and not shared_on_purpose:
                found.chmod(mode & 0o700)


def _entry(key: str, value: Any) -> tuple[str, str, str]:
    text = json.dumps(value, separators=(",", ":"))
    return key, text, _checksum(key, text)


def _checkpoint(database: sqlite3.Connection) -> None:
    """Move the write-ahead log into the file. If that fails, the log still has every result."""
    with suppress(sqlite3.Error):
        database.execute("PRAGMA wal_checkpoint(PASSIVE)")


def _close(database: sqlite3.Connection) -> None:
    _checkpoint(database)  # SQLite itself does so only when the last process closes it
    database.close()


def _checksum(key: str, text: str) -> str:
    # SQLite notices a broken page, but not a changed digit.
    return hashlib.sha256((key + text).encode()).hexdigest()[:8]
