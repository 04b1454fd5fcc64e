"""The faults in a design that can be found before any call is paid for."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from herdlib.base.checking import check_choice, check_count
from herdlib.errors import HerdError
from herdlib.experiments.design import Condition, Schedule
from herdlib.models import Model
from herdlib.questions import OpenQuestion, Question
from herdlib.sampling import Decoding


def check_design(
    model: Any,
    questions: Any,
    conditions: Any,
    agents: int,
    rounds: int,
    trials: int,
    decoding: Any,
    reply_tokens: int | None,
    seed: int,
) -> Sequence[Model]:
    """Check the arguments of `run`, and return each seat's model."""
    check_count("agents", agents, 1)
    check_count("rounds", rounds, 0)
    check_count("trials", trials, 1)
    if reply_tokens is not None:
        check_count("reply_tokens", reply_tokens, 1)
    if not isinstance(seed, int):
        raise HerdError(f"`seed` is {seed!r}. Give a Python int.")
    models = model if isinstance(model, Sequence) else [model] * agents
    if not all(isinstance(member, Model) for member in models):
        raise HerdError("Open the model first, as in run(open_model(my_agent), ...).")
    if len(models) != agents:
        raise HerdError(f"Give one model, or one for each of the {agents} agents.")
    _check_questions(questions, agents)
    if not (decoding is None or isinstance(decoding, Decoding) or callable(decoding)):
        raise HerdError(f"`decoding` is {decoding!r}. Write decoding=Decoding(temperature=0.7).")
    if not isinstance(conditions, Mapping) or not conditions:
        raise HerdError('Give each condition a name, as in {"debate": Debate()}.')
    writes = bool(reply_tokens) or any(member.only_writes for member in models)
    for name, condition in conditions.items():
        if not isinstance(condition, Condition):
            raise HerdError(f"The condition {name!r} is no Condition. Give one such as Debate().")
        check_choice("schedule", condition.schedule, get_args(Schedule))
        condition.check(agents)
        condition.check_run([q for q in questions if condition.applies_to(q)], writes)
    return models


def _check_questions(questions: Any, agents: int) -> None:
    is_list = isinstance(questions, Sequence)
    if not is_list or not all(isinstance(q, Question | OpenQuestion) for q in questions):
        raise HerdError('Give a list of questions, such as load_questions("starter").')
    if len({question.item for question in questions}) < len(questions):
        raise HerdError("Two questions have the same source and id. Give each its own id.")
    for question in questions:
        if len(question.evidence) > agents:
            raise HerdError(
                f"Question {question.item} has evidence for agent {len(question.evidence)}, and "
                f"this run has {agents}. Give agents={len(question.evidence)} or more."
            )
