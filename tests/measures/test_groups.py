"""Group measures against answers worked out by hand, and against a plain count."""

import math
from collections import Counter
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from herdlib import measures


def debate(*rounds, gold="B"):
    """One string a round and one letter an agent. A question mark is unreadable."""
    rows = [
        ("c", "q", 0, round_, agent, None if answer == "?" else answer, gold)
        for round_, answers in enumerate(rounds)
        for agent, answer in enumerate(answers)
    ]
    return pd.DataFrame(
        rows, columns=["condition", "item", "trial", "round", "agent", "answer", "gold"]
    )


@pytest.mark.parametrize(
    ("answers", "plurality", "unanimity", "lots"),
    [
        ("BBB", 1, 1, 1),
        ("BBA", 1, 0, 1),
        ("ABC", 0, 0, 1 / 3),
        ("AABB", 0, 0, 0.5),
        ("B??", 0, 0, 1),
        ("???", 0, 0, 0),
        ("AAB", 0, 0, 0),
    ],
)
def test_the_three_scoring_rules(answers, plurality, unanimity, lots):
    [group] = measures.group_outcomes(debate(answers)).to_dict("records")
    assert (group["plurality"], group["unanimity"], group["lots"]) == (plurality, unanimity, lots)


def test_three_different_legal_squares_lose_the_vote():
    turns = debate(["e2", "f3", "h3"], ["f3", "f3", "a1"], gold=("e2", "f3", "h3"))
    assert measures.group_outcomes(turns)["plurality"].tolist() == [False, True]
    assert measures.with_changes(turns)["correct"].tolist() == [True] * 5 + [False]


@given(st.lists(st.text("ABC?", min_size=1, max_size=6), min_size=1, max_size=5))
def test_outcomes_match_a_plain_count(rounds):
    for answers, group in zip(
        rounds, measures.group_outcomes(debate(*rounds)).itertuples(), strict=True
    ):
        votes = Counter(answers.replace("?", ""))
        leaders = [x for x in votes if votes[x] == max(votes.values())]
        assert group.correct == (leaders == ["B"])
        assert group.consensus == (len(set(answers)) == 1 and "?" not in answers)
        assert group.unreadable == answers.count("?")
        expected = stats.entropy(list(votes.values()), base=2) if votes else math.nan
        assert group.entropy == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("rounds", "conforms", "switched", "gave_way"),
    [
        (("BBB", "BBB"), "yyy", "nnn", "nnn"),
        (("BBA", "BAB"), "yny", "nny", "nny"),
        (("ABC", "BBB"), "nnn", "nnn", "nnn"),
        (("AABB", "ABCB"), "yyny", "nynn", "nnnn"),
        (("??B", "??B"), "--n", "--n", "--n"),
    ],
)
def test_the_papers_measure_and_its_parts(rounds, conforms, switched, gave_way):
    moves = measures.with_majority(debate(*rounds)).query("round == 1")
    spelt = [
        "".join("-" if pd.isna(x) else "ny"[int(x)] for x in moves[column])
        for column in ("conforms", "switched", "gave_way")
    ]
    assert spelt == [conforms, switched, gave_way]


def test_the_exact_baseline_matches_every_outcome_listed():
    chances = [(0.5, 0.3, 0.2), (0.1, 0.6, 0.3), (0.2, 0.2, 0.6), (0.0, 0.9, 0.1)]
    outcomes = list(product(range(3), repeat=4))
    groups = measures.group_outcomes(debate(*outcomes, gold=1))
    weights = [math.prod(p[x] for p, x in zip(chances, xs, strict=True)) for xs in outcomes]
    for name, value in measures.independent_group(chances, gold=1).items():
        assert value == pytest.approx(groups[name].astype(float) @ weights), name


def test_a_gap_that_is_zero_on_every_question_is_not_known_to_be_zero():
    same = pd.DataFrame({"item": range(12), "x": [0, 1] * 6})
    found = measures.gap(same, same, "x")
    assert (found.low, found.value, found.high) == (-0.25, 0, 0.25)
