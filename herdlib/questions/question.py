"""A multiple-choice question."""

import hashlib
import json
import string
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

from herdlib.base.text import well_formed
from herdlib.errors import HerdError

LABELS = string.ascii_uppercase
MAX_OPTIONS = len(LABELS)


def _mended(value: Any) -> Any:
    return well_formed(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Question:
    """A question with 2 to 26 options.

    `gold` is the 0-based position of the right option, or None for a matter of opinion.
    `source` names the benchmark or file. A `private` question's text must never be shown.
    A stub has `stub_digest` in place of its text, which belongs to someone else.
    `evidence` has what each seat alone is told, from seat 0 on, with None for nothing.
    """

    id: str
    text: str
    options: tuple[str, ...]
    gold: int | None = None
    domain: str | None = None
    source: str = "questions"
    private: bool = False
    stub_digest: str | None = None
    evidence: tuple[str | None, ...] = ()

    task: ClassVar[None] = None  # only open questions have one

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", _mended(self.id))
        object.__setattr__(self, "text", _mended(self.text))
        object.__setattr__(self, "options", tuple(map(_mended, self.options)))
        if not 2 <= len(self.options) <= MAX_OPTIONS:
            raise HerdError(
                f"Question {self.id} has {len(self.options)} option(s). "
                f"Give it from 2 to {MAX_OPTIONS}."
            )
        if self.evidence != ():
            object.__setattr__(self, "evidence", self._checked_evidence())
        if self.gold is not None and self.gold not in range(len(self.options)):
            raise HerdError(
                f"Question {self.id} has the answer {self.gold!r}. "
                f"Give a position from 0 to {len(self.options) - 1}."
            )

    def _checked_evidence(self) -> tuple[str | None, ...]:
        given = self.evidence
        if not isinstance(given, list | tuple) or not all(isinstance(x, str | None) for x in given):
            raise HerdError(
                f"Give the evidence of question {self.id} as one text or None for each seat, as in "
                'evidence=("The log shows a timeout.", None, None).'
            )
        told = tuple(_mended(text) if text and text.strip() else None for text in given)
        seats = max((seat + 1 for seat, text in enumerate(told) if text), default=0)
        return told[:seats]

    def __repr__(self) -> str:
        content = "" if self.private or self.is_stub else f", {self.text!r}, {self.options!r}"
        return f"Question({self.item!r}{content}, gold={self.gold})"

    @property
    def item(self) -> str:
        """A name that stays unique when sources are pooled."""
        return f"{self.source}/{self.id}"

    @property
    def is_stub(self) -> bool:
        return self.stub_digest is not None

    @cached_property
    def without_evidence(self) -> "Question":
        return replace(self, evidence=())

    @cached_property
    def digest(self) -> str:
        """A hash of the text and options, shared by a question and its stub."""
        content = json.dumps([self.text, self.options]).encode()
        return self.stub_digest or hashlib.sha256(content).hexdigest()[:16]
