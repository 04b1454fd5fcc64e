"""Questions, and where they come from."""

from herdlib.questions.cho import CHO_SAMPLES
from herdlib.questions.question import LABELS, Question
from herdlib.questions.selection import choose_questions, domains_of, sample_questions, with_text
from herdlib.questions.shipped import shipped_questions
from herdlib.questions.sources import load_questions

__all__ = [
    "CHO_SAMPLES",
    "LABELS",
    "Question",
    "choose_questions",
    "domains_of",
    "load_questions",
    "sample_questions",
    "shipped_questions",
    "with_text",
]
