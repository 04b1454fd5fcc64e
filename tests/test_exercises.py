"""The checks accept the book's solutions and others, and name the fault in likely wrong ones."""

import ast
import math
import random

import numpy as np
import pytest

from herdlib import HerdError, exercises
from herdlib.publish.chapters import Book
from tests.helpers import page_of

SOLUTIONS = "\n".join(
    ast.unparse(node)
    for name in ("response_curve", "cooling")
    for cell in Book.original().chapters[name].read().cells
    if "solution" in cell.metadata.get("tags", [])
    for node in ast.parse(cell.source).body
    if isinstance(node, ast.FunctionDef)
)
UPDATE = "opinions = [answer(sum(opinions) - own) for own in opinions]"
IN_PLACE = "for i in range(agents): opinions[i] = answer(sum(opinions) - opinions[i])"
LOG_ODDS = "(2 * conformity * peer_sum + bias) / temperature"
CHANCE = "1 / (1 + np.exp(-log_odds))"


def verdict(name, old="", new=""):
    """What the check says about the book's solution, after one change to it."""
    assert old in SOLUTIONS
    defined = {"np": np, "math": math, "own": random.Random(0)}
    exec(SOLUTIONS.replace(old, new), defined)
    with page_of() as said:
        exercises.check(name, defined)
    return said[0]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *((name, "", "") for name in exercises.EXERCISES),
        ("fit_line", "(slope / 2, height)", "np.polyfit(2 * peer_sum, log_odds, 1)"),
        ("chance_of_dogs", CHANCE, "(1 + math.tanh(log_odds / 2)) / 2"),
        ("debate", "rng.random() < chance", "own.random() > 1 - chance"),
        ("debate", "return opinions", "return np.array(opinions, float)"),
    ],
)
def test_a_right_answer_passes(name, old, new):
    assert "Right:" in verdict(name, old, new)


@pytest.mark.parametrize(
    ("name", "old", "new", "hint"),
    [
        ("fit_line", "slope / 2", "slope", "That is the slope"),
        ("fit_line", "slope / 2, height", "height, slope / 2", "conformity first"),
        ("fit_line", "(slope / 2, height)", "slope / 2", "two numbers"),
        ("fit_line", " - slope * peer_sum.mean()", "", "do not average 0"),
        ("fit_line", "peer_sum - peer_sum.mean()", "peer_sum", "do not average 0"),
        ("fit_line", "(x * y).sum() / (x * x).sum()", "(y[-1] - y[0]) / np.ptp(x)", "scattered"),
        ("fit_line", "(x * y).sum() / (x * x).sum()", "y.std() / x.std()", "scattered"),
        ("chance_of_dogs", CHANCE, "np.tanh(log_odds / 2)", "Return a chance"),
        ("chance_of_dogs", "-log_odds", "log_odds", "chance of cats"),
        ("chance_of_dogs", "2 * conformity", "conformity", "2 × conformity"),
        ("chance_of_dogs", "+ bias", "+ bias / 2", "not halved"),
        ("chance_of_dogs", "/ temperature", "* temperature", "Divide"),
        ("chance_of_dogs", LOG_ODDS, "2 * conformity * peer_sum / temperature + bias", "bias too"),
        ("chance_of_dogs", f"return {CHANCE}", f"print({CHANCE})", "returned None"),
        ("chance_of_dogs", "np.exp", "exp", "raised NameError"),
        ("debate", "else -1", "else 0", "One of yours is 0"),
        ("debate", "return opinions", "return np.mean(opinions)", "all 9 agents"),
        ("debate", "rng.random() < chance", "chance > 0.5", "own draw"),
        ("debate", "answer(0) for", "rng.choice([-1, 1]) for", "round 0"),
        ("debate", "[answer(0) for _ in range(agents)]", "[answer(0)] * agents", "own draw"),
        ("debate", "range(rounds)", "range(rounds + 1)", "stop there"),
        ("debate", "range(rounds)", "range(rounds - 1)", "does not count toward"),
        ("debate", "range(rounds)", "range(min(rounds, 1))", "from the one before"),
        ("debate", "sum(opinions) - own", "sum(opinions)", "hears itself"),
        ("debate", "sum(opinions) - own", "(sum(opinions) - own) / (agents - 1)", "their mean"),
        ("debate", UPDATE, IN_PLACE, "new answer"),
    ],
)
def test_a_wrong_answer_is_told_its_fault(name, old, new, hint):
    said = verdict(name, old, new)
    assert "Not yet." in said and hint in said


def test_no_answer_stops_nothing_and_a_misspelt_exercise_is_an_error():
    with page_of() as said:
        exercises.check("debate", {})
    assert "Not answered yet" in said[0]
    with pytest.raises(HerdError, match="Did you mean debate"):
        exercises.check("debates", {})
