"""Questions and shortcuts that the server tests share."""

import pytest

from herdlib.errors import HerdError
from herdlib.models import open_model
from herdlib.prompts import Request
from herdlib.questions import Question
from tests.server.mock import prompt_of


def questions(count):
    return [Question(f"q{n}", f"Is {n} lucky?", ("yes", "no"), gold=0) for n in range(count)]


def requests(count):
    return [Request(question) for question in questions(count)]


def model_at(server, **options):
    return open_model("openai:mock", server.url, **options)


def probed(server, **options):
    """A model whose probe is behind it, on a server that has forgotten that call."""
    model = model_at(server, **options)
    model.read([Request(Question("first", "Ready?", ("yes", "no")))])
    server.calls.clear()
    return model


def read_one(model, request=None):
    return model.read([request or requests(1)[0]])[0]


def is_probe(body):
    return "Which of these is a colour?" in prompt_of(body)


def failure(action, *arguments, **options):
    """The message with which `action` stops. It is always one line."""
    with pytest.raises(HerdError) as caught:
        action(*arguments, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value)
