"""Tables that several chapters show."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from herdlib import measures
from herdlib.papers import cho
from herdlib.questions import LABELS, Question
from herdlib.sampling import LOW_LABEL_MASS

PUBLISHED_PREFIX = "paper "


@dataclass(frozen=True)
class Table:
    """`cells` are text for the eye, in which a line break starts small print.

    `data` holds the same results as numbers, for the CSV file.
    """

    cells: pd.DataFrame
    data: pd.DataFrame

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """Any DataFrame, with its fractions shown to three places."""

        def text(value: Any) -> str:
            if pd.api.types.is_scalar(value) and pd.isna(value):
                return "–"
            if isinstance(value, tuple):
                return ", ".join(map(text, value))
            return f"{value:z.3f}" if isinstance(value, float) else str(value)

        flat = frame.set_axis([text(name) for name in frame.columns], axis=1)
        cells = flat.astype(object).map(text).set_axis([text(name) for name in frame.index])
        numbered = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
        return cls(cells, flat.reset_index(drop=numbered, allow_duplicates=True))


def solo_report(turns: pd.DataFrame, *, total: bool = True) -> Table:
    """Can the model do the task? Its accuracy alone against chance, and its label mass."""
    rows, cells, turns = [], {}, measures.distinct_turns(turns)
    everything = measures.pooled(turns) if total and turns["source"].nunique() > 1 else turns
    for source, table in everything.groupby("source", sort=False):
        alone = measures.answers_alone(table)
        accuracy, chance = (
            measures.rate(alone[alone["gold"].notna()], "correct"),
            measures.chance(alone),
        )
        row: dict[str, Any] = {
            "source": source,
            "questions": alone["item"].nunique(),
            **{f"accuracy_{key}": getattr(accuracy, key) for key in ("value", "low", "high", "n")},
            "chance": chance,
            "label_mass": table["label_mass"].mean(),
            "unreadable": table["answer"].isna().sum(),
            "turns": len(table),
        }
        rows.append(row)
        against = "not clearly\nabove chance" if measures.at_chance(table) else "above chance"
        cells[f"{cho.title_of(str(source))}\n{row['questions']:,} questions"] = {
            "Accuracy alone": f"{_estimate(accuracy, with_n=True)}\n{against}, {chance:.2f}"
            if accuracy.n
            else "not scored",
            "Label mass": f"{row['label_mass']:.3f}".replace("nan", "–")
            + ("\nlow" if row["label_mass"] < LOW_LABEL_MASS else "")
            + f"\n{row['unreadable']:,} of {row['turns']:,}\nunreadable",
        }
    return Table(pd.DataFrame(cells).T, pd.DataFrame(rows))


def by_option(turns: pd.DataFrame, question: Question) -> Table:
    """One question's probabilities: a row an option, and a column for alone and each condition."""
    own = turns[turns["item"] == question.item]
    columns = {"alone": own[own["round"] == 0].iloc[0]}
    columns |= {turn["condition"]: turn for _, turn in own[own["round"] == 1].iterrows()}
    options = [f"{label}. {text}" for label, text in zip(LABELS, question.options, strict=False)]
    data = pd.DataFrame(
        {name: turn["probabilities"] for name, turn in columns.items()}, options, dtype=float
    )
    cells = data.map(lambda value: "unreadable" if pd.isna(value) else f"{value:.2f}")
    cells.loc["The peer says"] = [_letters(turn["peers"]) for turn in columns.values()]
    cells.loc["The model answers"] = [_letters([turn["answer"]]) for turn in columns.values()]
    return Table(cells, data.rename_axis("option").reset_index())


def turns_of(turns: pd.DataFrame, item: str) -> Table:
    """One question's rows of the turns table, with answers as letters."""
    columns = ["condition", "item", "round", "peers", "answer", "gold", "flipped"]
    rows = turns.loc[turns["item"] == item, columns].sort_values(["condition", "round"])
    cells = rows.assign(
        peers=rows["peers"].map(_letters),
        answer=[_letters([answer]) for answer in rows["answer"]],
        gold=[_letters([gold]) for gold in rows["gold"]],
        flipped=["–" if pd.isna(flip) else "yes" if flip else "no" for flip in rows["flipped"]],
    )
    return Table(cells.set_index("condition"), rows)


def grid(rates: pd.DataFrame) -> Table:
    """Rates with their intervals. The first two columns give each one's row and column."""
    down, across = rates.columns[:2]
    texts = [_estimate(_as_estimate(row), with_n=True) for _, row in rates.iterrows()]
    cells = rates.assign(text=texts).pivot(index=down, columns=across, values="text")
    return Table(
        cells.reindex(index=rates[down].unique(), columns=rates[across].unique()).fillna(""), rates
    )


def estimates(
    rows: Mapping[str, Mapping[str, measures.Estimate | float]],
    digits: int = 2,
    published: Mapping[tuple[str, str], float] | None = None,
    starred: Collection[tuple[str, str]] = (),
) -> Table:
    """A table from {row: {column: value}}, in which a value may have an interval.

    `published` and `starred` go by (row, column).
    """
    cells: dict[str, dict[str, str]] = {row: {} for row in rows}
    data = []
    for row, columns in rows.items():
        for column, given in columns.items():
            value = given if isinstance(given, measures.Estimate) else measures.Estimate(given)
            number, low, high = (f"{x:z.{digits}f}" for x in (value.value, value.low, value.high))
            lines = ["–" if math.isnan(value.value) else number + "*" * ((row, column) in starred)]
            lines += [] if math.isnan(value.low) else [f"{low} to {high}"]
            record = {"row": " ".join(row.split()), "measure": " ".join(column.split())}
            numbers = {"value": value.value, "low": value.low, "high": value.high}
            if published and (row, column) in published:
                numbers["published"] = published[row, column]
                lines.append(f"{PUBLISHED_PREFIX}{published[row, column]:.2f}")
            cells[row][column] = "\n".join(lines)
            data.append({**record, "n": value.n or None, **numbers})
    shown = pd.DataFrame(list(cells.values()), index=list(cells)).fillna("")
    return Table(shown, pd.DataFrame(data).astype({"n": "Int64"}))


def along(values: Mapping[Any, measures.Estimate]) -> pd.DataFrame:
    """Estimates as a table, indexed by the setting that each was made at."""
    rows = [(e.value, e.low, e.high, e.n) for e in values.values()]
    table = pd.DataFrame(rows, list(values) or range(0), ["value", "low", "high", "n"], dtype=float)
    return table.astype({"n": int}).sort_index()


def read_aloud(rates: pd.DataFrame) -> str:
    """Each condition's rate, for a figure's alt text."""
    return (
        "; ".join(f"{row['condition']}: {_as_estimate(row)}" for _, row in rates.iterrows()) + "."
    )


def _as_estimate(row: Any) -> measures.Estimate:
    return measures.Estimate(row["value"], row["low"], row["high"], int(row["n"]))


def _estimate(estimate: measures.Estimate, star: str = "", *, with_n: bool) -> str:
    if not estimate.n:
        return "–"
    count = f"\nn = {estimate.n:,}" if with_n else ""
    return f"{estimate.value:.2f}{star}\n{estimate.low:.2f}–{estimate.high:.2f}{count}"


def _letters(options: Sequence[Any]) -> str:
    return ", ".join(LABELS[option] for option in options if not pd.isna(option)) or "–"
