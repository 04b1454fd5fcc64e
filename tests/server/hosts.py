"""Mocks of real hosts, each with the habits that its documentation or its users report."""

import random

from tests.server.mock import Response, answer, completion, error, is_a_check, prompt_of

OLLAMA_MODELS = Response({"data": [{"id": "qwen3:8b", "owned_by": "library"}]})


def writes(body, temperature):
    """With no logprobs. Only when it is cold are its random words the same each time."""
    if is_a_check(body):
        return completion(str(temperature > 0.1 and random.random()))
    return answer(body | {"logprobs": False, "seed": random.random()})


def gpt_5(body):
    if "max_tokens" in body:
        return error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    if body.get("reasoning_effort") == "none":
        return error(400, "Unsupported value: 'reasoning_effort' does not support 'none'.")
    if body.get("logprobs"):
        return error(403, "You are not allowed to request logprobs from this model")
    if body.get("temperature", 1) != 1:
        return error(400, "Only the default (1) value is supported.", param="temperature")
    return writes(body, 1)


def older_claude(body):
    if body.keys() >= {"temperature", "top_p"}:
        return error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    return writes(body, min(1, body.get("temperature", 1)))


def newer_claude(body):
    if body.get("temperature", 1) < 1:
        return error(400, "`temperature` is deprecated for this model.")
    return older_claude(body)


def gemini_error(message):
    return Response([{"error": {"code": 400, "message": message}}], 400)


def gemini(body):
    if body.get("reasoning_effort") == "none":
        return gemini_error("Budget 0 is invalid. This model only works in thinking mode.")
    if name := next((name for name in ("seed", "logprobs") if name in body), None):
        return gemini_error(f'Invalid JSON payload received. Unknown name "{name}"')
    return writes(body, 1)


def ollama(context, *, keeps=1.0, counts=True, respond=answer):
    """A token is four characters. It drops the oldest messages, and then the start of the rest."""

    def size(messages):
        return sum(4 + len(message["content"]) // 4 for message in messages)

    def serve(body):
        messages = body["messages"]
        while size(messages) > context and len(messages) > 1:
            messages = messages[1:]
        if size(messages) > context:
            messages = [{"content": prompt_of(body)[-4 * int(keeps * context - 4) :]}]
        reply = respond(body | {"messages": messages})
        if counts:
            reply.body["usage"] = {"prompt_tokens": size(messages), "completion_tokens": 1}
        return reply

    return serve
