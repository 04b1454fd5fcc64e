"""Questions that ship with the package: our own, and stubs of Cho et al.'s samples."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from herdlib.questions.question import Question

DATA = Path(__file__).parents[1] / "data"
STUBS = DATA / "stubs.jsonl"
OWN_SOURCES = ("starter", "chores", "chores_neutral", "stocks")


@cache
def shipped_questions() -> dict[str, Question]:
    """Every shipped question and stub, by item."""
    questions = [
        Question(
            row["id"], row["question"], row["options"], row["answer"], row["domain"], "starter"
        )
        for row in map(json.loads, (DATA / "starter.jsonl").read_bytes().splitlines())
    ]
    tasks = map(json.loads, (DATA / "tasks.jsonl").read_bytes().splitlines())
    questions += [Question(**row) for row in tasks]
    for row in map(json.loads, STUBS.read_bytes().splitlines()):
        questions.append(Question(text="", options=("",) * row.pop("n_options"), **row))
    return {question.item: question for question in questions}


def shipped_from(source: str) -> list[Question]:
    return [question for question in shipped_questions().values() if question.source == source]


def stub_lines(questions: Iterable[Question]) -> str:
    """The contents of the stubs file for these questions. It holds none of their text."""
    rows = (
        {
            "source": question.source,
            "id": question.id,
            "stub_digest": question.digest,
            "n_options": len(question.options),
            "gold": question.gold,
            "domain": question.domain,
        }
        for question in questions
    )
    return "".join(json.dumps(row) + "\n" for row in rows)
