"""Recordings of Zhang et al.'s societies."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from herdlib.experiments import Condition, run
from herdlib.models import (
    COMPARED_MODELS,
    MAIN_MODEL,
    RECORDED_MODEL,
    Model,
    open_recording,
)
from herdlib.papers.zhang import societies
from herdlib.papers.zhang.study import REASONED_MMLU
from herdlib.prompts import BRIEF, Step
from herdlib.questions import Question, sample_questions
from herdlib.recording.recipe import Recipe

SHORT_QUESTIONS = {"zhang_math": ("23", "31", "44"), "zhang_chess": ("3", "4", "47")}
# Of the paper's 50 MATH questions, those whose text was at hand for the recording.
MATH_QUESTIONS = ("1", "11", "14", "17", "23", "31", "42", "44", "49")
WHOLE_TREE = (*societies.STRATEGIES, societies.ONLY_SEE, societies.ALONE)


def every_turn_on_arc(model: Model, questions: Sequence[Question]) -> None:
    """Thirty questions: every answers-only turn of three agents who debate, reflect or only see."""
    steps: dict[Step, int] = {"debate": 2, "reflect": 0, "see": 2}
    societies.read_every_turn(model, sample_questions(questions, societies.RECORDED_ARC), steps)


def every_turn(model: Model, questions: Sequence[Question]) -> None:
    """Every answers-only turn of three agents who debate or reflect."""
    societies.read_every_turn(model, questions, {"debate": 2, "reflect": 0})


def group_sizes(model: Model, questions: Sequence[Question]) -> None:
    """Twenty questions, in five trials with seed 0: the answers-only turns of 2, 3, 4, 5 and 10
    agents, half of them easy-going, under p0p0p0 and p1p1p0."""
    societies.run_sizes(model, sample_questions(questions, 20), [2, 3, 4, 5, 10], trials=5)


def visited_turns(model: Model, questions: Sequence[Question]) -> None:
    """The answers-only turns that seed 0 visits. In five trials: the four societies under all eight
    strategies, at temperatures 0.75 and 0; only seeing, alone, and among scripted peers; and S2
    with a contrary agent. In two trials: 2, 3, 4, 5 and 10 agents, and ten rounds of three."""
    grid = partial(societies.run_grid, model, questions, trials=5)
    grid(strategies=WHOLE_TREE)
    grid(temperature=0)
    grid(strategies=["p0"], scripted=True)
    grid(["S2"], contrary=1)
    societies.run_sizes(model, questions, societies.RECORDED_SIZES, trials=2)
    grid(["S2"], ["p0" * 10, "p1" * 10, "p0p1" * 5], trials=2)
    grid(["S1", "S4"], ["p0" * 10], trials=2)


def reasoned_tree(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """Twelve factual questions, with seed 0: the reasoned replies of society S2 under all eight
    strategies, when it only sees its peers, and when its agents answer alone."""
    factual = sample_questions([q for q in questions if q.gold is not None], 12)
    return societies.run_grid(model, factual, ["S2"], WHOLE_TREE, mode="reasoned")


_briefly = partial(societies.run_grid, mode="reasoned", reply_tokens=128, system=BRIEF)


def brief_debates(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """The five factual questions on which SmolLM3 alone is least sure, with seed 0: the replies of
    society S2, asked to keep under 50 words, under p0p0p0 and p1p1p1."""
    factual = {q.item: q for q in questions if q.gold is not None}
    reader = open_recording("crowds-starter-smollm3")
    alone = run(reader, list(factual.values()), {"alone": Condition()}, rounds=0).set_index("item")
    unsure = [factual[item] for item in alone["probabilities"].map(max).nsmallest(5).index]
    return _briefly(model, unsure, ["S2"], [societies.ALL_DEBATE, societies.ALL_REFLECT])


def brief_tree(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """With seed 0: the replies of societies S1 and S4, asked to keep under 50 words, under all
    eight strategies, when they only see their peers, and when their agents answer alone."""
    return _briefly(model, questions, ["S1", "S4"], WHOLE_TREE)


def brief_open_tasks(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """Nine MATH and ten chess questions, with seed 0: the replies of society S2, asked to keep
    under 50 words, under p0p0p0 and p1p1p1."""
    sums = [q for q in questions if q.task == "math" and q.id in MATH_QUESTIONS]
    games = sample_questions([q for q in questions if q.task == "chess"], 10)
    return _briefly(model, sums + games, ["S2"], [societies.ALL_DEBATE, societies.ALL_REFLECT])


def open_tasks(model: Model, questions: Sequence[Question]) -> pd.DataFrame:
    """Three short questions, with seed 0: the replies of society S2 under p0p0p0 and p1p1p1."""
    short = [q for q in questions if q.id in SHORT_QUESTIONS[q.source]]
    strategies = [societies.ALL_DEBATE, societies.ALL_REFLECT]
    return societies.run_grid(model, short, ["S2"], strategies, mode="reasoned", reply_tokens=128)


RECIPES = {
    "societies-arc": Recipe(RECORDED_MODEL, every_turn_on_arc, ["cho_arc_challenge"]),
    "societies-mmlu": Recipe(RECORDED_MODEL, every_turn, ["zhang_mmlu"]),
    "societies-mmlu-smollm3": Recipe(MAIN_MODEL, visited_turns, ["zhang_mmlu"], 40),
    "societies-reasoned": Recipe(RECORDED_MODEL, reasoned_tree, ["starter"]),
    "societies-reasoned-smollm3": Recipe(MAIN_MODEL, brief_debates, ["starter"]),
    "societies-tree-smollm3": Recipe(MAIN_MODEL, brief_tree, ["zhang_mmlu"], REASONED_MMLU),
    "societies-open": Recipe(COMPARED_MODELS[2], open_tasks, ["zhang_math", "zhang_chess"]),
    "societies-open-smollm3": Recipe(MAIN_MODEL, brief_open_tasks, ["zhang_math", "zhang_chess"]),
    "group-sizes": Recipe(RECORDED_MODEL, group_sizes, ["cho_arc_challenge"]),
}
