"""From logs to a turns table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import exported, judges, speaking
from herdlib.logs.answers import read_answers
from herdlib.logs.fields import mapped
from herdlib.logs.labels import listed_golds, read_gold
from herdlib.logs.marking import check_answers, check_gold
from herdlib.logs.names import FILE, ROLES, Chosen, checked, plain
from herdlib.logs.parts import Account, read_part
from herdlib.logs.schedules import sign_of_copying
from herdlib.logs.sources import Part, Source, parts_of, table_of
from herdlib.measures.agents import is_right
from herdlib.measures.turns import AGENT, KEY, RUN

SCHEDULES = ("together", "in turn")
Columns = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True, eq=False)
class Log:
    """A turns table, and what its reader has to tell the user.

    `turns` has condition, item, trial, round (from 0), agent, answer, gold, `numbered` (the round
    as the log counts it) and `reply` (the text as written). Where it is known, `said` is the order
    of a debate's turns. Unless agents answered together, it has `schedule` and `peers`.

    `roles` has the fields that took each role, and `skipped` counts the rows that were no turn.
    `notes` say how the log was read, and `warnings` what to check.
    """

    turns: pd.DataFrame
    name: str
    notes: list[str]
    warnings: list[str]
    synthetic: bool
    roles: dict[str, list[str]]
    skipped: int


def read_log(source: Source, **options: Any) -> pd.DataFrame:
    """The turns of `open_log`, which has the options."""
    return open_log(source, **options).turns


def open_log(
    source: Source,
    *,
    columns: Columns | None = None,
    labels: Sequence[str] | None = None,
    schedule: str | None = None,
) -> Log:
    """Read a file, a DataFrame or a list of records. Several files, or a folder's, are trials.

    `columns` gives the field or fields of a role, such as {"agent": "turns.speaker"}. `labels` are
    the only answers allowed. `schedule` is "together" or "in turn".
    """
    if schedule and (schedule := schedule.replace("-", " ")) not in SCHEDULES:
        raise HerdError(f"The schedule is {schedule!r}. Give “together” or “in turn”.")
    parts, told = parts_of(source), Account()
    name = next(iter(parts)) + (f" and {len(parts) - 1} more" if len(parts) > 1 else "")
    turns = _of_all_files(parts, checked(columns), labels or (), told)
    read = exported.answer if "exported" in told.kinds else read_gold
    golds = mapped(turns["gold"], lambda x: tuple(filter(None, map(read, listed_golds(x)))) or None)
    turns["gold"] = golds
    if "exported" in told.kinds:
        turns["answer"] = mapped(turns["reply"], exported.answer)
    else:
        _check_groups(turns, name, told)
        turns["answer"], turns["gold"], doubts = read_answers(turns, labels, "form" in told.kinds)
        told.warnings += doubts
        turns = told.without(
            turns, speaking.padding(turns, told.kinds), "empty, after an early stop"
        )
        if "form" not in told.kinds:
            is_closing, doubts = speaking.closing_words(turns, "conversation" in told.kinds)
            turns = told.without(turns, is_closing, "closing words")
            told.warnings += doubts
        check_answers(turns, name)
        if "gold" not in (columns or ()) and "answer" in map(plain, told.roles.get("gold", ())):
            check_gold(turns, name)
        if "decision" in turns:
            turns = _with_decisions(turns, labels, told).drop(columns="decision")
    turns = _with_schedule(turns.drop(columns="failed"), schedule, told)
    rounds = turns["round"].rank(method="dense").astype(int) - 1
    turns = turns.assign(round=rounds, numbered=turns["round"]).sort_values(KEY, ignore_index=True)
    roles = {role: told.roles[role] for role in ROLES if told.roles.get(role)}
    notes = list(dict.fromkeys([_summary(roles, told), *told.notes]))
    warnings = list(dict.fromkeys(told.warnings))
    return Log(turns, name, notes, warnings, told.synthetic, roles, told.skipped.total())


def _of_all_files(
    parts: Mapping[str, Part], chosen: Chosen, labels: Sequence[str], told: Account
) -> pd.DataFrame:
    """Several files are trials, unless the user or their names give them another role."""
    if len(parts) > 1 and all(re.search(r"(?i)round[ _-]?\d+\.\w+$", name) for name in parts):
        chosen = {"round": [FILE]} | dict(chosen)
    tables = []
    for name, part in parts.items():
        file = name if len(parts) > 1 else ""
        tables.append(turns := read_part(table_of(part, chosen), chosen, file, labels, told))
        if file and not any(FILE in names for names in chosen.values()):
            turns["trial"] = (f"{file} " + turns["trial"]).str.strip().astype(object)
            told.roles["trial"] = list(dict.fromkeys([FILE, *told.roles.get("trial", ())]))
    if len(told.kinds - {"form"}) > 1:
        raise HerdError("These files are not laid out alike. Score each alone.")
    return pd.concat(tables, ignore_index=True)


def _check_groups(turns: pd.DataFrame, name: str, told: Account) -> None:
    """A field that is no item or trial, such as a call's own id, leaves each turn by itself."""
    fields = ", ".join(x for role in RUN for x in told.roles.get(role, ()))
    voters = turns[~turns["agent"].isin(judges.titled(turns))]  # a judge has a round of its own
    for role, key in [("agent", RUN), ("round", AGENT)]:
        is_alone = not turns.drop_duplicates([*key, role]).duplicated(key).any()
        if is_alone and fields and voters[role].nunique() > 1 and "form" not in told.kinds:
            raise HerdError(
                f"In {name}, no debate has a second {role} if {fields} tells them apart. Name "
                f"the right fields, as with --column item=NAME, or pass --column {role}=file."
            )


def _with_decisions(
    turns: pd.DataFrame, labels: Sequence[str] | None, told: Account
) -> pd.DataFrame:
    """A decision that is logged apart from the turns becomes a judge's turn.

    Unless it is named as a judge's, it may be a copy of the last vote or of the gold.
    """
    made = turns[turns["decision"].fillna("") != ""].drop_duplicates(RUN)
    made = made.assign(agent=judges.LOGGED, round=turns["round"].max() + 1, reply=made["decision"])
    if made["gold"].isna().all():
        return turns
    made["answer"] = read_answers(made, labels).answers
    is_a_judges = re.search(judges.JUDGES, told.decider, re.IGNORECASE)
    voters = turns.merge(made[[*RUN, "answer"]].dropna(), on=RUN, suffixes=("", "_made"))
    adds_nothing = (
        judges.wins_the_vote(voters, voters["answer"] == voters["answer_made"]).all()
        or is_right(made["answer"], made["gold"]).all()
    )
    is_an_answer = made["answer"].isin(turns["answer"].dropna()).mean() > 0.5
    if not is_an_answer or (adds_nothing and not is_a_judges):
        return turns
    told.notes.append(f"The decision is that of {told.decider}.")
    return pd.concat([turns, made], ignore_index=True)


def _with_schedule(turns: pd.DataFrame, schedule: str | None, told: Account) -> pd.DataFrame:
    """What Herd wrote of a schedule stands. Elsewhere the user's word does, and then the log's."""
    if "peers" in turns:
        return turns.replace({"schedule": {"unknown": schedule or "unknown"}})
    is_assumed = not schedule and told.kinds == {"rounds"} and (turns["schedule"] == "").all()
    if sign := is_assumed and sign_of_copying(turns):
        schedule = "unknown"
    stated = {re.sub("[-_]", " ", x.casefold()) or "together" for x in turns["schedule"].unique()}
    schedule = schedule or next((x for x in SCHEDULES if stated == {x}), "unknown")
    if schedule != "together" or "conversation" in told.kinds:
        turns = turns if "conversation" in told.kinds else turns.sort_values("round", kind="stable")
        turns = turns.assign(said=turns.groupby(RUN, sort=False).cumcount())
    if schedule == "together":
        return turns.drop(columns="schedule")
    if schedule == "unknown":
        told.warnings.append(f"{speaking.UNKNOWN} {sign}" if sign else speaking.UNKNOWN)
    return turns.assign(schedule=schedule, peers=speaking.peers_heard(turns))


def _summary(fields: Chosen, told: Account) -> str:
    roles = ", ".join(f"{role}={' + '.join(names)}" for role, names in fields.items())
    places = " (# is a place in a list, or a key)" if "#" in roles else ""
    reasons = "; ".join(f"{count:,} {why}" for why, count in told.skipped.items() if count)
    return f"Read as {roles}{places}. Rows skipped: {reasons or 'none'}."
