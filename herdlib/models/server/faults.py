"""What a failed call means: try again, leave the prompt out, or stop and say why."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from herdlib.errors import HerdError
from herdlib.models.server.endpoint import Endpoint

# With doubling waits, eight attempts outlast a limit that is counted by the minute.
ATTEMPTS_WHEN_BUSY = 8
ATTEMPTS_WHEN_BILLED = 3  # a garbled or late reply may have been paid for
TIMED_OUT = "timed_out"
ERROR_AS_REPLY = "error_as_reply"
NO_SUCH_MODEL = re.compile(r"model_not_found|model \S+ not found|not a valid model")
OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|string_above_max_length"
    r"|context (length|size|window)|maximum model length|(prompt|input) is too (long|large)"
    r"|tokens\) exceeds the maximum allowed length"  # SGLang, when its memory is the limit
    r"|input token count .*exceeds"  # Gemini
)
NO_CHAT_ROUTE = re.compile(r"v1/responses|responses api|not a chat model")
UNPARSED = re.compile(r"failed to parse input|does not match the expected \S+ format")
OPENROUTER_REFUSAL = "requested parameters"  # it does not say which


@dataclass(eq=False)
class Fault(Exception):
    """A call that gave no usable reply. `status` is None if there was no HTTP error."""

    message: str
    status: int | None = None
    tags: str = ""  # the error's type, code and parameter
    retry_after: float | None = None

    @classmethod
    def from_body(cls, body: Any, status: int, retry_after: float | None = None) -> "Fault":
        if isinstance(body, list) and body:  # as Gemini wraps it
            body = body[0]
        error = body.get("error", body) if isinstance(body, dict) else body
        if not isinstance(error, dict):
            error = {"message": error}
        if status == 200:  # some gateways put the real status in the body
            code = str(error.get("code"))
            status = int(code) if re.fullmatch(r"[45]\d\d", code) else 200
        message = str(error.get("message") or error.get("detail") or "no reason given")
        tags = " ".join(str(error.get(name) or "") for name in ("type", "code", "param"))
        metadata = error.get("metadata")
        if isinstance(metadata, dict) and (raw := metadata.get("raw")):  # OpenRouter's upstream
            with suppress(TypeError, ValueError, RecursionError):
                raw = json.loads(raw)
            cause = cls.from_body(raw, status)
            message, tags = f"{message}: {cause.message}", f"{tags} {cause.tags}"
        return cls(
            "a web page" if "</html>" in message.lower() else message, status, tags, retry_after
        )

    def mentions(self, *words: str) -> bool:
        return any(word in self._text for word in words)

    @property
    def exhausted(self) -> bool:
        return self.status == 402 or self.mentions("insufficient_quota", "balance is too low")

    @property
    def bad_key(self) -> bool:
        """Gemini says so with a 400."""
        return self.status == 401 or self.mentions("invalid_api_key", "pass a valid api key")

    @property
    def overflow(self) -> bool:
        return self.status == 413 or (self.status != 429 and bool(OVERFLOW.search(self._text)))

    @property
    def filtered(self) -> bool:
        """The provider will not show this one prompt to the model."""
        return "content_filter" in self.tags or "invalid_prompt" in self.tags

    @property
    def unprintable(self) -> bool:
        """llama-server fails like this when its chat parser rejects what the model wrote."""
        return self.status == 500 and bool(UNPARSED.search(self._text))

    @property
    def attempts(self) -> int:
        """How many times in all a call that fails like this is worth making."""
        final = self.exhausted or self.bad_key or self.overflow or self.filtered
        if final or self.status == 501 or self.mentions("model_not_found"):
            return 1
        if self.status == 200 or self.unprintable or self.tags == TIMED_OUT:
            return 1 if self.mentions("invalid_request") else ATTEMPTS_WHEN_BILLED
        passing = self.status is None or self.status in (408, 409, 429) or self.status >= 500
        return ATTEMPTS_WHEN_BUSY if passing else 1

    def explained(self, endpoint: Endpoint, model: str) -> HerdError:
        problem, advice = self._diagnosis(endpoint, model)
        cause = endpoint.quote(self.message).rstrip(".")
        if self.status not in (None, 200):
            cause = f"HTTP {self.status}: {cause}"
        return HerdError(f"{endpoint.url} {problem} ({cause}). {advice}")

    @property
    def _text(self) -> str:
        return f"{self.tags} {self.message}".lower()

    def _diagnosis(self, endpoint: Endpoint, model: str) -> tuple[str, str]:
        resume = "Finished calls are stored, and the same command resumes."
        if self.exhausted:
            return "says that the account has run out", f"Add credit. {resume}"
        if self.bad_key and endpoint.headers:
            return (
                "refused the key",
                "Check the variables that --header-env and --api-key-env name.",
            )
        if self.bad_key and endpoint.key is None:
            return (
                "needs a key",
                "Put it in an environment variable, and name that with --api-key-env.",
            )
        if self.bad_key:
            variable = "OPENAI_API_KEY, or in " if endpoint.is_default else ""
            return (
                "refused the key",
                f"Check the key in {variable}the variable that --api-key-env names.",
            )
        if self.attempts == 1 and self.mentions("temperature", "top_p", OPENROUTER_REFUSAL):
            return (
                f"refused a setting for {model}",
                "Some models take only temperature 1 and top-p 1, and herdlib never drops a "
                "setting of the experiment. Change the setting, or use another model.",
            )
        if self.attempts == 1 and NO_CHAT_ROUTE.search(self._text):
            return (
                f"does not serve {model} through Chat Completions",
                "That is the API that herdlib speaks. Use another model, or call the Responses API "
                "in a function of your own, and name that as python:MODULE:FUNCTION.",
            )
        if self.status == 404 or NO_SUCH_MODEL.search(self._text):
            where = "" if endpoint.is_default else " and --base-url, which usually ends in /v1"
            return f"does not know the model {model}", f"Check its name{where}."
        if self.status is None:
            return (
                "did not answer",
                f"Check the address, the server and the option timeout. {resume}",
            )
        if self.status == 429:
            return "keeps limiting the rate of calls", f"Wait, or lower --concurrency. {resume}"
        if 300 <= self.status < 400:
            return "redirects elsewhere", "Give the final address as --base-url."
        if self.tags == ERROR_AS_REPLY:
            return "keeps failing", f"Mend the server, or try again later. {resume}"
        if self.status == 200:
            return "sent no usable reply", f"Check --base-url, which usually ends in /v1. {resume}"
        if self.overflow:
            return (
                "has no room for a short question",
                "Lower sample_tokens, or give it more context.",
            )
        if self.attempts > 1:
            return "keeps failing", f"Try again later. {resume}"
        return "refused the request", "Check that the model and the key allow these settings."


def only_thought(model: str, more_tokens: str) -> HerdError:
    """The error for a reply that ended before its answer began."""
    return HerdError(
        f"{model} spent its whole reply on thinking, and gave no answer. Allow more tokens "
        f"({more_tokens}), or switch thinking off with --template-arg enable_thinking=false or "
        '--extra-body \'{"reasoning_effort": "none"}\'.'
    )


def garbled(what: str) -> Fault:
    """The fault of a reply that claims success and cannot be used."""
    return Fault(what, 200)
