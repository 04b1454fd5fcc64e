"""What a class sees: the tally between rounds, and at the end its place beside the models."""

import json
import math
from typing import Any, NamedTuple

import pandas as pd

from herdlib.logs.comparison import baseline_of
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.questions.shipped import DATA
from herdlib.reports.wording import shortened

MOST_ANSWERS, MOST_ROUNDS, LONGEST_SPELLING, MOST_LINES = 8, 10, 30, 12
# De Marzo et al. gave these the class's own task: to see the others' choices of two, and choose.
MODELS = ("Claude 3.5 Sonnet", "GPT-4 Turbo", "GPT-4o", "Llama-3-70B", "GPT-3.5 Turbo")


class RoundCount(NamedTuple):
    title: str
    counts: list[tuple[str, int]]

    def __str__(self) -> str:
        counts = (f"“{x}” {n:,}" if x[-1:].isdigit() else f"{x} {n:,}" for x, n in self.counts)
        return f"{self.title}: {', '.join(counts)}."


def tallies_of(score: Score) -> list[list[RoundCount]]:
    """Each group's rounds, up to the one in play. A control comes after the rest of the room."""
    turns = score.turns.assign(numbered=score.turns.get("numbered", score.turns["round"]))
    in_play, last = _in_play(turns)
    control, found = baseline_of(list(score.conditions)), []
    for item, rows in sorted(turns.groupby("item"), key=lambda each: each[0] != in_play):
        commonest = rows["answer"].value_counts().index[:MOST_ANSWERS]
        spelt = {x: _spelling(x, rows) for x in sorted(commonest)}
        played = rows[rows["numbered"] <= last] if item == in_play else rows
        for half, group in sorted(played.groupby("condition"), key=lambda x: x[0] == control):
            parts = f"Item {item!s}" if str(item).isdigit() else item, half
            name = ", ".join(shortened(part) for part in parts if part != "")
            rounds = []
            for number, answers in list(group.groupby("numbered")["answer"])[-MOST_ROUNDS:]:
                counts = [(text, int((answers == x).sum())) for x, text in spelt.items()]
                unread = int(answers.isna().sum())
                rest = len(answers) - unread - sum(n for _, n in counts)
                counts += [x for x in [("(other)", rest), ("(unreadable)", unread)] if x[1]]
                rounds.append(
                    RoundCount(f"Round {number!s}" + (f" ({name})" if name else ""), counts)
                )
            found.append(rounds)
    return found


def tally_lines(score: Score) -> list[str]:
    """The latest rounds, for the terminal."""
    groups = tallies_of(score)[:MOST_LINES]
    return [str(tally) for rounds in groups for tally in rounds[-(MOST_LINES // len(groups)) :]]


def about_threshold(score: Score) -> str:
    force = score.estimates["conformity_times_peers"]
    if math.isnan(force.low):
        return ""
    side = Estimate(force.value - 1, force.low - 1, force.high - 1).in_words(
        "above", "below", "not clearly above or below"
    )
    return f"Conformity times peers is {force:.1f}, which is {side} the threshold of 1."


def screens(score: Score) -> dict[str, Any]:
    """What classroom.html draws."""
    halves = score.conditions if len(score.conditions) > 1 else {"": score}
    who = "Synthetic agents" if score.origin.kind == "synthetic" else "This class"
    ours = {
        f"{who}: {shortened(name)}" if name else who: force
        for name, half in halves.items()
        if not math.isnan((force := half.estimates["conformity_times_peers"]).low)
    }
    forces = sorted((_published() | ours).items(), key=lambda row: -row[1].value)
    return {
        "tallies": tallies_of(score),
        "ours": list(ours),
        "forces": forces,
        "lowest": math.floor(min(0, *(force.low for _, force in forces))),
        "highest": math.ceil(max(force.high for _, force in forces)),
    }


def _in_play(turns: pd.DataFrame) -> tuple[Any, Any]:
    """The question and round of most of the latest answers, or else the shortest game's last."""
    if "submitted" not in turns:
        last = turns.groupby("item")["numbered"].max()
        return last.idxmin(), last.min()
    half_the_class = turns.value_counts(["item", "numbered"]).max() // 2
    latest = turns[turns["submitted"].rank(method="dense", ascending=False) <= half_the_class + 1]
    counts = latest.groupby(["item", "numbered"])["submitted"].agg(["size", "max"])
    item, number = counts.sort_values(["size", "max"], kind="stable").index[-1]
    return item, number


def _published() -> dict[str, Estimate]:
    """From the results that ship with the chapters on De Marzo et al. and on people."""

    def rows(file: str, table: str) -> list[dict[str, Any]]:
        columns, *values = json.loads((DATA / file).read_bytes())["tables"][table]
        return [dict(zip(columns, row, strict=True)) for row in values]

    people = next(x for x in rows("becker_results.json", "forces") if x["fit"] == "as a class")
    return {"Other people": Estimate(people["value"], people["low"], people["high"])} | {
        x["model"]: Estimate(x["force"], x["low"], x["high"])
        for x in rows("de_marzo_results.json", "fits")
        if (x["study"], x["experiment"]) == ("letters", "main") and x["model"] in MODELS
    }


def _spelling(answer: object, turns: pd.DataFrame) -> str:
    """As most people wrote it: "Danube", where the turns table has "danube"."""
    written = str(turns.get("reply", turns["answer"])[turns["answer"] == answer].mode().iloc[0])
    return shortened(written if len(written) <= len(str(answer)) + LONGEST_SPELLING else answer)
