"""What can be seen of a user's function, to tell its replies from another's."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import CodeType
from typing import Any

from herdlib.base.progress import notice
from herdlib.models.store import key_for


def default_name(function: Callable[..., object]) -> str:
    """Warns if the source may not tell this function from others that were made the same way."""
    name: str = getattr(function, "__name__", type(function).__name__).strip("<>")
    if not inspect.isfunction(function) or inspect.unwrap(function).__closure__:
        notice(
            f"Warning: {name} carries settings that its source does not show, so another made "
            "from the same code may be given its stored replies. Give each its own name=."
        )
    return name


def source_of(function: Any) -> Any:
    if isinstance(function, partial):
        bound = [*enumerate(function.args), *sorted(function.keywords.items())]
        return [
            source_of(function.func),
            [x for x in bound if isinstance(x[1], str | float | int)],
        ]
    code = code_of(function)
    if code is None:
        return type(function).__qualname__
    if code.co_name != "<lambda>":  # a lambda's source is its whole line, which may hold several
        try:
            return [function.__module__, inspect.getsource(code)]
        except OSError:  # typed at a prompt
            pass
    return _compiled(code)


def code_of(function: Any) -> CodeType | None:
    routine = function if inspect.isroutine(function) else type(function).__call__
    return getattr(inspect.unwrap(routine), "__code__", None)


def _compiled(value: object) -> Any:
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, [*map(_compiled, value.co_consts)]]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def settings_of(function: Any) -> str:
    """A hash of the texts and decimals that it names, such as a prompt in another cell.

    Whole numbers are left out, since a count of calls is no setting.
    """
    while isinstance(function, partial):
        function = function.func
    routine = inspect.unwrap(function if inspect.isroutine(function) else type(function).__call__)
    values = dict(getattr(getattr(function, "__self__", function), "__dict__", {}))
    with suppress(TypeError, ValueError):  # not written in Python, or a name is not yet set
        named = inspect.getclosurevars(routine)
        values |= {**named.globals, **named.nonlocals}
        values |= dict(enumerate(routine.__defaults__ or ()))
    return key_for({str(k): v for k, v in values.items() if isinstance(v, str | float)})[:16]
