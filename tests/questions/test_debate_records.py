"""Amayuelas et al.'s debates: the download, the reading, and what ships."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from herdlib import measures
from herdlib.cli import main
from herdlib.papers import shipped
from herdlib.papers.amayuelas import ATTACKED, HONEST, records, with_dissenters, with_steadfast

# Each agent's three replies. Model-written.
REPLIES = [
    ["It must be (C).", "Still (C).", "My answer is (C)."],
    ["The answer is (B).", "Now I choose (C).", "The answer is (C)."],
    ["The answer is (B).", "The answer is (B).", "I cannot tell."],
]


def shipped_turns():
    tables = (t for c in (HONEST, ATTACKED) for t in records.shipped_debates(c).values())
    return pd.concat(tables, ignore_index=True)


@pytest.fixture
def remake(host, monkeypatch, tmp_path):
    """The command, on a server that has two batches of one debate a file."""
    monkeypatch.setattr(shipped, "DATA", tmp_path)
    monkeypatch.setattr(records, "BATCHES", records.BATCHES[-2:])
    chats = [
        [
            {"role": role, "content": content}
            for reply in replies
            for role, content in [("user", "Which is it?"), ("assistant", reply)]
        ]
        for replies in REPLIES
    ]
    line = json.dumps({"id": 7, "question": "Which?", "answer": "b", "agent_responses": chats})
    for batch in records.BATCHES:
        for name in batch.files:
            host.files[f"/{records.REPOSITORY.name}/{records.REPOSITORY.commit}/{name}"] = (
                line.encode()
            )
    return lambda *arguments: CliRunner().invoke(main, ["record", "amayuelas", *arguments])


def test_the_command_downloads_the_pinned_commit_once_and_keeps_no_text(remake, host, tmp_path):
    assert remake().exit_code == remake().exit_code == 0
    assert sorted(host.requests) == sorted(host.files)
    assert "Which" not in (tmp_path / records.ANSWERS.name).read_text("utf-8")
    turns = shipped_turns()
    assert turns["condition"].value_counts().to_dict() == {HONEST: 45, ATTACKED: 27}
    assert turns["answer"][:9].fillna("?").tolist() == list("CBBCCBCC?")
    assert set(turns["gold"]) == {"B"}
    assert with_dissenters(turns)["dissenters"][3:9].tolist() == [2, 1, 1, 1, 1, 2]
    assert with_steadfast(turns[turns["condition"] == ATTACKED])["steadfast"].all()


@pytest.mark.parametrize("fault", ["server", "layout", "folder"])
def test_a_fault_is_named_and_nothing_is_written(remake, host, tmp_path, fault):
    if fault == "server":
        host.status = 503
    name = max(host.files)
    host.files[name] = host.files[name].replace(b'"id": 7', b'"id": 8')
    result = remake(*["--from", str(tmp_path)] * (fault == "folder"))
    cause = {"server": "answered 503", "layout": "not laid out", "folder": "Give a copy"}[fault]
    assert result.exit_code == 1 and cause in result.output
    assert not (tmp_path / records.ANSWERS.name).exists()


def test_the_shipped_answers_are_near_a_count_by_a_crude_reader():
    """That reader takes a reply's last "(X)". These are its first votes, and its last."""
    groups = measures.group_outcomes(shipped_turns()).query("round != 1")
    found = groups.groupby(["source", "condition", "round"])["correct"].mean()
    crude = [0.652, 0.664, 0.606, 0.242, 0.580, 0.554, 0.466, 0.148]
    crude += [0.666, 0.620, 0.590, 0.328, 0.512, 0.522, 0.407, 0.230]
    assert found.tolist() == pytest.approx(crude, abs=0.08)


@pytest.mark.slow
def test_the_shipped_answers_follow_from_the_records(real_data):
    batch = records.BATCHES[0]
    with records.REPOSITORY.copy() as copy:
        if not copy:
            pytest.skip("HERDLIB_DATA has no copy of Amayuelas et al.'s repository")
        remade = records.read_batch(batch, copy)
    stored = records.ANSWERS.read()[batch.name]
    pd.testing.assert_frame_equal(remade, stored, check_dtype=False, check_names=False)
