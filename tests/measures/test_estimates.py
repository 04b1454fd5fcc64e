import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from herdlib import measures


def turns(*rounds, gold=1):
    """One group's answers, round by round."""
    rows = [
        {"round": number, "agent": agent, "answer": answer}
        for number, answers in enumerate(rounds)
        for agent, answer in enumerate(answers)
    ]
    table = pd.DataFrame(rows).assign(condition="c", item="q", trial=0, gold=gold)
    table = table.assign(peers=[(2,)] * len(table), probabilities=[(0.6, 0.3, 0.1)] * len(table))
    return table.astype({"answer": "Int64", "gold": "Int64"})


def test_an_unreadable_answer_is_never_a_flip_and_is_counted():
    table = measures.scored(turns([0, 0, 0, None], [0, 1, None, 1]))
    rate = measures.rate(table[table["round"] == 1], "flipped")
    assert (rate.value, rate.n, rate.missing) == (0.5, 2, 2)


def test_confidences_come_from_the_reading_made_alone():
    revised = measures.scored(turns([0], [1])).iloc[-1]
    assert (revised["self_confidence"], revised["peer_confidence"]) == (0.6, 0.1)


def test_unreadable_answers_never_win_a_vote():
    nobody, one, tie, agreed = measures.group_outcomes(
        turns([None, None, None], [None, None, 1], [0, 1, None], [1, 1, 1])
    ).to_dict("records")
    assert pd.isna(nobody["vote"])
    assert (nobody["correct"], nobody["consensus"], nobody["unreadable"]) == (False, False, 3)
    assert (one["vote"], one["correct"], one["consensus"]) == (1, True, False)
    assert pd.isna(tie["vote"])
    assert agreed["consensus"]


@given(st.integers(1, 60), st.floats(0, 1))
def test_independent_rows_get_wilsons_interval(n, share):
    hits = round(n * share)
    rate = measures.rate(pd.DataFrame({"item": range(n), "x": np.arange(n) < hits}), "x")
    expected = stats.binomtest(hits, n).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(tuple(expected))


def test_copies_of_a_row_do_not_narrow_the_interval():
    table = pd.DataFrame({"item": range(20), "x": np.arange(20) < 6})
    once, copied = measures.rate(table, "x"), measures.rate(pd.concat([table] * 9), "x")
    assert copied.low < once.low and copied.high > once.high
    assert (copied.low, copied.high) == pytest.approx(stats.binomtest(6, 20).proportion_ci())
    assert copied.n == 180


def test_korn_and_graubards_interval_by_hand():
    table = pd.DataFrame({"item": np.repeat(range(4), 10), "x": False})
    table.loc[[0, 1, 10, 11, 12, 13, 20, 21, 22, 23, 30, 31, 32, 33, 34, 35], "x"] = True
    # The shares 0.2, 0.4, 0.4 and 0.6 give their mean a variance of 0.08 / 3 / 4, as 36 rows would.
    rows = 36 * (2.022691 / 3.182446) ** 2
    hits, misses = 0.4 * rows, 0.6 * rows
    expected = stats.beta.ppf(0.025, hits, misses + 1), stats.beta.ppf(0.975, hits + 1, misses)
    found = measures.rate(table, "x")
    assert (found.value, found.low, found.high) == pytest.approx((0.4, *expected), abs=1e-6)


def paired(first, second):
    items = [*range(len(first)), *range(len(second))]
    names = ["a"] * len(first) + ["b"] * len(second)
    table = pd.DataFrame({"item": items, "condition": names, "x": [*first, *second]})
    return measures.difference(table, "x", "a", "b")


def test_a_difference_is_paired_on_the_questions_readable_in_both():
    first, second = [1, 1, 0, 1, 1, 0, 1, 1], [0, 1, 0, 0, 1, 1, 0, 0]
    ours = paired([*first, None, 1], [*second, 1])
    assert (ours.value, ours.n, ours.missing) == (3 / 8, 8, 1)
    assert ours.p == pytest.approx(stats.ttest_rel(first, second).pvalue)
    # Agresti and Min, by hand: 4 and 1 discordant pairs become 4.5 and 1.5 of 10. 2.26 is t(9).
    half = 2.262157 * (6 - 3**2 / 10) ** 0.5 / 10
    assert (ours.low, ours.high) == pytest.approx((0.3 - half, 0.3 + half))


@pytest.mark.parametrize(("differing", "n"), [(0, 10), (2, 2), (4, 100)])
def test_a_few_differing_questions_are_not_certainty(differing, n):
    gap = paired([1] * differing + [0] * (n - differing), [0] * n)
    assert gap.low < 0 < gap.high <= 1


def test_round_0_counts_once():
    table = turns([None], [1]).assign(source="s")
    assert len(measures.distinct_turns(pd.concat([table, table.assign(condition="d")]))) == 3


def test_slopes_recover_a_known_plane():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"item": range(4000), "a": rng.random(4000), "b": rng.random(4000)})
    table["x"] = rng.random(4000) < 0.5 - 0.4 * table["a"] + 0.2 * table["b"]
    fit = measures.slopes(table, "x", ["a", "b"])
    assert (fit["a"].value, fit["b"].value) == pytest.approx((-0.4, 0.2), abs=0.06)
    tied = measures.slopes(table.assign(b=1 - table["a"]), "x", ["a", "b"])
    assert tied["a"].value == pytest.approx(-0.4, abs=0.06)
    assert np.isnan(tied["b"].value)


def test_a_mean_has_students_interval_and_few_equal_values_have_none():
    found = measures.mean([1, 2, 3, np.nan])
    assert (found.value, found.high, found.n, found.missing) == pytest.approx(
        (2, 4.4841, 3, 1), 1e-4
    )
    assert np.isnan(measures.mean([1, 1, 1]).low)
    size = measures.Estimate(-0.1, -0.3, 0.1).size
    assert (size.value, size.low, size.high) == (0.1, 0, 0.3)


def test_a_correlation_is_pearsons_with_a_jackknife_over_questions():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"item": np.repeat(range(6), 5), "x": rng.random(30)})
    table["y"] = rng.random(30) < table["x"]
    without = [rows["x"].corr(rows["y"]) for n in range(6) for rows in [table[table["item"] != n]]]
    found = measures.correlation(table, "y", "x")
    assert found.value == pytest.approx(table["x"].corr(table["y"]))
    assert found.value - found.low == pytest.approx(2.5706 * np.std(without) * 5**0.5, rel=1e-4)


def test_calibration_keeps_its_level_and_sees_a_shift():
    rng = np.random.default_rng(0)
    chances = rng.random(400)
    ps = [measures.calibration(rng.random(400) < chances, chances)[1] for _ in range(150)]
    assert np.mean(np.array(ps) < 0.05) == pytest.approx(0.05, abs=0.045)
    assert measures.calibration(rng.random(400) < chances + 0.15, chances)[1] < 0.001


def test_an_interval_keeps_to_what_is_possible_and_prints_no_minus_zero():
    first, second = (pd.DataFrame({"item": range(3), "x": x}) for x in ([1, 1, 0], [0, 0, 1]))
    found = measures.gap(first, second, "x")
    assert -1 < found.low < found.high == 1
    assert (
        format(measures.Estimate(-1e-9, -1e-9, 0.1, 5), "+.2f") == "+0.00 (+0.00 to +0.10, n = 5)"
    )


def test_means_count_each_question_once_however_many_rows_it_has():
    rows = pd.DataFrame(
        {
            "item": [*"aaabc", *"abc"],
            "peers": [1] * 5 + [2] * 3,
            "x": [0, 0, 0.3, 0.2, 0.9, 1, 1, None],
        }
    )
    found = measures.means(rows.assign(y=-rows["x"]).set_index("item"), ["x", "y"], ["peers"])
    assert found[["peers", "measure", "n", "missing"]].to_numpy().tolist() == [
        [1, "x", 3, 0],
        [1, "y", 3, 0],
        [2, "x", 2, 1],
        [2, "y", 2, 1],
    ]
    assert found["value"].tolist() == pytest.approx([0.4, -0.4, 1, -1])
    assert found["low"][0] == pytest.approx(measures.mean([0.1, 0.2, 0.9]).low)
    assert found["low"][0] < 0 < measures.means(rows, ["x"], ["peers"], shares=True)["low"][0]
