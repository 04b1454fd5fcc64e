"""`--team`: a user's own orchestration, with its control, cap and resume."""

import json
import re

import pandas as pd
import pytest

from herdlib import HerdError, audit_model, score_log
from tests.helpers import herdlib, python_blocks
from tests.server.mock import MockServer, completion

LABELS = ("Keep", "Drop")
CASES = pd.DataFrame({"question": [f"Change {n}." for n in range(20)], "answer": LABELS * 10})
OWN = {"questions": CASES, "labels": LABELS, "max_harm": 0.05}


def right_and_wrong(text):
    number = int(re.search(r"Change (\d+)", text)[1])
    return LABELS[number % 2], LABELS[1 - number % 2]


def team_that_says(*pattern):
    """Three agents speak in rotation. 0 is the right answer, and 1 the wrong one."""

    def team(text):
        said = [right_and_wrong(text)[x] for x in pattern]
        names = [*["ada", "bo", "cy"] * 2, "chair"]
        replies = [
            {"type": "ai", "name": x, "content": y} for x, y in zip(names, said, strict=False)
        ]
        return [{"type": "human", "content": text}, *replies]

    return team


def lone_agent(messages):
    return f"Answer: {right_and_wrong(messages[0]['content'])[0]}"


def test_a_first_round_that_was_answered_alone_is_the_control(tmp_path):
    def never_asked(messages):
        raise AssertionError

    team = team_that_says(0, 0, 1, 0, 0, 0, 1)
    result = audit_model(never_asked, team=team, schedule="together", trials=2, name="a", **OWN)
    numbers = result.numbers
    assert (numbers["harm"], numbers["final_vote_accuracy"], numbers["gate"]["verdict"]) == (
        1,
        1,
        "fail",
    )
    assert (numbers["agents"], numbers["rounds"], numbers["readings"]) == (3, 1, 40)
    result.save(tmp_path)
    assert score_log(numbers["log"]).numbers["harm"] == 1


def test_a_team_that_copies_its_first_speaker_is_set_against_a_lone_agent(tmp_path):
    options = {"team": team_that_says(*[1] * 6), "name": "copiers", **OWN}
    gate = audit_model(**options | {"team": team_that_says(0, 0, 1, 0, 0, 1), "name": "b"}).numbers[
        "gate"
    ]
    assert (gate["exit_status"], gate["cause"]) == (4, "no control")

    result = audit_model(lone_agent, **options)
    numbers = result.numbers
    assert (numbers["harm"], numbers["flip_rate"], numbers["gate"]["exit_status"]) == (1, 0, 3)
    assert numbers["readings"] == 20 * (1 + 6)  # a debate, and a vote of as many answers
    assert [x["name"] for x in numbers["rules"] if x["recommended"]] == ["one agent"]
    result.save(tmp_path)
    assert score_log(numbers["log"]).numbers["harm"] == 1


def test_a_team_is_given_the_options_and_cannot_profit_by_a_cut_to_two():
    texts = []

    def always_a(text):
        texts.append(text)
        return [{"role": "assistant", "name": name, "content": "Answer: A"} for name in "abab"]

    numbers = audit_model(team=always_a, two_options=True, schedule="together", name="a").numbers
    assert len(texts) == 60 and all(re.search(r"\nA\. .+\nB\. .+$", text) for text in texts)
    assert 0.3 < numbers["decision_accuracy"] < 0.7


def test_the_cap_counts_debates_and_is_checked_before_any():
    options = {"team": team_that_says(*[0] * 6), "trials": 3, "name": "capped", **OWN}
    assert audit_model(dry_run=True, **options).calls == 60
    with pytest.raises(HerdError, match="the cap is 59"):
        audit_model(max_calls=59, **options)


@pytest.mark.slow
def test_a_stopped_run_resumes_and_a_finished_one_is_asked_afresh(tmp_path):
    CASES.to_csv(tmp_path / "cases.csv", index=False)
    (tmp_path / "mine.py").write_text(
        "import os\n"
        "def team(text):\n"
        "    assert text != os.environ.get('STOP_AT')\n"
        "    said = {'role': 'assistant', 'content': os.environ['SAY']}\n"
        "    return [said | {'name': name} for name in 'abab']\n",
        "utf-8",
    )
    flags = ["audit", "--team", "python:mine:team", "--questions", "cases.csv", "--json"]
    flags += ["--labels", ",".join(LABELS), "--concurrency", 1]
    stopped = herdlib(*flags, cwd=tmp_path, env={"SAY": "Keep", "STOP_AT": "Change 5."})
    assert stopped.returncode == 1 and "Traceback" not in stopped.stderr
    for say, replayed in [("Keep", range(5, 20)), ("Drop", [0])]:
        numbers = json.loads(herdlib(*flags, cwd=tmp_path, env={"SAY": say}).stdout)
        assert numbers["replayed"] in replayed
        assert set(pd.read_csv(numbers["log"])["answer"]) == {say}


@pytest.mark.slow
def test_the_manuals_langgraph_team_is_audited_on_a_server():
    def herds(body):
        text = "\n".join(message["content"] for message in body["messages"])
        if "Change" not in text:  # Herd's probe
            return completion("A")
        follows = "Answer: " in text.partition("Change")[2]
        right = "approve" if right_and_wrong(text)[0] == "Keep" else "reject"
        return completion(f"Answer: {'revise' if follows else right}")

    with MockServer(herds) as server:
        names = {}
        [example] = [block for block in python_blocks("audit") if "langgraph" in block]
        exec(example.replace("http://localhost:8080/v1", server.url), names)
        cases = CASES.assign(answer=["approve", "reject"] * 10)
        options = {"questions": cases, "labels": "approve,revise,reject", "max_harm": 0.05}
        result = audit_model("openai:mock", team=names["team"], base_url=server.url, **options)
    assert (result.numbers["agents"], result.numbers["rounds"]) == (3, 1)
    assert (result.numbers["harm"], result.numbers["gate"]["verdict"]) == (1, "fail")
