"""What the three chapters on societies share: their default settings, and a model to compare."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from herdlib.experiments import all_alone
from herdlib.measures import with_changes
from herdlib.models import MAIN_MODEL, RECORDED_MODEL, Model, open_model
from herdlib.papers.zhang import TRIALS, societies
from herdlib.papers.zhang.societies import Mode

ARC, MMLU = "cho_arc_challenge", "zhang_mmlu"
RECORDED_MMLU = 40  # of the paper's 50, on the main model
REASONED_MMLU = 10  # of those, with written reasons
FEW_TRIALS = 2


class Settings(NamedTuple):
    model: str
    questions: Sequence[str] | None
    n_questions: int | None
    mode: Mode
    trials: int
    reply_tokens: int


def settle(
    given: tuple[Any, ...],
    size: str,
    temperature: float,
    seed: int,
    replay: bool,
    *,
    sizes: tuple[Sequence[int], str] | None = None,
) -> Settings:
    """The `Settings` that are `given`, with a default for each None.

    The main model's recording holds only the turns that seed 0 visits. Outside it, the default is
    flan-t5-base. `sizes` has the group sizes and the mix, for the chapter that varies them.
    """
    model, questions, n_questions, mode, trials, reply_tokens = given
    recorded_trials = FEW_TRIALS if sizes else TRIALS
    on_mmlu = size == "recorded" and list(questions or [MMLU]) == [MMLU]
    covered = (
        on_mmlu
        and (temperature, seed, replay) == (societies.TEMPERATURE, 0, True)
        and mode != "reasoned"
        and (n_questions or 0) <= RECORDED_MMLU
        and (trials or 0) <= recorded_trials
        and (not sizes or (set(sizes[0]) <= set(societies.RECORDED_SIZES) and sizes[1] == "half"))
    )
    model = model or (MAIN_MODEL if covered else RECORDED_MODEL)
    if model == MAIN_MODEL and on_mmlu:
        questions, n_questions = [MMLU], n_questions or RECORDED_MMLU
        trials = trials or recorded_trials
    elif size == "recorded" and sizes:
        questions, n_questions = questions or [ARC], n_questions or 20
    elif size == "quick":
        n_questions = n_questions or (3 if sizes else 5)
    items = societies.study_questions(questions, size, n_questions, seed)
    rest = societies.with_defaults(model, items, size, mode, trials, reply_tokens)
    return Settings(model, questions, n_questions, *rest)


def weaker_model(llm: Model, turns: pd.DataFrame) -> list[tuple[Model, list[Any]]]:
    """flan-t5-base with its ARC questions, to set beside the main model on MMLU. Else nothing."""
    if llm.spec != MAIN_MODEL or set(turns["source"]) != {MMLU}:
        return []
    return [(open_model(RECORDED_MODEL), societies.study_questions([ARC], "recorded", None, 0))]


def first_answers(llm: Model, turns: pd.DataFrame) -> pd.DataFrame:
    """`all_alone` for a society's turns."""
    return all_alone(llm, with_changes(turns[turns["round"] == 0]))


def by_source(
    runs: Mapping[Any, Mapping[str, pd.DataFrame]],
) -> list[tuple[Any, str, dict[str, pd.DataFrame]]]:
    """Each run's tables, cut by source. The last run comes first, so ARC is always number 1."""
    return [
        (who, source, {name: rows[rows["source"] == source] for name, rows in tables.items()})
        for who, tables in reversed(list(runs.items()))
        for source in dict.fromkeys(next(iter(tables.values()))["source"])
    ]
