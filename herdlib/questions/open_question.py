"""A question without options."""

import hashlib
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class OpenQuestion:
    """A question answered in free text, as in MATH and chess. Any of `answers` is right."""

    id: str
    text: str
    answers: tuple[str, ...]
    domain: str | None = None
    source: str = "questions"

    # What the loop asks of any question.
    options: ClassVar[tuple[str, ...]] = ()
    gold: ClassVar[None] = None
    private: ClassVar[bool] = False

    @property
    def item(self) -> str:
        return f"{self.source}/{self.id}"

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]
