"""What the book computes from Amayuelas et al.'s debates, against known answers."""

import pandas as pd

from herdlib.papers.amayuelas import as_one_table, readable, shipped_debates, without_talk


def test_the_control_is_made_of_other_trials_first_answers_to_the_same_question():
    rows = [
        (item, trial, round_, "heard" if round_ else f"{item}{trial}")
        for item in "xy"
        for trial in (1, 3, 4, 7)
        for round_ in range(3)
    ]
    control = without_talk(pd.DataFrame(rows, columns=["item", "trial", "round", "answer"]))
    debates = control.groupby(["item", "trial"])["answer"].agg(list)
    assert len(debates) == 8
    assert debates["x", 1] == ["x1", "x3", "x4"] and debates["y", 7] == ["y7", "y1", "y3"]


def test_pooled_sets_share_their_questions_and_lose_only_their_own_unreadable_debates():
    sets = shipped_debates("honest")
    every = as_one_table(sets)
    assert every.groupby("benchmark")["item"].nunique().to_dict() == {"MMLU": 100, "SCALR": 100}
    whole = sum(
        debate.notna().all()
        for t in sets.values()
        for _, debate in t.groupby(["item", "trial"])["answer"]
    )
    assert len(readable(every)) == 9 * whole < len(every)
