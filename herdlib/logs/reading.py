"""From logs to a turns table."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import people, speaking
from herdlib.logs.answers import read_answers
from herdlib.logs.cells import MISSED, File, cells_of, path_of, table_of_turns
from herdlib.logs.columns import Layout
from herdlib.logs.labels import listed_golds, read_gold
from herdlib.logs.marking import check_answers
from herdlib.logs.names import checked
from herdlib.logs.repeats import TURN, places, repeated_turns, telling_column
from herdlib.measures.groups import RUN
from herdlib.origin import LOOKS
from herdlib.tables import Table, is_blank

FILE = "file"  # as a column's name, it stands for the file that a row is in
Source = File | pd.DataFrame | Sequence[File] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Log:
    """A turns table, and what its reader has to tell the user.

    `turns` has condition, item, trial, round (from 0), agent, answer, gold, `numbered` (the round
    as the log counts it) and `reply` (the text as written). Where agents spoke one at a time, it
    also has `peers`: for each turn, a tuple of the latest readable answers of the others who had
    spoken before it.

    `notes` say how the log was read, and `warnings` what to check.
    """

    turns: pd.DataFrame
    name: str
    notes: list[str]
    warnings: list[str]
    synthetic: bool
    roles: dict[str, list[str]] = field(default_factory=dict)
    skipped: int = 0


def read_log(
    source: Source, *, columns: Mapping[str, str] | None = None, labels: Sequence[str] | None = None
) -> pd.DataFrame:
    """The turns of `open_log`."""
    return open_log(source, columns=columns, labels=labels).turns


def open_log(
    source: Source,
    *,
    columns: Mapping[str, str] | None = None,
    labels: Sequence[str] | None = None,
    schedule: str | None = None,
) -> Log:
    """Read a file, a DataFrame, or several files as several trials.

    `columns` gives the field of a role, such as {"agent": "turns.speaker"}. `labels` are the only
    answers allowed.
    """
    chosen = checked(columns)
    if isinstance(source, list | tuple) and source and isinstance(source[0], Mapping):
        source = pd.DataFrame(source)
    sources = [source] if isinstance(source, str | os.PathLike | pd.DataFrame) else list(source)
    names = _short_names(sources)
    by_file = [role for role in RUN if len(sources) > 1 and chosen.get(role) == FILE]
    chosen = {role: name for role, name in chosen.items() if role not in by_file}
    parts = [_Part.of(each, chosen, labels or ()) for each in sources]
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    warnings = list(dict.fromkeys(warning for part in parts for warning in part.warnings))
    if len(parts) > 1:
        for part, name in zip(parts, names, strict=True):
            for role in by_file or ["trial"]:
                given = part.turns[role]
                part.turns[role] = given.map({x: f"{name} {x}".strip() for x in given.unique()})
        notes.append(f"Each of the {len(parts)} files was read as one {(by_file or ['trial'])[0]}.")
    if len({part.in_turn for part in parts}) > 1:
        one, other = (next(p.name for p in parts if p.in_turn == x) for x in (True, False))
        raise HerdError(
            f"In {one} agents speak in turn, and in {other} together. Score each alone."
        )

    turns = pd.concat((part.turns for part in parts), ignore_index=True)
    turns, doubts = _with_answers(turns, all(part.exported for part in parts), labels)
    warnings += doubts
    if not all(part.exported for part in parts):
        check_answers(turns, names[0])
    schedule = schedule.replace("-", " ") if schedule else None
    if parts[0].in_turn:
        turns["said"] = turns.groupby(RUN).cumcount()
    if parts[0].in_turn and schedule != "together":
        turns["peers"] = speaking.peers_heard(turns)
        turns["schedule"] = "in turn"
    unread = sorted(x[:200] for x in turns["reply"][turns["answer"].isna()].unique() if x)[:3]
    turns = turns.drop(columns=["file", "place"]).sort_values(TURN, ignore_index=True)
    synthetic = any(part.synthetic for part in parts)
    turns.attrs = {"unreadable": unread, "synthetic": synthetic}
    name = names[0] if len(names) == 1 else f"{names[0]} and {len(names) - 1} more"
    return Log(turns, name, notes, warnings, synthetic, parts[0].roles)


def _short_names(sources: Sequence[File | pd.DataFrame]) -> list[str]:
    """Each file's name, with its folder if it needs that to differ from the others."""
    paths = [path_of(each) for each in sources if isinstance(each, str | os.PathLike)]
    if len(sources) == 1 and isinstance(sources[0], pd.DataFrame):
        return ["DataFrame"]
    if not paths or len(paths) < len(sources):
        raise HerdError("Give a log's path, a list of paths or one DataFrame.")
    if len(paths) > 1 and (same := Counter(map(os.path.realpath, paths)).most_common(1)[0])[1] > 1:
        raise HerdError(f"{Path(same[0]).name} is given twice. Name each log once.")
    names = [path.name for path in paths]
    return names if len(set(names)) == len(names) else [path.as_posix() for path in paths]


@dataclass
class _Part:
    """One file's turns, each once, with its answer and gold as written."""

    name: str
    turns: pd.DataFrame
    exported: bool
    synthetic: bool
    in_turn: bool = False
    roles: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, source: File | pd.DataFrame, chosen: Mapping[str, str], labels: Sequence[str]
    ) -> "_Part":
        table, layout = table_of_turns(source, chosen)
        if not table.rows:
            raise HerdError(f"{table.name} has a header and no answers. Add a row for each turn.")
        turns, merged = people.with_one_spelling(cells_of(table, layout))
        turns["file"] = pd.Series(table.name, turns.index, object)
        turns["place"] = pd.Series([table.rows[row].place for row in turns["row"]], dtype=object)
        made_by = str(table.rows[0].cells.get("origin", ""))
        part = cls(
            table.name,
            turns,
            exported=layout.factors is not None,
            synthetic=made_by.startswith(LOOKS["synthetic"].prefix),
            roles={role: [name] for role, name in layout.roles.items()},
            notes=layout.notes + merged,
            warnings=list(layout.warnings),
        )
        if layout.answers:
            part._leave_out_missed(labels)
        part._settle_rounds(table, layout)
        part.turns = part.turns.drop(columns="row")
        return part

    def _leave_out_missed(self, labels: Sequence[str]) -> None:
        """A blank in a wide sheet is a round that the agent missed. Its row may hold the gold."""
        turns = self.turns
        golds = turns["gold"].where(turns["gold"] != "").groupby([turns[x] for x in RUN])
        turns["gold"] = (
            turns["gold"].where(turns["gold"] != "", golds.transform("first")).fillna("")
        )
        missed = set(MISSED) - {*labels, *turns["gold"].unique()} | {""}
        self.turns = turns[~turns["answer"].isin(missed)].reset_index(drop=True)
        if self.turns.empty:
            raise HerdError(f"{self.name} has no answers. Fill in at least one round.")

    def _settle_rounds(self, table: Table, layout: Layout) -> None:
        """Leave one row for each turn, or refuse."""
        turns, is_long = self.turns, not layout.answers and not self.exported
        repeats = turns.duplicated(TURN)
        may_be_spoken = is_long and "round" not in layout.roles and not layout.conversation
        telling = telling_column(table, layout, turns, may_be_spoken) if repeats.any() else None
        if is_long and "round" in layout.roles:
            self.in_turn = speaking.has_one_speaker_a_round(turns)
        elif is_long and repeats.any() and not telling:
            self.in_turn = layout.conversation or speaking.looks_like_conversations(turns)
        if self.in_turn:
            self.turns = speaking.in_rounds(turns)
            if self.turns.empty:
                raise HerdError(f"In {self.name} only the user speaks. Give the agents' replies.")
            self.notes.append(speaking.NOTE)
            return
        # Where half the turns are repeated, two runs were joined: nobody changed their mind.
        if (
            repeats.any()
            and layout.time
            and not telling
            and (layout.answers or repeats.mean() < 0.5)
        ):
            times = [row.cells.get(layout.time) for row in table.rows]
            timed = turns.assign(time=[times[row] for row in turns["row"]])
            kept, replaced = people.with_latest_answers(timed, TURN)
            self.turns = kept.drop(columns="time")
            self.warnings += replaced
        elif repeats.any():
            raise repeated_turns(turns, layout, telling)
        self.warnings += people.near_matches(self.turns)


def _with_answers(
    turns: pd.DataFrame, exported: bool, labels: Sequence[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """With the answers and golds read, and the rounds counted from 0. Also what to check."""
    read = _as_exported if exported else read_gold
    golds = {x: tuple(filter(None, map(read, listed_golds(x)))) for x in turns["gold"].unique()}
    turns["gold"] = _gold_of_each_turn(turns, [golds[x] or None for x in turns["gold"]])
    written = turns["answer"]
    turns = turns.assign(
        round=turns["round"].rank(method="dense").astype(int) - 1,
        numbered=turns["round"],
        reply=written,
    )
    if not exported:
        turns["answer"], turns["gold"], warnings = read_answers(turns, labels)
        return turns, warnings
    turns["answer"] = written.map({x: _as_exported(x) for x in written.unique()}).astype(object)
    return turns, []


def _as_exported(text: str) -> str | None:
    """Without the apostrophe that guards a spreadsheet, or the .0 that a gap in a column adds."""
    return None if is_blank(text) else re.sub(r"^'(?=\s*[=+\-@])|(?<=\d)\.0$", "", text)


def _gold_of_each_turn(turns: pd.DataFrame, golds: list[Any]) -> "pd.Series[Any]":
    """A gold that is written once serves its whole debate, or else its whole item."""
    given = turns.assign(gold=pd.Series(golds, dtype=object))
    distinct = given.dropna(subset="gold").drop_duplicates([*RUN, "gold"])
    if len(clash := distinct[distinct.duplicated(RUN, keep=False)].sort_values(RUN)):
        raise HerdError(f"{places(clash)} give one item two golds. Correct one of them.")
    of_item = distinct.drop_duplicates(["item", "gold"]).drop_duplicates("item", keep=False)
    own, shared = (
        given[keys].merge(known[[*keys, "gold"]], how="left", on=keys)["gold"]
        for keys, known in [(RUN, distinct), (["item"], of_item)]
    )
    return own.where(own.notna(), shared).astype(object)
