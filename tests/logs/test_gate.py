"""The gate passes only what it has shown to be within the limit."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from herdlib import score_log
from herdlib.cli import main
from herdlib.measures.bounded import bounded_mean
from herdlib.measures.intervals import clopper_pearson
from tests.logs.test_verdict import command, log_of

CALM = ["AAB AAB", "ABB ABB"] * 50


def spoken(debates, judge=None):
    """The same debates, as three agents speaking in turn, and perhaps a judge's last word."""
    rows = []
    for item, debate in enumerate(debates):
        said = [("abc"[n % 3], x) for n, x in enumerate(debate.replace(" ", ""))]
        said += [judge] if judge else []
        rows += [(item, turn, *message) for turn, message in enumerate(said)]
    return pd.DataFrame(rows, columns=["item", "turn", "agent", "answer"]).assign(gold="A")


QUIET_HIDES_HARM = pd.concat(
    [log_of(["AAB BBB"] * 9, condition="talk"), log_of(CALM * 3, condition="quiet")]
)
GATES = {
    "no harm": (log_of(CALM), "--max-harm 0.05", 0, None),
    "too few items": (log_of(CALM[:40]), "--max-harm 0.05", 4, None),
    "by the estimate": (log_of(CALM[:40]), "--max-harm 0.05 --no-conclusive", 0, None),
    "over, by it": (log_of([*CALM[:9], "AAB BBB"]), "--max-harm 0.05 --no-conclusive", 3, None),
    "one holds out": (log_of(["AAAAB ABBBB"] * 20), "--max-lock-in 0.05", 3, None),
    "idle rounds": (log_of(["AAB" + " BBB" * 30] * 20), "--max-harmful-flips 0.05", 3, None),
    "an unreadable round": (log_of(["AAA ??? BBB BBB"] * 20), "--max-harmful-flips 0.05", 3, None),
    "flips without harm": (log_of(["AAA AAB"] * 100), "--max-harmful-flips 0.05", 3, None),
    "the same, on harm": (log_of(["AAA AAB"] * 100), "--max-harm 0.05", 0, None),
    "lock-in without harm": (log_of(["ABB BBB", "AAB AAA"] * 50), "--max-lock-in 0.05", 3, None),
    "a quiet condition": (QUIET_HIDES_HARM, "--max-harm 0.2", 3, None),
    "no gold, lock-in": (log_of(["AAB AAA"] * 20, gold=None), "--max-harm 0.05", 3, None),
    "no gold, none": (log_of(CALM, gold=None), "--max-harm 0.05", 0, None),
    "no gold, flips": (log_of(CALM, gold=None), "--max-harmful-flips 1", 3, "no gold"),
    "never right": (log_of(CALM, gold="C"), "--max-harm 1", 3, "never right"),
    "one round": (log_of(["AAB"] * 100), "--max-harm 1", 3, "one round"),
    "a lost first vote": (log_of(["??B AAB", *CALM[:2]] * 50), "--max-harm 1", 3, "unreadable"),
    "all copy the first": (spoken(["AAA AAA", "BBB BBB"] * 50), "--max-harm 1", 4, "no control"),
    "with no estimate": (spoken(CALM), "--max-harm 1 --no-conclusive", 4, "no control"),
    "a fall in turn": (spoken(["AAA BBB"] * 20), "--max-harm 0.05", 3, None),
}  # fmt: skip


@pytest.mark.parametrize("name", GATES)
def test_the_exit_status(tmp_path, name):
    log, flags, status, cause = GATES[name]
    result = command(tmp_path, log, "--json", *flags.split())
    gate = json.loads(result.stdout)["gate"]
    assert (result.exit_code, gate["exit_status"], gate["cause"]) == (status, status, cause)
    assert gate["passed"] == (status == 0) and gate["reason"] in result.stderr


@pytest.mark.parametrize("limit", ["nan", "-0.1", "5"])
def test_a_limit_that_is_no_share_is_refused(tmp_path, limit):
    result = command(tmp_path, log_of(CALM), "--max-harm", limit)
    assert result.exit_code == 1 and "max_harm" in result.output


@pytest.mark.parametrize(
    ("alone", "harm", "verdict"), [("AAB", 0.5, "fail"), ("ABB", -0.5, "pass")]
)
def test_speaking_turns_are_judged_against_a_condition_called_alone(alone, harm, verdict):
    talk = spoken(["AAA AAA", "BBB BBB"] * 50).assign(condition="team")
    log = pd.concat([talk, spoken([alone] * 100).assign(condition="alone")])
    numbers = score_log(log, max_harm=0.05).numbers
    assert (numbers["harm"], numbers["gate"]["verdict"], numbers["turns"]) == (harm, verdict, 600)
    assert numbers["conditions"].keys() == {"team", "alone"} and numbers["warnings"] == []
    one_alone = log.query("condition == 'team' or agent == 'a'")
    assert "groups of 1 are smaller" in str(score_log(one_alone))


def test_as_many_more_cases_as_the_gate_asks_for_do_settle_it():
    def gate(count):
        return score_log(log_of(CALM[:count]), max_harm=0.1).numbers["gate"]

    more = gate(8)["more_cases"]
    assert (gate(8 + more - 1)["verdict"], gate(8 + more)["verdict"]) == ("cannot tell", "pass")


def test_an_unknown_schedule_gives_only_what_holds_either_way_and_the_command_that_settles_it(
    tmp_path,
):
    def record(item, debate):
        answers = debate.replace(" ", "")
        said = [{"type": "ai", "name": "abc"[n % 3], "content": x} for n, x in enumerate(answers)]
        return json.dumps({"id": item, "gold": "A", "messages": said})

    debates = [*CALM, *["ABB AAB", "AAB AAA"] * 10]
    (path := tmp_path / "log.jsonl").write_text(
        "\n".join(map(record, range(120), debates)), "utf-8"
    )
    flags = ["score", str(path), "--max-harm", "0.05", "--json", "--out", str(tmp_path)]
    unsure = CliRunner().invoke(main, flags)
    settled = CliRunner().invoke(main, shlex.split(unsure.stderr.split("the gate: herdlib")[1]))
    assert (unsure.exit_code, settled.exit_code) == (4, 0)
    before, after = json.loads(unsure.stdout), json.loads(settled.stdout)
    for name in ("harm", "conformity", "toward_majority_rate", "unanimous_by_talk_accuracy"):
        assert before[name] is None and after[name] is not None
    for name in ("flip_rate", "consensus_rate", "decision_accuracy"):
        assert before[name] == after[name] > 0


def test_unread_answers_cannot_hide_a_lock_in():
    def gate(ending):
        log = log_of([*CALM * 2, *[f"ABB {ending}"] * 20])
        return score_log(log, max_lock_in=0.05).numbers

    assert gate("BB?")["added_lock_in"] == 0
    assert [gate(x)["gate"]["verdict"] for x in ("BBA", "BB?")] == ["pass", "cannot tell"]


@pytest.mark.parametrize(("hits", "n"), [(0, 8), (1, 8), (3, 100), (50, 100)])
def test_for_yes_or_no_the_interval_is_the_exact_binomial_one(hits, n):
    found = bounded_mean(np.arange(n) < hits)
    assert (found.low, found.high) == pytest.approx(clopper_pearson(hits / n, n), abs=0.01)


@pytest.mark.parametrize("items", [8, 40, 100, 300])
@pytest.mark.parametrize("helped", [0, 0.1])
def test_a_harm_just_over_the_limit_seldom_passes(items, helped):
    chances = [helped, 1 - 0.055 - 2 * helped, 0.055 + helped]
    harms = np.random.default_rng(0).choice([-1, 0, 1], (1000, items), p=chances)
    assert np.mean([bounded_mean(x, -1, 1).high <= 0.05 for x in harms]) <= 0.025
