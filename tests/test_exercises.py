"""The checks accept the book's solutions and others, and name the fault in likely wrong ones."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from herdlib import exact_consensus, exercises, mean_field
from herdlib.publish.browser.running import MOST_OUTPUT, run
from herdlib.publish.editors import stub
from tests.exercise_mistakes import CHANCE, EXERCISES, MISTAKES, changed

# Its check needs the chapter's data, so only the browser's tests run it.
WITHOUT_DATA = [name for name in EXERCISES if name != "decide"]


def attempt(name, code, **others):
    """The verdict and the output. The chapter's earlier exercises are solved, but for `others`."""
    page = []
    for other, exercise in EXERCISES.items():
        if exercise["chapter"] == EXERCISES[name]["chapter"]:
            written = code if other == name else others.get(other) or changed(other, "", "")
            given = json.dumps({"seed": 0, "curves": [[0]]})
            page.append({**exercise, "name": other, "code": written, "given": given})
        if other == name:
            break
    printed = []
    return run(json.dumps(page), printed.append), "".join(printed)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *((name, "", "") for name in WITHOUT_DATA),
        ("fit_line", "slope / 2, height", "np.polyfit(2 * peer_sum, log_odds, 1)"),
        ("chance_of_dogs", CHANCE, "(1 + np.tanh(log_odds / 2)) / 2"),
        ("debate", "rng.random() < chance", "rng.random() > 1 - chance"),
        ("debate", "return opinions", "return np.array(opinions, float)"),
    ],
)
def test_a_right_answer_passes(name, old, new):
    verdict, _ = attempt(name, changed(name, old, new))
    assert verdict.right, verdict


@pytest.mark.parametrize(
    ("name", "old", "new", "hint"), [m for m in MISTAKES if m[0] in WITHOUT_DATA]
)
def test_a_wrong_answer_is_told_its_fault(name, old, new, hint):
    verdict, _ = attempt(name, changed(name, old, new))
    assert not verdict.right and hint in verdict.text


def test_every_exercise_has_three_mistakes_with_hints_of_their_own():
    hints = Counter(name for name, _ in {(name, hint) for name, _, _, hint in MISTAKES})
    assert len(EXERCISES) >= 11 and min(hints[name] for name in EXERCISES) >= 3


@pytest.mark.parametrize("name", EXERCISES)
def test_what_a_student_starts_from_stops_nothing_and_gives_nothing_away(name):
    start = stub(EXERCISES[name]["code"])
    verdict, _ = attempt(name, start)
    assert verdict.text.startswith("Not answered yet") and "return " not in start


def test_the_solutions_agree_with_the_library():
    own = {"np": np, "seed": 0}
    exec(changed("fixed_point", "", "") + "\n" + changed("final_counts", "", ""), own)
    path = mean_field(-0.3, coupling=1.2, bias=0.1, temperature=0.7, rounds=1000)
    assert own["fixed_point"](-0.3, 1.2, 0.1, 0.7) == pytest.approx(path[-1])
    exact = exact_consensus(7, conformity=0.2, bias=0, temperature=0.9, rounds=4)
    assert own["final_counts"](7, 0.2, 0.9, 4) @ abs(np.linspace(-1, 1, 8)) == pytest.approx(exact)


def test_an_exercise_waits_only_for_an_earlier_one_that_it_calls():
    unsolved = {"chance_of_dogs": changed("chance_of_dogs", "-log_odds", "log_odds")}
    verdict, _ = attempt("mean_consensus", changed("mean_consensus", "", ""), **unsolved)
    assert "Finish chance_of_dogs" in verdict.text
    assert attempt("flip_rate", changed("flip_rate", "", ""), softmax="def (")[0].right


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("x = 1\nnp.zeros(2).reshape(3)", "line 2"),
        ("import json\njson.loads('{')", "JSONDecodeError"),
        ("def softmax(:", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("def f(): f()\nf()", "RecursionError"),
    ],
)
def test_a_traceback_shows_only_the_students_lines(code, shown):
    verdict, printed = attempt("softmax", code)
    files = {line.split('"')[1] for line in printed.splitlines() if line.startswith('  File "')}
    assert not verdict.right and shown in printed and files == {"your code for softmax"}


def test_output_is_bounded_and_a_last_expression_is_shown():
    _, printed = attempt("softmax", "for n in range(50_000): print(n)")
    assert len(printed) < MOST_OUTPUT + 50 and printed.endswith("left out.]\n")
    assert attempt("softmax", "6 * 7")[1] == "42\n"


def test_a_table_cannot_be_given_since_a_browser_has_no_pandas():
    with pytest.raises(TypeError, match="rates is a Series"):
        exercises.given(rates=pd.Series([0.5]))
