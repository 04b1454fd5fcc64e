"""Errors sent as replies, half an emoji, and calls that never end."""

import asyncio
import subprocess
import sys
import threading

import pytest

from herdlib import Debate, Decoding, HerdError, Question, open_model, run, save_recording
from herdlib.models.server import client
from herdlib.show.export import write_csv
from tests.helpers import ROOT, question, scripted
from tests.server.helpers import failure, probed
from tests.server.mock import MockServer, completion, prompt_of

HALF = "\ud83d"
ERRORS = [
    "Error: 429 Too Many Requests",
    "Error code: 500 - {'error': 'A server error occurred'}",
    "RateLimitError: slow down",
    "Traceback (most recent call last):\n  File ...",
    "[ERROR] could not get an answer",
    "Request timed out.",
]


def alone(model, asked=None, **design):
    return run(model, [asked or question()], {"c": Debate(heard=0)}, rounds=0, **design)


@pytest.mark.parametrize("samples", [None, 1])
@pytest.mark.parametrize("text", ERRORS)
def test_an_errors_text_is_a_failed_call_and_is_asked_again(text, samples, monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-0123456789")
    replies = iter([text.replace("slow down", "sk-0123456789"), "B"])

    def agent(messages):
        return next(replies)

    message = failure(alone, open_model(agent, name="a", samples=samples))
    assert "questions/q: its reply is an error's text" in message and "sk-0" not in message
    assert alone(open_model(agent, name="a", samples=samples))["answer"].tolist() == [1]


@pytest.mark.parametrize(
    ("options", "reply"),
    [
        (("ok", "error"), "Error"),
        (("ok", "timed out"), "Timed out."),
        (("It runs", "TypeError: bad operand"), "TypeError: bad operand"),
        (("ValueError", "TypeError"), "TypeError: a str is added to an int."),
        (("yes", "no"), "Error: the loop is off by one.\nAnswer: B"),
        (("yes", "no"), "Error: the premise is false, so the answer is B."),
    ],
)
def test_a_reply_about_an_error_is_kept(options, reply):
    turns = alone(open_model(lambda m: reply, name="a"), Question("q", "What happens?", options))
    assert turns["reply"].tolist() == [reply]


@pytest.mark.parametrize("samples", [None, 1])
def test_a_servers_error_in_a_reply_is_tried_again_and_never_stored(samples, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.0001)
    design = {} if samples else {"reply_tokens": 9}
    with MockServer(lambda body: completion("B", {"B": 0.9})) as server:
        model = probed(server, samples=samples)
        server.script = [completion(ERRORS[0])] * 4
        assert "an error's text: Error: 429" in failure(alone, model, **design)
        assert alone(model, **design)["answer"].tolist() == [1] and len(server.calls) == 5


def with_half_an_emoji_everywhere(model, tmp_path, **design):
    asked = Question(f"q{HALF}", f"Nice {HALF}?", (f"yes {HALF}", "no"), 0)
    talk = Debate(system=f"Be kind {HALF}", quotes=True)
    turns = run(model, [asked], {"c": talk}, agents=2, **design)
    assert turns["reply"].tolist() == ["Fine \ufffd Answer: B"] * 4 and set(turns["answer"]) == {1}
    write_csv(tmp_path / "turns.csv", turns)
    replay = open_model(f"recording:{save_recording(model, tmp_path / 'sent')}")
    assert run(replay, [asked], {"c": talk}, agents=2, **design).equals(turns)


def test_half_an_emoji_to_and_from_a_function(tmp_path):
    def agent(messages):
        assert all(message["content"].encode() for message in messages)  # as its client would
        return f"Fine {HALF} Answer: B"

    with_half_an_emoji_everywhere(open_model(agent), tmp_path)


def test_half_an_emoji_to_and_from_a_server(tmp_path):
    with MockServer() as server:
        model = probed(server)
        server.respond = lambda body: completion(f"Fine {HALF} Answer: B")
        with_half_an_emoji_everywhere(model, tmp_path, reply_tokens=9, decoding=Decoding())
        assert "Nice \ufffd?" in prompt_of(server.calls[0])


def test_half_an_emoji_that_is_already_stored():
    model = scripted(None)
    model.backend.write = lambda *_: (pair for pair in [(0, f"{HALF} Answer: B")])
    alone(model, reply_tokens=9)
    again = alone(scripted(None, max_calls=0), reply_tokens=9)
    assert again["reply"].tolist() == ["\ufffd Answer: B"]


@pytest.mark.parametrize("how", ["plain", "async", "blocking async"])
def test_a_function_that_hangs_times_out_and_the_run_resumes(how):
    release, hangs, answered, cancelled = threading.Event(), [True], [], threading.Event()

    def plain(messages):
        if hangs and "Question 2" in messages[0]["content"]:
            release.wait()
        answered.append(1)
        return "A"

    async def later(messages):
        if how == "async" and hangs and "Question 2" in messages[0]["content"]:
            try:
                await asyncio.Event().wait()
            finally:
                cancelled.set()
        return plain(messages)

    def ask(timeout):
        model = open_model(plain if how == "plain" else later, concurrency=1, timeout=timeout)
        return run(model, [question(str(n)) for n in range(3)], {"c": Debate(heard=0)}, rounds=0)

    try:
        assert "timed out on questions/2: it gave no reply in 1 s" in failure(ask, 1)
        assert how != "async" or cancelled.wait(60)
        hangs.clear()
        assert len(ask(60)) == len(answered) == 3
    finally:
        release.set()


def test_a_functions_own_timeout_is_its_own_error():
    def agent(messages):
        raise TimeoutError("upstream")

    with pytest.raises(HerdError, match="with TimeoutError: upstream"):
        alone(open_model(agent))


HANGS = """
import asyncio, time
from concurrent.futures import ThreadPoolExecutor
import herdlib as herd

async def in_a_thread(messages):
    await asyncio.to_thread(time.sleep, 9999)

def in_a_pool(messages):
    with ThreadPoolExecutor() as pool:
        pool.submit(time.sleep, 9999).result()

async def blocking(messages):
    time.sleep(9999)

for agent in (in_a_thread, in_a_pool, blocking, lambda messages: time.sleep(9999)):
    try:
        model = herd.open_model(agent, timeout=0.5)
        herd.run(model, herd.load_questions("starter")[:2], {"c": herd.Debate(heard=0)})
    except herd.HerdError as error:
        print(error)
"""


@pytest.mark.slow
def test_the_process_exits_though_its_calls_still_hang():
    command = [sys.executable, "-c", HANGS]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.count("timed out")) == (0, 4)
    assert "Traceback" not in done.stderr
