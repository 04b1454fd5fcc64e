"""The design of the chapter on private evidence, on a reader's own cases."""

import re

import pytest

from herdlib import HerdError, Origin, load_questions
from herdlib.publish.chapters import Book
from herdlib.studies import evidence
from herdlib.widgets import Clue
from tests.helpers import question, reading, scripted

FILE = """question,A,B,answer,evidence_1,evidence_2,evidence_6
Two clues?,x,y,B,half,other half,
No clue?,x,y,A,,,
An opinion?,x,y,,a hint,,
Six seats?,x,y,A,,,a hint
"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.csv").write_text(FILE, "utf-8")
    return [str(tmp_path / "mine.csv")]


def test_questions_that_are_no_cases_are_left_out_and_counted(mine, capsys):
    assert [case.text for case in evidence.cases_from(mine, 1)] == ["Two clues?"]
    assert "Questions left out: 3." in capsys.readouterr().err
    assert len(evidence.cases_from(["starter"], 2)) == 4
    assert "the book's own cases" in capsys.readouterr().err
    assert not evidence.unfit(evidence.STUDY.sources)


@pytest.mark.parametrize("design", [evidence.outcomes, evidence.outcomes_with_reasons])
def test_the_study_refuses_a_question_that_is_no_case(mine, design):
    for case in load_questions(mine[0])[1:]:
        with pytest.raises(HerdError, match="is no case"):
            design(scripted(None), [case])


def test_each_clue_is_copied_to_every_second_seat_and_told_once():
    case = question(gold=0, evidence=("a", None, "b", "a"))
    assert evidence.held_by(case, 1) == case
    assert evidence.held_by(case, 2).evidence == ("a", None, "a b", "a", "b")
    assert evidence.held_by(case, 5).evidence == ("a b",) * 5


def test_a_case_that_takes_two_clues_is_solved_only_where_they_are_pooled(mine):
    def needs_both(request):
        clues = " ".join(filter(None, [request.evidence, *(p.evidence for p in request.peers)]))
        return reading(0, 1) if clues.count("half") == 2 else reading(1, 0)

    model, cases = scripted(needs_both), evidence.cases_from(mine, None)
    votes = evidence.decisions(evidence.run_protocols(model, cases, 1))
    pooled = {name for name in evidence.PROTOCOLS if not name.startswith("verdicts")}
    assert set(votes.query("right == 1")["condition"]) == pooled and len(votes) == 9
    assert evidence.run_one_agent(model, cases)["right"].tolist() == [1]


def test_agents_who_write_have_no_confidence_to_weigh():
    written = evidence.run_with_reasons(scripted(None), load_questions("hidden_clue")[:1])
    calls = evidence.decisions(written).set_index("condition")["calls"].to_dict()
    ways = dict.fromkeys(["verdicts", "evidence", "both", "replies"], 10)
    assert calls == ways | {"sealed vote": 5}


def test_the_widget_marks_answers_that_cannot_be_read(mine):
    model = scripted(lambda request: reading(0, 0) if request.evidence else reading(1, 0))
    cases = evidence.cases_from(mine, None)
    runs = {1: evidence.run_protocols(model, cases, 1)}
    [kind] = Clue.of(runs, cases, Origin("synthetic", "a script")).kinds
    assert kind["cases"][0]["said"]["1"]["verdicts together"] == "??AAA" * 3


def test_the_chapters_last_lines_run_on_its_own_file(tmp_path, monkeypatch):
    text = "\n".join(cell.source for cell in Book.original().chapters["evidence"].read().cells)
    file, code = re.findall(r"```(?:text|python)\n(.*?)```", text, re.DOTALL)
    (tmp_path / "cases.csv").write_text(file, "utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code.replace("hf:HuggingFaceTB/SmolLM3-3B", "ising:"), names)
    assert len(names["votes"]) == 2 * 3 * 2
    told = {p.evidence for request in names["model"].served for p in request.peers}
    assert told == {None, "The fan has stopped.", "The pipe is old."}
