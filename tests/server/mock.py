"""A stand-in for an OpenAI-compatible server, on loopback, for faults that a real one won't show.

with MockServer() as server:
    server.script = [error(429), completion("B", {"B": 0.9})]  # the next two replies
    server.respond = lambda body: ...  # and the rest; `answer` by default
    model = open_model("openai:mock", server.url)
"""

import hashlib
import json
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

Body = dict[str, Any]


@dataclass
class Response:
    """A `body` that is a string is sent as it is, and any other as JSON."""

    body: Any
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


HANG_UP = Response(None, 0)


def completion(
    text: str | None,
    top: Mapping[str, float] | Iterable[tuple[str, float]] | None = None,
    *,
    model: str = "mock",
    finish: str = "stop",
    prompt_tokens: int = 0,
    refusal: str | None = None,
    sampled: float | None = None,
    **message_fields: Any,
) -> Response:
    """A reply whose first token has the probabilities `top`. A negative one is a logprob.

    `sampled` is the probability of `text` itself, if `top` leaves it out.
    """
    logprobs = None
    if top is not None:
        pairs = top.items() if isinstance(top, Mapping) else top
        entries = [{"token": t, "logprob": math.log(p) if p > 0 else p} for t, p in pairs]
        listed = next((entry["logprob"] for entry in entries if entry["token"] == text), None)
        own = math.log(sampled) if sampled else listed
        logprobs = {"content": [{"token": text, "logprob": own, "top_logprobs": entries}]}
    message = {"role": "assistant", "content": text, "refusal": refusal, **message_fields}
    choice = {"index": 0, "message": message, "logprobs": logprobs, "finish_reason": finish}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 1} if prompt_tokens else None
    return Response({"model": model, "choices": [choice], "usage": usage})


def error(status: int, message: str = "failed", **fields: Any) -> Response:
    return Response({"error": {"message": message, **fields}}, status)


def prompt_of(body: Body) -> str:
    return str(body["messages"][-1]["content"])


def answer(body: Body) -> Response:
    """A or B, with probabilities that follow from the prompt, and a draw from the seed."""
    digest = hashlib.sha256(prompt_of(body).encode()).digest()
    share = 0.05 + 0.9 * digest[0] / 255
    draw = hashlib.sha256(digest + str(body.get("seed")).encode()).digest()[0] / 256
    top = {"A": 0.98 * share, "B": 0.98 * (1 - share), "The": 0.02}
    return completion("A" if draw < share else "B", top if body.get("logprobs") else None)


def is_a_check(body: Body) -> bool:
    """Whether it asks what the server does with a temperature, or with a long text."""
    return prompt_of(body).startswith(("Write twelve unusual", "Remember "))


def pass_the_check(body: Body) -> Response:
    return completion(" ".join(re.findall(r"\d+", prompt_of(body))) or "the same words")


class MockServer:
    """`calls` has the body of each completion request, and `headers` those of every request.

    Only with `checked` do the checks of temperature and recall reach `calls` and `respond`.
    """

    def __init__(
        self, respond: Callable[[Body], Response] = answer, latency: float = 0, route: str = "/v1"
    ) -> None:
        self.route = route
        self.respond, self.latency = respond, latency
        self.checked = False
        self.script: list[Response] = []
        self.models = Response({"data": [{"id": "mock", "owned_by": "tests"}]})
        self.calls: list[Body] = []
        self.headers: list[dict[str, str]] = []
        self.most_in_flight = self._in_flight = 0
        self._lock = threading.Lock()
        self._http = _Listener(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}{route}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._http.shutdown()
        self._http.server_close()

    def complete(self, body: Body) -> Response:
        with self._lock:
            if not self.checked and "messages" in body and is_a_check(body):
                return pass_the_check(body)
            self.calls.append(body)
            scripted = self.script.pop(0) if self.script else None
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            time.sleep(self.latency)
            return scripted or self.respond(body)
        finally:
            with self._lock:
                self._in_flight -= 1


class _Listener(ThreadingHTTPServer):
    request_queue_size = 512
    mock: MockServer


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Listener

    def handle(self) -> None:
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def do_GET(self) -> None:
        self._reply("/models", lambda: self.server.mock.models)

    def do_POST(self) -> None:
        length = int(self.headers["content-length"])
        if len(content := self.rfile.read(length)) == length:
            mock = self.server.mock
            self._reply("/chat/completions", lambda: mock.complete(json.loads(content)))

    def _reply(self, route: str, respond: Callable[[], Response]) -> None:
        self.server.mock.headers.append({k.lower(): v for k, v in self.headers.items()})
        response = (
            respond()
            if self.path == self.server.mock.route + route
            else error(404, "no such route")
        )
        if response is HANG_UP:
            self.close_connection = True
            return
        is_text = isinstance(response.body, str)
        content = (response.body if is_text else json.dumps(response.body)).encode()
        self.send_response(response.status)
        self.send_header("content-type", "text/html" if is_text else "application/json")
        self.send_header("content-length", str(len(content)))
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass
