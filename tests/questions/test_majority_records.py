"""Remaking the results on De Marzo et al.'s and Becker et al.'s records."""

import io
import tarfile
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from herdlib import score_log
from herdlib.cli import main
from herdlib.papers import shipped
from herdlib.papers.becker import records as becker
from herdlib.papers.de_marzo import records as de_marzo
from herdlib.papers.de_marzo.files import REPOSITORIES, THEIR_FITS
from herdlib.papers.de_marzo.theory import chance

SPLITS = [0.9, 0.6, 0.2, 0, -0.2, -0.6, -0.9]
MODEL = "data/gpt-5-mini/results_"


def curve(force, bias=0, counts=False):
    """With counts, half of the replies name neither opinion, and the share is of them all."""
    return "".join(
        f"{m},{50 * p}, {50 * (1 - p)},{p / 2},0\n" if counts else f"{m},{p}\n"
        for m, p in zip(SPLITS, chance(SPLITS, force, bias), strict=True)
    )


def made_up():
    """Synthetic agents in the two layouts. One has Okawa's force, 0.02 * peers / temperature."""
    folders = {
        "transition_prob_various_models_kz/50_kz": [(50, 0.2)],
        "transition_prob_various_models_kz/various_N_GPT-4o": [(10, 0.2), (20, 0.2), (50, 0.2)],
        "data_SI/gpt4o/different_T": [(50, 0.2), (50, 0.6), (50, 1)],
    }
    letters = {
        f"{folder}/transition_prob_{n}_{t}_gpt-4o-2024-05-13_k_z.txt": curve(0.02 * n / t)
        for folder, settings in folders.items()
        for n, t in settings
    }
    steps = "".join(f"{n},{np.sign(n - 9.5)},{np.sign(n + 19.5)}\n" for n in range(-30, 31))
    opinions = {
        MODEL + "batched_vllm/N=50/transition_prob_50_opinions_city_life.txt": curve(3, 0.5, True),
        MODEL + "batched_vllm/N=50/transition_prob_50_0.2_cats.txt": "m0,a,b,p,e\n1,0,0,0,0\n"
        + curve(2, -3, True),
        MODEL + "hysteresis_openai/N=50/hysteresis_city life_vs_country life.txt": "# A note\n"
        "stubborn_count,magnetization_forward,magnetization_backward\n" + steps,
        THEIR_FITS: "Model,Opinion_A,beta\ngpt-5-mini,cats,2.01\ngpt-5-mini,city life,4\n",
    }
    return letters, opinions


def serve(host, contents):
    for repository, files in zip(REPOSITORIES, contents, strict=True):
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(f"{repository.name}-{repository.commit}/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        address = f"/giordano-demarzo/{repository.name}/tar.gz/{repository.commit}"
        host.files[address] = packed.getvalue()


@pytest.fixture
def remake(tmp_path, monkeypatch):
    """Runs a command. From then on, the results that ship are those that it wrote."""

    def run(records, *arguments):
        monkeypatch.setattr(shipped, "DATA", tmp_path)
        command = ["record", records.RESULTS.paper, *(f"--from={path}" for path in arguments)]
        return CliRunner().invoke(main, command, catch_exceptions=False)

    return run


def test_the_archives_download_once_and_give_the_known_answers(host, remake):
    serve(host, made_up())
    assert remake(de_marzo).exit_code == remake(de_marzo).exit_code == 0
    assert len(host.requests) == 2
    summary = de_marzo.shipped_summary()
    for setting in ("peers", "temperature"):
        fits = summary.series(setting)
        assert len(fits) == 3
        assert np.allclose(fits["force"], 0.02 * fits["peers"] / fits["temperature"], atol=1e-2)
    fits = summary.main("opinions").set_index("pair").loc[["cats", "city life"], ["force", "bias"]]
    assert fits.to_numpy() == pytest.approx(np.array([[2, -3], [3, 0.5]]), abs=1e-3)
    assert summary.comparison[["pairs", "close"]].to_numpy().tolist() == [[2, 1]]
    loop = summary.loops.iloc[0][["can_lock", "locked", "tips_up", "tips_down"]]
    assert loop.tolist() == [True, True, 10, -20]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda letters: letters.clear(), "The archives lack files"),
        (lambda letters: letters.update({min(letters): "no,numbers"}), "is not laid out as in"),
    ],
)
def test_an_altered_archive_is_refused(host, remake, tmp_path, fault, message):
    letters, opinions = made_up()
    fault(letters)
    serve(host, [letters, opinions])
    result = remake(de_marzo)
    assert (result.exit_code, list(tmp_path.glob("*.json"))) == (1, [])
    assert message in result.output


def test_a_missing_or_cut_archive_is_named(host, remake, tmp_path):
    assert "the server answered 404" in remake(de_marzo).output
    assert "has no LLMs-Opinion-Dynamics-889567c" in remake(de_marzo, str(tmp_path)).output
    serve(host, made_up())
    (tmp_path / REPOSITORIES[0].commit).write_bytes(next(iter(host.files.values()))[:300])
    assert "is not a whole tar archive" in remake(de_marzo, str(tmp_path)).output


def test_the_peoples_sheet_downloads_and_gives_the_known_force(host, remake):
    draws, groups = np.random.default_rng(0), []
    for trial in range(40):
        opinions, rounds = np.zeros(20), {}
        for round_ in (1, 2, 3):
            odds = 2 * 1.5 * (opinions.sum() - opinions) / 19 + opinions + 0.1 * (trial % 10 - 4)
            opinions = np.where(draws.random(20) < expit(odds), 1, -1)
            rounds[f"response_{round_}"] = np.where(opinions > 0, "Up", "Down")
        groups.append(pd.DataFrame({"trial_id": trial, "question": f"q{trial % 10}", **rounds}))
    address = quote(f"/{becker.REPOSITORY}/{becker.COMMIT}/{becker.SHEET}")
    host.files[address] = pd.concat(groups).to_csv(index=False).encode()
    assert remake(becker).exit_code == 0
    forces = becker.RESULTS.read()["forces"]
    assert forces["low"].between(1, 1.5).all() and forces["high"].between(1.5, 2.25).all()


@pytest.mark.parametrize("records", [de_marzo, becker])
@pytest.mark.slow
def test_the_real_records_give_what_ships(real_data, remake, records):
    before = records.RESULTS.read()
    assert remake(records).exit_code == 0
    for name, table in records.RESULTS.read().items():
        # A curve that never crosses one half hardly fixes its fit.
        sure = table.get("crosses", slice(None))
        pd.testing.assert_frame_equal(table[sure], before[name][sure], rtol=0.02, atol=0.02)


def test_the_shipped_forces_are_the_known_ones():
    summary = de_marzo.shipped_summary()
    known = {"Claude 3.5 Sonnet": 9.14, "GPT-4 Turbo": 4.84, "GPT-4o": 2.86, "GPT-3.5 Turbo": 0.16}
    forces = summary.main("letters").set_index("model")["force"]
    assert forces[list(known)].to_dict() == pytest.approx(known, abs=0.005)


def test_the_peoples_wide_sheet_scores_as_it_stands(real_data):
    score = score_log(next(real_data.glob("crowd_classification/*.csv"))).details
    given = score.moves.dropna(subset="answer")
    accuracy = given.groupby("round")["correct"].mean()
    assert accuracy.tolist() == pytest.approx([0.550, 0.554, 0.575], abs=5e-4)
    assert (len(score.last), score.turns["agent"].nunique()) == (60, 1170)
