"""What a server's logprobs and text are read as."""

import math

import pytest
from pytest import approx

from herdlib.models import TooLong
from herdlib.prompts import Request
from herdlib.questions import Question
from herdlib.sampling import Decoding, Draw
from tests.server.helpers import failure, model_at, probed, read_one, requests
from tests.server.mock import Response, completion, error


def reading_of(server, top, request=None):
    server.respond = lambda body: completion("A", top)
    return read_one(model_at(server), request)


@pytest.mark.parametrize(
    "top",
    [
        [("A", 0.35), (" A", 0.25), ("B", 0.4)],
        [("B", 0.4), (" A", 0.25), ("A", 0.35)],
        [("A", 0.35), ("B", 0.4), ("A", 0.25)],
        [("A", 0.35), ("▁A", 0.25), ("ĠB", 0.4)],
    ],
)
def test_spellings_add_up_after_temperature(server, top):
    reading = reading_of(server, top)
    assert reading.probabilities() == approx([0.6, 0.4])
    assert reading.probabilities(Decoding(0.5))[0] == approx(0.536, abs=5e-4)


def test_temperature_is_applied_once(server):
    reading = reading_of(server, {"A": 0.8, "B": 0.2})
    assert reading.probabilities(Decoding(0.5))[0] == approx(16 / 17)
    assert {call["temperature"] for call in server.calls} == {1}


def test_bias_is_applied_here_and_not_on_the_server(server):
    reading = reading_of(server, {"A": 0.5, "B": 0.5})
    bias = (0, math.log(3))
    assert reading.probabilities(Decoding(1, logit_bias=bias))[1] == approx(0.75)
    assert reading.probabilities(Decoding(0.5, logit_bias=bias))[1] == approx(0.9)
    assert not {"logit_bias", "n", "stop"} & set(server.calls[-1])
    assert None not in server.calls[-1].values()


@pytest.mark.parametrize("others", [{}, {"B": -9999}, {"B": -3.4e38}, {"B": -math.inf}])
def test_a_missing_or_flagged_label_is_unseen(server, others):
    reading = reading_of(server, {"A": 0.9, **others})
    assert (reading.unseen, reading.label_mass) == ((1,), approx(0.9))


def test_other_tokens_are_not_labels(server):
    top = {"A": 0.1, "a": 0.2, "Answer": 0.2, "AB": 0.1, "C": 0.2, "": 0.1}
    assert reading_of(server, top).label_mass == approx(0.1)


def test_labels_follow_a_shuffle(server):
    request = Request(Question("q", "Which?", ("x", "y", "z")), order=(2, 0, 1))
    reading = reading_of(server, {"A": 0.7, "B": 0.2, "C": 0.1}, request)
    assert reading.probabilities() == approx([0.2, 0.1, 0.7])


def test_low_label_mass_is_kept_and_stops_a_run_early(server):
    assert reading_of(server, {"Well": 0.98, "A": 0.015, "B": 0.005}).label_mass == approx(0.02)
    assert "enable_thinking=false" in failure(model_at(server, concurrency=2).read, requests(100))
    assert len(server.calls) < 15


@pytest.mark.parametrize(
    "response",
    [
        completion(None, {"A": 0.5}, refusal="I cannot help with that."),
        completion(None, finish="content_filter"),
        completion(""),
        error(400, "The prompt was filtered.", code="content_filter"),
        error(500, "Failed to parse input at pos 22: \ufffd"),
    ],
)
def test_no_answer_is_unreadable_and_never_uniform(server, response):
    model = probed(server)
    server.respond = lambda body: response
    reading = read_one(model)
    assert (reading.probabilities(), reading.label_mass) == (None, 0)


def test_three_agents_with_one_prompt_keep_their_own_replies(server):
    model = probed(server, concurrency=1)
    server.script = [completion(text) for text in "ABC"]
    same, draws = requests(1) * 3, [Draw(0, "q0", agent=agent) for agent in range(3)]
    assert model.write(same, draws) == ["A", "B", "C"]
    assert model_at(server).write(same, draws) == ["A", "B", "C"]
    assert len(server.calls) == len({call["seed"] for call in server.calls}) == 3


def test_content_in_parts_is_joined_without_the_thoughts(server):
    model = probed(server)
    parts = [{"type": "thinking", "thinking": "A?"}, {"type": "text", "text": "Answer: B"}]
    server.script = [completion(parts)]
    assert model.write(requests(1), [Draw(0, "q0")]) == ["Answer: B"]


@pytest.mark.parametrize("owner", ["llamacpp", "vllm", "another"])
def test_writing_sends_the_decoding_and_switches_off_truncation(server, owner):
    server.models = Response({"data": [{"id": "mock", "owned_by": owner}]})
    model_at(server).write(requests(1), [Draw(0, "q0")], Decoding(0.75, 0.9), max_tokens=50)
    call = server.calls[-1]
    assert (call["temperature"], call["top_p"], call["max_tokens"]) == (0.75, 0.9, 50)
    assert (call.get("top_k"), call.get("min_p")) == (
        (None, None) if owner == "another" else (0, 0)
    )


@pytest.mark.parametrize(
    "response",
    [
        error(400, "Please reduce the length.", code="context_length_exceeded"),
        error(400, "request is too big", type="exceed_context_size_error"),
        error(400, "This model's maximum context length is 2048 tokens."),
        Response({"error": {"message": "maximum context length is 4096 tokens", "code": 400}}),
    ],
)
def test_overflow_is_too_long_and_is_not_retried_or_stored(server, response):
    model = probed(server)
    server.script = [response]
    assert isinstance(read_one(model), TooLong)
    assert len(server.calls) == 1
    assert read_one(model_at(server)).label_mass == approx(0.98)


def long_request(text="word " * 500):
    return Request(Question("long", text, ("yes", "no")))


@pytest.mark.parametrize(
    ("counted", "context", "cut"),
    [
        (260, None, True),  # half of the context, as Ollama leaves it
        (40, None, False),  # the same count for every prompt says nothing
        (799, 800, True),
    ],
)
def test_a_silent_cut_shows_in_the_servers_count(server, counted, context, cut):
    server.respond = lambda body: completion("A", {"A": 0.9}, prompt_tokens=40)
    model = probed(server, context=context)
    server.script = [completion("A", {"A": 0.9}, prompt_tokens=counted)]
    assert isinstance(read_one(model, long_request()), TooLong) == cut


@pytest.mark.parametrize("text", ["word " * 500, "字" * 700])
def test_a_prompt_beyond_the_stated_context_is_named_and_never_sent(server, text):
    model = probed(server, context=512, too_long="stop")
    assert "questions/long is too long" in failure(read_one, model, long_request(text))
    assert server.calls == []
