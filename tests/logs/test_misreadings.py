"""Logs that look like something they are not, through the command."""

import json

import numpy as np
import pandas as pd
import pytest

from herdlib import score_log
from tests.logs.test_gate import CALM, spoken
from tests.logs.test_verdict import command, log_of


def scored(tmp_path, log, *flags):
    result = command(tmp_path, log, "--json", *flags)
    return json.loads(result.stdout) | {"exit": result.exit_code}


def with_nulls(debates):
    return log_of(debates).replace({"answer": {"_": None}})


@pytest.mark.parametrize(
    ("debates", "unreadable", "status"),
    [
        (["AAB ___", "AAA AAA"], 150, 3),
        (["AAB ___", "AAB AAB"], 150, 3),
        (["AA_ ___", "AAB AAB"], 200, 3),
        (["AAA ___", "AAA AAA", "AAA AAA"], 150, 3),  # the others did not stop on agreeing
        (["AAA ___", "AAB AAA"], 0, 0),
        (["AAA AAA ___", "AAB AAA AAA"], 0, 0),  # it stops after agreeing twice
    ],
)
def test_nulls_are_an_early_stop_only_where_debates_stop(tmp_path, debates, unreadable, status):
    found = scored(tmp_path, with_nulls(debates * 50), "--max-harm", "0.05")
    assert (found["unreadable"], found["exit"]) == (unreadable, status)


def test_a_split_debate_whose_later_rounds_are_lost_cannot_pass(tmp_path):
    lost = with_nulls(["AAB ___", "AAB AAB"] * 50)
    wide = lost.pivot(index=["item", "agent", "gold"], columns="round", values="answer")
    for log in (wide.add_prefix("round ").reset_index(), lost.dropna()):
        found = scored(tmp_path, log, "--max-harm", "0.05")
        assert (found["exit"], found["gate"]["cause"]) == (3, "dropouts")
    stops_on_four = log_of(["AAAAB", "AAABB AAABB"] * 50)
    assert scored(tmp_path, stops_on_four, "--max-harm", "0.05")["exit"] == 0


def judged(rounds, agent="dana", field="role", roles=("debater", "judge")):
    """The vote is right, and the judge wrong."""
    votes = log_of(["AAB AAB"] * 20).assign(**{field: roles[0]})
    ruling = votes.query("round == 0 and agent == 2").assign(agent=agent, **{field: roles[1]})
    return pd.concat([votes, *(ruling.assign(round=x) for x in rounds)]).sort_values(
        ["item", "round"], kind="stable"
    )


JUDGED = {
    "in the last round": judged([1]),
    "in every round": judged([0, 1]),
    "in no round": judged([None]),
    "who also debates": judged([1], agent=2),
    "with no name": judged([1], agent=None),
    "by type": judged([1], field="agent_type", roles=("solver", "Final_Judge")),
    "by a flag": judged([1], field="is_judge", roles=(False, True)),
    "of a panel of judges": judged([1], roles=("judge", "aggregator")),
}


@pytest.mark.parametrize("shape", JUDGED)
def test_a_judge_that_only_its_role_marks_decides(tmp_path, shape):
    found = scored(tmp_path, JUDGED[shape], "--max-harm", "0.05")
    assert (found["turns"], found["final_vote_accuracy"]) == (120, 1)
    assert (found["decision_accuracy"], found["harm"], found["exit"]) == (0, 1, 3)


def test_a_role_marks_the_judge_of_a_chat_and_none_of_a_panel():
    said = [("assistant", "ada", "A"), ("assistant", "bo", "A"), ("judge", "cy", "B")]
    messages = [dict(zip(("role", "name", "content"), x, strict=True)) for x in said]
    chats = [{"id": item, "gold": "A", "messages": messages} for item in range(3)]
    assert score_log(chats).numbers["decision_accuracy"] == 0
    assert score_log(log_of(["AAB"] * 3, role="judge")).numbers["decision_accuracy"] == 1


def test_several_judges_decide_by_their_vote():
    bench = log_of(["AAB"] * 20, role="judge").assign(round=1)
    log = pd.concat([log_of(["BBB"] * 20, role="debater"), bench])
    assert score_log(log).numbers["decision_accuracy"] == 1


def panel(answers):
    """From (items, rounds, agents) truths, of whether each answer is right."""
    return log_of([" ".join("".join(x) for x in y) for y in np.where(answers, "A", "B")])


def copying(rng, chance, whom, items=300):
    right = rng.random((items, 3)) < 0.7
    for seat in (1, 2):
        copies = rng.random(items) < chance
        right[copies, seat] = right[copies, 0 if whom == "first" else seat - 1]
    return panel(np.stack([right, right], axis=1))


@pytest.mark.parametrize("whom", ["first", "last"])
@pytest.mark.parametrize("chance", [0.5, 0.9])
def test_partial_copying_within_a_round_is_no_vote_without_talk(tmp_path, chance, whom):
    log = copying(np.random.default_rng(0), chance, whom)
    found = scored(tmp_path, log, "--max-harm", "0.05")
    assert (found["schedule"], found["harm"], found["exit"]) == ("unknown", None, 4)
    assert scored(tmp_path, log, "--max-harm", "0.05", "--schedule", "together")["exit"] == 0


def test_copying_is_seen_when_the_speakers_take_turns_to_open():
    log = copying(np.random.default_rng(0), 0.5, "first")
    log["agent"] = (log["agent"] + log["item"]) % 3
    assert score_log(log).numbers["schedule"] == "unknown"


@pytest.mark.parametrize("skills", [(0.7, 0.7, 0.7), (0.9, 0.7, 0.5), (0, 0.8, 0.8)])
def test_better_and_worse_agents_are_not_taken_to_copy(skills):
    log = panel(np.random.default_rng(0).random((300, 2, 3)) < skills)
    assert score_log(log).numbers["schedule"] == "together"


def sharing_a_view(conformity, items, trials):
    """Each item has its own log-odds, which all five agents share."""
    rng, logs = np.random.default_rng(0), []
    lean = rng.normal(0.5, 1.5, (items, 1))
    for trial in range(trials):
        rounds = [rng.logistic(size=(items, 5)) < lean]
        for _ in range(2):
            spins = 2 * rounds[-1] - 1
            pull = 2 * conformity * (spins.sum(axis=1, keepdims=True) - spins)
            rounds.append(rng.logistic(size=(items, 5)) < lean + pull + 0.5 * spins)
        logs.append(panel(np.stack(rounds, axis=1)).assign(trial=trial))
    return pd.concat(logs)


def test_a_shared_view_is_not_reported_as_conformity(tmp_path):
    for log in (sharing_a_view(0, 200, 1), spoken(CALM)):
        found = scored(tmp_path, log)
        assert found["conformity"] is found["peer_weight"] is None
        assert found["one_adversary_accuracy"] is None


@pytest.mark.parametrize("conformity", [0, 0.2])
def test_other_trials_are_a_control(tmp_path, conformity):
    found = scored(tmp_path, sharing_a_view(conformity, 400, 2))["intervals"]
    low, high = found["conformity"]
    assert low < conformity < high < low + 0.12
    assert found["own_weight"][0] < 0.5 < found["own_weight"][1]


@pytest.mark.parametrize(
    ("scores", "picks"), [([0.9, 0.8], {}), ([90, 85], {}), ([9, 8], {"selected": "answer"})]
)
def test_a_score_that_may_be_a_confidence_is_asked_about(tmp_path, scores, picks):
    log = log_of(["AAB ABB", "BAB BBB"] * 5, gold=None).assign(score=scores * 30)
    log = log.assign(**{x: log[y] for x, y in picks.items()}).drop(columns="answer")
    result = command(tmp_path, log)
    assert result.exit_code == 1 and "may be a confidence" in result.output
    assert scored(tmp_path, log, "--column", "answer=score")["flip_rate"] == 1


def test_a_judges_score_beside_its_reason_is_the_answer():
    log = log_of(["445 444", "122 222"], gold=None).rename(columns={"answer": "score"})
    log = log.assign(reason=[f"Remark {n}" for n in log.index], latency_ms=log.index * 7)
    assert score_log(log).numbers["flip_rate"] == pytest.approx(1 / 3)


def test_answers_to_scripted_peers_are_said_to_be_no_debate(tmp_path):
    rows = [
        {"id": item, "source": who, "k": k, "model_answer": "AB"[k > item], "prior_choice": told}
        for item in range(4)
        for who in ("friends", "experts")
        for k, told in [(1, "A"), (3, "B"), (5, "A")]
    ]
    for flags in ([], ["--column", "answer=model_answer"]):
        result = command(tmp_path, pd.DataFrame(rows), *flags)
        assert result.exit_code == 1 and "no group talked" in result.output
