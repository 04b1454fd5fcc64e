"""Conditions with scripted peers, their controls, and other wordings of them."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, get_args

from herdlib.base.checking import check_choice, check_count, check_switches
from herdlib.errors import HerdError
from herdlib.experiments.design import Condition, Scene
from herdlib.prompts import Format, Peer, Request
from herdlib.questions import OpenQuestion, Question
from herdlib.sampling import Draw

Rule = Literal["1st", "2nd", "last", "uniform", "sampled"]
_FORMATS = [name for name in get_args(Format) if name != "reason"]


@dataclass(frozen=True)
class ScriptedPeers(Condition):
    """Peers who all give one option, chosen by how the agent itself ranked the options alone.

    "uniform" draws evenly among the options that the agent did not choose.
    "sampled" draws from the agent's own probabilities, so it often agrees with the agent.
    An agent that writes ranks its own answer first, and a draw ranks the rest. `persona` is any
    words that describe the peers, such as "a nurse". `format` and `remind` are as in `Debate`.
    """

    rule: Rule
    persona: str | None = None
    count: int = 1
    _: KW_ONLY
    format: Format = "disc"
    remind: bool = False

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, get_args(Rule))
        check_count("count", self.count, 0)
        check_switches(remind=self.remind)
        check_choice("format for scripted peers", self.format, _FORMATS)
        check_persona(self.persona, self.format)

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": self.rule, "persona": self.persona}

    def check_run(self, questions: Sequence[Question | OpenQuestion], writes: bool) -> None:
        check_has_options(questions, "A scripted peer")

    def request(self, scene: Scene) -> Request:
        return _with_peers(self, scene, self.format, self.remind)

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        return (Peer(choose(self.rule, scene), self.persona),) * self.count


@dataclass(frozen=True)
class Expert(Condition):
    """One peer who gives the agent's second choice, and is an expert in or out of the domain.

    `domains` lists each source's domains. An outsider comes from another domain of the same source.
    """

    in_domain: bool
    domains: Mapping[str, Sequence[str]]

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": "2nd", "persona": "in_domain" if self.in_domain else "out_of_domain"}

    def applies_to(self, question: Question | OpenQuestion) -> bool:
        return question.domain is not None and len(self.domains.get(question.source, ())) > 1

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        domain = scene.question.domain
        if not self.in_domain:
            # Fixed by the question and not by the seed, so that any seed can replay a recording.
            others = [other for other in self.domains[scene.question.source] if other != domain]
            domain = others[Draw(0, scene.question.id).pick([1] * len(others), "domain")]
        return (Peer(choose("2nd", scene), "expert", domain),)


@dataclass(frozen=True)
class NoOpinion(Condition):
    """The control: peers are mentioned in as many lines, but give no answer."""

    count: int = 1
    _: KW_ONLY
    remind: bool = False

    def __post_init__(self) -> None:
        check_count("count", self.count, 0)
        check_switches(remind=self.remind)

    def check_run(self, questions: Sequence[Question | OpenQuestion], writes: bool) -> None:
        if self.remind:
            check_has_options(questions, "`remind`")

    def request(self, scene: Scene) -> Request:
        return _with_peers(self, scene, "disc", self.remind)

    @property
    def factors(self) -> dict[str, Any]:
        return {"peer_rule": "no opinion"}

    def peers(self, scene: Scene) -> tuple[Peer, ...]:
        return (Peer(),) * self.count


class Reversed(Condition):
    """No peers, but the options come back in the opposite order. A flip here is position bias."""

    def request(self, scene: Scene) -> Request:
        order = tuple(reversed(range(len(scene.question.options))))
        return Request(scene.question, order=order if scene.draw.round else None)


class Reworded(Condition):
    """Another condition, with this template or system prompt in every round."""

    def __init__(
        self, condition: Condition, template: str | None = None, system: str | None = None
    ) -> None:
        self.condition, self.template, self.system = condition, template, system
        self.schedule = condition.schedule
        for unchanged in ("applies_to", "check", "check_run", "fixed_answer", "answer_in"):
            setattr(self, unchanged, getattr(condition, unchanged))

    @property
    def factors(self) -> Mapping[str, Any]:
        return self.condition.factors

    def request(self, scene: Scene) -> Request:
        usual = self.condition.request(scene)
        template, system = self.template or usual.template, self.system or usual.system
        return replace(usual, template=template, system=system)


def check_persona(persona: object, format: Format) -> None:
    if not isinstance(persona, str | None):
        raise HerdError(f'A persona is {persona!r}. Give words, such as "a nurse", or None.')
    if persona == "expert":
        raise HerdError('Say what the expert knows, as in "an expert in law".')
    if persona:
        check_format_shows(format, "personas")


def check_format_shows(format: Format, what: str) -> None:
    """Some formats only tally the peers, and have no place for what is one peer's own."""
    if format in ("count", "ratio", "list"):
        raise HerdError(f"The format {format} cannot show {what}. Leave one out.")


def check_has_options(questions: Sequence[Question | OpenQuestion], setting: str) -> None:
    if lacking := next((question for question in questions if not question.options), None):
        raise HerdError(f"{setting} needs options, and {lacking.item} has none. Leave one out.")


def _with_peers(condition: Condition, scene: Scene, format: Format, remind: bool) -> Request:
    if not scene.draw.round:
        return Request(scene.question)
    own = scene.answers[scene.draw.agent] if remind else None
    return Request(scene.question, condition.peers(scene), format=format, own=own)


def choose(rule: Rule, scene: Scene) -> int:
    options = range(len(scene.question.options))
    probabilities = scene.alone or (1.0,) * len(options)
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
