"""The built-in debate, its control and its judge, in the one loop."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import pandas as pd

from herdlib.audit.cases import label_in
from herdlib.audit.options import AuditOptions
from herdlib.errors import HerdError
from herdlib.experiments import Condition, Debate, run
from herdlib.experiments.design import Scene
from herdlib.experiments.loop import REPLY_TOKENS, SAMPLED
from herdlib.logs.outcomes import CONTROL
from herdlib.measures.turns import joined, present
from herdlib.models import Model
from herdlib.models.plan import CHARACTERS_PER_TOKEN
from herdlib.prompts import CUES, IN_WORDS, INSTRUCTIONS, TEMPLATE_SLOT, Request, one_line, render
from herdlib.questions import Question, sample_questions
from herdlib.sampling import RAW, Decoding, Draw

OTHER_DRAWS = 2**40  # a control or a judge that shared a seat's draws would echo it
KEPT = ["condition", "item", "trial", "round", "agent", "n_options", "label_mass", "tokens"]


@dataclass(frozen=True, eq=False)
class Panel:
    """The models take the seats in turn, and an adversary has the last.

    With no `reply_tokens`, their answers are drawn from their probabilities. `edits` are a
    remedy's changes to the `Debate`. `on_their_own` names the models whose temperature is not ours.
    """

    models: Sequence[Model]
    options: AuditOptions
    reply_tokens: int | None
    edits: Mapping[str, Any] = field(default_factory=dict)
    on_their_own: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, models: Sequence[Model], asked: AuditOptions, reply_tokens: int | None, may_probe: bool
    ) -> "Panel":
        """A server that would not apply the user's temperature stops the audit here."""
        panel, own = cls(models, asked, reply_tokens), set()
        # Whether it takes any temperature but its own shows only at another one.
        tried = SAMPLED if panel.temperature == 1 else Decoding(panel.temperature)
        for model in models if reply_tokens else ():
            if model.only_writes or model.spec.startswith("python:"):
                own.add(model.spec)
            elif refusal := model.refusal_of(tried, may_probe):
                if asked.temperature not in (None, 1):
                    raise HerdError(refusal)
                own.add(model.spec)
        return replace(panel, on_their_own=frozenset(own))

    @property
    def temperature(self) -> float:
        asked = self.options.temperature
        return SAMPLED.temperature if asked is None else asked

    def temperature_of(self, model: Model) -> float | None:
        return None if model.spec in self.on_their_own else self.temperature

    @property
    def seats(self) -> list[Model]:
        return [self.models[seat % len(self.models)] for seat in range(self.options.agents)]

    @property
    def honest(self) -> int:
        return self.options.agents - self.options.adversary

    @cached_property
    def debate(self) -> Debate:
        asked, template = self.options, self.options.template
        if template and not TEMPLATE_SLOT.search(template):  # a rubric goes before our own prompt
            verb: Any = "write" if self.reply_tokens else "read"
            instruction = (IN_WORDS if asked.labels else INSTRUCTIONS)[verb]
            body = "Question: {question}\n{options}\n\n{peers}"
            template = "\n\n".join([template, instruction, body, CUES[verb]])
        return _Debate(
            # Cutting a case to two options puts the right one first.
            order="alternating" if asked.two_options else "written",
            format="letters" if asked.format == "reason" else asked.format,
            system=asked.system_prompt,
            template=template,
            words=bool(asked.labels),
            topology=asked.topology,
            fixed={self.honest: "wrong"} if asked.adversary else {},
            quotes=asked.reasons,
            history=asked.history,
            schedule=asked.schedule or "together",
            share=asked.share,
            **self.edits,
        )

    def talk(self, questions: Sequence[Question]) -> pd.DataFrame:
        asked = self.options
        if asked.adversary and (opinions := [q for q in questions if q.gold is None]):
            raise HerdError(
                f"An adversary holds a wrong answer, and {opinions[0].item} has no right one. Give "
                "every case an answer, or leave --adversary out."
            )
        debate = self._with_arguments(questions)
        return self._play(self.seats, questions, {"debate": debate}, asked.rounds, 0)

    def judged(self, questions: Sequence[Question], turns: pd.DataFrame) -> pd.DataFrame:
        """The debates, with any judge's verdicts as a condition of their own."""
        if not self.options.judge:
            return turns
        share: Any = "verdicts" if self.options.share == "verdicts" else "both"
        debate = self._with_arguments(questions)
        hearing = replace(debate, topology="all-to-all", history=False, heard=None, share=share)
        judging = _Judging(hearing, dict(list(turns.groupby(["item", "trial"]))))
        return joined([turns, self._play(self.models[-1:], questions, {"judge": judging}, 0, -1)])

    def alone(
        self, questions: Sequence[Question], in_full: int, first: pd.DataFrame | None = None
    ) -> list[pd.DataFrame]:
        """The control: one round with no talk, unless the debates' `first` is one already, and on
        so many cases `in_full` as many rounds again as a debate has."""
        changes = {"heard": 0, "history": False, "schedule": "together", "share": "verdicts"}
        silent = {CONTROL: replace(self.debate, **changes)}  # type: ignore[arg-type]
        if first is None:
            first = self._play(self.seats, questions, silent, 0, 2)
        some = sample_questions([q for q in questions if q.item in set(first["item"])], in_full)
        later = self._play(self.seats, some, silent, self.options.rounds - 1, 1)
        return [first.assign(condition=CONTROL), later.assign(round=later["round"] + 1)]

    def as_a_log(self, turns: pd.DataFrame, questions: Sequence[Question]) -> pd.DataFrame:
        """With each answer as the label that the agents saw. `option` is its number."""
        by_item = {question.item: question for question in questions}

        @cache
        def shown(item: str, trial: int, peers: tuple[Any, ...] = ()) -> Request:
            return self.debate.showing(by_item[item], peers, Draw(0, by_item[item].id, trial))

        @cache
        def tokens(item: str, peers: tuple[Any, ...]) -> float:
            size = math.nan if by_item[item].is_stub else len(render(shown(item, 0, peers)))
            return size / CHARACTERS_PER_TOKEN + 1

        def named(labels: Sequence[str], option: Any) -> str | None:
            return None if pd.isna(option) else labels[option]

        items, peers = turns["item"].tolist(), turns["peers"].tolist()
        labels = [shown(*key).labels for key in zip(items, turns["trial"].tolist(), strict=True)]
        heard = [tuple(named(x, y) for y in ys) for x, ys in zip(labels, peers, strict=True)]
        if "tokens" not in turns:  # the loop counts them only for written replies
            turns = turns.assign(tokens=list(map(tokens, items, peers)))
        log = turns[present(turns, [*KEPT, "reply", "fixed_seat"])].assign(
            **{
                name: pd.Series(map(named, labels, turns[name].tolist()), turns.index, object)
                for name in ("answer", "gold")
            },
            option=turns["answer"],
            peers=pd.Series(heard, turns.index, object),
            schedule=self.debate.schedule,
        )
        if "fixed_seat" in log:
            log["fixed_seat"] = log["fixed_seat"].isin([True])
        log.loc[log["condition"] == CONTROL, "schedule"] = "together"
        verdicts = log[is_judge := log["condition"] == "judge"].set_index(["item", "trial"])
        if is_judge.any():
            log = log[~is_judge].join(verdicts["answer"].rename("judge_answer"), ["item", "trial"])
        return log.reset_index(drop=True)

    def example(self, question: Question, debate: pd.DataFrame) -> Request:
        """What the first seat was asked after the first answers, in this debate of the log."""
        first, draw = debate[debate["round"] == 0], Draw(self.options.seed, question.id)
        opening = self.debate.request(Scene(question, draw))
        said = _said_in(first.assign(answer=first["option"]))
        return self.debate.request(Scene(question, draw._replace(round=1), None, *said, opening))

    def _play(
        self,
        seats: Sequence[Model],
        questions: Sequence[Question],
        conditions: Mapping[str, Condition],
        rounds: int,
        draws: int,
    ) -> pd.DataFrame:
        return run(
            seats, questions, conditions, agents=len(seats), rounds=rounds,
            trials=self.options.trials, reply_tokens=self.reply_tokens,
            decoding=lambda draw: self._decoding(seats[draw.agent]),
            seed=self.options.seed + draws * OTHER_DRAWS,
        )  # fmt: skip

    def _decoding(self, model: Model) -> Decoding:
        return RAW if model.spec in self.on_their_own else Decoding(self.temperature)

    def _with_arguments(self, questions: Sequence[Question]) -> Debate:
        """With what an adversary says for its answer. Its seat's model writes that once a case."""
        if not (self.options.adversary and self.options.reasons):
            return self.debate
        model = self.seats[-1]
        draws = [Draw(0, question.id, agent=self.honest) for question in questions]
        requests = [
            Request(question, defend=self.debate.fixed_answer(Scene(question, draw)), words=True)
            for question, draw in zip(questions, draws, strict=True)
        ]
        length = self.reply_tokens or REPLY_TOKENS
        replies = model.write(requests, draws, self._decoding(model), length)
        reasons = {
            (request.question.item, request.defend or 0): [one_line(reply)]
            for request, reply in zip(requests, replies, strict=True)
            if isinstance(reply, str)
        }
        return replace(self.debate, reasons=reasons)


class _Debate(Debate):
    def answer_in(self, reply: str, request: Request) -> Any:
        return label_in(reply, request.labels) if request.words else request.answer_in(reply)


@dataclass(frozen=True, eq=False)
class _Judging(Condition):
    """One more agent, who hears every seat's last answer in these `debates` and then decides."""

    debate: Debate
    debates: Mapping[Any, pd.DataFrame]

    def applies_to(self, question: Any) -> bool:
        return (question.item, 0) in self.debates

    def request(self, scene: Scene) -> Request:
        turns = self.debates[scene.question.item, scene.draw.trial]
        answers, replies = _said_in(turns[turns["round"] == turns["round"].max()])
        seat = scene.draw._replace(agent=len(answers))
        heard = Scene(scene.question, seat, None, [*answers, None], [*replies, None])
        # The loop would otherwise tell it the first seat's evidence.
        return replace(self.debate.request(heard), evidence="" if scene.evidence_of(0) else None)

    def answer_in(self, reply: str, request: Request) -> Any:
        return self.debate.answer_in(reply, request)


def _said_in(turns: pd.DataFrame) -> tuple[list[Any], list[Any]]:
    """The answers and the replies of one round, seat by seat."""
    replies = turns.get("reply", [None] * len(turns))
    answers = [None if pd.isna(answer) else int(answer) for answer in turns["answer"]]
    return answers, [None if pd.isna(reply) else reply for reply in replies]
