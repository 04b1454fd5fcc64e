"""Model-written replies, one or more for each kind of fault, and what each should be read as."""

import json
from pathlib import Path

import pandas as pd
import pytest

from herdlib import parse_choice, parse_math, parse_square, same_math
from herdlib.logs import read_log
from herdlib.logs.labels import answer_among

LINES = Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
COLOURS = ["red", "green", "blue", "grey"]


def of_kind(kind):
    cases = [case for case in CASES if case["kind"] == kind]
    return pytest.mark.parametrize("case", cases, ids=[case["fault"] for case in cases])


def in_a_log(text):
    """Beside an item that can be read, or the log would be refused."""
    log = pd.DataFrame({"item": [1, 2], "agent": "a", "answer": [text, "yes"]})
    answer = read_log(log)["answer"][0]
    return None if pd.isna(answer) else answer


@of_kind("choice")
def test_a_choice(case):
    assert parse_choice(case["text"], case.get("options", COLOURS)) == case["expected"]


@of_kind("math")
def test_a_result(case):
    result, expected = parse_math(case["text"]), case["expected_same_as"]
    assert result is None if expected is None else same_math(result, expected), result


@of_kind("square")
def test_a_square(case):
    assert parse_square(case["text"]) == case["expected"]


@of_kind("same")
def test_two_results(case):
    assert same_math(case["a"], case["b"]) is same_math(case["b"], case["a"]) is case["expected"]


@of_kind("verdict")
def test_a_verdict(case):
    assert answer_among(case["text"], tuple(case["labels"].split(","))) == case["expected"]


@of_kind("log")
def test_a_cell(case):
    assert in_a_log(case["text"]) == case["expected"]
