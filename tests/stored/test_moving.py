"""The store is private, and one in the cache folder moves to the data folder with nothing lost."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from herdlib import HerdError
from herdlib.models.store import Store
from tests.helpers import ROOT, usual_folders

RELEASED = Path(__file__).with_name("0.1.0") / "store"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")


@pytest.fixture
def old(tmp_path, monkeypatch):
    usual_folders(tmp_path, monkeypatch)
    return shutil.copytree(RELEASED, tmp_path / "cache") / "store.sqlite"


def entries(path):
    with closing(sqlite3.connect(path)) as database:
        return set(database.execute("SELECT * FROM results"))


def modes(folder):
    return {path.stat().st_mode & 0o777 for path in folder.glob("store.sqlite*")}


def test_it_moves_and_downloads_stay(old, tmp_path, capsys):
    before = entries(old)
    (old.parent / "benchmarks").mkdir()
    store = Store()
    assert store.path == tmp_path / "data" / "store.sqlite" and entries(store.path) == before
    assert [path.name for path in old.parent.iterdir()] == ["benchmarks"]
    assert f"to {store.path}" in capsys.readouterr().err


def test_what_a_crash_left_in_the_log_moves_too(old, tmp_path):
    running = Store(tmp_path / "running")
    running.put("paid", "A")
    running.hold("held", "B", "run", "process", "")
    for name in ("store.sqlite", "store.sqlite-wal"):
        shutil.copy(running.path.with_name(name), old.parent)
    assert (Store().get("paid"), Store().held("held")[0][1:3]) == ("A", ("B", "run"))
    assert not list(old.parent.iterdir())


def test_two_stores_are_merged_and_both_replies_to_one_prompt_are_kept(old, tmp_path):
    Store(old.parent).put("both", "older")
    before = entries(old)
    Store(tmp_path / "data").put("both", "newer")
    store = Store()
    assert store.get("both") == "newer" and not old.exists()
    assert {row[1] for row in entries(store.path)} == {row[1] for row in before} | {'"newer"'}


def test_a_store_that_an_earlier_release_has_open_is_deleted_only_when_it_is_closed(old):
    earlier = Store(old.parent)
    earlier.put("first", 1)
    assert Store().get("first") == 1
    earlier.put("second", 2)
    del earlier
    assert old.exists()
    assert Store().get("second") == 2 and not old.exists()


def test_a_move_that_fills_the_disk_is_made_again(old, monkeypatch):
    before, prepare = entries(old), Store._prepare

    def with_no_room(store):
        prepare(store)
        store._database.execute("PRAGMA max_page_count = 1")  # it may not grow

    with monkeypatch.context() as patch, pytest.raises(HerdError, match="disk has room"):
        patch.setattr(Store, "_prepare", with_no_room)
        Store()
    assert entries(old) == before == entries(Store().path)


def test_a_damaged_store_is_named_and_left(old):
    old.write_bytes(content := b"not a database" * 100)
    with pytest.raises(HerdError, match=r"cache.store\.sqlite is damaged"):
        Store()
    assert old.read_bytes() == content


@posix_only
def test_a_cache_folder_that_is_a_link_to_the_data_folder(old, tmp_path):
    before = entries(old)
    (tmp_path / "data").symlink_to(old.parent)
    assert entries(Store().path) == before and old.exists()


OPEN = """
import sys, pytest
from pathlib import Path
from herdlib.models.store import Store
from tests.helpers import usual_folders

usual_folders(Path(sys.argv[1]), pytest.MonkeyPatch())
print("ready", flush=True)
input()
print(Store()._size()[0][0])
"""


@pytest.mark.slow
def test_processes_that_start_together_all_find_everything(old, tmp_path):
    size, command = len(entries(old)), [sys.executable, "-c", OPEN, tmp_path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen(command, cwd=ROOT, **pipes) for _ in range(3)]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 3
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [int(process.communicate(timeout=120)[0]) for process in processes] == [size] * 3
    assert not old.exists()


@posix_only
def test_only_the_user_can_read_it(old, tmp_path):
    (tmp_path / "data").mkdir(0o755)
    store = Store()
    store.put("key", 1)
    assert modes(store.path.parent) == {0o600}
    assert store.path.parent.stat().st_mode & 0o777 == 0o700


@posix_only
@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o660, 0o660)])
def test_in_a_named_folder_it_is_private_unless_a_group_may_write_to_it(tmp_path, before, after):
    folder = shutil.copytree(RELEASED, tmp_path / "cache")
    folder.chmod(0o755)
    (folder / "store.sqlite").chmod(before)
    store = Store()
    assert (modes(store.path.parent), folder.stat().st_mode & 0o777) == ({after}, 0o755)
