import json
import sys

import click
import pytest
from click.testing import CliRunner

from herdlib.cli import book, main
from herdlib.publish.chapters import Book, Chapter


def results_of(folder, model, verdicts):
    claims = [
        {"id": id, "statement": f"Claim {id}.", "paper": "P", "published": "0.5", "note": ""}
        | {"basis": f"Run on {model}", "ours": "0.4", "verdict": verdict}
        for id, verdict in verdicts.items()
    ]
    (folder / "results/confidence").mkdir(parents=True)
    for name, content in [("manifest", {"format_version": 1}), ("claims", claims)]:
        (folder / f"results/confidence/{name}.json").write_text(json.dumps(content), "utf-8")


def test_claims_of_several_runs_stand_side_by_side(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results_of(tmp_path / "a", "small", {"x": "inconclusive", "y": "reproduced"})
    results_of(tmp_path / "b", "large", {"x": "reproduced", "y": "not reproduced"})

    def claims(*flags):
        return CliRunner().invoke(main, ["claims", *flags]).output

    assert claims("--out", "a").splitlines()[:3] == [
        "Claim x. [x]",
        "    P: 0.5",
        "    inconclusive: Run on small: 0.4.",
    ]
    assert claims("--out", "a", "--out", "b").splitlines()[2:5] == [
        "    inconclusive in a: Run on small: 0.4.",
        "    reproduced in b: Run on large: 0.4.",
        "Claim y. [y]",
    ]
    rows = json.loads(claims("--out", "a", "--out", "b", "--json"))
    assert [row["id"] + row["out"] for row in rows] == ["xa", "xb", "ya", "yb"]
    assert [row["model"] for row in rows] == ["small", "large"] * 2
    assert "There are no results in c" in claims("--out", "a", "--out", "c")


@pytest.mark.parametrize(
    ("terminal", "typed", "status"), [(True, "n\n", 1), (True, "y\n", 0), (False, "y\n", 1)]
)
def test_only_a_person_at_a_terminal_is_asked(terminal, typed, status):
    @click.command()
    def command():
        sys.stdin.isatty = sys.stderr.isatty = lambda: terminal
        book._ask("This is long.")

    result = CliRunner().invoke(command, input=typed)
    assert (result.exit_code, "Go on?" in result.output) == (status, terminal)
    assert "This is long." in result.output + str(result.exception)


def student_edition(folder, params):
    (folder / "ada.yml").write_text(params, "utf-8")
    flags = ["--student", "--params", str(folder / "ada.yml"), "--out", str(folder)]
    return CliRunner().invoke(main, ["build", *flags])


def test_a_student_gets_their_own_parameters_and_keeps_the_checks(tmp_path):
    params = "seed: 7\ncooling:\n  temperatures: [0.3, 1]\n  schedule: all at once\n  seed: 8"
    params += "\nresponse_curve:\n  questions: ['ré #1.csv']"
    result = student_edition(tmp_path, params)
    assert result.exit_code == 0 and "For the matching answers" in result.output
    given = {
        "response_curve": {"seed": 7, "questions": ["ré #1.csv"]},
        "cooling": {"seed": 8, "temperatures": [0.3, 1], "schedule": "all at once"},
        "runaway": {"seed": 7},
    }
    for name, values in given.items():
        solved = Book.original().chapters[name]
        theirs = Chapter(tmp_path / "student" / "notebooks" / solved.path.name)
        assert theirs.defaults == solved.defaults | values
        assert theirs.parameters["seed"].meaning == solved.parameters["seed"].meaning

    cooling = tmp_path / "student" / "notebooks" / "cooling.ipynb"
    text = cooling.read_text("utf-8")
    assert text.count("exercises.check(") == 3 and "def debate(" in text
    assert "def answer" not in text
    assert "Kept" not in student_edition(tmp_path, "seed: 9").output
    assert Chapter(cooling).defaults["seed"] == 9


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ("sede: 1", "Did you mean seed"),
        ("cooling:\n  seed: -1", "parameter seed"),
        ("model_options:\n  api_key: secret", "no model option 'api_key'"),
        ("base_url: http://me:secret@localhost/v1", "cannot hold a user name"),
    ],
)
def test_a_bad_parameter_or_a_key_reaches_no_student(tmp_path, params, message):
    result = student_edition(tmp_path, params)
    assert result.exit_code == 1 and message in result.output and "secret" not in result.output
    assert not (tmp_path / "student").exists()
