"""Readings by repeated sampling."""

from pytest import approx

from herdlib.experiments.conditions import NoOpinion
from herdlib.experiments.loop import run
from herdlib.models import TooLong
from herdlib.prompts import Request
from herdlib.questions import Question
from tests.server.helpers import failure, model_at, probed, questions, read_one
from tests.server.mock import completion, error


def test_a_reading_is_the_frequencies_of_whole_replies(server):
    model = probed(server, samples=8, sample_tokens=500)
    server.script = [
        *map(completion, ["A", "<think>Answer: B</think>Answer: A", "z", "**B**", "Who knows?"]),
        completion("The answer is B, unless", finish="length"),
        completion(None, refusal="Answer: B"),
        completion(None),
    ]
    reading = read_one(model, Request(Question("q", "Which?", ("x", "y", "z")), order=(2, 0, 1)))
    assert reading.probabilities() == approx([0.25, 0, 0.75])
    assert (reading.samples, reading.label_mass, reading.unseen) == (8, approx(0.5), (1,))
    assert len({call["seed"] for call in server.calls}) == 8
    for call in server.calls:
        assert (call["temperature"], call["top_p"], call["max_tokens"]) == (1, 1, 500)
        assert not {"logprobs", "reasoning_effort", "n"} & set(call)


def test_the_number_of_samples_reaches_the_turns_table(server):
    turns = run(model_at(server, samples=3), questions(2), {"control": NoOpinion()})
    assert turns["samples"].tolist() == [3] * 4


def test_samples_of_an_unfinished_reading_are_kept(server):
    model = probed(server, samples=10, concurrency=1)
    server.script = [completion("A")] * 6 + [error(402)]
    failure(read_one, model)
    server.calls.clear()
    server.respond = lambda body: completion("B")
    assert read_one(model_at(server, samples=10)).probabilities() == approx([0.6, 0.4])
    assert len(server.calls) == 4


def test_more_samples_add_to_those_that_are_stored(server):
    read_one(model_at(server, samples=5))
    server.calls.clear()
    assert read_one(model_at(server, samples=8)).samples == 8
    assert len(server.calls) == 3


def test_a_prompt_that_is_too_long_is_not_sampled_on(server):
    model = probed(server, samples=20, concurrency=2)
    server.respond = lambda body: error(400, code="context_length_exceeded")
    assert isinstance(read_one(model), TooLong)
    assert len(server.calls) == 2
