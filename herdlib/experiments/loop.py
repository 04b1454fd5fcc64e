"""The one loop: agents answer, see some of each other's answers, and answer again."""

import math
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from herdlib.base.context import current
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.experiments.checks import check_design
from herdlib.experiments.design import Condition, Scene
from herdlib.models import Model, TooLong, one_run
from herdlib.models.plan import CHARACTERS_PER_TOKEN, Plan
from herdlib.prompts import Request, render
from herdlib.questions import OpenQuestion, Question
from herdlib.sampling import RAW, Decoding, Draw, Reading

GREEDY = Decoding(temperature=0)
SAMPLED = Decoding(temperature=0.7)  # for agents of one model, who would otherwise be identical
REPLY_TOKENS = 256  # for a model that only writes, which sets its own length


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


class Group:
    """The agents of one condition, question and trial, and what each of them last did."""

    def __init__(
        self, name: str, condition: Condition, question: Question | OpenQuestion, trial: int
    ) -> None:
        self.name, self.condition, self.question, self.trial = name, condition, question, trial
        self.in_turn = condition.schedule == "in turn"
        self.alone: dict[int, tuple[float, ...] | None] = {}
        self.answers: dict[int, Any] = {}
        self.replies: dict[int, str | None] = {}
        self.requests: dict[int, Request] = {}

    def speakers(self, step: int, agents: int) -> Sequence[int]:
        """A round has one step for each seat. Agents who speak together all take the first."""
        if self.in_turn:
            return [step]
        return () if step else range(agents)

    def scene(self, draw: Draw, agents: int) -> Scene:
        if not (draw.round or self.in_turn):
            return Scene(self.question, draw)
        answers = list(map(self.answers.get, range(agents)))
        replies = list(map(self.replies.get, range(agents)))
        alone, asked = self.alone.get(draw.agent), self.requests.get(draw.agent)
        return Scene(self.question, draw, alone, answers, replies, asked)

    def note(self, seat: "Seat", turn: Turn, result: object) -> None:
        if not turn.round:
            self.alone[turn.agent] = turn.probabilities or all_on(turn.answer, turn.n_options)
        self.answers[turn.agent] = turn.answer
        self.replies[turn.agent] = result if isinstance(result, str) else None
        self.requests[turn.agent] = seat.request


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

    It has one row per condition, item, trial, round and agent. Round 0 is the first answer, which
    is given alone unless agents speak in turn. `model` is one for all, or one for each agent.
    `decoding` is one for all, or a function of the turn's draw, which has its agent and round.

    With no `decoding`, a group in which a model has several seats samples at temperature 0.7, and
    the table has a column `temperature`. Otherwise an answer is the most probable option (the
    earliest, in a tie). With `reply_tokens`, or if it only writes, the model samples its own
    replies, which are parsed. One that cannot write at another temperature uses its own by default,
    and stops the run if `decoding` has any but 1.

    A question that is too long in any turn is left out of every condition, and named with the
    reason in `turns.attrs["left_out"]`.
    """
    models = check_design(
        model, questions, conditions, agents, rounds, trials, decoding, reply_tokens, seed
    )
    sampled = decoding is None and _has_twins(models)
    defaults = {} if decoding else _default_decodings(models, sampled, reply_tokens)

    def seat_of(group: Group, round_: int, agent: int) -> Seat:
        draw = Draw(seed, group.question.id, group.trial, round_, agent)
        scene, member = group.scene(draw, agents), models[agent]
        request = group.condition.request(scene)
        if request.evidence is None and (told := scene.evidence_of(agent)):
            request = replace(request, evidence=told)
        request.check()
        sampling = decoding(draw) if callable(decoding) else decoding or defaults[member]
        if decoding and not isinstance(sampling, Decoding):
            raise HerdError(f"`decoding` returned {sampling!r}. Return Decoding(temperature=...).")
        return Seat(group, draw, request, member, sampling, group.condition.fixed_answer(scene))

    groups = [
        Group(name, conditions[name], question, trial)
        for name, question, trial in product(conditions, questions, range(trials))
        if conditions[name].applies_to(question)
    ]
    asked = {group.question.item for group in groups}
    left_out: dict[str, str] = {}
    rows: list[tuple[Any, ...]] = []
    for round_ in range(rounds + 1):
        taken: dict[Group, list[Turn]] = {group: [] for group in groups}
        for step in range(agents if any(group.in_turn for group in groups) else 1):
            seats = [
                seat_of(g, round_, agent) for g in groups for agent in g.speakers(step, agents)
            ]
            for seat, result in zip(seats, _ask(seats, reply_tokens, bool(decoding)), strict=True):
                if isinstance(result, TooLong):
                    left_out.setdefault(seat.group.question.item, result.reason)
                    continue
                turn = _turn(seat, result)
                seat.group.note(seat, turn, result)
                taken[seat.group].append(turn)
            groups = [group for group in groups if group.question.item not in left_out]
        rows += [(group.name, *turn) for group in groups for turn in taken[group]]
    for spec in {member.spec for member in models}:
        current().note_left_out(spec, left_out, asked)
    if not groups:
        raise no_question_left(models[0], {x: f"too long: {why}" for x, why in left_out.items()})
    turns = _table(rows, conditions, left_out)
    if sampled:
        applied = [SAMPLED.temperature if defaults[x] == SAMPLED else math.nan for x in models]
        turns["temperature"] = turns["agent"].map(dict(enumerate(applied)))
    return turns


def no_question_left(model: Model, left_out: Mapping[str, str]) -> HerdError:
    causes = "".join(f" {item} is out ({why})." for item, why in list(left_out.items())[:3])
    return HerdError(
        f"No question is left to run on {model.name}.{causes} Give it other questions."
    )


def usual_decoding(model: Model, reply_tokens: int | None, usual: Decoding = SAMPLED) -> Decoding:
    """A design's default for `run`, or the model's own settings if it would not apply that."""
    if (reply_tokens or model.only_writes) and model.refusal_of(usual):
        notice(f"{model.name} samples at its own temperature, since it applies no other.")
        return RAW
    return usual


def _has_twins(models: Sequence[Model]) -> bool:
    """Whether two seats have one model, whose sampling is ours to set."""
    seats = Counter(member.spec for member in models if not member.only_writes)
    return max(seats.values(), default=0) > 1


def _default_decodings(
    models: Sequence[Model], sampled: bool, reply_tokens: int | None
) -> dict[Model, Decoding | None]:
    """None is for the most probable answer, or a function's own settings."""
    found: dict[Model, Decoding | None] = {}
    for member in dict.fromkeys(models):
        found[member] = SAMPLED if sampled and not member.only_writes else None
        if reply_tokens and not member.only_writes:
            found[member] = usual_decoding(member, reply_tokens, found[member] or GREEDY)
    if SAMPLED in found.values():
        notice(f"No `decoding` was given, so agents sample at temperature {SAMPLED.temperature}.")
    return found


def _ask(
    seats: Sequence[Seat], reply_tokens: int | None, named: bool
) -> list[Reading | str | TooLong | None]:
    """Each model is asked for all its seats at once, so that it can batch them.

    A decoding that the user has `named` will label the results, so it must really apply.
    """
    batches: dict[tuple[Model, Decoding | None], list[int]] = {}
    for place, seat in enumerate(seats):
        if seat.fixed is None:
            writes = reply_tokens or seat.model.only_writes
            decoding = (seat.decoding or GREEDY) if writes else None
            batches.setdefault((seat.model, decoding), []).append(place)
    results: dict[int, Reading | str | TooLong] = {}
    for (model, decoding), places in batches.items():
        requests, draws = [seats[i].request for i in places], [seats[i].draw for i in places]
        length = reply_tokens or REPLY_TOKENS
        if named and decoding and (refusal := model.refusal_of(decoding)):
            plan: Plan = {}
            model.dry_run(plan).write(requests, draws, decoding, length)
            if plan:
                raise HerdError(refusal)
            # An earlier release stored them under this decoding, and they must still open.
            warnings.warn(f"These stored replies never had this decoding. {refusal}", stacklevel=4)
        found: Sequence[Reading | str | TooLong] = (
            model.write(requests, draws, decoding, length) if decoding else model.read(requests)
        )
        results.update(zip(places, found, strict=True))
    return [results.get(place) for place in range(len(seats))]


def _turn(seat: Seat, result: Reading | str | None) -> Turn:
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
        answer = seat.group.condition.answer_in(result, request)
        return Turn(*place, answer, *shown, reply=reply, tokens=tokens)
    decoded, raw, mass, unseen = _decoded(result, seat.decoding)
    answer = decoded and (_pick(draw, decoded) if seat.decoding else decoded.index(max(decoded)))
    return Turn(*place, answer, *shown, raw, mass, unseen, result.samples)


def all_on(answer: Any, n_options: int) -> tuple[float, ...] | None:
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
    if any(condition.schedule != "together" for condition in conditions.values()):
        design["schedule"] = [conditions[name].schedule for name in names]
    turns = design.take(places).reset_index(drop=True)
    turns[own.columns[1:]] = own.iloc[:, 1:]
    turns.attrs["left_out"] = dict(sorted(left_out.items()))
    return turns
