"""The one loop: agents answer, see some of each other's answers, and answer again."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from herdlib.base.surroundings import current
from herdlib.errors import HerdError
from herdlib.measures.turns import stacked as stacked  # released under this module's name
from herdlib.models import Model, TooLong, one_run
from herdlib.models.plan import CHARACTERS_PER_TOKEN
from herdlib.prompts import Peer, Request, render
from herdlib.questions import OpenQuestion, Question
from herdlib.sampling import RAW, Decoding, Draw, Reading

GREEDY = Decoding(temperature=0)
REPLY_TOKENS = 256  # for a model that only writes, which sets its own length


@dataclass(frozen=True)
class Scene:
    """What a condition may use to decide what one agent sees in one round.

    `draw` has the turn's `seed`, `trial`, `round` and `agent`, and its seeded `pick(weights)` and
    `shuffled(things, purpose)`. From round 1 on, `answers` and `replies` are the whole group's
    from the last round, None where unreadable, and `asked` is this agent's last request. `alone`
    is its probabilities in round 0, in which a written answer has 1.
    """

    question: Question | OpenQuestion
    draw: Draw
    alone: tuple[float, ...] | None = None
    answers: Sequence[Any] = ()
    replies: Sequence[str | None] = ()
    asked: Request | None = None


class Condition:
    """One cell of a design. By itself, it leaves each agent alone in every round."""

    @property
    def factors(self) -> Mapping[str, Any]:
        """Its level of each design factor. Each becomes a column of the turns table."""
        return {}

    def applies_to(self, question: Question | OpenQuestion) -> bool:
        return True

    def check(self, agents: int) -> None:
        """Raise a HerdError, before any call, if it does not suit a group of this size."""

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


class Turn(NamedTuple):
    """A row of the turns table, after its condition. `measures.turns` says what each column is."""

    source: str
    item: str
    trial: int
    round: int
    agent: int
    answer: Any
    gold: Any
    n_options: int
    peers: tuple[int | None, ...]
    probabilities: tuple[float, ...] | None = None
    label_mass: float = math.nan
    unseen: int = 0
    samples: int | None = None
    reply: Any = math.nan
    tokens: float | None = None
    fixed_seat: bool = False


@dataclass(eq=False)
class Group:
    """The agents of one condition, question and trial, and what each of them last did."""

    condition: str
    question: Question | OpenQuestion
    trial: int
    alone: list[tuple[float, ...] | None] = field(default_factory=list)
    answers: list[Any] = field(default_factory=list)
    replies: list[str | None] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)

    def scene(self, draw: Draw) -> Scene:
        if not draw.round:
            return Scene(self.question, draw)
        alone, asked = self.alone[draw.agent], self.requests[draw.agent]
        return Scene(self.question, draw, alone, self.answers, self.replies, asked)

    def note(self, seat: "Seat", turn: Turn, result: object) -> None:
        if not turn.round:
            self.alone.append(turn.probabilities or _all_on(turn.answer, turn.n_options))
        self.answers.append(turn.answer)
        self.replies.append(result if isinstance(result, str) else None)
        self.requests.append(seat.request)


class Seat(NamedTuple):
    """One agent's turn, before it is taken."""

    group: Group
    draw: Draw
    request: Request
    model: Model
    decoding: Decoding | None
    fixed: int | None


@one_run()
def run(
    model: Model | Sequence[Model],
    questions: Sequence[Question | OpenQuestion],
    conditions: Mapping[str, Condition],
    *,
    agents: int = 1,
    rounds: int = 1,
    trials: int = 1,
    decoding: Decoding | Callable[[Draw], Decoding] | None = None,
    reply_tokens: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Run every condition on every question, and return the turns table.

    It has one row per condition, item, trial, round and agent. Round 0 is the answer given alone,
    and all agents update at once. `model` is one for all, or one for each agent. `decoding` is one
    for all, or a function of the turn's draw, which has its agent and round.
    With no `decoding`, an answer is the most probable option (the earliest, in a tie).
    With `reply_tokens`, or if it only writes, the model samples its own replies, which are parsed.

    A question that is too long in any turn is left out of every condition, and named with the
    reason in `turns.attrs["left_out"]`.
    """
    if min(agents, trials) < 1 or rounds < 0:
        raise HerdError(
            "An experiment needs at least one agent and one trial, and 0 or more rounds."
        )
    if len({question.item for question in questions}) < len(questions):
        raise HerdError("Two questions have the same source and id. Give each its own id.")
    models = model if isinstance(model, Sequence) else [model] * agents
    if not all(isinstance(member, Model) for member in models):
        raise HerdError("Open the model first, as in run(open_model(my_agent), ...).")
    if len(models) != agents:
        raise HerdError(f"Give one model, or one for each of the {agents} agents.")
    if not isinstance(conditions, Mapping):
        raise HerdError('Give each condition a name, as in {"debate": Debate()}.')
    for condition in conditions.values():
        condition.check(agents)
    if decoding and any(member.only_writes for member in models):
        warnings.warn("A function samples by its own settings, not by `decoding`.", stacklevel=3)
    groups = [
        Group(name, question, trial)
        for name, question, trial in product(conditions, questions, range(trials))
        if conditions[name].applies_to(question)
    ]
    asked = {group.question.item for group in groups}
    left_out: dict[str, str] = {}
    rows: list[tuple[Any, ...]] = []
    for round_ in range(rounds + 1):
        seats = []
        for group, agent in product(groups, range(agents)):
            scene = group.scene(Draw(seed, group.question.id, group.trial, round_, agent))
            condition = conditions[group.condition]
            request, fixed = condition.request(scene), condition.fixed_answer(scene)
            sampling = decoding(scene.draw) if callable(decoding) else decoding
            seats.append(Seat(group, scene.draw, request, models[agent], sampling, fixed))
        if round_ == 0 and decoding is None and _has_twins(seats):
            warnings.warn(
                "With no `decoding`, every agent gives its most probable option, so agents of one "
                "model are identical. Pass decoding=Decoding(temperature=0.7) to sample them.",
                stacklevel=3,
            )

        for group in groups:
            group.answers, group.replies, group.requests = [], [], []
        for seat, result in zip(seats, _ask(seats, reply_tokens), strict=True):
            if isinstance(result, TooLong):
                left_out.setdefault(seat.group.question.item, result.reason)
                continue
            turn = _turn(seat, result, conditions[seat.group.condition])
            seat.group.note(seat, turn, result)
            rows.append((seat.group.condition, *turn))
        groups = [group for group in groups if group.question.item not in left_out]
    for spec in {member.spec for member in models}:
        current().note_left_out(spec, left_out, asked)
    if not groups:
        raise no_question_left(models[0], {x: f"too long: {why}" for x, why in left_out.items()})
    return _table(rows, conditions, left_out)


def no_question_left(model: Model, left_out: Mapping[str, str]) -> HerdError:
    causes = "".join(f" {item} is out ({why})." for item, why in list(left_out.items())[:3])
    return HerdError(
        f"No question is left to run on {model.name}.{causes} Give it other questions."
    )


def _has_twins(seats: Sequence[Seat]) -> bool:
    """Whether two agents of one group have the same model and the same request."""
    asked = Counter(
        (seat.group, seat.model, seat.request)
        for seat in seats
        if seat.fixed is None and not seat.model.only_writes
    )
    return max(asked.values(), default=0) > 1


def _ask(seats: Sequence[Seat], reply_tokens: int | None) -> list[Reading | str | TooLong | None]:
    """Each model is asked for all its seats at once, so that it can batch them."""
    batches: dict[tuple[Model, Decoding | None], list[int]] = {}
    for place, seat in enumerate(seats):
        if seat.fixed is None:
            writes = reply_tokens or seat.model.only_writes
            decoding = (seat.decoding or GREEDY) if writes else None
            batches.setdefault((seat.model, decoding), []).append(place)
    results: dict[int, Reading | str | TooLong] = {}
    for (model, decoding), places in batches.items():
        requests, draws = [seats[i].request for i in places], [seats[i].draw for i in places]
        found: Sequence[Reading | str | TooLong] = (
            model.write(requests, draws, decoding, reply_tokens or REPLY_TOKENS)
            if decoding
            else model.read(requests)
        )
        results.update(zip(places, found, strict=True))
    return [results.get(place) for place in range(len(seats))]


def _turn(seat: Seat, result: Reading | str | None, condition: Condition) -> Turn:
    draw, request, question = seat.draw, seat.request, seat.request.question
    gold = question.gold if isinstance(question, Question) else question.answers or None
    place = question.source, question.item, draw.trial, draw.round, draw.agent
    if result is None:
        return Turn(*place, seat.fixed, gold, len(question.options), (), fixed_seat=True)
    shown = gold, len(question.options), _shared(tuple(peer.choice for peer in request.peers))
    if isinstance(result, str):
        reply = None if question.private else result  # it may quote the question
        size = math.nan if question.is_stub else len(render(request, "write") + result)
        tokens = round(size / CHARACTERS_PER_TOKEN, 0)
        return Turn(
            *place, condition.answer_in(result, request), *shown, reply=reply, tokens=tokens
        )
    decoded, raw, mass, unseen = _decoded(result, seat.decoding)
    answer = decoded and (_pick(draw, decoded) if seat.decoding else decoded.index(max(decoded)))
    return Turn(*place, answer, *shown, raw, mass, unseen, result.samples)


def _all_on(answer: Any, n_options: int) -> tuple[float, ...] | None:
    """Of an agent that wrote, all that is known is that it put its own answer first."""
    chosen = tuple(float(option == answer) for option in range(n_options))
    return chosen if any(chosen) else None


# In a debate, the same few readings, peers and draws come round again and again.
_pick = lru_cache(maxsize=2**16)(Draw.pick)
_shared = lru_cache(maxsize=4096)(tuple)


@lru_cache(maxsize=2**14)
def _decoded(reading: Reading, decoding: Decoding | None) -> tuple[Any, Any, float, int]:
    """Its probabilities as sampled and as read, its label mass, and its unseen options."""
    if decoding in (None, RAW):
        raw = _as_tuple(reading.probabilities())
        return raw, raw, reading.label_mass, len(reading.unseen)
    return _as_tuple(reading.probabilities(decoding)), *_decoded(reading, None)[1:]


def _as_tuple(probabilities: Any) -> tuple[float, ...] | None:
    return None if probabilities is None else tuple(probabilities.tolist())


def _table(
    rows: list[tuple[Any, ...]], conditions: Mapping[str, Condition], left_out: dict[str, str]
) -> pd.DataFrame:
    rows = [row for row in rows if row[2] not in left_out]
    own = pd.DataFrame(rows, columns=["condition", *Turn._fields]).astype({"samples": "Int64"})
    if any(row[-2] is not None for row in rows):
        own["tokens"] = own["tokens"].astype(float)
    else:
        own = own.drop(columns=["reply", "tokens"])
    if not own["fixed_seat"].any():
        own = own.drop(columns="fixed_seat")
    if own["n_options"].all():
        own = own.astype({"answer": "Int64"})
    if own["n_options"].all() or own["gold"].isna().all():
        own = own.astype({"gold": "Int64"})

    places, names = pd.factorize(own["condition"])
    unset = dict.fromkeys(factor for c in conditions.values() for factor in c.factors)
    design = pd.DataFrame([{"condition": x, **unset, **conditions[x].factors} for x in names])
    turns = design.take(places).reset_index(drop=True)
    turns[own.columns[1:]] = own.iloc[:, 1:]
    turns.attrs["left_out"] = dict(sorted(left_out.items()))
    return turns
