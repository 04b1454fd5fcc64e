"""What is retried, what stops a run, and the cap on calls."""

import math
import threading
from email.utils import formatdate

import pytest
from pytest import approx

from herdlib.base.context import Tally, within
from herdlib.models import open_model
from herdlib.models.budget import Budget
from herdlib.models.server import client
from tests.server.helpers import failure, model_at, probed, read_one, requests
from tests.server.mock import HANG_UP, Response, answer, completion, error, prompt_of

PAGE = "<html>\n<body>Bad gateway</body>\n</html>"
GARBLED = [
    Response(PAGE),
    Response(""),
    Response([]),
    Response({"error": "upstream failed"}),
    Response({"choices": []}),
    Response({"choices": None}),
    Response({"choices": [{"message": None}]}),
    Response({"choices": [{"message": {"content": "A"}, "logprobs": {"content": None}}]}),
    completion("A", {"A": 0.9}, finish="error"),
    completion("A"),
    completion(7, {"A": 0.9}),
    completion("A", {"A": 1.0, "B": 1.0}),
    completion("A", {"A": 1e300}),
    completion("A", {"A": math.nan}),
    completion("A", [(None, 0.5)]),
]
PASSING = [
    *map(error, [408, 409, 429, 500, 503]),
    Response(PAGE, 502),
    Response({"error": {"message": "Provider is busy", "code": 429}}),
    HANG_UP,
]


@pytest.mark.parametrize("response", PASSING + GARBLED)
def test_a_passing_fault_is_retried_and_counted(server, response):
    model = probed(server)
    before = model.budget.spent
    server.script = [response, response, completion("B", {"A": 0.25, "B": 0.75})]
    assert read_one(model).probabilities() == approx([0.25, 0.75])
    assert model.budget.spent - before == len(server.calls) == 3


@pytest.mark.parametrize(
    ("response", "words", "calls"),
    [
        (error(401, "Incorrect API key"), "needs a key", 1),
        (error(404, "No such model", code="model_not_found"), "does not know the model mock", 1),
        (error(429, "Quota", type="insufficient_quota", code="varies"), "account has run out", 1),
        (error(400, "model 'mock' not found"), "does not know the model mock", 1),
        (error(402, "No credits"), "account has run out", 1),
        (Response({"error": {"message": "No credits", "code": 402}}), "account has run out", 1),
        (error(400, "Line one\nline two"), "Line one line two", 1),
        (Response({}, 429, {"retry-after": "3600"}), "limiting the rate", 1),
        (error(429), "limiting the rate", 8),
        (Response(PAGE, 502), "keeps failing (HTTP 502: a web page)", 8),
        (HANG_UP, "did not answer", 8),
        (Response(PAGE), "no usable reply", 3),
    ],
)
def test_a_lasting_fault_stops_the_run_with_one_line(server, response, words, calls):
    server.respond = lambda body: response
    assert words in failure(model_at(server).read, requests(50))
    assert len(server.calls) == calls


def test_logprobs_that_vanish_midway_are_an_error(server):
    model = probed(server)
    server.respond = lambda body: completion("A")
    assert "--samples" in failure(read_one, model)


def test_an_address_without_v1_is_explained(server):
    model = open_model("openai:mock", server.url.removesuffix("/v1"))
    assert "usually ends in /v1" in failure(read_one, model)


def test_a_call_that_hangs_is_tried_three_times(server):
    probed(server)
    release = threading.Event()
    server.respond = lambda body: release.wait() and answer(body)
    model = model_at(server, timeout=0.5)
    assert "timed out" in failure(read_one, model)
    assert model.budget.spent == 3
    release.set()


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        ({"retry-after": formatdate(1030, usegmt=True)}, 30),
        ({"retry-after": "soon"}, 0),
        ({"retry-after": "nan"}, 0),
    ],
)
def test_the_wait_is_what_the_server_asks_for(server, monkeypatch, headers, seconds):
    class Stop:
        def wait(self, seconds):
            waits.append(seconds)

    waits = []
    monkeypatch.setattr(client.time, "time", lambda: 1000)
    server.script = [Response({}, 429, headers), Response({})]
    model_at(server).backend._client.complete({}, dict, Stop())
    assert waits == [approx(seconds, abs=0.001)]


def test_results_on_their_way_are_stored_when_a_run_stops(server):
    model = probed(server, concurrency=4)
    all_sent, backend_call = threading.Barrier(4, timeout=30), model.backend._call

    def respond(body):
        all_sent.wait()
        return error(402) if "Is 0 " in prompt_of(body) else answer(body)

    def finish_after_the_failure(prompt, fields, probe, stop, parse):
        reply = backend_call(prompt, fields, probe, stop, parse)
        assert stop.wait(30)
        return reply

    server.respond, model.backend._call = respond, finish_after_the_failure
    assert "run out" in failure(model.read, requests(20))
    assert len(server.calls) == 4
    server.respond = answer
    model_at(server).read(requests(20))
    assert len(server.calls) == 4 + 17


def test_work_beyond_the_cap_is_refused_before_any_call(server):
    assert "--max-calls" in failure(model_at(server, max_calls=9).read, requests(10))
    assert "5,000" in failure(model_at(server, samples=100).read, requests(51))
    assert server.calls == []


def test_the_cap_counts_the_probe_and_retries(server):
    server.script = [completion("A", {"A": 0.9}), *[error(500)] * 3]
    assert "--max-calls" in failure(model_at(server, max_calls=10).read, requests(10))
    assert len(server.calls) == 10
    model_at(server).read(requests(10))
    assert len(server.calls) == 10 + 4


def test_models_that_share_a_tally_share_the_cap():
    with within(tally=Tally()):
        first, second = Budget(3), Budget(3)
    first.spend(2)
    second.spend()
    assert "--max-calls" in failure(first.spend)
