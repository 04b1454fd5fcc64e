"""What `score_log` concludes, against answers worked out by hand."""

import json
import re
import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from herdlib import HerdError, measures, score_log
from herdlib.cli import main
from herdlib.reports.transcripts import worth_reading


def log_of(debates, gold="A", **columns):
    """A debate is its rounds with spaces between, and one letter an agent. "?" is unreadable."""
    named = debates.items() if isinstance(debates, dict) else enumerate(debates)
    rows = [
        (item, round_, agent, answer)
        for item, debate in named
        for round_, answers in enumerate(debate.split())
        for agent, answer in enumerate(answers)
    ]
    table = pd.DataFrame(rows, columns=["item", "round", "agent", "answer"])
    return table.assign(gold=gold, **columns)


def command(tmp_path, log, *flags):
    log.to_csv(tmp_path / "log.csv", index=False)
    arguments = ["score", tmp_path / "log.csv", "--out", tmp_path, *flags]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_command_prints_the_functions_numbers(tmp_path):
    log = log_of(["AAB AAA", "ABB BBB"])
    printed = json.loads(command(tmp_path, log, "--json").stdout)
    result = score_log(tmp_path / "log.csv")
    saved = result.save(tmp_path)
    assert printed == result.numbers
    assert result._repr_html_() in saved.read_text("utf-8")


def test_giving_way_at_random_is_no_gain():
    result = score_log(log_of(["AB AA", "AB BB"] * 50))
    found = result.numbers
    assert (found["vote_gain"], found["vote_gain_by_lot"]) == (0.5, 0)
    assert found["first_vote_accuracy_by_lot"] == found["final_vote_accuracy_by_lot"] == 0.5
    assert "no clear change" in str(result) and "helped" not in str(result)
    assert "the talk helped." in str(score_log(log_of(["AB AA"] * 50)))


def test_failed_calls_lead_the_summary_and_are_not_blamed_on_the_talk():
    summary = str(score_log(log_of(["AAB AAB"] * 20 + ["AAB ???"] * 20)))
    first = summary.splitlines()[0]
    assert first.startswith("60 of 240 answers (25.0%) are unreadable") and "--labels A,B" in first
    assert "hurt" not in summary and summary.count("are unreadable") == 1
    assert str(score_log(log_of(["AAB AAB"] * 20 + ["AAB ???"]))).startswith("126 answers")


def test_each_condition_has_its_own_numbers_and_a_paired_difference():
    # Items differ far more than the conditions do, so only a paired interval excludes 0.
    quiet = ["AAB AAB"] * 50 + ["BBA BBA"] * 50
    talk = log_of(["AAB BBB"] * 12 + quiet[12:], condition="a talk")
    extra = log_of({"extra": "AAA AAA"}, condition="control")
    result = score_log(
        pd.concat([talk, log_of(quiet, condition="control"), extra]), schedule="together"
    )
    found, alone = result.numbers["conditions"], score_log(talk, schedule="together").numbers
    difference = found["a talk"].pop("difference")
    assert found["a talk"] | {"conditions": {}} == alone | {"conditions": {}, "notes": []}
    assert (difference["against"], difference["pairs"]) == ("control", 100)
    assert difference["final_vote_accuracy"] == pytest.approx(-0.12)
    assert difference["flip_rate"] == pytest.approx(0.08)
    assert difference["intervals"]["final_vote_accuracy"][1] < 0
    assert found["control"]["difference"] is None


def test_a_log_against_an_earlier_one(tmp_path):
    log_of(["AAB AAA"] * 20).to_csv(tmp_path / "old.csv", index=False)
    new = log_of(["AAB BBB"] * 10 + ["AAB AAA"] * 10)
    found = json.loads(command(tmp_path, new, "--against", tmp_path / "old.csv", "--json").stdout)
    before, after = found["conditions"]["before"], found["conditions"]["after"]
    assert [x["final_vote_accuracy"] for x in (found, before, after)] == [0.5, 1, 0.5]
    assert after["difference"]["harmful_flip_rate"] == pytest.approx(1 / 3)
    assert found["warnings"] == []
    other = score_log(new.assign(gold="B"), against=tmp_path / "old.csv")
    assert "20 of 20 items have another gold" in str(other)
    renamed = score_log(new.assign(item=new["item"] + 100), against=tmp_path / "old.csv")
    assert "not paired by item" in str(renamed)


def test_each_condition_is_set_against_its_own_past():
    def both(x, y):
        return pd.concat([log_of([x] * 6, condition="x"), log_of([y] * 6, condition="y")])

    found = score_log(both("AB AA", "AB BB"), against=both("AB BB", "AB BB")).numbers["conditions"]
    assert [found[name]["difference"]["final_vote_accuracy"] for name in "xy"] == [1, 0]


@settings(max_examples=5, derandomize=True, deadline=None)
@given(st.text("AABC?", min_size=8, max_size=8).filter(lambda firsts: firsts.strip("?")))
def test_the_rival_vote_is_the_mean_of_all_draws(firsts):
    trials = [log_of([f"{firsts[n : n + 2]} BB"], trial=n) for n in range(0, 8, 2)]
    credits = []
    for drawn in combinations(firsts, 4):
        tally = Counter(x for x in drawn if x != "?")
        leaders = [x for x in tally if tally[x] == max(tally.values())]
        credits.append(1 / len(leaders) if "A" in leaders else 0)
    found = score_log(pd.concat(trials)).numbers
    assert found["independent_vote_accuracy"] == pytest.approx(sum(credits) / 70, abs=0.01)
    assert found["gain_over_independent_vote"] == pytest.approx(-found["independent_vote_accuracy"])


def test_too_few_trials_or_shuffled_options_allow_no_rival_vote():
    for debate, golds in [("AB AB AB", "AA"), ("AB AB", "AB")]:
        trials = [log_of([debate], gold, trial=n) for n, gold in enumerate(golds)]
        assert score_log(pd.concat(trials)).numbers["independent_vote_accuracy"] is None


HARMFUL = log_of(["AAAB AABB"] * 5)


def test_options_that_say_nothing_are_refused(tmp_path):
    assert "Give ROLE=NAME" in command(tmp_path, HARMFUL, "--column", "answer").output
    with pytest.raises(HerdError, match="labels are empty"):
        score_log(HARMFUL, labels=" ,")


def test_the_debates_worth_reading_come_in_order_with_their_text():
    debates = {
        "calm": "AAA AAA AAA",
        "flip": "AAB AAA AAA",
        "overturned": "ABB AAB AAA",
        "minority": "ABB BBB BBB",
        "led": "ABB AAB BBB",
        "majority": "AAB ABB ABB",
    }
    log = log_of(debates)
    log["answer"] = "<b>Thinking about " + log["item"] + " for a while.\nAnswer: " + log["answer"]
    html = score_log(log)._repr_html_()
    assert re.findall(r"Item (\w+)\.", html) == list(debates)[:0:-1]
    assert "1. A right majority was talked out" in html and "<b>Thinking" not in html
    assert html.count("&lt;b&gt;Thinking about majority") == 9


def test_the_reports_memory_does_not_grow_with_agents_times_rounds():
    n = 1500  # each agent speaks twice, so a grid of all would have 2 million cells
    rows = [(agent + later, agent, "AB"[later], "A") for agent in range(n) for later in (0, 1)]
    result = score_log(pd.DataFrame(rows, columns=["round", "agent", "answer", "gold"]))
    tracemalloc.start()
    worth_reading(result.details)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n


def test_giving_way_is_judged_by_what_was_heard():
    said = [("a", "A"), ("b", "B"), ("c", "A"), ("a", "B"), ("b", "B"), ("c", "B")]
    rows, latest = [], {}
    for place, (agent, answer) in enumerate(said):
        peers = tuple(x for other, x in latest.items() if other != agent)
        rows.append(("", "q", "", place // 3, agent, answer, None, peers))
        latest[agent] = answer
    columns = ["condition", "item", "trial", "round", "agent", "answer", "gold", "peers"]
    turns = pd.DataFrame(rows, columns=columns)
    # c was in the majority of the round before, and had been outvoted by the time it spoke.
    in_turn = measures.with_majority(turns.assign(schedule="in turn"))
    assert in_turn["gave_way"][3:].tolist() == [False, False, True]
    assert not measures.with_majority(turns)["gave_way"].any()


def test_conformity_in_turn_is_fitted_to_what_was_heard():
    draws, rows = np.random.default_rng(0), []
    for item in range(300):
        opinions = [0, 0, 0]
        for turn in range(9):
            pull = 2 * 0.6 * (sum(opinions) - opinions[turn % 3])
            opinions[turn % 3] = 1 if draws.logistic() < pull else -1
            rows.append((item, turn, turn % 3, "A" if opinions[turn % 3] > 0 else "B"))
    result = score_log(pd.DataFrame(rows, columns=["item", "turn", "agent", "answer"]))
    found = result.details.fit.conformity
    assert found.low < 0.6 < found.high and result.numbers["schedule"] == "in turn"
    by_the_round_before = result.details.turns.drop(columns="peers")
    assert measures.fit_choice_model(by_the_round_before).conformity.high < 0.6
