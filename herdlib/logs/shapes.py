"""From the shapes that programs give to JSON, to ones in which everything repeated is a list."""

import ast
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from herdlib.logs import names
from herdlib.logs.chats import Chat, as_chat, text_in
from herdlib.logs.names import LISTS, Chosen, called, is_named
from herdlib.tables import Row, Table, is_blank
from herdlib.tables.nested import Keyed, Level, keys_in, leaf, outline

_ANY_LIST = "|".join([*LISTS.values(), "messages"])
# For each sibling field: the roles that its name gives, and what is left of the name.
Siblings = Mapping[str, tuple[dict[str, str], str]]


def outlined(table: Table, chosen: Chosen) -> tuple[Table, Level]:
    is_sheet = not isinstance(table.rows, list)
    records = [dict.fromkeys(table.columns)] if is_sheet else [row.cells for row in table.rows]
    if siblings := _siblings(records, "", chosen):
        records = _folded([row.cells for row in table.rows], siblings)
        rows = [Row(row.place, record) for row, record in zip(table.rows, records, strict=True)]
        table = Table(table.name, keys_in(records), rows)
    return table, outline(table, partial(_reshaped, chosen=chosen))


def _reshaped(level: Level, path: str, cells: list[Any], chosen: Chosen) -> list[Any]:
    """A column, with a `Chat` for a list of messages and a `Keyed` for an object of like things."""
    told = [name for listed in chosen.values() for name in listed]
    is_entry = level.path == path
    has_places = any(called(name, [Level.position_of(path, level)]) for name in told)
    if has_places or (not is_entry and is_named(_ANY_LIST, path)):
        cells = list(map(_unquoted, cells))
    kinds = set(map(type, cells))
    if not kinds & {dict, list} or (is_entry and Chat in level.kinds):
        return cells
    if leaf(path) == "parts":
        return [{"text": text_in(x)} for x in cells]
    if leaf(path) == "content" and (list in kinds or Chat in level.kinds):
        return cells if "parts" in keys_in(cells) else list(map(text_in, cells))
    if "rank" in leaf(path) and not has_places:  # a ranking is one vote, for its first entry
        cells = [x[0] if isinstance(x, list) and x and isinstance(x[0], str) else x for x in cells]
    cells = _with_chats(level, path, cells) if list in kinds else cells
    is_listing = is_named(LISTS["answer"] if is_entry else _ANY_LIST, path) or (
        is_entry and Keyed in level.kinds
    )
    is_holder = any(called(name, [path]) for name in chosen.get("answer", ()))
    if has_places or ((is_listing or is_holder) and _have_data_for_keys(cells, path, told)):
        return [Keyed(x) if isinstance(x, dict) else x for x in cells]
    return _folded(cells, _siblings(cells, path, chosen))


def _unquoted(cell: Any) -> Any:
    """pandas writes a list or a dict into one cell of a CSV."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                return parse(cell)
    return cell


def _with_chats(level: Level, path: str, cells: list[Any]) -> list[Any]:
    is_one_agents, opened = level.path == path, is_named("chathistory", path)
    chats = [as_chat(x, is_one_agents, opened) if type(x) is list else None for x in cells]
    if not is_one_agents and any(chats):
        level.fields[f"{path}.prompt"] = [chat.prompt if chat else None for chat in chats]
        for at, (now, then) in enumerate(pairwise(cells)):
            if chats[at] and chats[at + 1] and now == then[:-1][: len(now)]:
                chats[at] = Chat()  # a stream of states has the chat so far on each line
    return [x if chat is None else chat for x, chat in zip(cells, chats, strict=True)]


def _have_data_for_keys(cells: list[Any], path: str, told: list[str]) -> bool:
    """Whether these objects hold like things, under keys that name no field."""
    values = [y for x in cells if isinstance(x, dict) for y in x.values() if y is not None]
    is_tally = is_named(r"\w*votes", path) and all(type(x) is int for x in values)
    if len({isinstance(x, dict | list) for x in values}) != 1 or is_tally:
        return False
    fields = {part for name in told for part in name.split(".")}
    return not any(key in fields or names.is_field_name(key) for key in map(str, keys_in(cells)))


def _siblings(cells: list[Any], path: str, chosen: Chosen) -> Siblings:
    """The fields of these objects that are one round or one agent each, by the user's word or name."""
    keys = [key for key in keys_in(cells) if isinstance(key, str)]
    for role in (role for role in ("round", "agent") if len(chosen.get(role, ())) > 1):
        paths = list(dict.fromkeys(key for x in cells for key in _paths_in(x)))
        found = [[x for x in paths if called(name, [f"{path}.{x}"])][:1] for name in chosen[role]]
        if all(found):
            return {
                x: ({role: str(at) if role == "round" else x}, "")
                for at, [x] in enumerate(found, 1)
            }
    if any(called(name, keys) for name in chosen.get("answer", ())):
        return {}
    spelt = {key: names.sibling(key) for key in keys if names.sibling(key)[0]}
    for key, (question, number) in names.round_columns(keys).items():
        if not key.isdigit() or not names.best([names.ANSWER], keys):
            spelt[key] = {"round": str(number)} | ({"item": question} if question else {}), ""
    return spelt


def _folded(cells: list[Any], siblings: Siblings) -> list[Any]:
    """With one list in place of the sibling fields of each object."""
    if not siblings:
        return cells
    first, *_, last = [*siblings, *siblings][: max(len(siblings), 2)]
    name = f"{first}{names.SIBLINGS}{last}".replace(".", " ")

    def fold(record: dict[str, Any]) -> dict[str, Any]:
        entries: dict[str, dict[str, Any]] = {}
        later = 0  # how far a sibling's own rounds have put off those that follow
        for path, (roles, rest) in siblings.items():
            record, value = _without(record, path)
            values = [value]
            if "round" in roles and isinstance(value, list) and is_named(LISTS["round"], path):
                values = list(map(_only_list_in, value))  # as in {"opening": ..., "rounds": [...]}
            for at, each in enumerate(values):
                own = roles | (
                    {"round": str(int(roles["round"]) + later)} if "round" in roles else {}
                )
                later += at < len(values) - 1
                if not is_blank(each):
                    entries.setdefault(str(own), own).update(_as_fields(each, rest))
        return record | {name: list(entries.values())}

    return [fold(x) if isinstance(x, dict) else x for x in cells]


def _as_fields(value: Any, key: str) -> dict[str, Any]:
    if not key and isinstance(value, dict) and any(map(names.is_field_name, map(str, value))):
        return value
    return {key or ("answers" if isinstance(value, dict | list) else "answer"): value}


def _only_list_in(value: Any) -> Any:
    inner = value.values() if isinstance(value, dict) else ()
    lists = [x for x in inner if isinstance(x, dict | list)]
    return lists[0] if len(lists) == 1 else value


def _paths_in(value: Any) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from (str(key), *(f"{key}.{x}" for x in _paths_in(inner)))


def _without(record: Any, path: str) -> tuple[Any, Any]:
    """An object without the field at a path, and that field's value."""
    key, _, rest = (
        (path, "", "") if not isinstance(record, dict) or path in record else path.partition(".")
    )
    if not isinstance(record, dict) or key not in record:
        return record, None
    inner, value = _without(record[key], rest) if rest else (None, record[key])
    return record | {key: inner}, value
