"""From the name of a source to its questions."""

from herdlib.checking import unknown
from herdlib.questions.cho import CHO_SAMPLES, load_cho_sample
from herdlib.questions.question import Question
from herdlib.questions.shipped import shipped_from


def load_questions(source: str) -> list[Question]:
    """Every question of a source."""
    if source == "starter":
        return shipped_from(source)
    if source in CHO_SAMPLES:
        return load_cho_sample(source)
    raise unknown("question source", source, ["starter", *CHO_SAMPLES])
