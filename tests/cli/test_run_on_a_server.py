"""`herdlib run` from a spreadsheet to a page, through a server."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pandas as pd
import psutil
import pytest

from herdlib.questions import choose_questions
from tests.helpers import COMMAND, ROOT, herdlib
from tests.server.llama import llama_server, why_unavailable
from tests.server.mock import MockServer, answer, completion, error, prompt_of

SECRET = "sk-test-0123456789abcdef"


@pytest.fixture
def workbook(tmp_path):
    questions = [q for q in choose_questions(["starter"], 12) if q.gold is not None][:5]
    rows = [[q.text, *q.options, q.options[q.gold]] for q in questions]
    sheet = pd.DataFrame(rows, columns=["Question", "A", "B", "C", "D", "Correct answer"])
    sheet.to_excel(tmp_path / "quiz.xlsx", index=False, startrow=2)
    return tmp_path / "quiz.xlsx"


def run_flags(workbook, url, out, name="mock", chapter="preliminaries"):
    """The default chapter makes four calls for each question."""
    model = ["--model", f"openai:{name}", "--base-url", url]
    return ["run", chapter, "--questions", workbook, *model, "--out", out]


def stored(cache):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{(cache / 'store.sqlite').as_uri()}?mode=ro", uri=True)) as store,
    ):
        return store.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def stop_midway(flags, cache, entries, how):
    """Start the command, stop it once the store has grown, and wait for its kernel to go too."""
    process = subprocess.Popen(
        [*COMMAND, *map(str, flags)], cwd=ROOT, stderr=subprocess.PIPE, encoding="utf-8"
    )
    deadline = time.monotonic() + 600
    while stored(cache) < entries:
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    kernels = psutil.Process(process.pid).children()
    how(process)
    _, stderr = process.communicate(timeout=120)
    assert psutil.wait_procs(kernels, timeout=60)[1] == []
    return process.returncode, stderr


def turns(out):
    table = pd.read_csv(out / "results" / "preliminaries" / "turns.csv")
    return table.join(pd.DataFrame(map(json.loads, table.pop("probabilities"))))


@pytest.mark.skipif(bool(why_unavailable()), reason=str(why_unavailable()))
def test_a_run_on_llama_server_survives_a_kill(workbook, tmp_path):
    with llama_server() as url:
        flags = [*run_flags(workbook, url, tmp_path / "out", "smol"), "--concurrency", "1"]
        flags += ["--extra-body", '{"cache_prompt": false}', "-p", "n_questions", 3]
        stop_midway(flags, tmp_path / "cache", 4, subprocess.Popen.kill)
        kept = stored(tmp_path / "cache")
        assert not (tmp_path / "out" / "html").exists()

        resumed = herdlib(*flags)
        assert resumed.returncode == 0, resumed.stderr
        assert 4 <= kept < stored(tmp_path / "cache")
        unbroken = herdlib(
            *flags, "--out", tmp_path / "unbroken", env={"HERDLIB_CACHE": str(tmp_path / "other")}
        )
        assert unbroken.returncode == 0, unbroken.stderr

    # The server's own probabilities can differ in the fifth decimal from one call to the next.
    pd.testing.assert_frame_equal(turns(tmp_path / "out"), turns(tmp_path / "unbroken"), atol=1e-3)
    assert turns(tmp_path / "out")["item"].nunique() == 3
    assert "Run on smol" in (tmp_path / "out/html/notebooks/preliminaries.html").read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_repeats_only_calls_in_flight_and_the_key_stays_secret(
    workbook, tmp_path, monkeypatch
):
    monkeypatch.setenv("MY_KEY", SECRET)
    with MockServer(latency=0.3) as server:
        flags = [
            *run_flags(workbook, server.url, tmp_path / "out"),
            "--concurrency",
            "2",
            "--api-key-env",
            "MY_KEY",
            "--header-env",
            "X-Token=MY_KEY",
        ]
        code, stderr = stop_midway(
            flags, tmp_path / "cache", 6, lambda p: p.send_signal(signal.SIGINT)
        )
        assert code == 130, stderr
        assert "the same command resumes" in stderr
        assert "Traceback" not in stderr
        assert len(server.calls) < 16

        server.latency = 0
        resumed = herdlib(*flags)
        assert resumed.returncode == 0, resumed.stderr
        prompts = [call["messages"][0]["content"] for call in server.calls]
        assert len(prompts) - len(set(prompts)) <= 2
        assert server.headers[-1]["authorization"] == f"Bearer {SECRET}"
        assert server.headers[-1]["x-token"] == SECRET

    manifest = json.loads((tmp_path / "out/results/preliminaries/manifest.json").read_bytes())
    assert manifest["models"][0]["probe"]["top_logprobs"] == 20
    assert SECRET not in stderr + resumed.stderr + resumed.stdout
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and SECRET.encode() in p.read_bytes()]


def test_a_run_past_the_cap_spends_nothing_and_a_bad_key_is_one_line(workbook, tmp_path):
    with MockServer(lambda body: error(401, "Incorrect API key", code="invalid_api_key")) as server:
        flags = run_flags(workbook, server.url, tmp_path / "out")
        capped = herdlib(*flags, "--max-calls", "10")
        assert (capped.returncode, server.calls) == (1, [])
        assert "the cap is 10" in capped.stderr

        refused = herdlib(*flags)
        assert (refused.returncode, len(server.calls)) == (1, 1)
        assert "key" in refused.stderr.splitlines()[-1]
        assert "Traceback" not in refused.stderr


def test_two_options_and_unreadable_answers_give_honest_claims_and_no_nan(tmp_path):
    rows = "".join(f"Is {i} a nice number?,Yes,No\n" for i in range(20))
    (tmp_path / "all.csv").write_text(f"question,A,B\n{rows}", "utf-8")

    def sometimes_unreadable(body):
        unreadable = re.search(r"Is 1\d ", prompt_of(body)) and "thinks" in prompt_of(body)
        return completion("Well", {"Well": 1.0}) if unreadable else answer(body)

    with MockServer(sometimes_unreadable) as server:
        flags = run_flags(tmp_path / "all.csv", server.url, tmp_path / "out", chapter="confidence")
        result = herdlib(*flags, "--model-option", "min_label_mass=0")
    assert result.returncode == 0, result.stderr
    page = (tmp_path / "out/html/notebooks/confidence.html").read_text("utf-8")
    assert "Run on mock" in page
    folder = tmp_path / "out" / "results" / "confidence"
    claims = {claim["id"]: claim for claim in json.loads((folder / "claims.json").read_bytes())}
    assert claims["cho-second-beats-last"]["verdict"] == "not testable here"
    assert "n = 10 questions, 10 more unreadable" in claims["cho-hierarchy"]["ours"]
    assert pd.read_csv(folder / "tables" / "peer_answer.csv")["n"].max() == 20
    assert not any(re.search(r"\bnan\b", p.read_text("utf-8")) for p in folder.glob("tables/*.tex"))


def test_the_free_portfolio_runs_on_a_server(tmp_path):
    def invest(body):
        american = 9000 if "answered" in prompt_of(body) else 5000
        reply = f"AAPL | US | {american}\nSAP | DE | {10_000 - american}"
        return completion("I cannot advise." if body["temperature"] > 1.2 else reply)

    sizes = ["-p", "task", "free", "-p", "agents", 3, "-p", "rounds", 2, "-p", "runs", 2]
    with MockServer() as server:
        server.respond = invest
        model = ["--model", "openai:mock", "--base-url", server.url]
        model += ["--model-option", "max_temperature=2"]
        result = herdlib("run", "portfolio", *model, *sizes, "--out", tmp_path)
    assert result.returncode == 0, result.stderr
    shares = pd.read_csv(tmp_path / "results/portfolio/tables/final_us_share.csv")
    assert shares["value"].fillna(-1).tolist() == [0.9, 0.9, -1, 0.5, 0.5, -1]


def test_a_reasoned_society_does_maths_through_a_server(tmp_path):
    names = ["societies", "conformity", "group_size"]
    replies = [r"So it is \boxed{\frac{4}{2}}.", "Answer: 8", "Answer: 8.0", "Let me think."]
    with MockServer(lambda body: completion(replies[body.get("seed", 0) % 4])) as server:
        result = herdlib("run", *names, *reasoned(server, tmp_path))
        assert result.returncode == 0, result.stderr
        assert max(len(body["messages"]) for body in server.calls) >= 7
    for name in names:
        turns = pd.read_csv(tmp_path / "results" / name / "turns.csv")
        assert (turns["answer"].nunique(), set(turns["mode"])) == (2, {"reasoned"})
        page = (tmp_path / "html" / "notebooks" / f"{name}.html").read_text("utf-8")
        assert "Run on mock, reasoned" in page
        assert not re.search(r"\bnan\b|stderr", re.sub(r'src="data:[^"]*', "", page))


def test_a_society_that_never_states_an_answer_gets_a_page_that_says_so(tmp_path):
    with MockServer(lambda body: completion("Let me think.")) as server:
        result = herdlib(
            "run", "group_size", *reasoned(server, tmp_path), "-p", "society_sizes", "2,3"
        )
    assert (result.returncode, "Raise the parameter reply_tokens" in result.stderr) == (0, True)


def reasoned(server, out):
    model = ["--model", "openai:mock", "--base-url", server.url, "--questions", "starter_math"]
    return [*model, "-p", "n_questions", 1, "-p", "temperature", 0, "--out", out]
