"""An answer that the reply takes back is no answer."""

import pytest

from herdlib import parse_choice, parse_math
from herdlib.logs import read_log


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Verdict: approve\nActually no.", None),
        ("Verdict: approve. Wait, that's wrong!", None),
        ("Approved. Hmm, no.", None),
        ("Verdict: approve\n\nScratch that, the key leaks.", None),
        ('{"verdict": "approve"}\nActually, no.', None),
        ("Verdict: approve\nActually no, reject.", None),
        ("Verdict: approve\nOn second thought, I would reject it.", None),
        ("Verdict: approve\nNo, wait.\nVerdict: reject", "reject"),
        ("Verdict: reject\nWait, no.\nVerdict: approve\nI take that back.", None),
        ("Verdict: approve\nActually no test fails.", "approve"),
        ("Verdict: approve\nDoes the key leak? Actually no.", "approve"),
        ("It looked broken. Actually no.\nVerdict: approve", "approve"),
        ('Verdict: approve\nBo wrote "Fine. Actually no." and is wrong.', "approve"),
        ('{"verdict": "approve", "reason": "It leaks. Actually no. It is fine."}', "approve"),
    ],
)
def test_a_verdict(reply, verdict):
    rows = [{"agent": n, "answer": x} for n, x in enumerate([reply, "approve", "reject"])]
    answers = read_log(rows, labels=["approve", "reject"])["answer"]
    assert answers.fillna("")[0] == (verdict or "")


def test_letters_and_numbers():
    options = ["red", "green", "blue"]
    assert parse_choice("Answer: B\nActually no.", options) is None
    assert parse_choice("Answer: B\nActually, I choose C.", options) == 2
    assert parse_choice("Answer: B. Now for C. Wait, no, (C) is a colour too.", options) is None
    assert parse_math("\\boxed{12}\nWait, no.") is None
    assert parse_math("Answer: 12. Wait, no, the answer is 14.") == "14"
