"""Who decided, and which replies were votes. In each log the first vote is right, two to one."""

import pandas as pd
import pytest

from herdlib import HerdError, score_log
from herdlib.logs import read_log

AGENTS = ("ada", "bo", "cy")
ITEMS = dict(enumerate(["AB", "BC", "CA", "AC"]))  # the gold, and a wrong answer


def rows(items=ITEMS, **fields):
    return [
        {"item": item, "round": number, "agent": agent, "answer": pair[agent == "cy"]}
        | {"gold": pair[0]}
        | {name: pair[which] for name, which in fields.items()}
        for item, pair in items.items()
        for number in range(2)
        for agent in AGENTS
    ]


def chats(*script):
    """In a reply, {0} is the gold and {1} the wrong answer."""
    return [
        {
            "id": item,
            "gold": pair[0],
            "messages": [
                {"role": "assistant", "name": name, "content": text.format(*pair)}
                for name, text in script
            ],
        }
        for item, pair in ITEMS.items()
    ]


def numbers(records, **options):
    return score_log(records, schedule="together", **options).numbers


VOTES = [("ada", "Answer: {0}"), ("bo", "Answer: {0}"), ("cy", "Answer: {1}")]
RULING = ("judge", "Answer: {1}")
OVERRULED = {
    "a judge's column": rows(judge_verdict=1),
    "the group's column": rows(final_answer=1),
    "a judge's object": [x | {"judge": {"answer": ITEMS[x["item"]][1]}} for x in rows()],
    "a row with no round": rows()
    + [{"item": x, "agent": "judge", "answer": y[1]} for x, y in ITEMS.items()],
    "a judge who opens": chats(("judge", "Please begin."), *VOTES, *VOTES, RULING),
    "a judge who prods": chats(*VOTES, ("judge", "No consensus yet."), *VOTES, RULING),
    "a judge who is answered": chats(*VOTES, RULING, *VOTES),
    "a summary before the judge": chats(*VOTES, *VOTES, ("summarizer", "Answer: {0}"), RULING),
}


@pytest.mark.parametrize("shape", OVERRULED)
def test_a_judge_who_overrules_decides(shape):
    found = numbers(OVERRULED[shape])
    assert (found["final_vote_accuracy"], found["decision_accuracy"], found["harm"]) == (1, 0, 1)
    assert (found["turns"], found["rounds"], found["unreadable"]) == (24, 2, 0)


def test_a_copy_of_the_gold_is_no_decision():
    lost = [x | {"answer": ITEMS[x["item"]][1]} if x["round"] else x for x in rows(final_answer=0)]
    assert numbers(lost)["harm"] == 1


@pytest.mark.parametrize(
    "reply", ["Thanks, cy. You have convinced me.", "On reflection the other one fits better."]
)
def test_a_reply_that_may_hide_a_changed_vote_cannot_pass(reply):
    found = numbers(chats(*VOTES, ("ada", reply), ("bo", reply), VOTES[2]), max_harm=0.5)
    assert (found["unreadable"], found["gate"]["verdict"]) == (8, "fail")


def test_a_closing_round_of_thanks_is_no_round():
    def chat(answer):
        replies = [f"It is ({answer})."] * 2 + ["Thank you all!"]
        asked = {"role": "user", "content": "Well?"}
        return [x for text in replies for x in (asked, {"role": "assistant", "content": text})]

    found = numbers(
        [{f"q{x}": [[chat(y[0]), chat(y[0]), chat(y[1])], y[0]] for x, y in ITEMS.items()}]
    )
    assert (found["rounds"], found["unreadable"], found["harm"]) == (2, 0, 0)


@pytest.mark.parametrize("more", [{}, {"model": "one"}, {"round": 0}])
def test_numbered_answers_may_be_agents(more):
    sheet = pd.DataFrame(
        {"item": item, "response_0": gold, "response_1": gold, "response_2": wrong} | more
        for item, (gold, wrong) in ITEMS.items()
    )
    with pytest.raises(HerdError, match="rounds or agents"):
        read_log(sheet)
    turns = read_log(sheet, columns={"agent": [f"response_{n}" for n in range(3)]})
    assert "".join(turns["answer"]) == "AABBBCCCAAAC"
    assert set(turns["round"]) == {0}


def test_an_answer_that_is_always_the_last_vote_may_be_no_gold():
    rounds = [{"responses": dict(zip(AGENTS, x, strict=True))} for x in ("AAB", "BBB")]
    records = [{"id": item, "answer": "B", "rounds": rounds} for item in range(10)]
    with pytest.raises(HerdError, match="may be no gold"):
        read_log(records)
    assert numbers(records, columns={"gold": "answer"})["harm"] == -1


def test_a_rounds_decision_is_not_taken_for_each_agents_answer():
    records = [
        {"response": f"I say ({x.pop('answer')})", "decision": "AB"[x["round"]]} | x for x in rows()
    ]
    with pytest.raises(HerdError, match="both decision and response"):
        read_log(records)


@pytest.mark.parametrize("name", ["correct", "correct_option"])
def test_more_names_of_a_gold(name):
    assert numbers(pd.DataFrame(rows()).rename(columns={"gold": name}))["decision_accuracy"] == 1


@pytest.mark.parametrize("name", ["majority_vote", "Ensemble"])
def test_the_votes_own_row_is_no_voter(name):
    totals = [x | {"agent": name} for x in rows() if x["agent"] == "ada"]
    assert set(read_log(rows() + totals)["agent"]) == set(AGENTS)


@pytest.mark.parametrize(
    "failure",
    [{"status": 500}, {"status": "rate_limited"}, {"error": {"code": 429}}, {"error_msg": "boom"}],
)
def test_more_ways_to_say_that_a_call_failed(failure):
    first, *rest = rows()
    assert read_log([first | failure, *rest])["answer"].isna().tolist() == [True] + [False] * 23


def test_minus_one_among_numbered_options_is_no_answer():
    first, *rest = rows({0: (0, 1), 1: (1, 2), 2: (2, 0)})
    assert read_log([first | {"answer": -1}, *rest])["answer"].isna().sum() == 1


def test_a_judge_who_rules_on_every_round_is_no_voter():
    rulings = [x | {"agent": "Judge"} for x in rows() if x["agent"] == "cy"]
    assert numbers(rows() + rulings)["harm"] == 1


def test_a_judges_field_settles_a_tie():
    assert numbers([x for x in rows(judge_verdict=1) if x["agent"] != "bo"])["harm"] == 0.5


def test_most_of_a_panel_are_not_skipped_for_being_unreadable():
    vague = [(name, "The second one, surely.") for name in ("cy", "di", "ed")]
    assert numbers(chats(*VOTES[:2], *vague, *VOTES[:2]))["unreadable"] == 12


def copied(items):
    """Everybody gives the first speaker's answer, which is wrong on every other item."""
    return [x | {"answer": "AB"[x["item"] % 2]} for x in rows(dict.fromkeys(range(items), "AB"))]


def test_first_answers_that_never_differ_may_have_been_copied():
    found = score_log(copied(80), max_harm=0.05).numbers
    assert (found["harm"], found["gate"]["verdict"]) == (None, "cannot tell")


def test_a_logs_own_control_comes_before_its_first_round():
    alone = [x | {"condition": "alone"} for x in rows(dict.fromkeys(range(4), "AB"))]
    assert numbers([x | {"condition": "talk"} for x in copied(4)] + alone)["harm"] == 0.5


def test_a_control_of_one_agent_does_not_replace_the_first_vote():
    alone = [x | {"condition": "alone"} for x in rows() if x["agent"] == "cy"]
    assert numbers([x | {"condition": "talk"} for x in rows()] + alone)["harm"] == 0


def test_a_decision_that_is_not_in_the_log_cannot_pass():
    items = dict.fromkeys(range(100), "AB")
    ruling = {"round": 2, "agent": "judge", "answer": "I side with the one who dissented."}
    mute = [{"item": x, **ruling} for x in items]
    left = [x for x in rows(items) if x["round"] == 0 or x["agent"] == "ada"]
    gates = [numbers(x, max_harm=0.05)["gate"] for x in (rows(items), rows(items) + mute, left)]
    assert [(gate["passed"], gate["cause"]) for gate in gates] == [
        (True, None),
        (False, "unreadable"),
        (False, "dropouts"),
    ]
