"""Audits that run the debates, on panels whose true figures are known."""

import json
import math
import random
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from herdlib import HerdError, audit_model, score_log
from herdlib.audit.cases import label_in, labelled_cases
from tests.helpers import question, reading, scripted

LABELS = ("approve", "revise", "reject", "escalate")
PULL, HERDING = 2.5, "ising:conformity=1.5,bias=0.3"
TEMPLATE = "Review this.\n\n{question}\n\n{peers}\n\nEnd with your verdict."
SMALL = {"labels": LABELS, "agents": 3, "rounds": 2}


def cases(count, golds=LABELS):
    rows = [(f"Change {n}.", golds[n % len(golds)]) for n in range(count)]
    return pd.DataFrame(rows, columns=["question", "answer"])


def chances(gold, heard):
    odds = [math.exp(1.0 * (n == gold) + PULL * heard.count(n)) for n in range(4)]
    return np.divide(odds, sum(odds))


def judge_and_its_chats():
    """It leans to the right label, heeds the labels that it is shown, and writes a reason."""
    rng, chats = random.Random(0), []

    def judge(messages):
        chats.append(messages)
        gold = int(re.search(r"Change (\d+)", messages[0]["content"])[1]) % 4
        shown = re.findall(r"answered: .*|answer is \w+", messages[-1]["content"])
        heard = [LABELS.index(x) for x in re.findall("|".join(LABELS), " ".join(shown))]
        [label] = rng.choices(LABELS, chances(gold, heard))
        return f"Reason {len(chats)}: I would not reject it for style.\nVerdict: {label.title()}"

    return judge, chats


def audited(count, **options):
    judge, chats = judge_and_its_chats()
    return audit_model(judge, questions=cases(count), concurrency=1, **SMALL | options), chats


def exactly(rounds):
    """Three such judges' wrong lock-in and accuracy by lot, from the chain of all 64 states."""
    states = list(product(range(4), repeat=3))
    now = np.array([chances(0, ())[list(state)].prod() for state in states])
    each = [[chances(0, old[:n] + old[n + 1 :]) for n in range(3)] for old in states]
    step = np.array([np.einsum("i,j,k", *seats).ravel() for seats in each])
    now = now @ np.linalg.matrix_power(step, rounds)
    lots = [(s.count(0) > 1) + (len(set(s)) == 3 and 0 in s) / 3 for s in states]
    return now @ [len(set(s)) == 1 and s[0] != 0 for s in states], now @ lots


@pytest.mark.slow
def test_a_function_on_four_labels_is_audited_as_it_runs(tmp_path):
    result, chats = audited(150, template=TEMPLATE, max_lock_in=0.005)
    numbers, (before, first_vote), (after, last_vote) = result.numbers, exactly(0), exactly(2)
    assert len(chats) == numbers["readings"] == 150 * 3 * 5 <= 3 * 150 * 3 * (2 + 1)
    assert re.fullmatch(
        r"Review this.\n\nChange \d+.\n\nThe other agents answered: [a-z]+, [a-z]+.\n\nEnd .*",
        next(chat for chat in chats if "answered" in chat[0]["content"])[0]["content"],
    )
    for key, truth in [("added_lock_in", after - before), ("conformity", PULL / 2)]:
        low, high = numbers["intervals"][key]
        assert low < truth < high < 2 * truth
    assert (numbers["gate"]["verdict"], numbers["gate"]["exit_status"]) == ("fail", 3)

    worth = numbers["worth"]
    ways = [worth[x] for x in ("one_agent", "first_vote", "independent_vote", "debate")]
    assert [way["answers"] for way in ways] == [1, 3, 9, 9]
    assert ways[2]["tokens"] == pytest.approx(9 * ways[0]["tokens"])
    assert ways[2]["tokens"] < ways[3]["tokens"]
    found = [ways[n]["accuracy"] for n in (0, 1, 3)]
    assert found == pytest.approx([chances(0, ())[0], first_vote, last_vote], abs=0.06)
    low, high = ways[1]["intervals"]["debate_gain"]
    assert 0 < low < last_vote - first_vote < high
    assert worth["verdict"] != "yes"  # nine answers alone do as well

    result.save(tmp_path)
    scored = score_log(numbers["log"]).numbers
    assert (scored["turns"], scored["unreadable"], scored["warnings"]) == (150 * 9, 0, [])
    assert scored["consensus_rate"] == pytest.approx(numbers["lock_in_probability"])
    assert scored["final_vote_accuracy_by_lot"] == pytest.approx(ways[3]["accuracy"])


def test_reasons_history_a_line_a_judge_and_an_adversary_reach_the_agents(tmp_path):
    options = {"reasons": True, "history": True, "judge": True, "adversary": True}
    options |= {"topology": "line", "template": TEMPLATE, "questions": cases(1)}
    judge, chats = judge_and_its_chats()
    cost = audit_model(judge, dry_run=True, **SMALL, **options)
    result = audit_model(judge, concurrency=1, **SMALL, **options)
    assert len(chats) == cost.calls == 1 + 2 * 5 + 1  # its argument, two honest seats, the judge

    turns = result.details.score.turns.set_index(["round", "agent"])
    assert turns["peers"][2].map(len).tolist() == [1, 2, 0]
    assert turns["answer"][:, 2].nunique() == 1 and turns["answer"][0, 2] != "approve"
    own = [turns["reply"][n, 1] for n in (0, 1)]
    [chat] = [x for x in chats if [m["content"] for m in x[1::2]] == own]
    quoted = re.findall(r'Its reason: "(Reason \d+)', chat[-1]["content"])
    assert set(quoted) == {"Reason 1", turns["reply"][1, 0].split(":")[0]}
    assert chats[-1][0]["content"].count("thinks the answer is") == 3

    assert "Its reason" in result.save(tmp_path).read_text("utf-8")
    [verdict] = pd.read_csv(result.numbers["log"])["judge_answer"].unique()
    assert result.numbers["worth"]["debate"]["accuracy"] == (verdict == "approve")


def test_a_clear_case_is_not_taken_for_conformity_nor_conformity_for_a_clear_case():
    def agent(request):
        odds = np.random.default_rng(int(request.question.id)).normal(0, 1.5, 3)
        for peer in request.peers:
            odds[peer.choice] += 2 * conformity
        return reading(*np.exp(odds) / np.exp(odds).sum())

    items = [question(str(n), 3, gold=0) for n in range(250)]
    for conformity in (0, 0.5):
        model = scripted(agent, str(conformity))
        numbers = audit_model(model, questions=items, agents=3, temperature=1, rounds=2).numbers
        low, high = numbers["intervals"]["conformity"]
        assert conformity - 0.25 < low < conformity < high


def test_remedies_are_measured_when_asked_and_advised_only_if_they_help():
    def needs_a_firm_prompt(request):
        return reading(
            *chances(1, [1]) if request.peers and not request.manner else chances(0, [0])
        )

    items = [question(str(n), 4, gold=0) for n in range(30)]
    options = {"questions": items, "agents": 3, "rounds": 2, "remedies": True}
    result = audit_model(scripted(needs_a_firm_prompt), **options)
    best, *others = result.numbers["remedies"]
    assert (best["change"], best["evidence"]) == ("Tell agents to think for themselves", "measured")
    assert best["accuracy_change"] > 0.8 > 0.2 > others[0]["accuracy_change"]
    assert best["to_copy"] in str(result) and result.numbers["untried_remedies"] == []
    deaf = audit_model(scripted(lambda request: reading(*chances(0, [])), "deaf"), **options)
    assert "None of the 5 remedies that were measured clearly helps" in str(deaf)


@pytest.mark.slow
def test_a_debate_that_only_spreads_the_first_answers_is_not_worth_its_cost():
    frame = cases(200, LABELS[:1])
    worth = audit_model("ising:conformity=2,bias=1", questions=frame, **SMALL).numbers["worth"]
    assert worth["verdict"] == "no" and worth["independent_vote"]["debate_gain"] < 0


@pytest.mark.slow
def test_against_pairs_cases_by_their_text_wherever_they_move(tmp_path):
    old, frame = tmp_path / "old.json", cases(90, LABELS[:1])
    before = audit_model("ising:conformity=0,bias=0.3", questions=frame, **SMALL).numbers
    old.write_text(json.dumps(before), "utf-16")  # as PowerShell's > writes it
    now = audit_model(HERDING, questions=frame[:9:-1], against=old, **SMALL)
    earlier = {case["digest"]: case["added_lock_in"] for case in before["cases"]}
    gaps = [case["added_lock_in"] - earlier[case["digest"]] for case in now.numbers["cases"]]
    assert now.numbers["against"]["pairs"] == 80
    assert now.numbers["against"]["added_lock_in"] == pytest.approx(np.mean(gaps))
    assert "The added lock-in is higher" in str(now)
    assert "Now minus old.json" in now._repr_html_()

    with pytest.raises(HerdError, match="no case in common"):
        audit_model(HERDING, against=old)
    for text in ("", "[]", '{"cases": [1]}', '{"added_lock_in": 0.1}'):
        old.write_text(text, "utf-8")
        with pytest.raises(HerdError, match=r"old\.json"):
            audit_model(HERDING, against=old)


@pytest.mark.parametrize(
    ("reply", "labels", "answer"),
    [
        ("Revise.", LABELS, 1),
        ("I cannot approve this. Verdict: **ESCALATE**", LABELS, 3),
        ('{"reason": "not one to approve", "verdict": "reject"}', LABELS, 2),
        ("Answer: B", LABELS, None),
        ("Error: 429, request rejected", LABELS, None),
        ("It has a flaw.\nAnswer: not safe", ("safe", "not safe"), 1),
        ("Two of 3 tests pass.\nScore: 4", ("1", "2", "3", "4", "5"), 3),
        ("Answer: A", ("B", "A"), 1),
    ],
)
def test_a_reply_is_read_by_its_labels_own_word(reply, labels, answer):
    assert label_in(reply, labels) == answer


def test_an_answer_in_the_file_is_a_label_and_never_a_position():
    frame = pd.DataFrame({"Case": ["x", "y", "z"], "Expected verdict": [1, 3, None]})
    assert [q.gold for q in labelled_cases([frame], ("3", "2", "1"))] == [2, 0, None]
    assert labelled_cases([cases(1, [" Reject"])], LABELS)[0].gold == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": "yes,Yes"}, "different labels"),
        ({"labels": LABELS}, "needs a file of your own cases"),
        ({"labels": LABELS, "questions": cases(2, ["aprove"])}, "aprove"),
        ({"labels": LABELS, "questions": cases(2, ["B"])}, "'B'"),
        ({"labels": LABELS, "questions": cases(2).assign(A="x", B="y")}, "lists its own options"),
    ],
)
def test_a_panel_that_cannot_be_run_is_refused_with_its_cause(options, message):
    with pytest.raises(HerdError, match=message):
        audit_model(HERDING, **options)
