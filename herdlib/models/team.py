"""A user's own orchestration: a function from a case's text to the messages of one debate."""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from enum import Enum
from typing import Any, NamedTuple

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_jsonable_python

from herdlib.base.checking import checked_fields
from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.models import DEFAULT_SERVER_CALLS
from herdlib.models.backend import is_failure
from herdlib.models.budget import Budget
from herdlib.models.calling import UserFunction
from herdlib.models.fetching import fetch
from herdlib.models.function import imported
from herdlib.models.identity import default_name
from herdlib.models.options import ModelOptions
from herdlib.models.plan import CHARACTERS_PER_TOKEN, Cost
from herdlib.models.runs import one_run
from herdlib.models.store import key_for

TEXT_FIELDS = ("content", "text", "message", "reply", "response", "output", "answer")
SPEAKER_FIELDS = ("role", "type")


class Case(NamedTuple):
    """One debate to hold. `options` are its answers, where one might read like an error."""

    item: str
    text: str
    trial: int = 0
    options: tuple[str, ...] = ()


class Team(UserFunction):
    """One call is one debate. It is stored, capped and resumed as an agent's reply is."""

    def cost(self, cases: Sequence[Case]) -> Cost:
        new = {key: case for case in cases if self.replies.peek(key := self._key(case))[0] is None}
        return Cost.total(map(_cost_of, new.values()))

    @one_run()
    def debates(self, cases: Sequence[Case]) -> list[list[Any]]:
        """The messages of each case's debate, as JSON."""
        results = fetch(
            self.name,
            self.replies,
            self.budget,
            [self._key(case) for case in cases],
            lambda position: _cost_of(cases[position]),
            lambda wanted: self._each(lambda n: self._debate(cases[wanted[n]]), len(wanted)),
        )
        with closing(results):
            found = dict(results)
        return [found[position] for position in range(len(cases))]

    def _key(self, case: Case) -> str:
        identity = {"kind": "team", "name": self.name, "source": self.source}
        return key_for(identity, case.item, case.text, case.trial)

    def _debate(self, case: Case) -> list[Any]:
        given = self._call(well_formed(case.text), case.item)
        if not isinstance(given, list | tuple) or not given:
            what = "no message" if isinstance(given, list | tuple) else type(given).__name__
            raise HerdError(
                f"{self.name} returned {what} on {case.item}. Have it return the list of the "
                'debate\'s messages, such as result.messages or state["messages"].'
            )
        try:
            messages: list[Any] = _as_json(given)
        except (RecursionError, PydanticSerializationError, ValueError) as error:
            raise HerdError(
                f"{self.name} returned messages on {case.item} that cannot be saved as JSON. Have "
                'it return each as a dict, such as {"name": "critic", "content": "..."}.'
            ) from error
        for text in (text for message in messages for text in _spoken(message)):
            if case.text not in text and is_failure(text, case.text, case.options):
                self._refuse(text, case.item)
        return messages


def open_team(spec: str | Callable[[str], Any], /, **options: Any) -> Team:
    """The team that is this function, plain or async, or that python:MODULE:FUNCTION names.

    Of the model options it uses `name`, `max_calls`, `concurrency` and `timeout`.
    """
    settings = checked_fields(ModelOptions, options, "model option")
    if callable(spec):
        function, name = spec, settings.name or default_name(spec)
    else:
        kind, _, path = str(spec).strip().partition(":")
        if kind != "python":
            raise HerdError(f"Cannot read the team {spec!r}. Write python:MODULE:FUNCTION.")
        function, name = imported(path), settings.name or path.rpartition(":")[2]
    cap = DEFAULT_SERVER_CALLS if settings.max_calls is None else settings.max_calls
    return Team(function, name, settings, Budget(cap))


def _cost_of(case: Case) -> Cost:
    return Cost(1, round(len(case.text) / CHARACTERS_PER_TOKEN))


def _as_json(value: Any) -> Any:
    """Frameworks' messages are pydantic models, dataclasses or plain objects."""
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, dict):
        return {well_formed(str(name)): _as_json(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    if isinstance(value, BaseModel):
        return _as_json(value.model_dump())
    if hasattr(value, "__dict__") and not isinstance(value, Enum):
        return _as_json({name: x for name, x in vars(value).items() if not name.startswith("_")})
    return to_jsonable_python(value, bytes_mode="base64", fallback=str)


def _spoken(message: Any) -> list[str]:
    """A tool may report an error, and the debate go on."""
    if not isinstance(message, dict):
        return [message] if isinstance(message, str) else []
    if any(re.search("(?i)tool|function", str(message.get(name))) for name in SPEAKER_FIELDS):
        return []
    return [message[name] for name in TEXT_FIELDS if isinstance(message.get(name), str)]
