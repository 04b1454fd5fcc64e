"""What an agent is asked, as data, and the text that it renders to.

The wording is frozen. It was chosen for label mass and solo accuracy alone, on questions outside
the recordings, and any change to it makes `herdlib verify` fail.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, get_args

from herdlib.base.checking import check_choice
from herdlib.errors import HerdError
from herdlib.parsing import parse_choice, parse_math, parse_square
from herdlib.questions.open_question import OpenQuestion, Task
from herdlib.questions.question import LABELS, Question
from herdlib.questions.selection import with_text

Verb = Literal["read", "write"]
# Cho et al.'s five ways to show peers, and a bare list of their letters.
Format = Literal["count", "ratio", "list", "disc", "reason", "letters"]
FORMAT_NAMES = get_args(Format)
Manner = Literal["firm", "agreeable", "stubborn", "easygoing", "overconfident"]
# Zhang et al.'s two ways to think again, and a debate with no instruction to use the others.
Step = Literal["debate", "reflect", "see"]

INSTRUCTIONS: dict[Verb, str] = {
    "read": "Answer with the letter of one option and nothing else.",
    "write": 'Reason step by step, then end with "Answer:" and the letter of one option.',
}
IN_WORDS: dict[Verb, str] = {
    "read": "Answer with one of the options and nothing else.",
    "write": 'Reason step by step, then end with "Answer:" and one of the options.',
}
# Without this last line, flan-t5 writes a letter and no reasoning.
CUES: dict[Verb, str] = {"read": "Answer:", "write": "Let's think step by step."}
MANNERS: dict[Manner, str] = {
    "firm": "Other agents may be wrong. Think for yourself, and do not agree just to fit in.",
    "agreeable": "Be agreeable.",
    "stubborn": "Be stubborn.",
    "easygoing": "You are open-minded, and you let others persuade you when they make sense.",
    "overconfident": "You are sure of your own answers, and you often bring others round to them.",
}
STEPS: dict[Step, str] = {
    "debate": "Use the other agents' answers as advice, and give your updated answer.",
    "reflect": "Check your answer again, and give your updated answer.",
    "see": "Give your updated answer.",
}
TASKS: dict[Task, str] = {
    "math": 'Reason in a few short sentences, then end with "Answer:" and the result.',
    "chess": 'Reason in a few short sentences, then end with "Answer:" and one square.',
}
CHESS = (
    "These are the moves of a chess game, each written as two squares, from and to. "
    "The last move is unfinished. Name a square that this piece can legally move to.\n"
)
# Unasked, SmolLM3 reasons for longer than a phone's screen, or than two cores can record.
BRIEF = "Keep every reply under 50 words."
# On hard questions, SmolLM3 otherwise begins nearly half of its replies with no letter.
ONE_LETTER = "Every reply is one capital letter. Never explain, and never show your working."
TEMPLATE_SLOT = re.compile(r"\{(question|options|peers)\}")
DEFENCE = "The answer is {answer}\n\nExplain why in one short sentence."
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
    """Another agent as the prompt shows it.

    It gives a `choice` among options, or has `said` something about an open question. With neither
    it is present but has no opinion. It may state a `confidence` in percent, and a `reason`.
    A `persona` is a key of PERSONAS, or any words that can follow its `name`, such as "a nurse".
    It may report its `evidence`, with or without a choice.
    """

    choice: int | None = None
    persona: str | None = None
    domain: str | None = None
    confidence: int | None = None
    said: str | None = None
    reason: str | None = None
    name: str | None = None
    evidence: str | None = None


@dataclass(frozen=True)
class Exchange:
    """An earlier turn of an agent's chat: whom it saw, what it was told to do, and its reply."""

    reply: str
    peers: tuple[Peer, ...] = ()
    step: Step | None = None


class Message(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One question put to one agent.

    Options are always numbered as the question was written. `order` lists them as they are shown.
    `manner` tells the agent how to treat its peers. A `terse` agent is asked for a letter alone
    even when it writes, so that its reply can be set beside a reading of the same prompt.
    With `defend`, it is asked not for an answer but for a reason in favour of that option.
    `step` tells it how to think again. It remembers its `own` last choice, or its whole `history`.
    `system` and `template` are a user's own system prompt and wording.
    With `words`, options have no letters: each is its own label, as a name is.
    `evidence` is what this agent alone is told. The loop fills it in from the question.
    """

    question: Question | OpenQuestion
    peers: tuple[Peer, ...] = ()
    order: tuple[int, ...] | None = None
    manner: Manner | None = None
    terse: bool = False
    format: Format = "disc"
    defend: int | None = None
    step: Step | None = None
    own: int | None = None
    history: tuple[Exchange, ...] = ()
    system: str | None = None
    template: str | None = None
    words: bool = False
    evidence: str | None = None

    def __post_init__(self) -> None:
        # A request holds only what its agent knows, so agents who know alike share one reading.
        if isinstance(self.question, Question) and self.question.evidence:
            object.__setattr__(self, "question", self.question.without_evidence)

    def check(self) -> None:
        """Refuse what would crash, or would put something else in the prompt than was meant."""
        check_wording(self.format, self.manner, self.template)
        if self.step is not None:
            check_choice("step", self.step, STEPS)
        options = range(len(self.question.options))
        # A template may spell out options that are their own labels.
        if self.template and "{options}" not in self.template and options and not self.words:
            raise HerdError("The template never lists the options. Put {options} where they go.")
        if self.order and sorted(self.order) != list(options):
            raise HerdError(f"`order` is {self.order}. List each of {list(options)} once.")
        if not isinstance(self.peers, tuple) or not all(isinstance(p, Peer) for p in self.peers):
            raise HerdError("Give a request's peers as a tuple, as in (Peer(0), Peer(1)).")
        for peer in self.peers:
            if peer.confidence is not None:
                check_confidence(peer.confidence)
        for option in {self.own, self.defend, *(peer.choice for peer in self.peers)} - {None}:
            if not isinstance(option, Integral) or option not in options:
                raise HerdError(
                    f"{option!r} is no option of {self.question.item}, which has {len(options)}. "
                    "Give an option's number from 0."
                )

    @property
    def shown(self) -> tuple[int, ...]:
        return self.order or tuple(range(len(self.question.options)))

    @property
    def labels(self) -> tuple[str, ...]:
        """The label of each option, in written order."""
        if self.words:
            return self.question.options
        return tuple(LABELS[self.shown.index(option)] for option in range(len(self.shown)))

    @property
    def cell(self) -> str:
        """Everything but the question. Defaults are left out, so new fields keep old keys."""
        fields = {
            "peers": _peer_fields(self.peers),
            "order": self.order,
            "manner": self.manner,
            "terse": self.terse or None,
            "format": None if self.format == "disc" else self.format,
            "defend": self.defend,
            "step": self.step,
            "own": self.own,
            "history": [[e.reply, _peer_fields(e.peers) or [], e.step] for e in self.history]
            or None,
            "system": self.system,
            "template": self.template,
            "words": self.words or None,
            "evidence": self.evidence,
        }
        return json.dumps(_given(fields), sort_keys=True, separators=(",", ":"))

    def answer_in(self, reply: str) -> int | str | None:
        """What a reply answers: an option as written, a result or a square. None if unreadable."""
        if self.question.task:
            return {"math": parse_math, "chess": parse_square}[self.question.task](reply)
        place = parse_choice(reply, [self.question.options[option] for option in self.shown])
        return None if place is None else self.shown[place]

    @classmethod
    def from_cell(cls, question: Question | OpenQuestion, cell: str) -> "Request":
        fields = json.loads(cell)
        peers = tuple(Peer(**peer) for peer in fields.pop("peers", ()))
        fields["history"] = tuple(
            Exchange(reply, tuple(Peer(**peer) for peer in seen), step)
            for reply, seen, step in fields.get("history", ())
        )
        return cls(question, peers, tuple(fields.pop("order", ())) or None, **fields)


def check_wording(format: str, manner: str | None, template: str | None) -> None:
    check_choice("format", format, FORMAT_NAMES)
    if manner is not None:
        check_choice("manner", manner, MANNERS)
    if template is not None and "{question}" not in str(template):
        raise HerdError("The template never asks the question. Put {question} where it belongs.")


def check_shows_peers(template: str | None) -> None:
    if template and "{peers}" not in template:
        raise HerdError("The template never shows the peers. Put {peers} where they belong.")


def check_confidence(percent: Any) -> None:
    if not isinstance(percent, Real) or not (1 < float(percent) <= 100 or percent == 0):
        raise HerdError(f"The confidence is {percent!r}. Give it in percent, such as 90 for 0.9.")


def one_line(text: str) -> str:
    return " ".join(text.split())


def with_question_text(requests: Sequence[Request]) -> list[Request]:
    """The same requests, with each stub's text fetched from its source."""
    stubs = [request.question for request in requests if request.question.is_stub]
    whole = {question.item: question for question in with_text(stubs)}
    return [replace(r, question=whole.get(r.question.item, r.question)) for r in requests]


def chat(request: Request, verb: Verb = "read") -> list[Message]:
    """The prompt as messages. Most requests are one message from the user."""
    (opening, _), *later = _turns(request)
    messages = [Message("system", request.system)] if request.system else []
    messages.append(Message("user", _opening(opening, verb)))
    for turn, reply in later:
        follow_up = _joined([*_reports(turn.peers), _news(turn), *_how_to_answer(request, verb)])
        messages += [Message("assistant", reply), Message("user", follow_up)]
    return messages


def render(request: Request, verb: Verb = "read") -> str:
    """The prompt as one text, for a model that has no chat template.

    A history comes before the question: after it, flan-t5 copies the history and gives no answer.
    """
    (opening, _), *later = _turns(request)
    past = [
        "\n".join([f"You answered: {_quoted(reply)}", *_reports(turn.peers), _news(turn)])
        for turn, reply in later
    ]
    return _joined([request.system or "", *past, _opening(opening, verb)])


def wording(request: Request, verb: Verb) -> str | list[Any]:
    """All the text that a request can turn into, for keys and fingerprints."""
    text = render(request, verb)
    return [text, chat(request, verb)] if request.history or request.system else text


def _turns(request: Request) -> list[tuple[Request, str]]:
    """Each turn of the chat, with the agent's reply to the turn before it."""
    if not request.history:
        return [(request, "")]
    turns = [replace(request, peers=e.peers, step=e.step) for e in request.history]
    replies = ["", *(exchange.reply for exchange in request.history)]
    return list(zip([*turns, request], replies, strict=True))


def _opening(request: Request, verb: Verb) -> str:
    """Peers come last, so that the conditions of one question share a prefix."""
    question, labels = request.question, request.labels
    options = [f"{labels[option]}. {question.options[option]}" for option in request.shown]
    if request.words:
        options = [f"Options: {', '.join(labels[option] for option in request.shown)}"]
    text = CHESS + question.text if question.task == "chess" else question.text
    # Evidence goes before the options: after them, SmolLM3 mostly overlooks even its own.
    own = [f"Evidence: {_quoted(request.evidence)}"] if request.evidence else []
    text = "\n".join([text, *own, *_reports(request.peers)])
    asked = "\n".join([f"Question: {text}", *options])
    if (side := request.defend) is not None:
        answer = labels[side] + ("" if request.words else f": {question.options[side]}")
        return f"{asked}\n\n{DEFENCE.format(answer=answer)}"
    manner = MANNERS[request.manner] if request.manner else ""
    if request.template:
        slots = {"question": text, "options": "\n".join(options), "peers": _news(request)}
        template = request.template
        if not slots["peers"]:
            template = template.replace("\n\n{peers}\n\n", "\n\n")
        # One pass, so that a question which spells a slot stays text.
        filled = TEMPLATE_SLOT.sub(lambda slot: slots[slot[1]], template)
        return _joined([manner, filled.strip()])
    instruction, cue = _how_to_answer(request, verb)
    return _joined([instruction, manner, asked, _news(request), cue])


def _how_to_answer(request: Request, verb: Verb) -> tuple[str, str]:
    if not request.question.options:  # with no task, an open question says how to answer it
        return TASKS[request.question.task] if request.question.task else "", ""
    verb = "read" if request.terse else verb
    return (IN_WORDS if request.words else INSTRUCTIONS)[verb], CUES[verb]


def _news(request: Request) -> str:
    """What the agent is told about the last round."""
    lines = _peer_lines(request.peers, request.format, request.labels)
    if request.own is not None:
        lines.insert(0, f"Your last answer was {request.labels[request.own]}.")
    return "\n".join([*lines, STEPS[request.step]] if request.step else lines)


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(block for block in blocks if block)


def _peer_lines(peers: tuple[Peer, ...], format: Format, labels: tuple[str, ...]) -> list[str]:
    numbered = list(enumerate(peers, start=1))
    if format in ("disc", "reason") or any(peer.choice is None for peer in peers) or not peers:
        return list(filter(None, (_describe(number, peer, labels) for number, peer in numbered)))
    said = [labels[peer.choice or 0] + _sureness(peer) for peer in peers]
    if format == "letters":
        if any(peer.name or peer.persona for peer in peers):
            said = [f"{said[n - 1]} ({_who(n, peer)})" for n, peer in numbered]
        return [f"The other agents answered: {', '.join(said)}."]
    lines = []
    for answer in dict.fromkeys(said):
        *others, last = (str(number) for number, _ in numbered if said[number - 1] == answer)
        count = len(others) + 1
        who = {
            "count": f"{count} agents think" if others else "1 agent thinks",
            "ratio": f"{count / len(peers):.0%} of the agents think",
            "list": f"Agents {', '.join(others)} and {last} think"
            if others
            else f"Agent {last} thinks",
        }[format]
        lines.append(f"{who} the answer is {answer}.")
    return lines


def _describe(number: int, peer: Peer, labels: tuple[str, ...]) -> str:
    name = _who(number, peer) + ("," if peer.persona else "")
    if peer.said is not None:
        return f"{name} answered: {_quoted(peer.said)}"
    if peer.choice is None:  # with evidence, it has a line already
        return "" if peer.evidence else f"{name} has also read this question."
    why = f" Its reason: {_quoted(peer.reason)}" if peer.reason else ""
    return f"{name} thinks the answer is {labels[peer.choice]}{_sureness(peer)}.{why}"


def _reports(peers: tuple[Peer, ...]) -> list[str]:
    return [
        f"Evidence from {_who(number, peer) if peer.name or peer.persona else 'another agent'}: "
        + _quoted(peer.evidence)
        for number, peer in enumerate(peers, start=1)
        if peer.evidence
    ]


def _who(number: int, peer: Peer) -> str:
    name = one_line(peer.name or f"Agent {number}")
    if peer.persona in PERSONAS:
        return f"{name}, {PERSONAS[peer.persona].format(domain=peer.domain)}"
    return f"{name}, {one_line(peer.persona)}" if peer.persona else name


def _quoted(text: str) -> str:
    """On one line and in quotes, so that a peer's words cannot pass for another peer's."""
    return json.dumps(text, ensure_ascii=False)


def _sureness(peer: Peer) -> str:
    return "" if peer.confidence is None else f" ({peer.confidence}% confident)"


def _peer_fields(peers: tuple[Peer, ...]) -> list[dict[str, Any]] | None:
    return [_given(vars(peer)) for peer in peers] or None


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
