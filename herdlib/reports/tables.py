"""The tables of a report. `figures.estimates` takes their rows too."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from herdlib.logs.rules import PERSON
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.measures.totals import Totals
from herdlib.measures.turns import free_seats
from herdlib.reports.wording import agent_name, counted, shortened

MOST_ROWS, MOST_COLUMNS = 40, 8
Rows = dict[str, dict[str, Estimate]]
OF_GROUPS = {
    "decision_accuracy": "Decision right",
    "harm": "Harm",
    "one_agent_accuracy": "One agent right",
    "first_vote_accuracy_by_lot": "First vote right",
    "consensus_rate": "Unanimous",
    "added_lock_in": "Added lock-in",
}
OF_AGENTS = {
    "first_answer_accuracy": "First answers right",
    "final_answer_accuracy": "Last answers right",
    "flip_rate": "Any flip",
    "helpful_flip_rate": "Helpful flips",
    "harmful_flip_rate": "Harmful flips",
    "toward_majority_rate": "Toward the majority",
}
TERMS = {
    "peer": "Each peer who last gave it",
    "own": "The agent's own last answer",
    "lean": "The item's lean\nin the others' first answers",
    "right": "Being right",
}


class ReportTable(NamedTuple):
    """A line break in a heading starts small print. The `drawn` column has a mark on a scale."""

    title: str
    rows: Rows
    caption: str
    format: str = ".1%"
    drawn: str = ""

    @property
    def columns(self) -> list[str]:
        """Those that have any value."""
        cells = (cell for row in self.rows.values() for cell in row.items())
        return list(dict.fromkeys(name for name, x in cells if not math.isnan(x.value)))

    @property
    def filled(self) -> list[str]:
        """The rows that have any."""
        return [x for x, row in self.rows.items() if any(y.value == y.value for y in row.values())]


def ways_to_decide(score: Score) -> ReportTable:
    rows = {}
    for rule in score.rules:
        costs = [counted(rule.answers, "answer")]
        costs += [] if math.isnan(rule.tokens) else [f"about {rule.tokens:,.0f} tokens"]
        costs += [f"decides {rule.decided:.0%}"] if rule.name == PERSON else []
        marks = [text for text, on in [("best", rule.best), ("deploy", rule.recommended)] if on]
        name = rule.name.capitalize() + (f" ({', '.join(marks)})" if marks else "")
        rows[f"{name}\n{', '.join(costs)}"] = {"Right": rule.accuracy, "Behind by": rule.shortfall}
    caption = (
        "The ways to decide, with their cost for one item. A first vote is split unless it is "
        "unanimous. How far each is behind the best is paired by item, and its interval allows for "
        "having picked the best of several."
    )
    return ReportTable("", rows, caption, drawn="Right")


def tables_of(score: Score) -> Iterator[ReportTable]:
    yield from side_by_side(score)
    if not score.is_class:
        yield unanimity(score)
    yield by_round(score)
    yield by_agent(score)
    yield conformity(score)


def side_by_side(score: Score) -> Iterator[ReportTable]:
    titles = OF_AGENTS if score.unit == "agent" else OF_GROUPS | OF_AGENTS

    def table(title: str, columns: dict[str, dict[str, Estimate]], caption: str) -> ReportTable:
        rows = {titles[key]: {x: found[key] for x, found in columns.items()} for key in titles}
        return ReportTable(title, rows, caption)

    caption = "A difference whose interval includes 0 may be chance."
    if change := score.change:
        column = f"Now minus {shortened(change.against)}\n{change.method}"
        yield table("What has changed", {column: change.differences}, caption)
    if len(score.conditions) < 2:
        return
    names = {name: shortened(name, place) for place, name in enumerate(score.sides, start=1)}
    shown = list(score.sides.items())[:MOST_COLUMNS]
    sides = {f"{names[x]}\n{counted(y.counts[score.unit], score.unit)}": y for x, y in shown}
    estimates = {name: side.estimates for name, side in sides.items()}
    yield table("Side by side", estimates, "Each by itself. The tables further down pool them.")
    differences = {
        f"{names[name]}\nminus {names[found.against]}\n{found.method}": found.differences
        for name, found in list(score.comparisons.items())[:MOST_COLUMNS]
    }
    yield table("", differences, caption)


def unanimity(score: Score) -> ReportTable:
    found = score.estimates
    rows = {
        "Unanimous": {
            "With talk": found["lock_in_probability"],
            "With no talk": found["lock_in_without_interaction"],
        },
        "Unanimous and wrong": {
            "With talk": found["wrong_lock_in_probability"],
            "With no talk": found["wrong_lock_in_without_interaction"],
        },
        "Right, if unanimous": {
            "With talk": found["unanimous_by_talk_accuracy"],
            "With no talk": found["unanimous_at_first_accuracy"],
        },
    }
    caption = (
        "Shares of the groups. Where any are unanimous, the accuracy of those that talk made so "
        "is set beside that of those that were so from the start."
    )
    return ReportTable("How far to trust unanimity", rows if score.talks else {}, caption)


def by_round(score: Score) -> ReportTable:
    moves, groups = free_seats(score.moves), score.groups
    numbers = moves.get("numbered", moves["round"]).groupby(moves["round"]).first()
    step = math.ceil(len(numbers) / MOST_ROWS)
    rows = {}
    for round_ in sorted({*numbers.index[::step], numbers.index[-1]}):
        turns = moves.loc[
            moves["round"] == round_, ["item", "trial", "agent", "correct", "flipped"]
        ]
        votes = groups[groups["round"] == round_]
        found = score.totals(turns, {"Answers right": turns["correct"], "Flips": turns["flipped"]})
        if score.unit != "agent":  # or there are too few votes to make a rate of
            agreed = votes["consensus"].where(votes["agents"] > 1)
            found = score.totals(votes, {"Unanimous": agreed, "Vote right": votes["lots"]}) | found
        rows[f"Round {numbers[round_]}"] = {name: totals.rate for name, totals in found.items()}
    caption = "Each round counts the groups that reached it. A tied vote is settled by lot."
    return ReportTable("Round by round", rows, caption, drawn="Unanimous")


def by_agent(score: Score) -> ReportTable:
    columns = {"Flips": "flipped", "Helpful": "helpful", "Harmful": "harmful"}
    columns["Toward the majority"] = "gave_way"
    moves = free_seats(score.moves)[["item", "agent", *columns.values()]]
    flips = moves.groupby("agent")["flipped"].mean().dropna()
    rows = {}
    for place, name in enumerate(flips.sort_values(ascending=False).index[:MOST_ROWS], start=1):
        own = moves[moves["agent"] == name]
        found = Totals.of({title: own[column] for title, column in columns.items()}, own["item"])
        turns = counted(own["flipped"].count(), "turn")
        rows[f"{agent_name(name, place)}\n{turns}"] = {x: y.rate for x, y in found.items()}
    caption = (
        f"Shares of each agent's turns, for {len(rows)} of {len(flips):,} agents. A helpful flip "
        "goes from wrong to right, and a harmful one from right to wrong."
    )
    return ReportTable("Who moves", rows, caption)


def conformity(score: Score) -> ReportTable:
    rows = {"Conformity\nover temperature": {"Fitted": score.estimates["conformity"]}}
    rows |= {title: {"Fitted": score.estimates[f"{x}_weight"]} for x, title in TERMS.items()}
    caption = (
        "Each peer who gives an answer adds twice the conformity to its log-odds. It is measured "
        "against answers given alone, so a view that agents share does not count."
    )
    return ReportTable("Conformity", rows, caption, ".2f")
