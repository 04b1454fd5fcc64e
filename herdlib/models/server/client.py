"""Calls through the openai SDK, with our own retries so that each attempt is counted."""

import json
import math
import random
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from functools import partial
from itertools import count
from typing import Any, TypeVar

import openai

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.models.budget import Budget
from herdlib.models.server.endpoint import PROTOCOL_HEADERS, Endpoint
from herdlib.models.server.faults import ATTEMPTS_WHEN_BUSY, TIMED_OUT, Fault, garbled

T = TypeVar("T")

FIRST_WAIT_SECONDS = 0.5
NOTICEABLE_WAIT_SECONDS = 4
LONGEST_WAIT_SECONDS = 120
LISTING_TIMEOUT_SECONDS = 10
PLACEHOLDER_KEY = "no-key"
PLAIN_HEADERS = PROTOCOL_HEADERS | {"accept", "accept-encoding", "user-agent"}


class Client:
    """One server's two routes. Threads may share it. A call that fails for good raises `Fault`."""

    def __init__(self, endpoint: Endpoint, timeout: float, budget: Budget) -> None:
        if endpoint.is_default and endpoint.key is None:
            raise HerdError(
                "OPENAI_API_KEY is not set. Set it to use OpenAI, or name another server with "
                "--base-url."
            )
        self.endpoint, self.timeout, self.budget = endpoint, timeout, budget
        self._quiet_until = 0.0
        key = endpoint.key or PLACEHOLDER_KEY
        http = openai.DefaultHttpxClient(
            follow_redirects=False,  # a redirect would carry the questions to another server
            trust_env=endpoint.host not in ("localhost", "127.0.0.1", "::1"),  # no proxy for these
            event_hooks={
                "request": [] if endpoint.is_default else [partial(_set_headers, endpoint)]
            },
        )
        weakref.finalize(self, http.close).atexit = False
        self.sdk = openai.OpenAI(
            api_key=key, base_url=endpoint.url, timeout=timeout, max_retries=0, http_client=http
        )

    def models(self, attempts: int) -> Any:
        """The body of GET /models, which costs nothing."""
        timeout = min(self.timeout, LISTING_TIMEOUT_SECONDS)
        get = partial(self.sdk.get, "/models", cast_to=str, options={"timeout": timeout})
        return self._retry(lambda: _body_of(get), threading.Event(), attempts)

    def complete(self, body: dict[str, Any], parse: Callable[[Any], T], stop: threading.Event) -> T:
        """A chat completion, as `parse` reads it. Setting `stop` ends the retries."""

        def attempt() -> T:
            self.budget.spend()
            # The SDK's typed route checks nothing in a reply, and takes longer.
            post = partial(self.sdk.post, "/chat/completions", cast_to=str, body=body)
            return parse(_body_of(post))

        return self._retry(attempt, stop, ATTEMPTS_WHEN_BUSY)

    def _retry(self, attempt: Callable[[], T], stop: threading.Event, attempts: int) -> T:
        for made in count(1):
            try:
                return attempt()
            except Fault as fault:
                backoff = FIRST_WAIT_SECONDS * 2 ** (made - 1) * random.uniform(1, 1.25)
                wait = max(backoff, fault.retry_after or 0)
                if made >= min(attempts, fault.attempts) or wait > LONGEST_WAIT_SECONDS:
                    raise
                if wait >= NOTICEABLE_WAIT_SECONDS and time.monotonic() > self._quiet_until:
                    self._quiet_until = time.monotonic() + 60
                    cause = self.endpoint.quote(fault.message)
                    notice(f"{self.endpoint.url}: trying again in {wait:.0f} s ({cause}).")
                if stop.wait(wait):
                    raise
        raise AssertionError("count() has no end")


def _set_headers(endpoint: Endpoint, request: Any) -> None:
    """The SDK fills headers from OPENAI_* variables, which are meant for OpenAI alone.

    The user's are added here, after the SDK has written its log.
    """
    for name in set(request.headers) - PLAIN_HEADERS:
        del request.headers[name]
    if endpoint.key or not endpoint.headers:  # a placeholder could override a key in a header
        request.headers["authorization"] = f"Bearer {endpoint.key or PLACEHOLDER_KEY}"
    request.headers.update(endpoint.headers)


def _body_of(send: Callable[[], str]) -> Any:
    # Nothing is chained to the SDK's errors, whose text may hold a key.
    try:
        body = json.loads(send())
    except openai.APIStatusError as error:
        wait = _retry_after(error.response.headers)
        raise Fault.from_body(error.body, error.status_code, wait) from None
    except openai.APITimeoutError:
        raise Fault("it timed out", tags=TIMED_OUT) from None
    except openai.APIConnectionError as error:
        raise Fault(str(error.__cause__ or "") or error.message) from None
    except (json.JSONDecodeError, RecursionError):
        raise garbled("it is not JSON") from None
    first = body[0] if isinstance(body, list) and body else body
    if isinstance(first, dict) and first.get("error"):
        raise Fault.from_body(body, 200)
    return body


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, in any of the three ways it may."""
    readers: list[Callable[[], float]] = [
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    ]
    for read in readers:
        try:
            if math.isfinite(seconds := read()):
                return seconds
        except (KeyError, ValueError, OverflowError):
            continue
    return None
