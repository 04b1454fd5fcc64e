"""Servers that cut a prompt and say nothing, with no `context` given."""

import re

import pytest

from herdlib.models import TooLong
from herdlib.prompts import Exchange, Request, chat
from herdlib.questions import Question
from herdlib.sampling import Draw
from tests.server.helpers import failure, model_at, read_one, requests
from tests.server.hosts import ollama
from tests.server.mock import answer, completion, error, prompt_of

CONTEXT = 1024


def case(characters, history=0):
    """Long words, so that even a cut prompt has more tokens than the whole has words."""
    question = Question(f"q{characters}", "0123456789abcde " * (characters // 16), ("yes", "no"))
    return Request(question, history=(Exchange("A"),) * history)


def tokens(request, verb="read"):
    return sum(4 + len(text) // 4 for _, text in chat(request, verb))


@pytest.mark.parametrize("keeps", [1, 0.5])
@pytest.mark.parametrize("history", [0, 2])
def test_just_the_prompts_that_were_cut_are_left_out_and_never_stored(server, keeps, history):
    server.respond = ollama(CONTEXT, keeps=keeps)
    cases = [case(size, history) for size in (50, 1000, 1900, 2100, 3500, 4000, 4400, 9000)]
    cut = [tokens(request) > CONTEXT for request in cases]
    assert sum(cut) == 3
    assert [isinstance(x, TooLong) for x in model_at(server).read(cases)] == cut
    written = model_at(server).write(cases, [Draw(0, "q")] * len(cases))
    assert [isinstance(x, TooLong) for x in written] == cut

    server.respond = ollama(8 * CONTEXT)
    server.calls.clear()
    assert not any(isinstance(x, TooLong) for x in model_at(server).read(cases))
    asked = {call["messages"][0]["content"].count("0123") for call in server.calls}
    assert asked - {0} == {4000 // 16, 4400 // 16, 9000 // 16}


def test_a_prompt_that_the_reply_pushes_out_is_cut(server):
    def at_length(body):
        reply = ollama(CONTEXT)(body)
        reply.body["usage"]["completion_tokens"] = 400
        return reply

    server.respond = at_length
    short, long = model_at(server).write([case(1000), case(3000)], [Draw(0, "q")] * 2)
    assert isinstance(short, str) and isinstance(long, TooLong)


def test_a_roomy_server_costs_one_more_call(server):
    server.respond = ollama(100_000)
    model_at(server).read(requests(30))
    assert len(server.calls) == 1 + 1 + 30


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, code="context_length_exceeded"),
        error(422, "`inputs` tokens + `max_new_tokens` must be <= 1024"),
    ],
)
def test_a_server_that_refuses_what_is_too_long_is_asked_nothing_twice(server, refusal):
    def refusing(body):
        fits = len(prompt_of(body)) < 4 * CONTEXT
        return ollama(CONTEXT + 9)(body) if fits else refusal

    server.respond = refusing
    found = model_at(server).read([case(size) for size in (3000, 3200, 3400)])
    assert not any(isinstance(x, TooLong) for x in found) and len(server.calls) == 1 + 1 + 3


def recalling(body):
    return answer(body) if "logprobs" in body else completion(str(re.findall(r"\d{4}", str(body))))


def test_a_server_that_counts_nothing_must_repeat_the_start_of_a_longer_text(server):
    server.checked, server.respond = True, ollama(5000, counts=False, respond=recalling)
    assert read_one(model_at(server), case(3000)).label_mass > 0.9
    assert "context=4096" in failure(read_one, model_at(server), case(30_000))
    assert "context=4096" in failure(read_one, model_at(server), case(30_000))  # it was not stored
    assert isinstance(read_one(model_at(server, context=5000), case(30_000)), TooLong)
