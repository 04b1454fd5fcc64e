"""A debate: agents hear what the others really said, or what they really know."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, get_args

import networkx as nx

from herdlib.base.checking import check_choice, check_count, check_switches
from herdlib.errors import HerdError
from herdlib.experiments.conditions import check_format_shows, check_has_options, check_persona
from herdlib.experiments.design import Condition, Scene, Schedule
from herdlib.experiments.reasons import Reasons, check_reasons, nth_reason
from herdlib.experiments.topologies import Shape, heard_by
from herdlib.prompts import (
    Exchange,
    Format,
    Manner,
    Peer,
    Request,
    check_confidence,
    check_shows_peers,
    check_wording,
    one_line,
)
from herdlib.questions import OpenQuestion, Question
from herdlib.sampling import Draw

Order = Literal["written", "reversed", "shuffled", "alternating"]
Share = Literal["verdicts", "evidence", "both"]
NO_DRAW = Draw(0, "")


@dataclass(frozen=True)
class Debate(Condition):
    """Each agent hears the latest answers of the others. An unreadable one is not passed on.

    **Who speaks when.** By the `schedule` "together", all answer at once: alone in round 0, and
    then hearing the others in a new random order each turn. "in turn", they speak one after another
    from seat 0, and each hears all who spoke before it, in that order, in round 0 too.

    **Who hears whom.** `topology` is "all-to-all", "ring", "line", "star" (around seat 0),
    "lattice", or a networkx graph with a node for each seat, whose directed edges point to the
    listener. With `heard`, an agent hears only that many, drawn anew each turn; 0 is the control.
    `fixed` maps a seat to the answer that it holds in every round: an option's number from 0,
    "right", or "wrong" (one wrong option, drawn for each question).

    **What is passed on.** `share` is "verdicts", "evidence" or "both". A peer's evidence is what
    its own seat was told (see `Question`), word for word. With `quotes`, peers are worded as in the
    format "reason", each with its last reply, and a fixed seat with the first of its `reasons`.
    Peers state `confidence`, in percent, if it is given.

    **How it is worded.** `format` is "letters" ("The other agents answered: B, C."), "disc" ("Agent
    1 thinks the answer is B."), "count", "ratio", "list", or "reason", which needs `reasons`.
    `names` and `personas` have one entry for each seat, and say who gave each answer. With
    `remind`, an agent is told its own last answer, and with `history` it keeps its whole chat.
    `system` and `template` are a user's own wording.

    **How options are listed.** `order` is "written", "reversed", "shuffled" (each agent of each run
    has an order of its own) or "alternating" (reversed for every other group). With `words`, agents
    answer with an option's own word, such as a name, and not with a letter.
    """

    heard: int | None = None
    order: Order = "written"
    confidence: int | None = None
    manner: Manner | None = None
    terse: bool = False
    # Given many lines that begin "Agent" and two options, flan-t5 answers "Agent".
    format: Format = "letters"
    reasons: Reasons = field(default_factory=dict, repr=False, compare=False)
    system: str | None = None
    template: str | None = None
    _: KW_ONLY
    words: bool = False
    topology: Shape | nx.Graph = "all-to-all"
    fixed: Mapping[int, int | Literal["right", "wrong"]] = field(default_factory=dict, hash=False)
    names: Sequence[str] = field(default=(), hash=False)
    personas: Sequence[str | None] = field(default=(), hash=False)
    quotes: bool = False
    history: bool = False
    schedule: Schedule = "together"
    share: Share = "verdicts"
    remind: bool = False

    def __post_init__(self) -> None:
        if self.order in ("sequential", "in turn", "round-robin", "round_robin"):
            raise HerdError('`order` is that of the options. For speakers: schedule="in turn".')
        check_choice("order of the options", self.order, get_args(Order))
        check_choice("schedule", self.schedule, get_args(Schedule))
        check_choice("way to share", self.share, get_args(Share))
        check_wording(self.format, self.manner, self.template)
        switches = ("terse", "words", "quotes", "history", "remind")
        check_switches(**{name: getattr(self, name) for name in switches})
        if self.heard is not None:
            check_count("heard", self.heard, 0)
        if self.confidence is not None:
            check_confidence(self.confidence)
        if self.remind and self.history:
            raise HerdError("With `history` an agent sees its own answers. Leave out `remind`.")
        if self.share == "evidence" and (self.quotes or self.confidence is not None):
            raise HerdError('`quotes` and `confidence` go with a verdict. Use share="both".')

    @property
    def factors(self) -> dict[str, Any]:
        shape = self.topology if isinstance(self.topology, str) else "graph"
        unusual = {"topology": shape} if shape != "all-to-all" else {}
        if self.share != "verdicts":
            unusual["share"] = self.share
        return {"heard": self.heard, "order": self.order, **unusual}

    def check(self, agents: int) -> None:
        heard_by(0, self.topology, agents)
        if agents < 2 and self.heard != 0:
            raise HerdError("A debate needs two or more agents. Give run(..., agents=3), say.")
        for noun, given in [("names", self.names), ("personas", self.personas)]:
            if given and (not isinstance(given, list | tuple) or len(given) != agents):
                raise HerdError(f"Give a list of {agents} {noun}, one for each agent.")
        if not all(isinstance(name, str | None) for name in self.names or ()):
            raise HerdError('Give each name as text, such as "Ada".')
        if self.names:
            check_format_shows(self.format, "names")
        if self.quotes:
            check_format_shows(self.format, "the peers' replies")
        for persona in self.personas or ():
            check_persona(persona, self.format)
        if not isinstance(self.fixed, Mapping) or not set(self.fixed) <= set(range(agents)):
            raise HerdError(
                f'Give `fixed` as in {{0: "wrong"}}, with seats from 0 to {agents - 1}.'
            )
        if self.heard != 0:
            check_shows_peers(self.template)
        check_reasons(self.reasons)
        if self.format == "reason" and not (self.reasons or self.quotes):
            raise HerdError("The format reason needs `reasons`, or quotes=True for agents' own.")

    def check_run(self, questions: Sequence[Question | OpenQuestion], writes: bool) -> None:
        if self.share != "verdicts" and not any(question.evidence for question in questions):
            raise HerdError(
                f"share={self.share!r} passes on evidence, and no question has any. Give it as "
                "Question(evidence=...), or in the columns evidence_1, evidence_2, ... of a file."
            )
        if self.quotes and not (writes or self.reasons):
            raise HerdError("`quotes` needs written replies. Give run(..., reply_tokens=128), say.")
        if self.remind:
            check_has_options(questions, "`remind`")

    def fixed_answer(self, scene: Scene) -> int | None:
        if scene.draw.agent not in self.fixed:
            return None
        held, question = self.fixed[scene.draw.agent], scene.question
        options = range(len(question.options))
        if isinstance(held, int) and held in options:
            return held
        if held == "right" and question.gold is not None:
            return question.gold
        if held == "wrong" and question.gold is not None:
            return Draw(0, question.id).pick([x != question.gold for x in options], "fixed")
        raise HerdError(
            f"A seat cannot hold {held!r} on {question.item}, which has {len(options)} options. "
            'Give an option\'s number from 0 or, if there is a right one, "right" or "wrong".'
        )

    def request(self, scene: Scene) -> Request:
        seats = self._heard(scene)
        verdicts = [None if self.share == "evidence" else scene.answers[seat] for seat in seats]
        request = self.showing(scene.question, verdicts, scene.draw)
        own = scene.answers[scene.draw.agent] if scene.asked else None
        if self.remind:
            request = replace(request, own=own)
        if self.history and (asked := scene.asked):
            label = asked.labels[own] if own is not None and asked.labels else ""
            latest = Exchange(scene.replies[scene.draw.agent] or label, asked.peers)
            request = replace(request, history=(*asked.history, latest))
        if not (seats and (self.names or self.personas or self.quotes or self.share != "verdicts")):
            return request
        peers = tuple(
            replace(
                peer,
                name=self.names[seat] if self.names else None,
                persona=self.personas[seat] if self.personas else None,
                reason=self._quoted(scene, seat) if self.quotes else peer.reason,
                evidence=None if self.share == "verdicts" else scene.evidence_of(seat),
            )
            for peer, seat in zip(request.peers, seats, strict=True)
        )
        return replace(request, peers=peers, format="reason" if self.quotes else request.format)

    def _heard(self, scene: Scene) -> list[int]:
        """The seats that this agent hears, in the order shown."""
        agent, agents = scene.draw.agent, len(scene.answers)
        audible = heard_by(agent, self.topology, agents) if agents else []
        if not scene.draw.round:
            audible = [seat for seat in audible if seat < agent]
        drawn = scene.draw.shuffled(audible, "peers")[: self.heard]
        if self.schedule == "in turn":
            drawn = tuple(sorted(drawn, key=lambda seat: (seat - agent) % agents))
        return [
            seat
            for seat in drawn
            if self.share == "evidence"
            or scene.answers[seat] is not None
            or (self.share == "both" and scene.evidence_of(seat))
        ]

    def _quoted(self, scene: Scene, seat: int) -> str | None:
        prepared = self.reasons.get((scene.question.item, scene.answers[seat]), [""])
        return one_line(scene.replies[seat] or prepared[0]) or None

    def showing(
        self, question: Question | OpenQuestion, answers: Sequence[Any], draw: Draw = NO_DRAW
    ) -> Request:
        """The request of an agent who sees these answers, in this order."""
        options = range(len(question.options))
        order = tuple(reversed(options)) if self.order == "reversed" else None
        if self.order == "shuffled":
            order = draw._replace(round=0).shuffled(options, "options")
        if self.order == "alternating" and (Draw(0, question.id).integer("order") + draw.trial) % 2:
            order = tuple(reversed(options))
        peers = []
        for place, answer in enumerate(answers):
            explains = self.format == "reason" and answer is not None and not self.quotes
            nth = list(answers[:place]).count(answer)
            reason = nth_reason(self.reasons, question.item, answer, nth) if explains else None
            peer = Peer(answer, confidence=self.confidence, reason=reason)
            peers.append(peer if options else Peer(said=answer))
        format = self.format if options and any(x is not None for x in answers) else "disc"
        wording: dict[str, Any] = {
            "system": self.system,
            "template": self.template,
            "words": self.words,
        }
        return Request(question, tuple(peers), order, self.manner, self.terse, format, **wording)
