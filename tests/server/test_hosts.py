"""Hosts that refuse, ignore or cap a temperature, and those with their own shapes and errors."""

import json
import math
import re
import shlex

import pytest
from click.testing import CliRunner
from pytest import approx

from herdlib import Debate, Decoding, audit_model, open_model, run, save_recording
from herdlib.cli import main
from herdlib.papers.zhang import societies
from herdlib.studies import evidence
from tests.helpers import ROOT
from tests.server import hosts
from tests.server.helpers import failure, model_at, questions, read_one
from tests.server.mock import Response, completion, error

SMALL = {"agents": 2, "rounds": 1, "limit": 3}
FIXED = [hosts.gpt_5, hosts.newer_claude, hosts.gemini]


@pytest.fixture(autouse=True)
def checked(server):
    server.checked = True


def debate(model, **design):
    return run(model, questions(1), {"debate": Debate()}, agents=2, reply_tokens=9, **design)


@pytest.mark.parametrize(
    ("address", "host", "listing", "temperature"),
    [
        ("https://api.anthropic.com/v1", hosts.newer_claude, error(401), None),
        ("https://api.anthropic.com/v1", hosts.older_claude, error(401), 0.7),
        ("https://generativelanguage.googleapis.com/v1beta/openai", hosts.gemini, None, None),
        ("http://localhost:11434/v1", hosts.ollama(4096), hosts.OLLAMA_MODELS, 0.7),
    ],
)
def test_the_manuals_lines_run(server, monkeypatch, tmp_path, address, host, listing, temperature):
    manual = (ROOT / "book/guide/models.md").read_text("utf-8").replace("\\\n", "")
    [line] = [x for x in manual.splitlines() if x.startswith("herdlib audit") and address in x]
    monkeypatch.chdir(tmp_path)
    for variable in re.findall(r"--api-key-env (\w+)", line):
        monkeypatch.setenv(variable, "the-right-key")
    server.respond, server.models = host, listing or server.models
    flags = shlex.split(line.replace(address, server.url))[1:]
    result = CliRunner().invoke(main, [*flags, "--limit", "2", "--json"], catch_exceptions=False)
    numbers = json.loads(result.stdout)
    assert (result.exit_code, numbers["unreadable"], numbers["temperature"]) == (0, 0, temperature)
    page = (tmp_path / "herd-audit.html").read_text("utf-8")
    assert (
        ("at its own temperature" in page) == ("temperature 0.7" not in page) == (not temperature)
    )
    assert ("the-right-key" in server.headers[-1]["authorization"]) == ("--api-key-env" in line)


def test_a_mixed_audit_says_which_model_had_which_temperature(server):
    server.respond = hosts.gpt_5
    numbers = audit_model([model_at(server), "ising:"], **SMALL).numbers
    assert numbers["temperature"] is None
    assert [model["temperature"] for model in numbers["models"]] == [None, 0.7]
    assert not any("temperature" in remedy for remedy in numbers["untried_remedies"])


@pytest.mark.parametrize("host", FIXED)
def test_a_temperature_that_would_not_apply_stops_the_run_if_it_was_named(server, host):
    server.respond = host
    assert "only temperature 1" in failure(audit_model, model_at(server), temperature=0.5, **SMALL)
    assert "only temperature 1" in failure(debate, model_at(server), decoding=Decoding(0))
    assert "only temperature 1" in failure(debate, model_at(server), decoding=Decoding(top_p=0.5))
    assert not any("lucky" in json.dumps(call) for call in server.calls)


@pytest.mark.parametrize("host", FIXED)
def test_by_default_such_a_model_has_its_own_and_no_label(server, host, tmp_path, capsys):
    server.respond = host
    turns = debate(model := model_at(server))
    assert turns["temperature"].isna().all() and turns["answer"].notna().all()
    assert "its own temperature" in (said := capsys.readouterr().err) and "0.7" not in said
    assert debate(open_model(f"recording:{save_recording(model, tmp_path / 'run')}")).equals(turns)
    server.stop()
    assert debate(model_at(server)).equals(turns)


def test_a_temperature_that_may_be_capped_needs_the_users_word(server):
    server.respond = hosts.older_claude
    assert set(debate(model_at(server))["temperature"]) == {0.7}
    assert "may cap" in failure(debate, model_at(server), decoding=Decoding(1.4))
    debate(model_at(server, max_temperature=2), decoding=Decoding(1.4))
    assert server.calls[-1]["temperature"] == 1.4
    untried = audit_model(model_at(server), **SMALL).numbers["untried_remedies"]
    assert untried and not any("temperature" in remedy for remedy in untried)


def test_a_cold_server_may_waver(server):
    read_one(model := model_at(server))
    server.script = [completion(words) for words in ("fig", "", "", "fog", "fig")]
    assert set(debate(model)["temperature"]) == {0.7}


def test_a_preamble_does_not_pass_for_a_cold_reply(server):
    read_one(model := model_at(server))
    preamble = "Sure! Here are twelve unusual, unrelated words, picked at random:\n\n"
    server.script = [completion(preamble + word) for word in ("fig", "fog", "fen", "fir", "fez")]
    assert "max_temperature" in failure(debate, model, decoding=Decoding(0.5))


@pytest.mark.parametrize(("host", "applied"), [(hosts.gemini, None), (hosts.older_claude, 0.75)])
def test_the_chapters_defaults_give_way_to_a_models_own_temperature(server, host, applied):
    server.respond, model = host, model_at(server)
    design = societies.design_for("quick", model, questions(1), "reasoned", 1, None)
    societies.run_society(model, questions(1), "half", ["p0"], **design)
    assert design["temperature"] == applied and server.calls[-1].get("temperature") == (
        applied or 1
    )
    evidence.run_with_reasons(model, evidence.cases_from(["hidden_clue"], 1, 0))
    assert server.calls[-1].get("temperature") == (0.7 if applied else 1)


def test_a_function_beside_a_model_is_not_labelled_with_its_temperature():
    agent, other = open_model(lambda messages: "A"), open_model("ising:")
    turns = run([agent, other, other], questions(1), {"debate": Debate()}, agents=3, rounds=0)
    assert turns["temperature"].tolist() == approx([math.nan, 0.7, 0.7], nan_ok=True)
    sampler = open_model(lambda messages: "A", samples=2)
    assert debate(sampler)["temperature"].isna().all()
    assert "its own settings" in failure(debate, sampler, decoding=Decoding(0.5))


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (hosts.gemini_error("Please pass a valid API key"), "needs a key"),
        (hosts.gemini_error("User location is not supported"), "(HTTP 400: User location is not"),
        (Response([{"error": {"code": 403, "message": "Not here"}}]), "(HTTP 403: Not here)"),
        (error(400, "Your credit balance is too low to access the API."), "run out"),
        (error(404, "This model is only supported in v1/responses."), "through Chat Completions"),
        (error(404, "This is not a chat model and thus not supported."), "Responses API"),
    ],
)
def test_an_errors_true_cause_is_given_at_once(server, response, words):
    server.respond = lambda body: response
    assert words in failure(read_one, model_at(server)) and len(server.calls) == 1


@pytest.mark.parametrize("shape", [lambda top: top, lambda top: [top]])
@pytest.mark.parametrize("strict", [False, True])
def test_togethers_logprobs_are_read(server, shape, strict):
    def together(body):
        if strict and body["logprobs"] is True:
            return error(400, "logprobs must be an integer")
        reply, top = completion("B"), {"A": math.log(0.3), " B": math.log(0.1)}
        logprobs = {"tokens": ["B"], "token_logprobs": [math.log(0.6)]}
        logprobs["top_logprobs"] = shape(top) if body["logprobs"] == 20 else None
        reply.body["choices"][0]["logprobs"] = logprobs
        return reply

    server.respond = together
    assert read_one(model_at(server)).probabilities() == approx([0.3, 0.7])
