"""The probe against each kind of server."""

import pytest

from herdlib.models import open_model
from herdlib.sampling import Decoding, Draw
from tests.server.helpers import failure, is_probe, model_at, read_one, requests
from tests.server.mock import answer, completion, error


def newer_openai(body):
    if "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    if body["max_completion_tokens"] < 4:
        return error(400, "Could not finish the message.")
    if body.get("logprobs") and body.get("reasoning_effort") != "none":
        return error(400, "Not supported with this model.", param="logprobs")
    if body.get("top_logprobs", 0) > 5:
        return error(400, "Invalid value for 'top_logprobs': must be less than or equal to 5.")
    return answer(body)


def refusing(field, message, status=400):
    return lambda body: error(status, message) if field in body else answer(body)


def always_reasons(body):
    if "reasoning_effort" in body:
        return error(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")
    return refusing("logprobs", "You are not allowed to request logprobs", 403)(body)


def test_a_plain_server_is_probed_once_and_a_rerun_calls_nothing(server):
    first = model_at(server).read(requests(3))
    assert list(map(is_probe, server.calls)) == [True, False, False, False]
    assert (server.calls[-1]["max_tokens"], server.calls[-1]["top_logprobs"]) == (1, 20)
    assert "reasoning_effort" not in server.calls[-1]
    again = model_at(server)
    assert again.read(requests(3)) == first
    assert again.describe()["probe"]["reply_model"] == "mock"
    assert len(server.calls) == 4
    again.read(requests(4))
    assert len(server.calls) == 5


def test_making_a_model_and_its_notes_call_nothing_and_its_identity_is_free(server):
    backend = model_at(server).backend
    assert (backend.notes, server.headers) == ({}, [])
    assert backend.identity["base_url"] == server.url
    assert server.calls == []


def test_a_newer_openai_model(server, capsys):
    server.respond = newer_openai
    model = model_at(server)
    assert read_one(model).label_mass == pytest.approx(0.98)
    probe = model.describe()["probe"]
    assert (probe["top_logprobs"], probe["reasoning_effort"]) == (5, "none")
    assert server.calls[-1]["max_completion_tokens"] == 16
    assert model.budget.spent == len(server.calls) == 5
    assert "only its 5 likeliest tokens" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("message", "cap"),
    [
        ("Requested sample logprobs of 20, which is greater than max allowed: 10", 10),
        ("top_logprobs is too large for gpt-7.2", 5),
    ],
)
def test_the_cap_on_top_logprobs_is_found(server, message, cap):
    server.respond = lambda body: (
        error(400, message) if body["top_logprobs"] > cap else answer(body)
    )
    read_one(model_at(server))
    assert [call["top_logprobs"] for call in server.calls] == [20, cap, cap]


@pytest.mark.parametrize(
    "respond",
    [
        lambda body: completion("A"),
        lambda body: completion("A", {}),
        always_reasons,
        refusing("logprobs", "No endpoints found that can handle the requested parameters.", 404),
    ],
)
def test_without_logprobs_reading_stops_but_sampling_and_writing_work(server, respond):
    server.respond = respond
    message = failure(model_at(server).read, requests(20))
    assert "no logprobs" in message and "--samples" in message
    assert all(map(is_probe, server.calls))
    assert read_one(model_at(server, samples=3)).label_mass == pytest.approx(1)
    assert model_at(server).write(requests(1), [Draw(0, "q0")])[0] in ("A", "B")
    assert "no logprobs" in failure(read_one, model_at(server))


def test_the_users_reasoning_effort_is_not_changed(server):
    server.respond = newer_openai
    model = model_at(server, extra_body={"reasoning_effort": "high"})
    assert "no logprobs" in failure(read_one, model)
    assert {call["reasoning_effort"] for call in server.calls} == {"high"}


def test_a_refused_seed_is_left_out_and_recorded(server, capsys):
    server.respond = refusing("seed", 'Unknown name "seed"')
    model = model_at(server)
    model.write(requests(1), [Draw(0, "q0")])
    assert model.describe()["probe"]["left_out"] == ["seed"]
    assert "takes no seed" in capsys.readouterr().err


def test_a_refused_parameter_of_the_experiment_is_never_dropped(server):
    server.respond = refusing("top_p", "Unsupported parameter: 'top_p'")
    model = model_at(server)
    read_one(model)
    assert "top_p" in failure(model.write, requests(1), [Draw(0, "q0")], Decoding(top_p=0.5))
    server.respond = refusing("chat_template_kwargs", "Unknown: chat_template_kwargs")
    assert "chat_template_kwargs" in failure(read_one, model_at(server, template_args={"a": 1}))


def test_extra_fields_and_template_arguments_are_sent(server):
    extra, arguments = {"cache_prompt": False, "top_k": -1}, {"enable_thinking": False}
    read_one(model_at(server, extra_body={**extra, "user": None}, template_args=arguments))
    for call in server.calls:
        assert call.items() >= {**extra, "chat_template_kwargs": arguments}.items()
        assert "user" not in call


@pytest.mark.parametrize(
    "extra",
    [{"temperature": 0}, {"logit_bias": {"32": 5}}, {"messages": []}, {"top_k": 40}, {"n": 2}],
)
def test_extra_fields_cannot_change_what_a_reading_is(server, extra):
    assert f"cannot set {next(iter(extra))}" in failure(model_at, server, extra_body=extra)


def test_extra_fields_are_json_and_do_not_clash(server):
    assert "only JSON" in failure(model_at, server, extra_body={"x": {1, 2}})
    clash = {"extra_body": {"chat_template_kwargs": {}}, "template_args": {"a": 1}}
    assert "not both" in failure(model_at, server, **clash)


def test_openrouter_is_told_to_drop_nothing():
    extra = {"provider": {"sort": "price"}}
    backend = open_model("openai:m", "https://openrouter.ai/api/v1", extra_body=extra).backend
    assert backend._user_fields == {"provider": {"require_parameters": True, "sort": "price"}}
