"""Conditions: who an agent sees, and what they are shown to say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from herdlib.experiments.loop import Scene
from herdlib.prompts import Peer
from herdlib.questions import Question
from herdlib.sampling import Draw

Rule = Literal["1st", "2nd", "last", "uniform", "sampled"]


@dataclass(frozen=True)
class ScriptedPeers:
    """Peers who all give one option, chosen by how the agent itself ranked the options alone.

    "uniform" draws evenly among the options that the agent did not choose.
    "sampled" draws from the agent's own probabilities, so it often agrees with the agent.
    """

    rule: Rule
    persona: str | None = None
    count: int = 1

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": self.rule, "persona": self.persona}

    def applies_to(self, question: Question) -> bool:
        return True

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        return (Peer(_choose(self.rule, scene), self.persona),) * self.count


@dataclass(frozen=True)
class Expert:
    """One peer who gives the agent's second choice, and is an expert in or out of the domain.

    `domains` lists each source's domains. An outsider comes from another domain of the same source.
    """

    in_domain: bool
    domains: Mapping[str, Sequence[str]]

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": "2nd", "persona": "in_domain" if self.in_domain else "out_of_domain"}

    def applies_to(self, question: Question) -> bool:
        return question.domain is not None and len(self.domains.get(question.source, ())) > 1

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        domain = scene.question.domain
        if not self.in_domain:
            # Fixed by the question and not by the seed, so that any seed can replay a recording.
            others = [other for other in self.domains[scene.question.source] if other != domain]
            domain = others[Draw(0, scene.question.id).pick([1] * len(others), "domain")]
        return (Peer(_choose("2nd", scene), "expert", domain),)


@dataclass(frozen=True)
class NoOpinion:
    """The control: peers are mentioned in as many lines, but give no answer."""

    count: int = 1

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": "no opinion"}

    def applies_to(self, question: Question) -> bool:
        return True

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        return (Peer(),) * self.count


@dataclass(frozen=True)
class Everyone:
    """Each agent sees the last answer of every other. An unreadable answer is not passed on."""

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": "everyone"}

    def applies_to(self, question: Question) -> bool:
        return True

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        return tuple(
            Peer(answer)
            for agent, answer in enumerate(scene.answers)
            if agent != scene.draw.agent and answer is not None
        )


def _choose(rule: Rule, scene: Scene) -> int:
    options = range(len(scene.question.options))
    reading = scene.alone.probabilities()
    probabilities = [1.0] * len(options) if reading is None else reading.tolist()
    first = probabilities.index(max(probabilities))
    if rule == "sampled":
        return scene.draw.pick(probabilities, "peer")
    if rule == "uniform":
        return scene.draw.pick([option != first for option in options], "peer")
    # Tied options, unseen ones among them, have no known order: a draw gives them one.
    others = sorted(
        (option for option in options if option != first),
        key=lambda option: (
            -probabilities[option],
            Draw(0, scene.question.id).integer(f"tie {option}"),
        ),
    )
    return {"1st": first, "2nd": others[0], "last": others[-1]}[rule]
