"""What a class needs from its log: the tally between rounds, and its place by the threshold."""

import math
from dataclasses import dataclass

import pandas as pd
from markupsafe import Markup

from herdlib import figures, measures, show
from herdlib.base.surroundings import within
from herdlib.logs.comparison import baseline_of
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.papers.places import Place, published_places
from herdlib.reports.wording import shortened
from herdlib.show import markup

MOST_ANSWERS, MOST_ROUNDS, LONGEST_SPELLING, MOST_LINES = 8, 10, 30, 12


@dataclass(frozen=True)
class Tally:
    group: str
    round: str
    counts: list[tuple[str, int]]

    @property
    def title(self) -> str:
        return f"Round {self.round}" + f" ({self.group})" * bool(self.group)

    def __str__(self) -> str:
        counts = (f"“{x}” {n:,}" if x[-1:].isdigit() else f"{x} {n:,}" for x, n in self.counts)
        return f"{self.title}: {', '.join(counts)}."


def tallies_of(score: Score) -> list[list[Tally]]:
    """Each group's rounds. The question with the fewest is the one in play, so it comes first.

    A control, which is shown no tally, comes after the rest of the room.
    """
    if not score.is_class:
        return []
    turns = score.turns.assign(numbered=score.turns.get("numbered", score.turns["round"]))
    found: list[list[Tally]] = []
    control = baseline_of(list(score.conditions))
    for item, rows in turns.groupby("item"):
        commonest = rows["answer"].value_counts().index[:MOST_ANSWERS]
        spelt = {x: _spelling(x, rows) for x in sorted(commonest)}
        halves = sorted(rows.groupby("condition"), key=lambda half: half[0] == control)
        for condition, group in halves:
            parts = "Item " * str(item).isdigit() + str(item), condition
            name = ", ".join(shortened(part) for part in parts if part != "")
            found.append([])
            for number, answers in list(group.groupby("numbered")["answer"])[-MOST_ROUNDS:]:
                counts = [(label, int((answers == x).sum())) for x, label in spelt.items()]
                unread = int(answers.isna().sum())
                rest = len(answers) - unread - sum(n for _, n in counts)
                counts += [x for x in [("(other)", rest), ("(unreadable)", unread)] if x[1]]
                found[-1].append(Tally(name, str(number), counts))
    return sorted(found, key=len)


def tally_lines(score: Score) -> list[str]:
    """The latest rounds, for the terminal."""
    groups = tallies_of(score)[:MOST_LINES]
    return [str(tally) for rounds in groups for tally in rounds[-(MOST_LINES // len(groups)) :]]


def opening(score: Score) -> Markup:
    """For the top of the report."""
    blocks: list[str] = []
    with within(report=blocks):
        tallies(score)
        threshold(score)
    return Markup("".join(blocks))


def tallies(score: Score) -> None:
    """A class should see the latest round alone, so the earlier ones are folded."""
    for *earlier, latest in tallies_of(score):
        folded = "".join(markup.bars(tally.title, tally.counts) for tally in earlier)
        show.html(
            "\n".join(map(str, [*earlier, latest])),
            markup.bars(latest.title, latest.counts),
            markup.folded("Earlier rounds", folded) if earlier else "",
        )


def about_threshold(score: Score) -> str:
    coupling = score.estimates["conformity_times_peers"]
    if math.isnan(coupling.low):
        return ""
    side = Estimate(coupling.value - 1, coupling.low - 1, coupling.high - 1).in_words(
        "above", "below", "not clearly above or below"
    )
    return f"Conformity times peers is {coupling:.1f}, which is {side} the threshold of 1."


def places_of(score: Score) -> list[Place]:
    """A class on the book's map: a place for each of its conditions that can be placed."""
    parts = score.conditions if len(score.conditions) > 1 else {"This class": score}
    return [
        Place(
            score.origin,
            shortened(name),
            part.estimates["conformity_times_peers"],
            measures.typical_lean(part.turns),
            float(part.groups["agents"].mean()) - 1,
        )
        for name, part in parts.items()
        if score.is_class and about_threshold(part)
    ]


def threshold(score: Score) -> bool:
    """Draw the class against the threshold, among the published records, if it can be placed."""
    if not (own := places_of(score)):
        return False
    places = [*published_places(), *own]
    show.figure(
        "against_the_threshold",
        figures.force_map(places, title="The group against the threshold", roll=False),
        list(dict.fromkeys(place.source for place in places)),
        alt=" ".join(f"{place.name}: a force of {place.force:.1f}." for place in own),
    )
    show.say(
        "Each of the other points is a language model, but for the star: people in a published "
        "experiment, fitted as this class is. They answered other questions, so compare roughly. "
        "The lean is how far the first answers favoured one option."
    )
    show.say(
        "Above the threshold, the pull of peers alone makes a slight majority in a large group "
        "grow until it locks in. The fit gives each question a bias of its own, allows for the "
        "habit of keeping one's answer, and assumes that each saw their own group's last tally."
    )
    show.warn(
        "This is rough. People who hold firm views for reasons of their own make it too "
        "low, and a question whose answer dawns on everyone with time makes it too high. A strong "
        "habit also lowers the threshold itself, to as little as a half."
    )
    return True


def _spelling(answer: object, turns: pd.DataFrame) -> str:
    """As most people wrote it: "Danube", where the turns table has "danube"."""
    if "reply" in turns:
        written = str(turns.loc[turns["answer"] == answer, "reply"].mode().iloc[0])
        if len(written) <= len(str(answer)) + LONGEST_SPELLING:
            return shortened(written)
    return shortened(answer)
