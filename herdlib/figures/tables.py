"""Tables that several chapters show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from herdlib import measures
from herdlib.papers import cho
from herdlib.questions import LABELS, Question
from herdlib.sampling import LOW_LABEL_MASS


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
            "Accuracy alone": f"{_estimate(accuracy)}\nn = {accuracy.n:,}\n{against}, {chance:.2f}"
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


def estimates(rows: Mapping[str, Mapping[str, measures.Estimate | float]]) -> Table:
    """A table from {row: {column: value}}, in which a value may have an interval."""
    cells: dict[str, dict[str, str]] = {row: {} for row in rows}
    data = []
    for row, columns in rows.items():
        for column, given in columns.items():
            value = given if isinstance(given, measures.Estimate) else measures.Estimate(given)
            cells[row][column] = _estimate(value)
            record = {"row": " ".join(row.split()), "measure": " ".join(column.split())}
            numbers = {"value": value.value, "low": value.low, "high": value.high}
            data.append({**record, "n": value.n or None, **numbers})
    shown = pd.DataFrame(list(cells.values()), index=list(cells)).fillna("")
    return Table(shown, pd.DataFrame(data).astype({"n": "Int64"}))


def _estimate(estimate: measures.Estimate) -> str:
    lines = ["–" if math.isnan(estimate.value) else f"{estimate.value:z.2f}"]
    if not math.isnan(estimate.low):
        lines.append(f"{estimate.low:z.2f} to {estimate.high:z.2f}")
    return "\n".join(lines)


def _letters(options: Sequence[Any]) -> str:
    return ", ".join(LABELS[option] for option in options if not pd.isna(option)) or "–"
