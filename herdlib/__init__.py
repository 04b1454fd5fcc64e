"""Measure peer influence among LLM agents. The names in `__all__` stay supported."""

from herdlib.errors import HerdError
from herdlib.questions import Question, load_questions

__all__ = ["HerdError", "Question", "load_questions"]
