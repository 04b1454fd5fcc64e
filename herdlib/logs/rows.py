"""From the rows of a log to its turns: each one once, as text, in a numbered round."""

import hashlib
import re
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.fields import SPOILT, mapped
from herdlib.logs.labels import label
from herdlib.logs.layout import Layout
from herdlib.logs.names import ANSWER, REPLY, ROLES, is_named
from herdlib.measures.turns import AGENT, KEY, RUN
from herdlib.tables.nested import Keyed

LONGEST_KEY = 2000
_AROUND_A_NUMBER = re.compile(r"(?i)^.*round[ _-]?(?=\d)|^[^\W\d][^\d.]*|\.[a-z]+$")
_CALL = "(api|call|parse|parsed|parsing)"
_ANY_BUT_NO = r"(?!(false|no|none|null|nan?|n/a|-|ok|0|-?\d*\.\d+)$).+"
_WITHIN_AN_ERROR = re.compile(r"(?<=error)\.(message|code|type)$")
_BAD_STATUS = r"[\w ]*(error|timed?.?out|rate.?limit\w*|exception)|[45]\d\d"
# A field's name, the values by which it says that the call failed, and whether it may be a mark.
_FAILURES = [
    (f"(is|has|{_CALL})?(error(ed)?|exception)(message|msg|type|code)?", _ANY_BUT_NO, False),
    (f"{_CALL}failed|timedout|(is|used)?fallback", "true|yes|1", False),
    (f"{_CALL}(ok|success)|valid(parse|json|format)", "false|no|0", False),
    (f"({_CALL}|http)?status(code)?|finishreason", _BAD_STATUS, False),
    ("failed|status", "true|yes|1|failed|failure", True),
    ("success|succeeded|ok", "false|no|0", True),
]


def turns_of(layout: Layout) -> pd.DataFrame:
    """A column of text for each role. The index is the row of the layout's list."""
    cells = layout.cells
    turns = pd.DataFrame("", cells.index, [*ROLES, "schedule"], dtype=object)
    stated = layout.unused("schedule")[:1]
    for role, names in (layout.roles | {"schedule": stated}).items():
        for at, name in enumerate(names):
            for lost in (x for x in cells[name].unique() if str(x).startswith(SPOILT)):
                raise fault(layout, (cells[name] == lost).idxmax(), lost[1:])
            text = mapped(cells[name], _shortened if role in KEY else str)
            if role == "answer":
                turns[role] = turns[role].mask(turns[role] == "", text) if at else text
            else:
                turns[role] = (turns[role] + " " + text).str.strip() if at else text
    return turns.assign(failed=_failed(layout, turns))


def _shortened(key: Any) -> str:
    """Every measure hashes each row's item, so a very long question is cut and given a digest."""
    if len(text := str(key)) <= LONGEST_KEY:
        return text
    return f"{text[:LONGEST_KEY]}… {hashlib.sha256(text.encode()).hexdigest()[:12]}"


def _failed(layout: Layout, turns: pd.DataFrame) -> "pd.Series[bool]":
    """The rows that say that the call failed. What they hold is a default, and no vote."""
    failed, answers = pd.Series(False, turns.index), turns["answer"]
    for pattern, values, may_be_a_mark in _FAILURES:
        named = (x for x in layout.unused() if is_named(pattern, _WITHIN_AN_ERROR.sub("", x)))
        for name in layout.level.fields.keys() & named:
            rows = layout.cells[name].str.fullmatch(values, flags=re.I | re.S).astype(bool)
            # A grader's mark goes with several answers, and with all the wrong ones.
            signs = [len(set(answers[rows]) - {""}) > 1, rows.equals(answers != turns["gold"])]
            failed |= rows & (not (any if may_be_a_mark else all)(signs))
    return failed


def numbered(turns: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """With rounds as whole numbers. A whole debate on an earlier one's item is another trial."""
    for role in ("item", "agent", "round"):
        if layout.of(role) and (blank := turns[role] == "").any():
            raise fault(layout, blank.idxmax(), f"it has no {role}. Fill that in, or delete it.")
    numbers = {}
    for text in turns["round"].unique():
        number = label(_AROUND_A_NUMBER.sub("", text or "0")) or ""
        if not re.fullmatch("[0-9]{1,9}", number):
            cause = f"its round is not a whole number, but “{text[:30]}”. Write 0, 1, 2 or 1, 2, 3."
            raise fault(layout, (turns["round"] == text).idxmax(), cause)
        numbers[text] = int(number)
    turns = turns.assign(round=turns["round"].map(numbers))
    keys = {x.position for x in layout.route if Keyed in x.kinds} - {*layout.of(*KEY)}
    if layout.debates and layout.has_rounds and not keys:
        debates = _entries(turns, layout)
        again = debates.groupby([turns[x] for x in RUN]).rank(method="dense").astype(int)
        if (again > 1).any() and turns[["agent"]].assign(debate=debates).duplicated().any():
            turns["trial"] = (turns["trial"] + " " + again.astype(str)).str.strip().astype(object)
    return turns


def _entries(turns: pd.DataFrame, layout: Layout) -> "pd.Series[int]":
    """Which debate each turn is in, going by its place in the file."""
    return layout.cells.loc[turns.index].groupby(layout.debates, observed=True).ngroup()


def is_conversation(turns: pd.DataFrame, layout: Layout) -> bool:
    """Whether agents spoke one after another, with no rounds in which all of them answer."""
    if layout.of("round"):
        one_each = not turns.duplicated([*RUN, "round"]).any()
        return one_each and bool(turns.drop_duplicates(AGENT).duplicated(RUN).any())
    debates = turns.groupby(RUN, sort=False).ngroup()
    if layout.debates and _entries(turns, layout).nunique() > debates.nunique():
        return False
    again = (turns.groupby(AGENT).size() > 1).mean()
    goes_on = ((turns["agent"] == turns["agent"].shift()) & (debates == debates.shift())).mean()
    if is_named(r"model\w*", layout.of("agent")[0]) and (goes_on or 0 < again < 1):
        return False  # two agents share a model
    if layout.is_chat or not again or _parting_field(turns, layout):
        return layout.is_chat
    return layout.is_talk or (debates.is_monotonic_increasing and again >= 0.5 and goes_on < 0.4)


def _parting_field(turns: pd.DataFrame, layout: Layout) -> str | None:
    """A field that was not read, and that parts repeated turns into groups of several agents."""
    repeats = turns.duplicated(KEY).sum()
    fields = [x for x in layout.unused() if not is_named(f"{ANSWER}|{REPLY}", x)]
    for name in fields + [x.position for x in layout.route[:-1]]:
        parted = turns[KEY].assign(part=layout.cells[name])
        left = parted.duplicated().sum()
        in_blocks = (parted["part"] != parted["part"].shift()).mean() <= 0.5
        is_shared = parted.duplicated([*RUN, "round", "part"], keep=False).mean() > 0.9
        if is_shared and (not left or (in_blocks and left < repeats)):
            return name
    return None


def spare(turns: pd.DataFrame, layout: Layout) -> "pd.Series[bool]":
    """A failed try or a blank, beside a turn's answer. Two answers in one turn are refused."""
    if not (repeated := turns.duplicated(KEY)).any():
        return repeated
    is_empty = (turns["answer"] == "") | turns["failed"]
    is_second = turns.loc[is_empty.sort_values(kind="stable").index].duplicated(KEY)
    is_spare = is_second.reindex(turns.index) & is_empty
    turns = turns[~is_spare]
    if (rows := turns[turns.duplicated(KEY, keep=False)]).empty:
        return is_spare
    same = rows[(rows[KEY] == rows[KEY].iloc[0]).all(axis=1)]
    turn = ", ".join(f"{x} {str(same[x].iloc[0])[:40]}" for x in KEY if layout.of(x))
    parting = _parting_field(turns, layout)
    clue = f"They differ in {parting}." if parting else "Is one a copy?"
    raise layout.refusal(
        f"repeats {turns.duplicated(KEY).sum():,} of its turns: {_places(layout, same)} are both "
        f"the turn of {turn}. {clue} Say what tells them apart with --column ROLE=NAME, for the "
        "item, round, agent, trial or condition."
    )


def golds(turns: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> "pd.Series[Any]":
    """A gold that is written once serves its whole debate, or else its item, in any of `rows`."""
    gold, known = turns["gold"], turns[turns["gold"] != ""].drop_duplicates([*RUN, "gold"])
    known = known.assign(same=known["gold"].map({x: label(x) for x in known["gold"].unique()}))
    known = known.drop_duplicates([*RUN, "same"])
    if len(clash := known[known.duplicated(RUN, keep=False)].sort_values(RUN)):
        raise layout.refusal(
            f"has two right answers: {_places(layout, clash)} give one item two golds. Correct "
            "one, or say what tells the items apart with --column item=NAME."
        )
    of_item = rows.loc[rows["gold"] != "", ["item", "gold"]].drop_duplicates()
    of_item = of_item.drop_duplicates("item", keep=False)
    for keys, table in [(RUN, known), (["item"], of_item)]:
        if len(table) and (gold == "").any():
            shared = turns[keys].merge(table, how="left", on=keys)["gold"].set_axis(turns.index)
            gold = gold.mask(gold == "", shared.fillna(""))
    return gold.astype(object)


def fault(layout: Layout, row: Any, cause: str) -> HerdError:
    return HerdError(f"{layout.table.name}, {layout.level.place(layout.table, row)}: {cause}")


def _places(layout: Layout, turns: pd.DataFrame) -> str:
    return " and ".join(layout.level.place(layout.table, row) for row in turns.index[:2])
