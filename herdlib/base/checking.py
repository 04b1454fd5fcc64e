"""Checks of named settings, with messages that a person can act on."""

import difflib
from collections.abc import Collection, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from herdlib.errors import HerdError

if TYPE_CHECKING:
    from pydantic import BaseModel

Fields = TypeVar("Fields", bound="BaseModel")


def unknown(noun: str, name: str, known: Collection[str]) -> HerdError:
    """The error for a name that does not exist, with the nearest one that does."""
    nearest = difflib.get_close_matches(name, list(known), n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    return HerdError(f"There is no {noun} {name!r}.{hint} Choose from: {', '.join(known)}.")


def check_choice(noun: str, value: object, known: Collection[str]) -> None:
    if not isinstance(value, str) or value not in known:
        raise unknown(noun, str(value), known)


def check_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise HerdError(f"`{name}` is {value!r}. Give a whole number from {least} up.")


def check_switches(**switches: object) -> None:
    for name, value in switches.items():
        if value not in (True, False):  # the text "false" would count as true
            raise HerdError(f"`{name}` is {value!r}. Give True or False.")


def checked_fields(kind: type[Fields], values: Mapping[str, Any], noun: str) -> Fields:
    """`values` as a validated `kind`."""
    from pydantic import ValidationError  # scoring a log starts sooner without it

    for name in values:
        if name not in kind.model_fields:
            raise unknown(noun, str(name), kind.model_fields)
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ")
        raise HerdError(
            f"Cannot use the value given for the {noun} {fault['loc'][0]}: "
            f"{reason[0].lower()}{reason[1:]}."
        ) from None
