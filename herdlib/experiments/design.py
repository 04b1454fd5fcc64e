"""What every design is made of: a condition, and the scene in which it makes a request."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from herdlib.prompts import Peer, Request
from herdlib.questions import OpenQuestion, Question
from herdlib.sampling import Draw

Schedule = Literal["together", "in turn"]


@dataclass(frozen=True)
class Scene:
    """What a condition may use to decide what one agent sees in one round.

    `draw` has the turn's `seed`, `trial`, `round` and `agent`, and its seeded `pick(weights)` and
    `shuffled(things, purpose)`. `answers` and `replies` are each seat's latest, None where
    unreadable or not yet given. They are empty in round 0, unless agents speak in turn. From round
    1 on, `asked` is this agent's last request, and `alone` is its probabilities in round 0, in
    which a written answer has 1.
    """

    question: Question | OpenQuestion
    draw: Draw
    alone: tuple[float, ...] | None = None
    answers: Sequence[Any] = ()
    replies: Sequence[str | None] = ()
    asked: Request | None = None

    def evidence_of(self, seat: int) -> str | None:
        """What that seat alone was told."""
        told = self.question.evidence
        return told[seat] if seat < len(told) else None


class Condition:
    """One cell of a design. By itself, it leaves each agent alone in every round.

    If its `schedule` is "in turn", the seats of a round answer one after another, from seat 0.
    """

    schedule: Schedule = "together"

    @property
    def factors(self) -> Mapping[str, Any]:
        """Its level of each design factor. Each becomes a column of the turns table."""
        return {}

    def applies_to(self, question: Question | OpenQuestion) -> bool:
        return True

    def check(self, agents: int) -> None:
        """Raise a HerdError, before any call, if it does not suit a group of this size."""

    def check_run(self, questions: Sequence[Question | OpenQuestion], writes: bool) -> None:
        """The same, if it does not suit these questions, or whether agents write their replies."""

    def fixed_answer(self, scene: Scene) -> int | None:
        """The option that this seat holds, whatever it hears. No model is asked for it."""
        return None

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        """Whom the agent sees, after round 0."""
        return ()

    def request(self, scene: Scene) -> Request:
        """All that the agent is asked, in any round. By default, the question and `peers`."""
        return Request(scene.question, self.peers(scene) if scene.draw.round else ())

    def answer_in(self, reply: str, request: Request) -> Any:
        """What a written reply answers, or None if it is unreadable."""
        return request.answer_in(reply)
