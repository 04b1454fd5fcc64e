"""From the shapes that programs give to JSON, to ones in which everything repeated is a list."""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any

from herdlib.logs import names
from herdlib.logs.chats import Chat, as_chat, text_in
from herdlib.logs.names import LISTS, Chosen, called, is_named
from herdlib.tables import Row, Table, is_blank
from herdlib.tables.nested import Keyed, Level, keys_in, leaf, outline

_ANY_LIST = "|".join([*LISTS.values(), "messages|entries"])


def outlined(table: Table, chosen: Chosen) -> tuple[Table, Level]:
    is_sheet = not isinstance(table.rows, list)
    records = [dict.fromkeys(table.columns)] if is_sheet else [row.cells for row in table.rows]
    if siblings := _siblings(records, "", chosen):
        rows = [Row(row.place, _folded(row.cells, siblings)) for row in table.rows]
        table = Table(table.name, keys_in(row.cells for row in rows), rows)
    return table, outline(table, partial(_reshaped, chosen=chosen))


def _reshaped(level: Level, path: str, cells: list[Any], chosen: Chosen) -> list[Any]:
    """A column, with a `Chat` for a list of messages and a `Keyed` for an object of like things."""
    told, is_entry = [name for listed in chosen.values() for name in listed], level.path == path
    has_places = any(called(name, [Level(path, level, []).position]) for name in told)
    is_listing = is_named(LISTS["answer"] if is_entry else _ANY_LIST, path)
    if has_places or (is_listing and not is_entry):
        cells = list(map(_unquoted, cells))
    if not {dict, list} & set(map(type, cells)) or (is_entry and Chat in level.kinds):
        return cells
    if leaf(path) == "parts":
        return [{"text": text_in(x)} for x in cells]
    if leaf(path) == "content" and Chat in level.kinds and "parts" not in keys_in(cells):
        return list(map(text_in, cells))
    if "rank" in leaf(path) and not has_places:  # a ranking is one vote, for its first entry
        cells = [x[0] if isinstance(x, list) and x and isinstance(x[0], str) else x for x in cells]
    cells = _with_chats(level, path, cells)
    is_listing |= any(called(name, [path]) for name in chosen.get("answer", ()))
    is_listing |= is_entry and Keyed in level.kinds
    if has_places or (is_listing and _have_data_for_keys(cells, path, told)):
        return [Keyed(x) if isinstance(x, dict) else x for x in cells]
    siblings = _siblings(cells, path, chosen)
    return [_folded(x, siblings) if siblings and isinstance(x, dict) else x for x in cells]


def _unquoted(cell: Any) -> Any:
    """pandas writes a list or a dict into one cell of a CSV."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, MemoryError):
                return parse(cell)
    return cell


def _with_chats(level: Level, path: str, cells: list[Any]) -> list[Any]:
    chats = [as_chat(x, level.path == path) if isinstance(x, list) else None for x in cells]
    if level.path != path and any(chats):
        level.fields[f"{path}.prompt"] = [chat.prompt if chat else None for chat in chats]
        for at, (now, then) in enumerate(pairwise(cells)):
            if (
                (chat := chats[at])
                and chat[-1].get("id")
                and chats[at + 1]
                and now == then[:-1][: len(now)]
            ):
                chats[at] = Chat()  # a stream of states has the chat so far on each line
    return [x if chat is None else chat for x, chat in zip(cells, chats, strict=True)]


def _have_data_for_keys(cells: list[Any], path: str, told: list[str]) -> bool:
    """Whether these objects hold like things, under keys that name no field."""
    values = [y for x in cells if isinstance(x, dict) for y in x.values() if y is not None]
    is_tally = is_named(r"\w*votes", path) and all(type(x) is int for x in values)
    fields = {part for name in told for part in name.split(".")}
    has_fields = any(x in fields or names.is_field_name(x) for x in map(str, keys_in(cells)))
    return len({isinstance(x, dict | list) for x in values}) == 1 and not (is_tally or has_fields)


def _siblings(cells: list[Any], path: str, chosen: Chosen) -> dict[str, dict[str, Any]]:
    """The fields of these objects that are one round or one agent each, and which they are."""
    for role in (role for role in ("round", "agent") if len(chosen.get(role, ())) > 1):
        paths = list(dict.fromkeys(inner for x in cells for inner in _paths_in(x)))
        found = [[x for x in paths if called(name, [f"{path}.{x}"])][:1] for name in chosen[role]]
        if all(found):
            return {x: {role: x if role == "agent" else at} for at, [x] in enumerate(found, 1)}
    keys = [key for key in keys_in(cells) if isinstance(key, str)]
    if any(called(name, keys) for name in chosen.get("answer", ())):
        return {}
    return {
        key: {"round": number} | ({"item": question} if question else {})
        for key, (question, number) in names.round_columns(keys).items()
        if not (key.isdigit() and (path or names.named("answer", keys)))
    }


def _paths_in(value: Any) -> Iterator[str]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        yield from (str(key), *(f"{key}.{x}" for x in _paths_in(inner)))


def _folded(record: dict[str, Any], siblings: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """With one list in place of the sibling fields. A blank is a turn that was missed."""
    entries = []
    for path, roles in siblings.items():
        record, value = _without(record, path)
        if "round" in roles and isinstance(value, list) and is_named(LISTS["round"], path):
            for number, each in enumerate(value, roles["round"]):  # the rounds after an opening
                inner = each.values() if isinstance(each, dict) else [each]
                lists = [x for x in inner if isinstance(x, dict | list)]
                entries += [{"round": number, "answers": x} for x in lists or [each]]
        elif isinstance(value, dict) and any(map(names.is_field_name, map(str, value))):
            entries.append(value | roles)
        elif not is_blank(value):
            entries.append(
                roles | {"answers" if isinstance(value, dict | list) else "answer": value}
            )
    return record | {f"{next(iter(siblings))}{names.SIBLINGS}{path}".replace(".", " "): entries}


def _without(record: Any, path: str) -> tuple[Any, Any]:
    """An object without the field at a path, and that field's value."""
    if not isinstance(record, dict):
        return record, None
    if path in record or "." not in path:
        return record | {path: None}, record.get(path)
    key, _, rest = path.partition(".")
    inner, value = _without(record.get(key), rest)
    return record | {key: inner}, value
