"""The class game, played by synthetic students whose conformity is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from herdlib import score_log

OPTIONS = [("Danube", "Zambezi"), ("Tea", "Coffee"), ("Cats", "Dogs"), ("Left", "Right")]


def play(coupling, students, questions=1, rounds=4, seed=0, name="s"):
    draws, rows = np.random.default_rng(seed), []
    for item, options in enumerate(OPTIONS[:questions]):
        bias, opinions = draws.normal(0, 0.5), np.zeros(students)
        for round_ in range(1, rounds + 1):
            pull = 2 * coupling * (opinions.sum() - opinions) / (students - 1)
            opinions = np.where(draws.random(students) < expit(pull + bias + opinions), 1, -1)
            rows += [
                (f"Q{item}", round_, f"{name}{n}", options[x < 0])
                for n, x in enumerate(opinions.tolist())
            ]
    return pd.DataFrame(rows, columns=["Question", "Round", "Nickname", "Answer"])


def test_the_tally_is_there_after_the_first_round_and_comes_before_the_answer():
    answers = ["Danube"] * 4 + ["danube", "Zambezi", "Zambezi", "?"]
    sheet = pd.DataFrame({"Nickname": list("abcdefgh"), "Round 1": answers, "Round 2": ""})
    result = score_log(sheet.assign(gold="Danube"))
    assert "Round 1: Danube 5, Zambezi 2, (unreadable) 1." in str(result)
    html = result._repr_html_()
    assert re.findall(r"<span>(\w+)</span><b>(\d)", html) == [("Danube", "5"), ("Zambezi", "2")]
    assert html.index("<span>Zambezi") < html.index("are right")


def test_the_latest_round_of_the_question_in_play_is_on_top():
    sheet = play(1, 12, questions=2).query("Question == 'Q0' or Round <= 2")
    html = re.sub("<details.*?</details>", "", score_log(sheet)._repr_html_(), flags=re.DOTALL)
    assert re.findall(r">Round (\d) \((Q\d)\)<", html) == [("2", "Q1"), ("4", "Q0")]


@pytest.mark.parametrize(("coupling", "side"), [(0, "below"), (2, "above")])
def test_the_class_is_placed_on_its_side_of_the_threshold(coupling, side):
    result = score_log(play(coupling, 300, questions=4))
    low, high = result.numbers["intervals"]["conformity_times_peers"]
    assert low < coupling < high and f"which is {side} the threshold" in str(result)
    html = result._repr_html_()
    rows = dict(re.findall(r'"row">([^<]+)</th>.*?<td>(-?[\d.]+)</td>', html, flags=re.DOTALL)[:7])
    assert float(rows.pop("This class")) == pytest.approx((low + high) / 2, abs=0.05)
    assert len(rows) == 6 and (rows["Claude 3.5 Sonnet"], rows["GPT-3.5 Turbo"]) == ("9.1", "0.2")


def test_the_screen_opens_on_what_most_of_the_latest_answers_belong_to():
    sheet = play(1, 20, questions=2).query("Question == 'Q0' or Round <= 2")
    sheet = sheet.sort_values("Question", ascending=False, kind="stable")  # Q1 was given up
    sheet.iloc[-1, 1] = 5
    times = pd.date_range("2026-03-04 09:00", periods=len(sheet), freq="5s")
    result = score_log(sheet.assign(Timestamp=times))
    assert re.search(r">Round (\d) \((Q\d)\)<", result._repr_html_()).groups() == ("4", "Q0")
    assert "Round 5" not in str(result) and "Set aside" in str(result)


def test_a_class_that_all_falls_into_line_is_above_the_threshold():
    sheets = [
        pd.DataFrame({"item": x, "name": range(30), "round 1": [x] * 20 + [y] * 10})
        for x, y in OPTIONS[:3]
    ]
    sheet = pd.concat(sheets).assign(**{f"round {n}": lambda rows: rows["item"] for n in (2, 3)})
    low, high = score_log(sheet).numbers["intervals"]["conformity_times_peers"]
    assert 1 < low < high < 10


def test_one_questions_options_are_no_choices_in_another():
    low, high = score_log(play(0, 300, questions=4)).numbers["intervals"]["conformity"]
    assert 299 * low < 0 < 299 * high


def test_the_halves_of_the_room_are_compared_by_student():
    def half(name, movers):
        second = ["Danube"] * (8 + movers) + ["Zambezi"] * (12 - movers)
        first = ["Danube"] * 8 + ["Zambezi"] * 12
        names = [f"{name} {n}" for n in range(20)]
        return pd.DataFrame({"name": names, "condition": name, "round 1": first, "round 2": second})

    result = score_log(pd.concat([half("tally", 12), half("unseen control", 1)]))
    found = result.numbers["conditions"]["tally"]["difference"]
    low, high = found["intervals"]["flip_rate"]
    assert (found["unit"], found["pairs"], found["flip_rate"]) == ("agent", 0, pytest.approx(0.55))
    assert 0.15 < low < high < 0.85
    assert found["intervals"]["consensus_rate"] == [None, None]
