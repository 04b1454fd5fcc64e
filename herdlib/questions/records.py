"""Questions as `herdlib questions` prints them. A file of these records loads back unchanged."""

from typing import Any

from herdlib.questions.open_question import OpenQuestion
from herdlib.questions.question import Question

RECORD_KEYS = ("id", "question", "options", "answer", "domain")


def question_record(question: Question | OpenQuestion) -> dict[str, Any]:
    """`answer` is a 0-based position or None. Text that may not be shown is None.

    An open question has None for its options, and its accepted answers as a list.
    """
    values: tuple[Any, ...]
    if isinstance(question, OpenQuestion):
        values = question.text, None, list(question.answers)
    elif question.private or question.is_stub:
        values = None, [None] * len(question.options), question.gold
    else:
        values = question.text, list(question.options), question.gold
    record = dict(zip(RECORD_KEYS, (question.id, *values, question.domain), strict=True))
    told = () if question.private else question.evidence
    return record | {f"evidence_{seat}": text for seat, text in enumerate(told, start=1)}
