"""The rule fitted to Cho et al.'s design, where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from herdlib.ising.censored import fit_censored
from herdlib.models import open_model
from herdlib.papers.cho.formats import run_formats
from herdlib.papers.cho.law import summarise_law
from tests.helpers import question, reading, scripted


def censored_rows(questions, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"item": np.repeat(range(questions), 25), "x": np.tile(np.arange(-12, 13) / 3, questions)}
    )
    truth = (
        random.normal(-2, 3, questions)[rows["item"]]
        + 1.5 * rows["x"]
        + random.normal(0, 2, len(rows))
    )
    return rows.assign(value=truth.clip(-5, 5), side=np.sign(truth - truth.clip(-5, 5)))


def test_censoring_flattens_a_plain_line_and_not_this_one():
    rows = censored_rows(300, 0)
    line = fit_censored(rows, ["x"], own_biases=True)
    assert line.slopes["x"].low < 1.5 < line.slopes["x"].high < 1.56
    assert line.noise == pytest.approx(2, abs=0.1)
    assert fit_censored(rows.assign(side=0), ["x"], own_biases=True).slopes["x"].high < 1.2


def test_it_finds_the_top_that_a_general_optimiser_finds():
    rows = censored_rows(4, 1)

    def cost(guess):
        z = (rows["value"] - guess[0] * rows["x"] - guess[2:][rows["item"]]) / np.exp(guess[1])
        seen = stats.norm.logpdf(z) - guess[1]
        return -np.where(rows["side"] == 0, seen, stats.norm.logcdf(-rows["side"] * z)).sum()

    best = optimize.minimize(cost, np.zeros(6)).x
    line = fit_censored(rows, ["x"], own_biases=True)
    assert [line.slopes["x"].value, np.log(line.noise), *line.biases] == pytest.approx(
        best, abs=1e-3
    )


def test_a_synthetic_agent_obeys_the_law_exactly():
    law = summarise_law(
        run_formats(
            open_model("ising:conformity=0.3,bias=0.5"), [question(str(n)) for n in range(12)]
        )
    )
    assert law.rows("conformity")["value"].tolist() == pytest.approx([0.3] * 5)
    assert law.estimate("error: the rule", format="all").value == pytest.approx(0, abs=1e-6)
    assert law.estimate("error: one flip rate", format="all").value > 0.2
    assert law.estimate("count over share", format="count").value > 0


def test_an_agent_that_goes_by_shares_is_found_out():
    noise = np.random.default_rng(0)

    def answer(request):
        votes = [2 * peer.choice - 1 for peer in request.peers if peer.choice is not None]
        odds = -int(request.question.id) / 6 - 0.1
        if votes:
            odds += (
                np.mean(votes) * (6 if request.format == "ratio" else 3)
                + votes[0]
                + noise.normal(0, 0.2)
            )
        return reading(1 / (1 + np.exp(odds)), 1 / (1 + np.exp(-odds)))

    law = summarise_law(run_formats(scripted(answer), [question(str(n), 2) for n in range(12)]))
    ratio, listed = (law.estimate("conformity", format=name) for name in ("ratio", "list"))
    assert ratio.low > listed.high
    assert law.estimate("count over share", format="ratio").high < 0
