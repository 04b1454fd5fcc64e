"""The data and the check of an exercise in which a student writes a function.

The reader's browser runs this very file, so it imports only NumPy and the standard library.
"""

import builtins
import io
import json
import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

GIVEN = "application/vnd.herd.given"  # the media type under which a page finds the arrays


@dataclass(frozen=True)
class Given:
    arrays: Mapping[str, Any]

    def __repr__(self) -> str:
        return "\n".join(
            f"{name}: an array of shape {array.shape}" if array.ndim else f"{name} = {array:g}"
            for name, array in self.arrays.items()
        )

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        values = {name: array.tolist() for name, array in self.arrays.items()}
        return {"text/plain": repr(self), GIVEN: json.dumps(values)}


def given(**arrays: Any) -> Given:
    """Hand these arrays or numbers to the exercises on the page. End a cell with it."""
    for name, array in arrays.items():
        if not isinstance(array, np.ndarray | np.number | int | float):
            raise TypeError(f"{name} is a {type(array).__name__}. Give a NumPy array or a number.")
    return Given({name: np.asarray(array) for name, array in arrays.items()})


@dataclass(frozen=True)
class Verdict:
    right: bool
    text: str

    def __repr__(self) -> str:
        return self.text


class Case(NamedTuple):
    call: str
    right: Any
    hint: str
    mistakes: Mapping[Any, str] = {}


class _NoAnswerError(Exception):
    """The function returned nothing, as it does before the student has written it."""


def check(
    name: str, defined: Mapping[str, Any], cases: Iterable[tuple[Any, ...]], within: float = 1e-3
) -> Verdict:
    """Whether the function `name` is right, and if not, what is likely wrong. It never raises.

    Give `globals()` as `defined`. A case is a call as text, its right value, a hint, and optionally
    {a wrong value: its own hint}. The call may use `np`, a seeded `rng` and the given arrays. Put
    the simplest case first, so that the first one to fail says which part is wrong.
    """
    if not callable(function := defined.get(name)):
        return Verdict(False, f"Not answered yet. Define the function {name}, and run it.")
    # A student's own `sum` or `abs` must not change what a call means.
    names = {key: value for key, value in defined.items() if not hasattr(builtins, key)}
    names |= {"np": np, "rng": np.random.default_rng(0), name: _insisting(function)}
    for case in (Case(*fields) for fields in cases):
        try:
            # A simulation is called hundreds of times, and may print in each.
            with redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
                found = eval(case.call, names)
        except _NoAnswerError:
            return Verdict(False, f"Not answered yet. {name} returns nothing: it needs a return.")
        except Exception as error:  # it is the student's code, so it may be anything
            where = _line_in(function, error)
            fault = f"{case.call} raised {type(error).__name__}{where}: {str(error)[:300]}"
            return Verdict(False, f"Not yet. {fault}")
        if not _equal(found, case.right, within):
            known = (why for wrong, why in case.mistakes.items() if _equal(found, wrong, within))
            fault = f"{case.call} should be {_shown(case.right)}, and yours is {_shown(found)}."
            return Verdict(False, f"Not yet. {next(known, case.hint)}\n{fault}")
    return Verdict(True, f"Right: {name} passes every case.")


def _insisting(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        if (result := function(*arguments)) is None:
            raise _NoAnswerError
        return result

    return call


def _line_in(function: Any, error: Exception) -> str:
    """The last of the student's own lines that ran."""
    own, where = getattr(function, "__code__", None), ""
    step = error.__traceback__
    while own and step:
        if step.tb_frame.f_code.co_filename == own.co_filename:
            where = f" in line {step.tb_lineno}"
        step = step.tb_next
    return where


def _numbers(value: Any) -> Any:
    try:
        return np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        return None


def _equal(found: Any, wanted: Any, within: float) -> bool:
    numbers = _numbers(found)
    if numbers is None or numbers.shape != np.shape(wanted):
        return False
    return np.allclose(numbers, wanted, rtol=0, atol=within, equal_nan=True)


def _shown(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value)
    numbers = _numbers(value)
    if numbers is None:
        return reprlib.repr(value)
    if numbers.size > 30:
        return f"an array of shape {numbers.shape}"
    text = np.array2string(numbers, separator=", ", formatter={"all": "{:z.4g}".format})
    return " ".join(text.split())
