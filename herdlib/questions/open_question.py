"""A question without options."""

import hashlib
from dataclasses import dataclass
from typing import ClassVar, Literal

from herdlib.base.text import well_formed

Task = Literal["math", "chess"]


@dataclass(frozen=True)
class OpenQuestion:
    """A question answered in free text, as in MATH and chess. Any of `answers` is right.

    `task` says how to ask it and how to read the reply. A stub has `stub_digest` for its text.
    """

    id: str
    text: str
    answers: tuple[str, ...]
    domain: str | None = None
    source: str = "questions"
    task: Task | None = None
    stub_digest: str | None = None

    # What the loop asks of any question.
    options: ClassVar[tuple[str, ...]] = ()
    gold: ClassVar[None] = None
    private: ClassVar[bool] = False
    evidence: ClassVar[tuple[str | None, ...]] = ()

    @property
    def item(self) -> str:
        return f"{self.source}/{self.id}"

    @property
    def is_stub(self) -> bool:
        return self.stub_digest is not None

    @property
    def digest(self) -> str:
        return self.stub_digest or hashlib.sha256(well_formed(self.text).encode()).hexdigest()[:16]
