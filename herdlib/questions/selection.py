"""Choosing the questions of an experiment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from herdlib.base.checking import check_count
from herdlib.errors import HerdError
from herdlib.questions.question import Question
from herdlib.questions.shipped import shipped_from
from herdlib.questions.sources import is_open, load_any, load_questions
from herdlib.sampling import Draw


def choose_questions(
    sources: Sequence[Any], limit: int | None = None, seed: int = 0, *, allow_open: bool = False
) -> list[Any]:
    """A seeded sample of up to `limit` questions from each source.

    The papers' samples come as stubs, which is all that a recording needs.
    """
    if isinstance(sources, str) or not isinstance(sources, Sequence):
        sources = [sources]
    load = load_any if allow_open else load_questions
    pools: list[Sequence[Any]] = [
        (isinstance(s, str) and (allow_open or not is_open(s)) and shipped_from(s)) or load(s, seed)
        for s in sources
    ]
    names = Counter(pool[0].source for pool in pools)
    for name, count in names.items():
        if count > 1:
            raise HerdError(
                f"Two question sources are called {name}. List it once, or rename a file."
            )
    return [question for pool in pools for question in sample_questions(pool, limit, seed)]


def sample_questions(
    questions: Sequence[Question], limit: int | None, seed: int = 0
) -> list[Question]:
    """Up to `limit` questions, in their own order. A larger sample contains every smaller one."""
    if limit is not None:
        check_count("limit", limit, 0)
    if limit is None or limit >= len(questions):
        return list(questions)
    lottery = sorted(
        range(len(questions)), key=lambda i: Draw(seed, questions[i].id).integer("sample")
    )
    return [questions[position] for position in sorted(lottery[:limit])]


def with_two_options(questions: Sequence[Question]) -> list[Question]:
    """A wider question keeps its right answer, or else its first option, and one drawn rival.

    The two are then listed in that order.
    """

    def narrow(question: Question) -> Question:
        first, options = question.gold or 0, range(len(question.options))
        rival = Draw(0, question.id).pick([option != first for option in options], "rival")
        kept = (question.options[first], question.options[rival])
        return replace(question, options=kept, gold=None if question.gold is None else 0)

    return [q if len(q.options) == 2 else narrow(q) for q in with_text(questions)]


def domains_of(questions: Sequence[Question]) -> dict[str, list[str]]:
    """The domains of each source. A shipped source keeps them all, whatever was sampled from it."""
    return {
        source: sorted(
            {q.domain for q in shipped_from(source) or questions if q.source == source and q.domain}
        )
        for source in dict.fromkeys(question.source for question in questions)
    }


def find_question(questions: Sequence[Question], name: str) -> Question:
    """The question with this id or item."""
    for question in questions:
        if name in (question.id, question.item):
            return question
    some = ", ".join(question.id for question in questions[:3])
    raise HerdError(f"No question of this run has the id {name!r}. Use one such as {some}.")


def showable(questions: Sequence[Question]) -> list[Question]:
    """The same questions with their text, for a chapter that prints them."""
    for question in questions:
        if question.private:
            raise HerdError(
                f"This chapter prints its questions, and those of {question.source} must not be "
                "shown. Use them in one that does not: "
                f"herdlib run confidence --questions {question.source}"
            )
    return with_text(questions)


def with_text(questions: Sequence[Any]) -> list[Any]:
    """The same questions, with each stub's text fetched from its source."""
    whole: dict[str, Any] = {}
    for source in dict.fromkeys(question.source for question in questions if question.is_stub):
        whole |= {question.item: question for question in load_any(source)}
    for stub in questions:
        if stub.is_stub and (stub.item not in whole or whole[stub.item].digest != stub.digest):
            raise HerdError(
                f"Your copy of {stub.source} lacks question {stub.id} as it was recorded. "
                "Replace the copy, or unset HERDLIB_DATA to download the recorded version."
            )
    return [whole[question.item] if question.is_stub else question for question in questions]
