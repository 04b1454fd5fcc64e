"""The rule with many options, against known weights and cases worked by hand."""

import math

import numpy as np
import pandas as pd
import pytest

from herdlib import ising, score_log
from herdlib.errors import HerdError
from herdlib.ising import Weights, fit_potts, forecast_accuracy
from herdlib.measures.options import Debates

TRUTH = Weights(peer=1.2, own=0.8, lean=0.6, right=0.4)
KEYS = [f"{term}_weight" for term in Weights._fields] + ["one_adversary_accuracy"]


def debates(weights, items=150, trials=4, agents=3, options=4, rounds=2, seed=0, adversary=False):
    """Synthetic debates, written without the library's simulator. The gold is option 0."""
    rng = np.random.default_rng(seed)
    tastes = rng.normal(size=(items, 1, 1, options)) + np.eye(options)[0]
    shape = (items, trials, agents, options)
    answers = [(tastes + rng.gumbel(size=shape)).argmax(-1)]
    firsts = np.eye(options)[answers[0]]
    lean = np.log(firsts.sum((1, 2), keepdims=True) - firsts + 0.5)
    if adversary:
        answers[0][..., 0] = rng.integers(1, options, (items, trials))
    for _ in range(rounds):
        own = np.eye(options)[answers[-1]]
        terms = own.sum(2, keepdims=True) - own, own, lean, np.eye(options)[0]
        scores = sum(weight * term for weight, term in zip(weights, terms, strict=True))
        answers.append((scores + rng.gumbel(size=shape)).argmax(-1))
        if adversary:
            answers[-1][..., 0] = answers[0][..., 0]
    index = pd.MultiIndex.from_product(
        map(range, (rounds + 1, items, trials, agents)), names=["round", "item", "trial", "agent"]
    )
    turns = pd.DataFrame({"answer": np.ravel(answers)}, index).reset_index()
    letters = np.array(list("ABCDEFGH"))
    return turns.assign(
        condition="",
        answer=letters[(turns["answer"] + turns["item"]) % options],
        gold=letters[turns["item"] % options],
    )


def vote_accuracy(turns):
    last = turns[turns["round"] == turns["round"].max()]
    tally = last.value_counts(["item", "trial", "gold", "answer"]).unstack(fill_value=0)
    sole = tally.eq(tally.max(axis=1), axis=0).sum(axis=1) == 1
    return (sole & (tally.idxmax(axis=1) == tally.index.get_level_values("gold"))).mean()


@pytest.mark.parametrize("seed", range(10))
def test_two_options_give_okawas_rule(seed):
    rng = np.random.default_rng(seed)
    conformity, bias, temperature = rng.uniform(0, 1), rng.normal(), rng.uniform(0.2, 2)
    peers = rng.integers(0, 6, 2)
    weights = Weights(peer=2 * conformity / temperature, lean=1 / temperature)
    up, down = ising.option_chances(weights, peers, lean=[bias, 0])
    okawa = ising.expected_opinion(
        peers[0] - peers[1], conformity=conformity, bias=bias, temperature=temperature
    )
    assert up - down == pytest.approx(okawa)


def test_a_simulation_with_two_options_gives_the_exact_consensus():
    rng, answers = np.random.default_rng(0), np.full((20_000, 5), -1)
    for _ in range(4):  # nobody has answered before round 0, so that is from the bias alone
        answers = ising.next_answers(Weights(0.4, lean=2), answers, rng, lean=np.array([0.1, 0]))
    exact = ising.exact_consensus(5, conformity=0.1, bias=0.1, temperature=0.5, rounds=3)
    assert abs(1 - 2 * answers.mean(axis=1)).mean() == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(("agents", "options"), [(3, 4), (5, 2), (4, 7)])
def test_known_weights_are_recovered(agents, options):
    fit = fit_potts(debates(TRUTH, items=400, agents=agents, options=options))
    assert fit.weights == pytest.approx(TRUTH, abs=0.15)
    assert fit.conformity.value == pytest.approx(TRUTH.peer / 2, abs=0.05)


def test_the_intervals_cover_the_truth():
    fits = [fit_potts(debates(TRUTH, items=40, seed=seed)) for seed in range(25)]
    covered = [
        fit.terms[term].low < true < fit.terms[term].high
        for fit in fits
        for term, true in TRUTH._asdict().items()
    ]
    assert np.mean(covered) >= 0.9
    assert max(fit.terms["peer"].high - fit.terms["peer"].low for fit in fits) < 0.7


def test_copies_of_a_debate_do_not_narrow_the_interval():
    turns = debates(TRUTH, items=60)
    copies = pd.concat(turns.assign(trial=turns["trial"] + 10 * copy) for copy in range(9))
    one, nine = (fit_potts(x, ("lean",)).terms["peer"] for x in (turns, copies))
    assert nine.high - nine.low == pytest.approx(one.high - one.low, rel=0.2)


def test_an_agents_own_first_answer_is_not_in_its_lean():
    turns = debates(TRUTH, items=1, trials=2).assign(gold="A")
    for own in "AB":
        turns.loc[turns["round"] == 0, "answer"] = [own, "A", "A", "A", "B", "B"]
        found = Debates.of(turns, len(turns))
        lean = found.lean(np.array([0]), found.turns["option"].to_numpy()[:1])
        assert sorted(np.exp(lean[0]))[-3:] == pytest.approx([0.5, 2.5, 3.5])


def test_stubbornness_does_not_pass_for_a_lean():
    fit = fit_potts(debates(Weights(peer=0, own=2), items=400, trials=2))
    assert fit.weights == pytest.approx(Weights(peer=0, own=2), abs=0.12)


@pytest.mark.parametrize("weights", [TRUTH, Weights(2.5, 0.3, 0.2), Weights(0, 2, 1)])
def test_the_forecast_meets_an_attack_that_it_has_not_seen(weights):
    found = forecast_accuracy(fit_potts(debates(weights, items=800)))
    attacked = vote_accuracy(debates(weights, items=800, adversary=True))
    assert found.value == pytest.approx(attacked, abs=0.03)
    assert found.low < attacked < found.high < found.low + 0.12


def test_agents_who_never_move_keep_the_vote_that_two_of_them_win():
    turns = debates(Weights(peer=0, own=50))
    turns["answer"] = turns["gold"].where(turns["agent"] > 0, "H")  # a pair is right 1 time in 3
    fit = fit_potts(turns[turns["trial"] == 0])
    assert math.isnan(fit.terms["own"].value)
    assert forecast_accuracy(fit).value == pytest.approx(1 / 3, abs=0.03)
    assert forecast_accuracy(fit, 2, agents=4).value == 0


def test_a_forecast_refuses_more_adversaries_than_agents():
    with pytest.raises(HerdError, match="agents is 2"):
        forecast_accuracy(fit_potts(debates(TRUTH, items=20)), 3, agents=2)


def test_score_reports_the_weights_and_the_forecast(tmp_path):
    turns = debates(TRUTH)
    result, fit = score_log(turns.sample(frac=1, random_state=0)), fit_potts(turns)
    forecast = result.numbers["one_adversary_accuracy"]
    low, high = result.numbers["intervals"]["peer_weight"]  # it is set against the other trials
    assert low < TRUTH.peer < high < low + 0.3
    assert [result.numbers[key] for key in KEYS[2:4]] == pytest.approx(fit.weights[2:])
    assert forecast == pytest.approx(forecast_accuracy(fit).value, abs=0.015)
    low, high = result.numbers["intervals"]["one_adversary_accuracy"]
    assert low < forecast < high < result.numbers["final_vote_accuracy"]
    assert f"forecast to be right {forecast:.0%}" in str(result)
    result.save(tmp_path / "report.html")
    assert "Each peer who last gave it" in (tmp_path / "report.html").read_text("utf-8")


def test_open_answers_give_a_forecast_too():
    turns = debates(TRUTH)
    for column in ("answer", "gold"):
        turns[column] = turns[column].map(ord) + 100 * turns["item"]
    found = forecast_accuracy(fit_potts(turns))
    # The adversary must take a wrong answer that somebody gave, so it does a little better.
    assert 0 < vote_accuracy(debates(TRUTH, adversary=True)) - found.value < 0.06


@pytest.mark.parametrize(
    ("change", "known"),
    [
        (lambda x: x[x["trial"] == 0], {"right"}),
        (lambda x: x.drop(columns="gold"), {"peer", "own", "lean"}),
        (lambda x: x.assign(gold="H"), {"peer", "own", "lean"}),
        (lambda x: x[x["round"] == 0], set()),
        (lambda x: x[x["item"] < 5], set()),
        (lambda x: x[x["agent"] == 0], set()),
        (lambda x: x.assign(answer=x["gold"]), set()),
        (lambda x: x.assign(round=3 * x["round"] + x["agent"]), {"right"}),
    ],
    ids=[
        "one trial",
        "no gold",
        "no answer matches",
        "one round",
        "few items",
        "one agent",
        "no dissent",
        "in turn",
    ],
)
def test_what_a_log_cannot_support_is_null(change, known):
    numbers = score_log(change(debates(TRUTH, items=40))).numbers
    assert {key.split("_")[0] for key in KEYS if not pd.isna(numbers[key])} == known
