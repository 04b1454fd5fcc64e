"""What version 1 of an audit saved still opens. Never remake audit-1/ with newer code.

debates.json and its debates are of `herdlib audit --json` with the options in DESIGN, and
scored.json is their score. readings.json is of ising:conformity=0.3,bias=0.2 with three agents on
six starter questions, cut to two options.
"""

import json
from pathlib import Path

import pytest

from herdlib import HerdError, audit_model, score_log

FOLDER = Path(__file__).with_name("audit-1")
MODEL = "ising:conformity=0.8,bias=0.3"
DESIGN = {"labels": "approve,revise,reject", "agents": 3, "rounds": 2, "judge": True}
DESIGN["questions"] = FOLDER / "cases.csv"


def saved(name):
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def keys_of(numbers):
    """Those of nested objects too, and of the first entry of a list."""
    if isinstance(numbers, list):
        return keys_of(numbers[0]) if numbers else set()
    inner = numbers.items() if isinstance(numbers, dict) else ()
    return {f"{key}.{x}" for key, value in inner for x in {"", *keys_of(value)}}


def test_the_same_audit_has_every_key_and_the_same_figures(tmp_path):
    old = saved("debates")
    result = audit_model(MODEL, against=FOLDER / "debates.json", remedies=True, **DESIGN)
    result.save(tmp_path)
    assert keys_of(old) <= keys_of(result.numbers)
    for name in ("added_lock_in", "wrong_lock_in_probability", "expected_consensus"):
        assert result.numbers[name] == pytest.approx(old[name])
    for way in ("one_agent", "first_vote", "independent_vote", "debate"):
        for name in ("accuracy", "answers"):
            assert result.numbers["worth"][way][name] == pytest.approx(old["worth"][way][name])
    change = result.numbers["against"]
    assert (change["pairs"], change["debate_accuracy"], change["harm"]) == (12, 0, None)


def test_an_audit_that_cut_its_cases_to_two_options_is_still_compared():
    options = {"agents": 3, "limit": 6, "against": FOLDER / "readings.json"}
    for two_options in (True, False):
        numbers = audit_model(MODEL, two_options=two_options, **options).numbers
        assert numbers["against"]["pairs"] == 6
        assert any("like with like" in text for text in numbers["warnings"]) != two_options


def test_its_debates_score_as_they_did_and_the_judge_decides(tmp_path):
    old, result = saved("scored"), score_log(FOLDER / "debates.debates.csv")
    result.save(tmp_path)
    assert keys_of(old) <= keys_of(result.numbers)
    counted = [x for x in old if x.endswith(("_rate", "vote_accuracy", "_by_lot", "turns"))]
    assert [result.numbers[x] for x in counted] == pytest.approx([old[x] for x in counted])
    judged = saved("debates")["worth"]["debate"]["accuracy"]
    assert result.numbers["decision_accuracy"] == pytest.approx(judged)
    assert judged != pytest.approx(old["final_vote_accuracy_by_lot"])


def test_a_newer_format_is_refused():
    with pytest.raises(HerdError, match="newer herdlib"):
        audit_model(MODEL, against=saved("debates") | {"format_version": 99}, **DESIGN)
