"""What the cells of a log are read as, given its golds, its labels and its other cells."""

from contextlib import nullcontext

import pandas as pd
import pytest

from herdlib import HerdError
from herdlib.logs import open_log


def check(expected, labels=None, **columns):
    """Reads the replies as those of one item, and returns the warnings."""
    replies = [reply for reply, _ in expected]
    # A log that is mostly unreadable is refused.
    padding = [reply for reply, answer in expected if answer] * len(replies)
    table = pd.DataFrame(
        {"agent": range(len(replies + padding)), "answer": replies + padding, **columns}
    )
    log = open_log(table, labels=labels)
    found = dict(zip(log.turns["reply"], log.turns["answer"], strict=True))
    assert [(x, None if pd.isna(found[x]) else found[x]) for x in replies] == expected
    return " ".join(log.warnings)


def test_labels_are_found_inside_prose_and_all_else_is_unreadable():
    expected = [
        ("Keep", "keep"),
        ("This is weak, so drop it.", "drop"),
        ("We need to revise.\nThe tone is off.", "revise"),
        ("The others said keep, but I say drop.", "drop"),
        ("I keep going back and forth. Verdict: drop", "drop"),
        ("I now favour revise over keep.", None),
        ('{"decision": "drop"}', "drop"),
        ("I would not keep it.", None),
        ("keep or drop", None),
        ("housekeeping", None),
        ("Error: connection drop", None),
        ("Answer: B", None),
    ]
    check(expected, ["keep", "revise", "drop"])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("yes,no", [("There is no doubt: yes", "yes"), ("No.", "no"), ("I have no idea", None)]),
        ("1,2,3,4,5", [("Score: 4/5", "4"), ("It has 2 flaws. Rating: 5", "5"), ("3.5", None)]),
        ("a,b", [("I pick (B).", "B"), ("Answer: C", None), ("Answer: A and B", None)]),
        ("safe,not safe", [("It is not safe.", "not safe"), ("It is safe.", "safe")]),
        ("plan a,plan b", [("Plan B", "plan b"), ("plan c", None)]),
        ("timeout,Error", [("Timeout", "timeout"), ("error", "error")]),
    ],
)
def test_labels_of_any_kind(labels, expected):
    check(expected, labels.split(","))


def test_labels_that_cannot_be_right_are_pointed_out():
    with pytest.raises(HerdError, match="“tea”, which is not among the labels"):
        check([("milk", "milk")], ["milk", "gin"], gold="tea")
    with pytest.raises(HerdError, match="stands for no answer"):
        check([("milk", "milk")], ["milk", "n/a"])


def test_a_typo_of_one_label_is_that_label():
    slips = [(x, "left") for x in ("Lfet", "lef", "leftt", "lwft")]
    others = [(x, None) for x in ("lft rgt", "cot", "Iran", "Gambia")]
    warning = check(slips + others, ["left", "right", "cat", "Iraq", "Zambia"])
    assert "“Lfet” as “left”" in warning


@pytest.mark.parametrize("gold", ["Iraq", ""])
def test_without_labels_nothing_is_mended(gold):
    assert not check([(x, x.lower()) for x in ("Iraq", "Iran", "Irqa", "Iraqi")], gold=gold)


@pytest.mark.parametrize(
    ("answer", "spellings"),
    [
        ("yes", ["True", "YES.", "Y", "1", '{"answer": true}', "Yes, it floats in water."]),
        ("no", ["false", "\uff2e\uff4f", "N", "Answer: False"]),
        ("1000", ["€1000", "1 000", "1,000", "£1,000.00", "1000 €", "1'000"]),
        ("partially correct", ["PARTIALLY_CORRECT", "Verdict: partially-correct"]),
        ("B", ["La respuesta es B.", "Die Antwort ist B.", "I pick B", '["B"]']),
        ("[1, 2, 3]", ["[1,2,3]", "Answer: [1, 2, 3]", "[1.0, 2, 3]"]),
    ],
)
def test_spellings_of_one_answer(answer, spellings):
    turns = open_log(pd.DataFrame({"agent": spellings, "answer": spellings, "gold": answer})).turns
    assert set(turns["answer"]) == {answer}
    assert set(turns["gold"]) == {(answer,)}


MARKERS = "None FAILED PARSE_ERROR [ERROR] <timeout> NO_ANSWER JSONParseFailure undefined ERROR_42"


@pytest.mark.parametrize("answer", ["yes", "paris", "B", "7"])
@pytest.mark.parametrize("has_gold", [True, False])
def test_a_marker_of_failure_is_no_vote(answer, has_gold):
    check([(answer, answer), *((x, None) for x in MARKERS.split())], gold=answer * has_gold)


def test_a_marker_is_an_answer_if_it_is_a_gold_or_has_its_opposite():
    check([("Unknown", "unknown"), ("FAILED", None)], gold="unknown")
    check([("PASSED", "passed"), ("FAILED", "failed"), ("valid", "valid"), ("Invalid", "invalid")])


def test_a_letter_that_is_no_option_is_unreadable():
    check([("A", "A"), ("H", "H"), ("Z", None), ("Answer: N", None), ("80", None)], gold="B")
    check([("Paris", "paris"), ("B", None)], gold="Paris")
    check([("X", "X"), ("Y", "Y")])
    rows = [(n, who, "ABCD"[n % 4], "ABCD"[n % 4]) for n in range(40) for who in "xy"]
    log = pd.DataFrame([*rows, (0, "z", "E", "A")], columns=["item", "agent", "answer", "gold"])
    turns = open_log(log).turns
    assert list(turns["reply"][turns["answer"].isna()]) == ["E"]


@pytest.mark.parametrize(
    ("answers", "golds", "cause"),
    [
        ("1 2 3 4 1 1", "0 1 2 3 0 1", "one counts from 0"),
        ("0 1 2 3 0 1", "1 2 3 4 1 1", "one counts from 0"),
        ("A B C D", "0 1 2 3", "one is a letter"),
        ("B B B B", "cork nail coin B", "one is a letter"),
        ("cork nail coin cork", "A B C A", "one is a letter"),
        ("yes no yes no", "supports refutes supports refutes", "different words"),
        ("yes no yes no", "1 0 1 0", "different words"),
        ("A FAILED ? A ERROR", "A A A A A", "3 of 5 answers are unreadable"),
        ("A A A A", "B B B B", None),
        ("0 1 2 2", "0 1 2 1", None),
        ("12 7 30 5", "11 9 31 0", None),
        ("Oslo Rome Bern Riga", "Lima Suva Doha Baku", None),
    ],
)
def test_answers_that_cannot_be_marked_are_refused_and_wrong_ones_are_not(answers, golds, cause):
    log = pd.DataFrame({"agent": "a", "answer": answers.split(), "gold": golds.split()})
    with pytest.raises(HerdError, match=cause) if cause else nullcontext():
        assert open_log(log.assign(item=log.index)).turns["answer"].notna().all()


def test_equal_formulas_are_one_answer():
    gold = r"\frac{1}{\sqrt{2}}"
    right = [(r"So \boxed{\frac{\sqrt{2}}{2}}", gold), ("sqrt(2)/2", gold)]
    wrong = [("x+1", "1 + x"), ("1 + x", "1 + x"), ("7 cm", "7 cm"), ("7 km", "7 km")]
    check(right + wrong, gold=gold)
    check([("18 apples", "18"), ("$18", "18"), ("18 million", "18 million")], gold="18")
    check([(x, x) for x in ("2020-01-05", "2020-02-04")])


def test_an_errors_name_is_an_answer_and_a_failed_call_is_not():
    names = [("ValueError", "valueerror"), ("It raises. Answer: IndexError", "indexerror")]
    failed = [("Error code: 503 - service unavailable", None), ("Rate limit reached", None)]
    check(names + failed, gold="ValueError")


def test_a_sentence_is_a_category_only_if_the_gold_is_one():
    said = "The right line is longer."
    check([("left", "left"), (said, None), (said, None)])
    check([(said, "the right line is longer")], gold="The left line is longer.")
    check([(x, x.lower()) for x in ("Yes, always", "Yes, sometimes", "Option 1", "No")])


def test_among_letters_a_reply_is_searched_for_its_letter():
    reply = "The answer is 80, which is option (D)."
    check([(reply, "D")], gold="A")
    check([(reply, "D"), ("A", "A"), ("B", "B")])
    check([(reply, "80")], gold="80")
