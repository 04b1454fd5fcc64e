"""What an audit asks a model: its response curve, and a thinner one under each remedy."""

import math
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from herdlib.audit.orders import ALL_ORDERS, both_sets, heeds_order
from herdlib.base.progress import notice
from herdlib.base.surroundings import Tally, current, within
from herdlib.errors import HerdError
from herdlib.experiments.debate import Debate
from herdlib.experiments.prediction import Answers, Responses
from herdlib.experiments.reasons import write_reasons
from herdlib.experiments.response import peer_orders, read_responses
from herdlib.ising.small_groups import MOST_TRANSITIONS
from herdlib.models import Model, open_models
from herdlib.models.function import Agent
from herdlib.models.plan import CHARACTERS_PER_TOKEN, Cost, Plan
from herdlib.prompts import (
    CUES,
    IN_WORDS,
    INSTRUCTIONS,
    TEMPLATE_SLOT,
    Format,
    Request,
    Verb,
    render,
)
from herdlib.questions import Question, choose_questions, sample_questions
from herdlib.questions.selection import with_two_options
from herdlib.sampling import Decoding, Draw
from herdlib.tables import decode, read_bytes

MOST_READINGS, FEWEST_QUESTIONS = 500, 4
LONGEST_PROMPT = 100_000
# Prose may mention a file. A path is one word, and Chinese has no spaces to tell its prose by.
PATH = re.compile(r"(?!/\w+$)[^\s{}\u3000-\u9fff]*([/\\][^\s{}]+|\.[a-z]{2,5})", re.IGNORECASE)
FILE_NAME = re.compile(r"[^\n{}]{1,255}\.(txt|md|j2|jinja2?|prompt|te?mpl)", re.IGNORECASE)
JINJA_SLOT = re.compile(r"\{\{ *(question|options|peers) *\}\}")
Lists = Callable[[Question], Sequence[Answers]]


@dataclass(frozen=True)
class Setup:
    """The user's own group. A `template` with no slots is a rubric, put before our prompt.

    With `remedies`, each remedy is measured as fully as the group itself.
    """

    agents: int = 5
    temperature: float = 0.7
    rounds: int = 3
    format: Format = "letters"
    system: str | None = None
    template: str | None = None
    remedies: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        Decoding(self.temperature)
        if self.template:
            object.__setattr__(self, "template", JINJA_SLOT.sub(r"{\1}", self.template))
        slots = set(TEMPLATE_SLOT.findall(self.template or ""))
        if slots and (missing := self.needed_slots - slots):
            raise HerdError(
                f"The template has no {{{min(missing)}}}. Give it {{question}}, {{options}} and "
                "{peers}, or give a rubric with none of them."
            )

    @property
    def needed_slots(self) -> set[str]:
        return {"question", "options", "peers"}

    @property
    def answers(self) -> int:
        """How many one debate takes."""
        return self.agents * (self.rounds + 1)

    @property
    def peers(self) -> int:
        return self.agents - 1

    @property
    def other_format(self) -> Format:
        return "count" if self.format == "list" else "list"

    def full_template(self, verb: Verb = "read", words: bool = False) -> str | None:
        if not self.template or TEMPLATE_SLOT.search(self.template):
            return self.template
        asked = "Question: {question}\n{options}\n\n{peers}"
        instruction = (IN_WORDS if words else INSTRUCTIONS)[verb]
        return "\n\n".join([self.template, instruction, asked, CUES[verb]])

    def debate(self, model: Model, questions: Sequence[Question]) -> Debate:
        template = self.full_template()
        sides = {(q, side): self.peers for q in questions for side in (0, 1)}
        reasons = write_reasons(model, sides) if self.format == "reason" else {}
        return Debate(format=self.format, system=self.system, template=template, reasons=reasons)


def text_or_file(given: str | Path | None, name: str) -> str | None:
    """The contents of the file that `given` names, or else `given` itself."""
    if isinstance(given, Path) or (given and os.path.isfile(os.path.expanduser(given))):  # noqa: PTH111, PTH113 (never raise)
        given = decode(str(given), read_bytes(Path(given).expanduser()))
    elif given and (PATH.fullmatch(given) or _is_in_a_folder(given)):
        raise HerdError(f"There is no file {given} for the {name}. Check the path.")
    elif given and FILE_NAME.fullmatch(given):
        notice(f"The {name} was taken as text, since there is no file called “{given}”.")
    if given is not None and not 0 < len(given.strip()) <= LONGEST_PROMPT:
        raise HerdError(f"The {name} must have from 1 to {LONGEST_PROMPT:,} characters.")
    return given and given.replace("\r\n", "\n").strip()


def question_pool(sources: Sequence[Any] | None) -> list[Question]:
    """By default, the starter questions that have a right answer."""
    if sources:
        return choose_questions(sources)
    return [question for question in choose_questions(["starter"]) if question.gold is not None]


def audit_questions(
    sources: Sequence[Any] | None, setup: Setup, limit: int | None = None, seed: int = 0
) -> list[Question]:
    """A sample cut to two options. By default, as many as fit in MOST_READINGS, and at least 4."""
    pool = question_pool(sources)
    return with_two_options(sample_questions(pool, limit or usual_limit(pool, setup), seed))


def usual_limit(pool: Sequence[Question], setup: Setup) -> int:
    each = max(_readings_for(question, replace(setup, remedies=False)) for question in pool[:20])
    return max(FEWEST_QUESTIONS, MOST_READINGS // each)


def read_model(model: Model, questions: Sequence[Question], setup: Setup) -> dict[str, Responses]:
    """A response curve for each entry of the plan.

    Where the orders of the peers are too many to read, a model that heeds them is read on more.
    """
    if model.options.samples == 1:
        raise HerdError(
            "One sample makes every answer look certain. Take 20 or more, or use herdlib audit, "
            "which runs the debates."
        )
    debate = setup.debate(model, questions)

    def read(balanced: bool) -> dict[str, Responses]:
        return {
            name: read_responses(
                model, questions, peers, replace(debate, **edits), lists=x, required=name == "own"
            )
            for name, (peers, edits, x) in _plan(setup, balanced).items()
        }

    curves = read(balanced=False)
    if 2**setup.peers <= ALL_ORDERS:
        return curves
    one_wording = [curves[name] for name in ("own", "minority first", "minority last")]
    return read(balanced=True) if heeds_order(one_wording) else curves


def tokens_of(request: Request) -> float:
    """An estimate for a prompt and its one letter. A stub has no text to count."""
    return math.nan if request.question.is_stub else len(render(request)) / CHARACTERS_PER_TOKEN + 1


def open_panel(
    specs: Sequence[str | Agent], base_url: str | None, replay: bool, options: Mapping[str, Any]
) -> list[Model]:
    """A model for each spec. One that is named twice is opened once, and takes two turns.

    They share one cap on calls.
    """
    members = [spec.strip() if isinstance(spec, str) else spec for spec in specs]
    if not members:
        raise HerdError("An audit needs a model. Give a spec or a function.")
    with within(tally=current().tally or Tally()):
        opened = open_models(members, base_url, replay, **options)
    if base_url and not any(model.spec.startswith("openai:") for model in opened):
        raise HerdError("--base-url applies only to openai: models. Leave it out.")
    by_member = dict(zip(dict.fromkeys(members), opened, strict=True))
    return [by_member[member] for member in members]


def seats_of(
    models: Sequence[Model], questions: Sequence[Question], setup: Setup
) -> Counter[Model]:
    """The models take the seats in turn. A panel too varied to compute is refused here, unread."""
    if len(models) > setup.agents:
        raise HerdError(f"{len(models)} models need at least as many agents. Add agents.")
    seats = Counter(models[seat % len(models)] for seat in range(setup.agents))
    if 2 * len(questions) * math.prod(n + 1 for n in seats.values()) ** 2 > MOST_TRANSITIONS:
        raise HerdError(
            "This panel is too large to compute. Give fewer models, agents or questions."
        )
    return seats


def cost_of_audit(models: Sequence[Model], questions: Sequence[Question], setup: Setup) -> Cost:
    plan: Plan = {}
    for model in seats_of(models, questions, setup):
        read_model(model.rehearsing(plan), questions, setup)
    return Cost.total(plan.values())


def _is_in_a_folder(given: str) -> bool:
    """Whether it ends as a prompt's file does, and begins with a folder that exists."""
    folder = os.path.dirname(os.path.expanduser(given)).rstrip("/")  # noqa: PTH111, PTH120 (never raise)
    return bool(FILE_NAME.fullmatch(given)) and os.path.isdir(folder)  # noqa: PTH112


def _plan(setup: Setup, balanced: bool = False) -> dict[str, tuple[int, dict[str, Any], Lists]]:
    """Each curve's number of peers, its change to the prompt, and its lists of peers' answers.

    A new wording is read on one list for each split, and is compared with "thin": the user's own
    wording on the same lists. With `remedies`, those are all the lists.
    """
    peers = setup.peers

    def full(question: Question, heard: int = peers) -> Sequence[Answers]:
        if balanced and 2**heard > ALL_ORDERS:
            return both_sets(heard, question.id)
        return peer_orders(heard, ALL_ORDERS, question.id)

    def thin(question: Question) -> Sequence[Answers]:
        if setup.remedies:
            return full(question)
        splits = groupby(peer_orders(peers, ALL_ORDERS, question.id), sum)
        return [Draw(0, question.id).shuffled(list(x), f"thin {n}")[0] for n, x in splits]

    def grouped(smaller_first: bool) -> Lists:
        lists = [
            (side,) * count + (1 - side,) * (peers - count)
            for count in range(peers + 1)
            for side in (0, 1)
            if count in (0, peers) or 2 * count == peers or (2 * count < peers) == smaller_first
        ]
        return lambda question: list(dict.fromkeys(lists))

    plan: dict[str, tuple[int, dict[str, Any], Lists]] = {
        "own": (peers, {}, full),
        "thin": (peers, {}, thin),
        "firm": (peers, {"manner": "firm"}, thin),
        "format": (peers, {"format": setup.other_format}, thin),
    }
    if peers > 1:
        plan["one peer"] = (1, {}, lambda question: [(0,), (1,)])
    if peers > 2:
        plan |= {"minority first": (peers, {}, grouped(True))}
        plan |= {"minority last": (peers, {}, grouped(False))}
    if setup.remedies and peers // 2 > 1:
        plan["half"] = (peers // 2, {}, lambda question: full(question, peers // 2))
    return plan


def _readings_for(question: Question, setup: Setup) -> int:
    prompts = {
        (changes.get("manner"), changes.get("format") if answers else None, answers)
        for _, changes, lists in _plan(setup).values()
        for answers in [(), *lists(question)]
    }
    return 2 * len(prompts) + 2 * setup.peers * (setup.format == "reason")
