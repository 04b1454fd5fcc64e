"""Questions, and where they come from."""

from herdlib.questions.cho import CHO_SAMPLES
from herdlib.questions.open_question import OpenQuestion
from herdlib.questions.question import LABELS, Question
from herdlib.questions.records import question_record
from herdlib.questions.selection import (
    choose_questions,
    domains_of,
    find_question,
    sample_questions,
    showable,
    with_text,
)
from herdlib.questions.shipped import shipped_questions
from herdlib.questions.sources import SOURCE_NAMES, credit, load_any, load_questions

__all__ = [
    "CHO_SAMPLES",
    "LABELS",
    "SOURCE_NAMES",
    "OpenQuestion",
    "Question",
    "choose_questions",
    "credit",
    "domains_of",
    "find_question",
    "load_any",
    "load_questions",
    "question_record",
    "sample_questions",
    "shipped_questions",
    "showable",
    "with_text",
]
