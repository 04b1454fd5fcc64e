"""A user's own orchestration gets what an agent gets."""

import threading
from dataclasses import dataclass
from datetime import date

import pytest
from pydantic import BaseModel

from herdlib import one_run
from herdlib.models import runs
from herdlib.models.team import Case, open_team
from tests.server.helpers import failure

CASES = [Case(f"cases/{n}", f"Case {n}", trial) for n in range(3) for trial in range(2)]


def test_debates_are_capped_resumed_and_then_held_afresh(monkeypatch):
    held, broken = [], [True]

    async def team(text):
        held.append(text)
        said = "Error: 503" if broken and text == "Case 2" else f"On {text}: A"
        return [{"role": "tool", "content": "Error: no such file"}, {"name": "a", "content": said}]

    def later(**options):
        monkeypatch.setattr(runs, "_STARTED", f"after {len(held)}")
        return open_team(team, concurrency=1, **options)

    assert "the cap is 5" in failure(later(max_calls=5).debates, CASES) and not held
    assert "cases/2: its reply is an error's text" in failure(later().debates, CASES)
    broken.clear()
    assert later().cost(CASES).calls == 2
    with one_run() as this:
        debates = later().debates(CASES)
    assert [debate[1]["content"] for debate in debates] == [f"On {c.text}: A" for c in CASES]
    assert (this.replayed, this.asked, len(held)) == (4, 2, 7)
    assert (later().cost(CASES).calls, later(name="team").cost(CASES).calls) == (6, 0)


def test_a_frameworks_messages_become_json():
    class Typed(BaseModel):
        source: str
        content: str
        sent: date

    @dataclass
    class Plain:
        name: str
        parts: tuple

    said = [Typed(source="a", content="B \ud83d", sent=date(2020, 1, 2)), Plain("b", ("A",))]
    assert open_team(lambda text: said).debates(CASES[:1]) == [
        [
            {"source": "a", "content": "B \ufffd", "sent": "2020-01-02"},
            {"name": "b", "parts": ["A"]},
        ]
    ]


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("given", "message"),
    [("A", "returned str"), (None, "NoneType"), ([], "no message"), (LOOP, "saved as JSON")],
)
def test_anything_but_messages_is_refused(given, message):
    assert message in failure(open_team(lambda text: given).debates, CASES[:1])


def test_a_team_that_hangs_times_out():
    release = threading.Event()
    team = open_team(lambda text: release.wait(), timeout=0.05)
    assert "timed out on cases/0" in failure(team.debates, CASES[:1])
    release.set()


def test_a_team_is_named_as_a_function():
    assert open_team("python:json:loads").debates([Case("c", '["A"]')]) == [["A"]]
    assert "Write python:MODULE:FUNCTION" in failure(open_team, "openai:x")
