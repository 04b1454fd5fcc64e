"""Recordings of Zhang et al.'s societies."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement, product

import pandas as pd

from herdlib.models import MAIN_MODEL, RECORDED_MODEL, Model
from herdlib.papers.zhang import societies
from herdlib.papers.zhang.societies import BRIEFLY, RECORDED_QUESTIONS
from herdlib.prompts import Request, Step
from herdlib.questions import Question, sample_questions
from herdlib.recording.recipe import Recipe

SIZES = (2, 3, 4, 5, 10)
# Of the paper's 50 MATH questions, those whose text was at hand for the recording.
MATH_QUESTIONS = ("1", "11", "14", "17", "23", "31", "42", "44", "49")
UNMIXED = (societies.ALL_DEBATE, societies.ALL_REFLECT)
WHOLE_TREE = (*societies.STRATEGIES, societies.ONLY_SEE, societies.ALONE)


def _read_every_turn(
    model: Model, questions: Sequence[Question], steps: Mapping[Step, int]
) -> None:
    """Every answers-only prompt with that many peers, so that any seed or temperature replays."""
    requests = []
    for question, trait in product(questions, societies.traits_of("half", 2)):
        fresh, options = Request(question, manner=trait), range(len(question.options))
        requests.append(fresh)
        for (step, peers), own in product(steps.items(), options):
            lists = combinations_with_replacement(options, peers)
            requests += [societies.answers_only(fresh, step, own, heard) for heard in lists]
    model.read(requests)


def every_turn_on_arc(model: Model, questions: Sequence[Question]) -> None:
    """Thirty questions: every answers-only turn of three agents who debate, reflect or only see."""
    steps: dict[Step, int] = {"debate": 2, "reflect": 0, "see": 2}
    thirty = sample_questions(questions, RECORDED_QUESTIONS["cho_arc_challenge"])
    _read_every_turn(model, thirty, steps)


def every_turn(model: Model, questions: Sequence[Question]) -> None:
    """Every answers-only turn of three agents who debate or reflect."""
    _read_every_turn(model, questions, {"debate": 2, "reflect": 0})


def group_sizes(model: Model, questions: Sequence[Question]) -> None:
    """Twenty questions, in five trials with seed 0: the answers-only turns of 2, 3, 4, 5 and 10
    agents, half of them easy-going, under p0p0p0 and p1p1p0."""
    societies.run_sizes(model, sample_questions(questions, 20), SIZES, trials=5)


def visited_turns(model: Model, questions: Sequence[Question]) -> None:
    """The answers-only turns that seed 0 visits. In five trials: the four societies under all eight
    strategies, at temperatures 0.75 and 0; only seeing, alone, and among scripted peers; and S2
    with a contrary agent. In two trials: 2, 3, 4, 5 and 10 agents, and ten rounds of three."""
    grid = partial(societies.run_grid, model, questions, trials=5)
    grid(strategies=WHOLE_TREE)
    grid(temperature=0)
    grid(strategies=["p0"], scripted=True)
    grid(["S2"], contrary=1)
    societies.run_sizes(model, questions, SIZES, trials=2)
    grid(["S2"], ["p0" * 10, "p1" * 10, "p0p1" * 5], trials=2)
    grid(["S1", "S4"], ["p0" * 10], trials=2)


def brief_debates(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """The five factual questions on which SmolLM3 alone is least sure, with seed 0: the replies of
    society S2, asked to keep under 50 words, under p0p0p0 and p1p1p1."""
    unsure = [q for q in questions if q.id in societies.LEAST_SURE]
    return societies.run_grid(model, unsure, ["S2"], UNMIXED, **BRIEFLY)


def brief_tree(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """With seed 0: the replies of societies S1 and S4, asked to keep under 50 words, under all
    eight strategies, when they only see their peers, and when their agents answer alone."""
    return societies.run_grid(model, questions, ["S1", "S4"], WHOLE_TREE, **BRIEFLY)


def brief_open_tasks(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """Nine MATH and ten chess questions, with seed 0: the replies of society S2, asked to keep
    under 50 words, under p0p0p0 and p1p1p1."""
    sums = [q for q in questions if q.task == "math" and q.id in MATH_QUESTIONS]
    games = sample_questions([q for q in questions if q.task == "chess"], 10)
    return societies.run_grid(model, sums + games, ["S2"], UNMIXED, **BRIEFLY)


RECIPES = {
    "societies-arc": Recipe(RECORDED_MODEL, every_turn_on_arc, ["cho_arc_challenge"]),
    "societies-mmlu": Recipe(RECORDED_MODEL, every_turn, ["zhang_mmlu"]),
    "societies-mmlu-smollm3": Recipe(
        MAIN_MODEL, visited_turns, ["zhang_mmlu"], RECORDED_QUESTIONS["zhang_mmlu"]
    ),
    "societies-reasoned-smollm3": Recipe(MAIN_MODEL, brief_debates, ["starter"]),
    "societies-tree-smollm3": Recipe(MAIN_MODEL, brief_tree, ["zhang_mmlu"], 10),
    "societies-open-smollm3": Recipe(MAIN_MODEL, brief_open_tasks, ["zhang_math", "zhang_chess"]),
    "group-sizes": Recipe(RECORDED_MODEL, group_sizes, ["cho_arc_challenge"]),
}
