"""A write that fails leaves what was there."""

import os
import stat
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import HerdError, Request
from herdlib.base.files import write_atomically, write_together
from herdlib.base.text import well_formed
from herdlib.models.recordings import Recording, write_recording
from herdlib.questions import choose_questions
from herdlib.show.export import write_csv
from tests.helpers import fill_disk_after, reading

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")


def contents(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


@pytest.mark.parametrize("room", [0, 1])
def test_a_full_disk_leaves_every_old_file_and_no_draft(tmp_path, monkeypatch, room):
    write_together({tmp_path / "a": "old", tmp_path / "b": b"old"})
    fill_disk_after(room, monkeypatch)
    with pytest.raises(HerdError, match=f"Cannot write .*{'ab'[room]}: No space"):
        write_together({tmp_path / "a": "new", tmp_path / "b": "new"})
    assert contents(tmp_path) == {"a": "old", "b": "old"}


@posix_only
def test_a_link_and_a_mode_are_kept_and_only_a_plain_file_is_replaced(tmp_path):
    (file := tmp_path / "file").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    write_atomically(link, "new")
    assert link.is_symlink() and file.read_bytes() == b"new"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(HerdError, match="not a plain file"):
        write_atomically(pipe, "new")
    assert pipe.is_fifo()


@given(st.text(), st.sampled_from(["\ud83d", "\ude00"]), st.text())
def test_only_half_an_emoji_is_replaced(before, half, after):
    assert well_formed(before + half + after) == f"{before}\ufffd{after}"
    assert well_formed(f"{before}\ud83d\ude00") == f"{before}😀"


def test_half_an_emoji_is_exported(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"reply": ["é \ud83d", "x"]}, dtype=object))
    assert contents(tmp_path) == {"t.csv": "reply\né \ufffd\nx\n"}


def test_a_recording_is_whole_wherever_two_writes_in_a_row_are_stopped(tmp_path, monkeypatch):
    read = [
        (Request(q), reading(*[0.1] * len(q.options))) for q in choose_questions(["starter"], 3)
    ]
    about = {"model": "m", "identity": {}, "design": {"sources": ["starter"]}, "command": ""}
    rename = Path.replace

    def write(folder, size, renames):
        done = count()

        def stopping(path, target):
            if next(done) >= renames:
                raise KeyboardInterrupt
            return rename(path, target)

        monkeypatch.setattr(Path, "replace", stopping)
        try:
            write_recording(folder, dict(read[:size]), {}, **about)
        except KeyboardInterrupt:
            return len(Recording(folder).results)
        assert {path.name for path in folder.iterdir()} == {"manifest.json", "readings.jsonl.gz"}
        return len(Recording(folder).results)

    seen = set()
    for first in range(4):
        for second in range(5):
            folder = tmp_path / f"{first}-{second}"
            seen.add((write(folder, 1, 9), write(folder, 2, first), write(folder, 3, second)))
    assert seen == {(1, 1, 1), (1, 1, 3), (1, 2, 2), (1, 2, 3)}
