"""A question without options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OpenQuestion:
    """A question answered in free text, as in MATH and chess. Any of `answers` is right."""

    id: str
    text: str
    answers: tuple[str, ...]
    domain: str | None = None
    source: str = "questions"
