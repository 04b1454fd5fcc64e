"""One file of a log, as turns whose answers are not yet read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import exported, forms, people, rows, speaking
from herdlib.logs.chats import NO_REPLY
from herdlib.logs.fields import texts_of
from herdlib.logs.judges import JUDGES, ROLE_FIELDS, with_roles
from herdlib.logs.layout import Layout
from herdlib.logs.names import ANSWER, DECISION, ROLES, SIBLINGS, Chosen, is_named, round_columns
from herdlib.logs.search import check_other_fields, find_layout
from herdlib.measures.turns import RUN
from herdlib.tables import Row, Table
from herdlib.tables.nested import POSITION, outline

_NO_REPLY = "prompts, thoughts, tool calls or repeats"
LARGEST_FORM = 50_000
TOTALS = re.compile(
    r"(?i)((grand|final)[ _-]?)?(totals?|sum|average|mean|majority|plurality|consensus|ensemble)"
    r"([ _-]?(vote|voting|answer))?:?"
)


@dataclass
class Account:
    """How a log's files were read. `skipped` counts the rows that are no turn, by the reason."""

    roles: dict[str, list[str]] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    kinds: set[str] = field(default_factory=set)  # "exported", "form", "conversation" or "rounds"
    synthetic: bool = False
    decider: str = ""  # where the log has a decision apart from its turns

    def without(self, turns: pd.DataFrame, unwanted: Any, reason: str) -> pd.DataFrame:
        self.skipped[reason] += int(unwanted.sum())
        return turns[~unwanted] if unwanted.any() else turns


def read_part(
    table: Table, chosen: Chosen, file: str, labels: Sequence[str], told: Account
) -> pd.DataFrame:
    """`file` is its name, if it is one of several."""
    kind, roles = "rounds", None
    if exported.is_exported(table):
        kind, chosen = "exported", {x: [x] for x in ROLES if x in table.columns} | dict(chosen)
    elif form := _form(table, chosen):
        kind, roles, table = "form", form.roles, _tidied(table, form, told)
        chosen = {role: [role] for role in ROLES if role in table.columns}
    layout = find_layout(table, chosen, file)
    for role, fields in (roles or layout.roles).items():
        told.roles[role] = list(dict.fromkeys([*told.roles.get(role, ()), *fields]))
    told.synthetic |= exported.is_synthetic(table)
    every = rows.turns_of(layout)
    if kind != "rounds":
        every = exported.with_own_columns(every, layout.cells, table.name)
    else:
        for name in layout.unused(ROLE_FIELDS):
            every["agent"] = with_roles(every, layout.cells[name], is_named("isjudge", name))
        every = _with_decision(every, layout, told)
    turns = rows.numbered(_only_turns(every, layout, labels, told), layout)
    turns, merged = people.with_one_spelling(turns.assign(gold=rows.golds(turns, every, layout)))
    told.notes += merged
    if kind == "rounds" and rows.is_conversation(turns, layout):
        kind, is_users = "conversation", turns["agent"].str.casefold().isin(("user", "system"))
        turns = speaking.in_rounds(told.without(turns, is_users, _NO_REPLY))
        # A round hears the rounds before it. The number of a message says no such thing.
        is_stated = any(is_named(r"\w*(round|turn)\w*", x) for x in layout.of("round"))
        turns["schedule"] = turns["schedule"].replace("", "in turn" if is_stated else "unknown")
    else:
        turns = told.without(turns, rows.spare(turns, layout), "tries that gave no answer")
        told.warnings += people.near_matches(turns)
    if "answer" not in chosen and not layout.is_chat:
        check_other_fields(layout)
    if turns.empty:
        raise HerdError(f"{table.name} has no answers of agents. Add a row for each turn.")
    if failed := turns["failed"].sum():
        told.warnings.append(f"{failed:,} rows say that the call failed. Each is unreadable.")
    told.kinds.add(kind)
    return turns.assign(reply=turns["answer"].mask(turns["failed"], ""))


def _form(table: Table, chosen: Chosen) -> forms.Form | None:
    is_nested = {dict, list} & set(map(type, table.rows[0].cells.values()))
    if is_nested or len(table.rows) > LARGEST_FORM:
        return None
    top = outline(table)
    return forms.read_form(texts_of(table, top)[list(top.fields)].astype(str), chosen)


def _tidied(table: Table, form: forms.Form, told: Account) -> Table:
    """With a row for each turn. Several columns of answers are rounds if they say so, or items."""
    cells, answers = form.cells, form.roles.get("answer", [])
    given_roles = {
        x: cells[y].agg(" ".join, axis=1) for x, y in form.roles.items() if x != "answer"
    }
    own: dict[str, Any] = {"agent": (cells.index + 1).astype(str), "round": "1", **given_roles}
    sheet = pd.DataFrame("", cells.index, [*ROLES, "time"]).assign(row=cells.index, **own)
    wide, parts = round_columns(answers), [sheet[:0]]
    for name in answers:
        question, number = wide.get(name, (name if len(answers) > 1 else "", None))
        given = {"item": question, "round": "" if number is None else str(number)}
        part = sheet.assign(answer=cells[name], **{x: y for x, y in given.items() if y})
        parts.append(part[part["answer"] != ""] if len(answers) > 1 else part)
    turns = pd.concat(parts, ignore_index=True)
    tidy, notes, warnings = people.tidied(turns, lambda row: table.rows[row].place)
    told.notes += form.notes + notes
    told.warnings += warnings
    told.skipped["set aside"] += len(table.rows) - tidy["row"].nunique()
    columns = [
        x
        for x in tidy.columns
        if x == "answer" or (x not in ("row", "time") and (tidy[x] != "").any())
    ]
    records: list[Any] = tidy.to_dict("records")
    made = [Row(table.rows[x["row"]].place, x) for x in records]
    return Table(table.name, columns, made)


def _with_decision(turns: pd.DataFrame, layout: Layout, told: Account) -> pd.DataFrame:
    """Each debate's decision, from a judge's row that has no round or else from a field."""
    if layout.of("round") and (has_none := turns["round"] == "").any():
        judge = turns["agent"][has_none].str.contains(JUDGES, case=False)
        if (said := turns["answer"][has_none][judge]).any():
            told.decider = turns["agent"][said.index[0]]
            by_debate = said.reindex(turns.index).groupby([turns[x] for x in RUN])
            return turns.assign(decision=by_debate.transform("last"))
    judges = [x for x in layout.unused(ANSWER, DECISION) if re.search(JUDGES, x, re.IGNORECASE)]
    for name in [*judges, *layout.unused(DECISION)]:
        if not layout.varying([name], [*layout.of(*RUN), *layout.debates]):
            told.decider = name
            return turns.assign(decision=layout.cells[name].astype(object))
    return turns


def _only_turns(
    turns: pd.DataFrame, layout: Layout, labels: Sequence[str], told: Account
) -> pd.DataFrame:
    level, table, answer = layout.level, layout.table, layout.of("answer")[0]
    if table.rows[-1].short and not level.parent and answer not in table.rows[-1].cells:
        raise table.fault(table.rows[-1], "it ends before the answer. Is the file cut short?")
    told.skipped[f"with no {answer}"] += len(table.rows) - layout.cells[POSITION].nunique()
    chats = level.parent.lists[level.path] if level.parent else ()
    told.skipped[_NO_REPLY] += sum(getattr(x, "skipped", 0) for x in chats)
    for name in layout.unused("type|kind|event|role|(is)?thought"):
        # A kind that an agent keeps throughout is that of its question, or its persona.
        if "thought" in name or layout.varying([name], layout.of(*RUN, "agent")):
            kinds = layout.cells[name][turns.index].str.casefold()
            turns = told.without(turns, kinds.str.fullmatch(f"{NO_REPLY.pattern}|true"), _NO_REPLY)
    is_wide = SIBLINGS in level.path
    if is_wide and "NA" not in {*labels, *turns["gold"].unique()}:  # R writes NA for a blank
        turns = told.without(turns, turns["answer"] == "NA", "missed")
    if layout.is_chat:
        turns = turns.assign(agent=turns["agent"].replace("", "unnamed"))
    has_round = (turns["round"] != "") | (not layout.of("round"))
    in_a_round = turns["agent"][has_round].unique()
    agents = [x for x in in_a_round if x and not TOTALS.fullmatch(x)]
    is_typed = is_wide or not isinstance(table.rows, list)  # and so a blank name is a slip
    slips = is_typed & (turns["agent"] == "") & (turns["answer"] != "") & has_round
    return told.without(turns, ~(turns["agent"].isin(agents) | slips), "summaries")
