import pandas as pd
import pytest

from herdlib import HerdError, measures
from herdlib.experiments import Condition, Debate, run
from herdlib.measures import stacked
from herdlib.models import open_model
from herdlib.sampling import Decoding
from tests.helpers import question, reading, scripted

QUESTIONS = [question(str(n), 2, gold=0) for n in range(12)]


def debate(seed=0, questions=QUESTIONS):
    model, design = open_model("ising:conformity=1"), {"agents": 4, "rounds": 2, "trials": 2}
    return run(model, questions, {"c": Debate()}, decoding=Decoding(), seed=seed, **design)


def flips(turns):
    return measures.with_changes(turns)["flipped"].sum()


@pytest.mark.parametrize(
    "name",
    [
        "with_changes",
        "scored",
        "with_majority",
        "group_outcomes",
        "pooled_vote",
        "last_round",
        "answers_alone",
        "distinct_turns",
        "at_chance",
        "fit_choice_model",
    ],
)
def test_every_measure_refuses_runs_that_were_only_concatenated(name):
    both = pd.concat(debate(seed, QUESTIONS[:1]) for seed in (0, 1))
    with pytest.raises(HerdError, match=r"condition c, item questions/0, trial 0.*stacked"):
        getattr(measures, name)(both)


def test_a_table_without_its_key_is_told_what_is_missing():
    with pytest.raises(HerdError, match="no column trial"):
        measures.with_changes(debate().drop(columns="trial"))


def test_stacked_runs_keep_their_own_flips_and_first_answers():
    first, second = debate(0), debate(1)
    repeats, compared = stacked([first, second]), stacked({"a": first, "b": second}, "model")
    assert set(repeats["condition"]) == {"c"} and set(repeats["trial"]) == {0, 1, 2, 3}
    assert set(zip(compared["condition"], compared["model"], strict=True)) == {
        ("a c", "a"),
        ("b c", "b"),
    }
    for both in (repeats, compared):
        assert flips(both) == flips(first) + flips(second)
        assert len(measures.answers_alone(both)) == 2 * 12 * 2 * 4
    assert set(stacked({"x": compared, "y": repeats})["run"]) == {"x a", "x b", "y 0", "y 1"}


def test_stacked_says_what_it_takes():
    with pytest.raises(HerdError, match="a list or a dict"):
        stacked(debate(), debate())


def test_a_written_first_answer_is_not_taken_for_a_repeat_of_a_read_one():
    model = scripted(lambda _: reading(0.6, 0.4))
    read = run(model, QUESTIONS, {"a": Condition(), "b": Condition()}, rounds=0)
    written = run(model, QUESTIONS, {"c": Condition(), "d": Condition()}, rounds=0, reply_tokens=4)
    alone = measures.answers_alone(pd.concat([read, written]))
    assert alone["condition"].value_counts().to_dict() == {"a": 12, "c": 12}
