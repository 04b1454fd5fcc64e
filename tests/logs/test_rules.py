"""The ways to decide, the judge and the trust in unanimity, against answers worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdlib import ising, score_log
from herdlib.logs import Score
from herdlib.origin import Origin
from herdlib.papers.amayuelas import HONEST
from herdlib.papers.amayuelas.records import shipped_debates
from tests.logs.test_gate import spoken
from tests.logs.test_verdict import log_of

DEBATES = ["AAA AAA AAA", "AAA ABB BBB", "ABB AAB AAA", "ABC BBB BBB", "BBB BBB BBB"]


def rules(log):
    return {rule["name"]: rule for rule in score_log(log).numbers["rules"]}


def test_each_rule_has_its_accuracy_its_cost_and_the_share_that_it_decides():
    expected = {
        "one agent": (8 / 15, 1, 1),
        "first vote": ((2 + 1 / 3) / 5, 3, 1),
        "debate if split": (3 / 5, 3 + 6 * 2 / 5, 1),
        "vote over all rounds": (2 / 5, 9, 1),
        "final vote": (2 / 5, 9, 1),
        "person if split": (2 / 3, 3, 3 / 5),
    }
    found = rules(log_of(DEBATES))
    assert list(found) == list(expected)
    for name, rule in found.items():
        assert (rule["accuracy"], rule["answers"], rule["decided"]) == pytest.approx(expected[name])
        low, high = rule["intervals"]["accuracy"]
        assert low < rule["accuracy"] < high


@pytest.mark.parametrize(
    ("debates", "name"),
    [
        (["AAA AAA", "BBB BBB"], "one agent"),
        (["AAB BBB", "AAB AAA"], "first vote"),
        (["AAA AAA", "ABB AAA"], "debate if split"),
        (["BBB AAB", "ABB AAB"], "final vote"),
        (["ABB AAA ABB", "BBB AAA AAB"], "vote over all rounds"),
    ],
)
def test_the_cheapest_that_is_not_clearly_worse_is_advised_with_code_that_does_it(debates, name):
    result = score_log(log_of(debates * 30))
    [chosen] = [rule for rule in result.numbers["rules"] if rule["recommended"]]
    assert chosen["name"] == name
    html = result._repr_html_()
    assert html.index("What to deploy") < html.index("def decide") < html.index("In short")

    names = {
        "agents": range(3),
        "ask": lambda agent, case: case[agent],
        "debate": str.split,
        "debate_and_decide": lambda case, answers: max("AB", key=case.split()[-1].count),
    }
    exec(chosen["code"], names)
    assert np.mean([names["decide"](x) == "A" for x in debates]) == chosen["accuracy"]


def test_luck_among_equal_rules_seldom_buys_a_dearer_one():
    """Agents who guess between two answers are right half the time by any rule."""
    rng, log = np.random.default_rng(0), log_of(["AAA AAA AAA"] * 60).assign(condition="", trial=0)
    logs = (log.assign(answer=rng.choice(list("AB"), len(log))) for _ in range(30))
    first_choices = [Score(x, Origin("log", "")).rules[0].recommended for x in logs]
    assert sum(first_choices) >= 28


@settings(max_examples=10)
@given(st.lists(st.text("AAABC", min_size=6, max_size=6), min_size=2, max_size=6))
def test_the_harm_is_the_first_vote_less_the_decision(debates):
    found = score_log(log_of(["AAA AAA", *(f"{x[:3]} {x[3:]}" for x in debates)])).numbers
    assert found["decision_accuracy"] == found["final_vote_accuracy_by_lot"]
    assert found["harm"] == pytest.approx(-found["vote_gain_by_lot"])


@pytest.mark.parametrize("name", ["judge", "zed"])
def test_a_speaker_with_only_the_last_word_decides_and_has_no_vote(name):
    in_rounds = log_of(["AAB AAA"] * 20)
    last_word = in_rounds.query("round == 0 and agent == 2").assign(round=2, agent=name)
    for log in (spoken(["AAB AAA"] * 20, (name, "B")), pd.concat([in_rounds, last_word])):
        result = score_log(log, max_harm=0.05)
        found = result.numbers
        assert (found["first_vote_accuracy"], found["consensus_rate"], found["rounds"]) == (1, 1, 2)
        assert (found["decision_accuracy"], found["gate"]["verdict"]) == (0, "fail")
        assert "helped" not in str(result) and "overruled a right vote" in result._repr_html_()
    assert (found["harm"], rules(log)["judge"]["answers"]) == (1, 7)


def test_a_judge_who_is_called_only_sometimes_leaves_the_rest_to_the_vote():
    log = spoken(["AAB AAA"] * 20, ("judge", "B")).query("agent != 'judge' or item < 5")
    assert score_log(log).numbers["decision_accuracy"] == 0.75


def test_the_last_of_one_round_of_speakers_and_a_panel_of_judges_all_vote():
    assert score_log(spoken(["AAB"] * 5)).numbers["decision_accuracy"] == 1
    panel = spoken(["AAB"] * 5).assign(agent=lambda log: "judge " + log["agent"])
    assert score_log(panel).numbers["decision_accuracy"] == 1


def test_one_voice_is_no_consensus():
    found = score_log(log_of(["A", "B", "ABB", "AAA"])).numbers
    assert (found["consensus_rate"], found["groups"]) == (0.5, 4)


def test_unanimity_is_trusted_by_how_it_came_about():
    found = score_log(log_of(DEBATES)).numbers
    assert found["unanimous_at_first_accuracy"] == 1 / 2
    assert found["unanimous_by_talk_accuracy"] == pytest.approx(1 / 3)


def test_the_published_debates_show_conformity_and_less_trust_in_talk():
    turns = shipped_debates(HONEST)["GPT-3.5 on MMLU"]
    found = Score(turns, Origin("log", "")).estimates
    trust = [found[f"unanimous_{how}_accuracy"].value for how in ("at_first", "by_talk")]
    assert trust == pytest.approx([0.76, 0.53], abs=0.01)
    assert found["conformity"] == found["peer_weight"].times(0.5)
    # The forecast's rule counts some of the agents' shared view as pull. The score does not.
    assert (
        0
        < found["conformity"].low
        < found["conformity"].high
        < ising.fit_potts(turns).conformity.value
    )
