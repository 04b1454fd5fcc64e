"""Okawa's chore task: its scenarios, how a group is seated, and who gets the chore."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from herdlib import ising
from herdlib.experiments import Debate
from herdlib.experiments.prediction import Responses
from herdlib.questions import Question, choose_questions
from herdlib.questions.selection import with_two_options

FRESH = "chores24_fresh"
BY_NAME = ("chores24", "chores24_neutral", FRESH)
HAVE_NEUTRAL_VERSIONS = ("chores", "chores24")


def scenarios(sources: Sequence[str], limit: int | None = None, seed: int = 0) -> list[Question]:
    """A seeded sample of each source, with every question cut to two options.

    A wider one keeps its right answer, or else its first option, and one drawn rival.
    """
    return with_two_options(choose_questions(sources, limit, seed))


def neutral_version(questions: Sequence[Question]) -> list[Question]:
    """The same chores between colleagues called K and Z. Other questions have no such version."""
    asked = {(f"{question.source}_neutral", question.id) for question in questions}
    every = choose_questions([f"{source}_neutral" for source in HAVE_NEUTRAL_VERSIONS])
    return [question for question in every if (question.source, question.id) in asked]


def old_and_fresh(responses: Responses) -> tuple[Responses, Responses]:
    """The responses to fit a rule on, and those to test it on.

    Without the fresh chores, they are alternate questions. A single question has to serve as both.
    """
    read = responses.questions
    old, fresh = ([q for q in read if (q.source == FRESH) == kind] for kind in (False, True))
    if not (old and fresh):
        old, fresh = read[1::2] or read, read[::2]
    return responses.only(old), responses.only(fresh)


def debate_for(questions: Sequence[Question], by_name: bool | None = None) -> Debate:
    """By default agents answer the 24 chores with a name, and other questions with a letter."""
    usual = all(question.source in BY_NAME for question in questions)
    return Debate(words=usual if by_name is None else by_name)


def favourite(responses: Responses) -> int:
    """+1 if one agent alone prefers the first option over all the prompts, and otherwise -1."""
    return 1 if responses.biases_alone.mean() >= 0 else -1


def name_of(responses: Responses, side: int = 1) -> str:
    """The first option (+1) or the second (-1) in words. Only the chores' own are quoted."""
    place, sides = int(side < 0), {question.options for question in responses.questions}
    if len(sides) == 1 and responses.questions[0].source.startswith("chores"):
        return sides.pop()[place]
    return f"the {('first', 'second')[place]} option"


def balanced(*kinds: ising.Kind) -> list[ising.Kind]:
    """The same agents, half of them with the options in the other order.

    The prompts come in pairs, and in an odd group each of a pair takes a turn as the smaller half.
    """
    parts, seated = [], 0
    for kind in kinds:
        start, curve = np.asarray(kind.start), np.asarray(kind.curve)
        twin, half = np.arange(len(start)) ^ 1, (seated + kind.agents) // 2 - seated // 2
        parts += [
            ising.Kind(half, start, curve),
            ising.Kind(kind.agents - half, start[twin], curve[twin]),
        ]
        seated += kind.agents
    return parts


def share(
    responses: Responses, kinds: Sequence[ising.Kind], rounds: int, side: int = 1
) -> "pd.Series[float]":
    """The expected share of the last round's answers that go to one side, for each question.

    After 0 rounds it is the chance that one agent alone gives that answer.
    """
    split = ising.final_split(kinds, rounds)
    shares = np.linspace(0, 1, split.shape[-1])[::side]
    return responses.by_question((split @ shares).clip(0, 1))
