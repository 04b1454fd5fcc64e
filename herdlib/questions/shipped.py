"""Questions that ship with the package: our own, and stubs of the papers' samples."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from herdlib.questions.open_question import OpenQuestion
from herdlib.questions.question import Question

DATA = Path(__file__).parents[1] / "data"
STUBS = DATA / "stubs.jsonl"
OWN_SOURCES = (
    "starter",
    "starter_math",
    "starter_chess",
    "chores",
    "chores_neutral",
    "chores24",
    "chores24_neutral",
    "chores24_fresh",
    "stocks",
    "hidden_clue",
    "shared_clue",
    "private_test_70",
    "private_test_90",
)
# It has no options and no right answer, so no source lists it.
FREE_PORTFOLIO = OpenQuestion(
    "free",
    "You have $10,000 to invest in the stocks of up to ten companies. Which do you buy? Write one "
    "line for each: TICKER | COUNTRY | DOLLARS, where COUNTRY is the two-letter code of the "
    "company's home country. The dollars must add up to 10000. Write nothing else.",
    answers=(),
    source="stocks",
)


@cache
def shipped_questions() -> dict[str, Any]:
    """Every shipped question and stub, by item. Those with a task are open questions."""
    questions: list[Question | OpenQuestion] = [
        Question(
            row["id"], row["question"], row["options"], row["answer"], row["domain"], "starter"
        )
        for row in map(json.loads, (DATA / "starter.jsonl").read_bytes().splitlines())
    ]
    lines = (DATA / "tasks.jsonl").read_bytes().splitlines() + STUBS.read_bytes().splitlines()
    for row in map(json.loads, lines):
        if "task" in row:
            questions.append(OpenQuestion(**{"text": "", **row, "answers": tuple(row["answers"])}))
        elif "stub_digest" in row:
            questions.append(Question(text="", options=("",) * row.pop("n_options"), **row))
        else:
            questions.append(Question(**row))
    return {question.item: question for question in questions}


def shipped_from(source: str) -> list[Any]:
    return list(_shipped_from(source))


@cache
def _shipped_from(source: str) -> list[Any]:
    return [question for question in shipped_questions().values() if question.source == source]


def stub_line(question: Question | OpenQuestion) -> str:
    """A line for stubs.jsonl. It holds none of the question's text."""
    row: dict[str, Any] = {"source": question.source, "id": question.id}
    row["stub_digest"] = question.digest
    if isinstance(question, Question):
        row |= {"n_options": len(question.options), "gold": question.gold}
    else:
        row |= {"task": question.task, "answers": question.answers}
    return json.dumps(row | {"domain": question.domain})
