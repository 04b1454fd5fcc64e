"""What every kind of model provides."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, TypeVar

from herdlib.errors import HerdError
from herdlib.parsing import parse_choice
from herdlib.parsing.failures import is_error_text
from herdlib.prompts import Request
from herdlib.sampling import Decoding, Draw, Reading

T = TypeVar("T")
Results = Generator[tuple[int, T], None, None]


@dataclass(frozen=True)
class TooLong:
    """Stands in for the result of a prompt that does not fit the model's context."""

    reason: str


class NoContactError(HerdError):
    """A server that was never seen before does not say what it serves."""


def no_logit_bias(name: str) -> HerdError:
    return HerdError(
        f"{name} cannot write with a logit bias: only a llama.cpp server takes one by letter. "
        "Use such a server, or leave the bias out."
    )


def is_failure(reply: str, question: str, options: Sequence[str] = ()) -> bool:
    """Whether a reply is an error's text, and not the words of a question about errors."""
    if not is_error_text(reply):
        return False
    if options and "answer" in reply.lower() and parse_choice(reply, options) is not None:
        return False
    said = reply.strip(" \n.\"'*`").casefold()
    if len(said) > len("error") and said in question.casefold():
        return False
    for option in sorted(options, key=len, reverse=True):
        if len(option) > 3:
            reply = re.sub(rf"(?i)(?<!\w){re.escape(option.rstrip('.'))}(?!\w)", "that", reply)
    return is_error_text(reply)


class Backend(Protocol):
    """A source of readings and text.

    Both verbs yield (position, result) as soon as each result exists, in any order,
    so that it is stored before anything else can go wrong.
    """

    @property
    def identity(self) -> dict[str, Any]:
        """All that decides a result, apart from the prompt. It is stored, so it holds no secret."""

    @property
    def notes(self) -> dict[str, Any]:
        """What else a manifest should say about how the results were obtained."""

    def read(self, requests: Sequence[Request]) -> Results[Reading | TooLong]:
        """The raw probabilities of each request's labels."""

    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding,
        max_tokens: int,
    ) -> Results[str | TooLong]:
        """One sampled reply for each request."""


@dataclass(frozen=True)
class NothingLive:
    """Stands behind the recording of a model that is not here."""

    recording: str
    only_writes: bool = False

    @property
    def identity(self) -> dict[str, Any]:
        raise HerdError(self.refusal)

    @property
    def notes(self) -> dict[str, Any]:
        return {}

    def read(self, *_: Any, **__: Any) -> NoReturn:
        raise HerdError(self.refusal)

    def write(self, *_: Any, **__: Any) -> NoReturn:
        raise HerdError(self.refusal)

    @property
    def refusal(self) -> str:
        return (
            f"The recording {self.recording} does not hold these turns. Use the questions, design "
            "and seed that it was made with, or name a live model."
        )
