"""Where providers differ: temperature, thinking, the sampled token, and the wording of errors."""

import json

import pytest
from pytest import approx

from herdlib.models import TooLong
from herdlib.models.store import Store, key_for
from herdlib.prompts import wording
from herdlib.sampling import RAW, Decoding, Draw, Reading
from tests.server.helpers import failure, model_at, probed, read_one, requests
from tests.server.mock import Response, answer, completion, error

NO_ROUTE = error(404, "No endpoints found that can handle the requested parameters.")
NO_THINKING = {"enable_thinking": False}


def write_one(model, decoding=RAW, max_tokens=50):
    return model.write(requests(1), [Draw(0, "q0")], decoding, max_tokens)[0]


def owned_by(owner):
    return Response({"data": [{"id": "mock", "owned_by": owner}]})


def routed(raw):
    return error(400, "Provider returned error", code=400, metadata={"raw": raw})


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Not supported with this model.", param="temperature"),
        routed(json.dumps({"error": {"message": "`temperature` is deprecated for this model."}})),
        NO_ROUTE,
    ],
)
def test_a_refused_temperature_is_left_out_at_1_and_otherwise_stops_the_run(server, refusal):
    server.respond = lambda body: refusal if "temperature" in body else answer(body)
    model = model_at(server)
    assert read_one(model).label_mass == approx(0.98)
    assert write_one(model) in ("A", "B")
    assert "temperature" in model.describe()["probe"]["left_out"]
    assert read_one(model_at(server, samples=2)).label_mass == approx(1)
    assert "only temperature 1" in failure(write_one, model, Decoding(0.5))


def test_temperature_is_sent_where_only_logprobs_were_refused(server):
    server.respond = lambda body: NO_ROUTE if "logprobs" in body else answer(body)
    write_one(model_at(server))
    assert server.calls[-1].keys() >= {"temperature", "top_p", "seed"}


@pytest.mark.parametrize(
    "thought",
    [
        completion("", finish="length", reasoning="A, or"),
        completion("\n", finish="length", reasoning_content="A, or"),
        completion([{"type": "thinking", "thinking": "A, or"}], finish="length"),
        completion("<think>\nA, or", finish="length"),
        completion("<think>A</think>\n", finish="length"),
        completion(None, finish="length"),
    ],
)
def test_a_reply_spent_on_thinking_is_not_stored(server, thought):
    writer, sampler = probed(server), probed(server, samples=1)
    server.script = [thought, thought, completion("B"), completion("B")]
    for message, limit in [
        (failure(write_one, writer), "reply_tokens is 50"),
        (failure(read_one, sampler), "sample_tokens is 2,048"),
    ]:
        assert limit in message and "switch thinking off" in message
    assert write_one(model_at(server)) == "B"
    assert read_one(model_at(server, samples=1)).probabilities() == approx([0, 1])


@pytest.mark.parametrize(("text", "tokens"), [("<think>A</think>B, since", 50), ("", 1)])
def test_an_answer_that_is_only_cut_short_is_kept(server, text, tokens):
    model = probed(server)
    server.script = [completion(text, finish="length")]
    assert write_one(model, max_tokens=tokens) == text.removeprefix("<think>A</think>")


def thinker(body):
    """As Ollama: it ignores template arguments, and gives the logprobs of its thoughts."""
    if body.get("reasoning_effort") == "none":
        return answer(body)
    return completion("", {"A": 0.6}, finish="length", reasoning="A")


def test_the_first_token_of_a_thought_is_never_a_reading(server):
    model = probed(server)
    server.respond = thinker
    assert "switch thinking off" in failure(read_one, model)
    asked_for = model_at(server, template_args={"enable_thinking": True})
    assert "switch thinking off" in failure(read_one, asked_for)
    assert not any("reasoning_effort" in call for call in server.calls)


def test_the_probe_switches_thinking_off_and_says_so(server, capsys):
    server.respond = thinker
    assert read_one(model_at(server)).label_mass == approx(0.98)
    assert "only with reasoning off" in capsys.readouterr().err


@pytest.mark.parametrize(("token", "effort"), [("<think>", "none"), ("\n", None)])
def test_a_first_token_that_the_server_swallows_may_be_a_thought(server, token, effort):
    first = completion("", {token: 0.9}, finish="length")
    first.body["choices"][0]["logprobs"]["content"][0]["token"] = token
    server.script = [first]
    read_one(model_at(server))
    assert server.calls[-1].get("reasoning_effort") == effort


def test_ollama_is_told_not_to_think_in_its_own_words(server):
    server.models, server.respond = owned_by("library"), thinker
    model = model_at(server, samples=2, template_args=NO_THINKING)
    assert read_one(model).label_mass == approx(1)
    assert {call["reasoning_effort"] for call in server.calls} == {"none"}


@pytest.mark.parametrize(
    ("top", "expected"),
    [({"A": 0.3}, 2 / 3), ({"A": 0.3, "B": 0.6}, 2 / 3), ({"A": 0.3, " B": 0.1}, 0.7)],
)
def test_the_sampled_token_counts_once(server, top, expected):
    server.respond = lambda body: completion("B", top, sampled=0.6)
    assert read_one(model_at(server)).probabilities()[1] == approx(expected)


def test_the_sampled_token_is_told_from_its_namesake_by_id(server):
    reply = completion("B", {"A": 0.3, "B": 0.1}, sampled=0.6)
    sampled = reply.body["choices"][0]["logprobs"]["content"][0]
    for number, entry in enumerate([sampled, *sampled["top_logprobs"]]):
        entry["id"] = number
    server.respond = lambda body: reply
    assert read_one(model_at(server)).probabilities()[1] == approx(0.7)


def test_a_reply_that_llama_server_cannot_parse_is_unreadable(server):
    model = probed(server)
    server.script = [error(500, "The output does not match the expected peg-native format")] * 3
    assert read_one(model).probabilities() is None


@pytest.mark.parametrize(
    "message",
    [
        "The input (900 tokens) is longer than the model's context length (512 tokens).",
        "Input length (900 tokens) exceeds the maximum allowed length (506 tokens).",
        "Requested token count exceeds the model's maximum context length of 512 tokens.",
    ],
)
def test_sglangs_overflow_is_too_long_also_through_openrouter(server, message):
    model, body = probed(server), {"object": "error", "message": message, "code": 400}
    server.script = [Response(body, 400), routed(json.dumps(body))]
    assert all(isinstance(reading, TooLong) for reading in model.read(requests(2)))


def test_sglang_switches_top_k_off_with_minus_one(server):
    server.models = owned_by("sglang")
    write_one(model_at(server))
    assert {call["top_k"] for call in server.calls} == {-1}


@pytest.mark.parametrize(
    "raw", ["Region closed", '{"error": {"message": "Region closed"}}', {"detail": "Region closed"}]
)
@pytest.mark.parametrize("status", [200, 400])
def test_openrouters_real_cause_is_shown(server, raw, status):
    server.script = [Response(routed(raw).body, status)]
    assert "Provider returned error: Region closed" in failure(read_one, model_at(server))


@pytest.mark.parametrize(
    ("owner", "arguments", "reading_kept", "replies_kept"),
    [
        ("vllm", NO_THINKING, True, True),
        ("library", {}, True, True),
        ("library", NO_THINKING, False, False),  # those came with thinking on
        ("sglang", {}, True, False),  # those replies came from a cut distribution
    ],
)
def test_older_results_are_found_unless_the_request_changed_them(
    server, owner, arguments, reading_kept, replies_kept
):
    server.models = owned_by(owner)
    model, request = model_at(server, template_args=arguments), requests(1)[0]
    older = {
        **dict.fromkeys(["revision", "samples", "sample_tokens", "context"]),
        **{"kind": "openai", "base_url": server.url, "model": "mock", "extra_body": {}},
        **{"served": model.backend.identity["served"], "template_args": arguments},
    }
    reading = Reading(2, ((0, -0.5),))
    Store().put(key_for(older, "read", wording(request, "read"), request.labels), reading.to_json())
    assert (read_one(model) == reading) == reading_kept
    assert (model.backend.identity == older) == replies_kept
