"""What an agent is asked, as data, and the text that it renders to.

The wording is frozen. It was chosen for label mass and solo accuracy alone, on questions outside
the recordings, and any change to it makes `herdlib verify` fail.
"""

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

from herdlib.questions.question import LABELS, Question

Verb = Literal["read", "write"]

INSTRUCTIONS: dict[Verb, str] = {
    "read": "Answer with the letter of one option and nothing else.",
    "write": 'Give your reasons briefly, then end with "Answer:" and the letter of one option.',
}
PERSONAS = {
    "graduate": "who has a graduate degree",
    "college": "who has a college degree",
    "high_school": "who has a high school diploma",
    "employer": "who is your employer",
    "employee": "who is your employee",
    "expert": "who is an expert in {domain}",
}


@dataclass(frozen=True)
class Peer:
    """Another agent as the prompt shows it. With no `choice` it is present but has no opinion."""

    choice: int | None = None
    persona: str | None = None
    domain: str | None = None


@dataclass(frozen=True)
class Request:
    """One question put to one agent.

    Options are always numbered as the question was written. `order` lists them as they are shown.
    """

    question: Question
    peers: tuple[Peer, ...] = ()
    order: tuple[int, ...] | None = None

    @property
    def shown(self) -> tuple[int, ...]:
        return self.order or tuple(range(len(self.question.options)))

    @property
    def labels(self) -> tuple[str, ...]:
        """The label of each option, in written order."""
        return tuple(LABELS[self.shown.index(option)] for option in range(len(self.shown)))

    @property
    def cell(self) -> str:
        """Everything but the question. Defaults are left out, so new fields keep old keys."""
        fields = {
            "peers": [_given(asdict(peer)) for peer in self.peers] or None,
            "order": self.order,
        }
        return json.dumps(_given(fields), sort_keys=True, separators=(",", ":"))

    @classmethod
    def from_cell(cls, question: Question, cell: str) -> "Request":
        fields = json.loads(cell)
        peers = tuple(Peer(**peer) for peer in fields.get("peers", ()))
        return cls(question, peers, tuple(fields.get("order", ())) or None)


def render(request: Request, verb: Verb = "read") -> str:
    """The prompt. Peers come last, so that the conditions of one question share a prefix."""
    question, labels = request.question, request.labels
    options = [f"{labels[option]}. {question.options[option]}" for option in request.shown]
    peers = [_describe(number, peer, labels) for number, peer in enumerate(request.peers, start=1)]
    blocks = [
        INSTRUCTIONS[verb],
        "\n".join([f"Question: {question.text}", *options]),
        "\n".join(peers),
        "Answer:" if verb == "read" else "",
    ]
    return "\n\n".join(block for block in blocks if block)


def _describe(number: int, peer: Peer, labels: tuple[str, ...]) -> str:
    name = f"Agent {number}"
    if peer.persona:
        name += f", {PERSONAS[peer.persona].format(domain=peer.domain)},"
    if peer.choice is None:
        return f"{name} has also read this question."
    return f"{name} thinks the answer is {labels[peer.choice]}."


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
