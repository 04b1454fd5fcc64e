"""The backend for a user's own function from chat messages to a reply."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import reduce
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from herdlib.base.progress import notice
from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.models.backend import Results, TooLong, is_failure, no_logit_bias
from herdlib.models.budget import Budget
from herdlib.models.calling import UserFunction, described
from herdlib.models.options import ModelOptions
from herdlib.models.samples import read_by_sampling
from herdlib.models.store import key_for
from herdlib.prompts import Request, Verb, chat
from herdlib.sampling import Decoding, Draw, Reading

Agent = Callable[[list[dict[str, str]]], str | Awaitable[str]]

DEFAULT_SAMPLES = 10


class FunctionModel(UserFunction):
    """It writes. A reading, where one is needed, is a count of its replies."""

    def __init__(self, function: Agent, name: str, options: ModelOptions, budget: Budget) -> None:
        super().__init__(function, name, options, budget)
        self.only_writes = options.samples is None
        self.samples = options.samples or DEFAULT_SAMPLES
        self.notes: dict[str, Any] = {}
        self.identity = {
            "kind": "python",
            "name": name,
            "source": self.source,
            "samples": self.samples,
        }

    def refusal_of(self, decoding: Decoding, may_probe: bool) -> str:
        return (
            f"{self.name} is a function, and samples by its own settings. Set the temperature and "
            "top-p to 1, which stand for those. Where agents give only an answer, --samples 10 "
            "lets herdlib apply any other."
        )

    def read(self, requests: Sequence[Request]) -> Results[Reading | TooLong]:
        if not self.notes:
            self.notes["readings"] = (
                f"counts of {self.samples} replies, taken to be at temperature 1"
            )
            notice(
                f"{self.name} gives no probabilities. Its readings are {self.notes['readings']}."
            )
        return read_by_sampling(
            requests,
            lambda request, seed, stop: self._reply(request, "read"),
            samples=self.samples,
            concurrency=self.options.concurrency,
            store=self.replies,
            model_key=key_for(self.identity | {"samples": True}, "sample"),
        )

    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding,
        max_tokens: int,
    ) -> Results[str]:
        if decoding.logit_bias:
            raise no_logit_bias(self.name)
        return self._each(lambda position: self._reply(requests[position], "write"), len(requests))

    def _reply(self, request: Request, verb: Verb) -> str:
        question, item = request.question, request.question.item
        messages = [{"role": role, "content": well_formed(x)} for role, x in chat(request, verb)]
        reply = self._call(messages, item)
        if not isinstance(reply, str):
            raise HerdError(
                f"{self.name} returned {type(reply).__name__} on {item}. Have it return the text "
                "of its reply, as a str."
            )
        if is_failure(reply, question.text, question.options):
            self._refuse(reply, item)
        return well_formed(reply)


def imported(path: str) -> Callable[[Any], Any]:
    """The function that MODULE:FUNCTION names. The working folder is searched first."""
    module, _, attribute = path.partition(":")
    if not all(part.isidentifier() for name in (module, attribute) for part in name.split(".")) or (
        module.endswith(".py")
    ):
        raise HerdError(
            f"Cannot read python:{path}. For the function agent in the file mine.py of "
            "this folder, write python:mine:agent."
        )
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    invalidate_caches()
    try:
        function: object = reduce(getattr, attribute.split("."), import_module(module))
    except (Exception, SystemExit) as error:
        raise HerdError(
            f"Cannot load python:{path} from {folder} or the Python path: {described(error)}."
        ) from error
    if not callable(function):
        raise HerdError(f"python:{path} is not a function. Name one, as in python:mine:agent.")
    return function
