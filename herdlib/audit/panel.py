"""A panel as it really runs, and its debates in the one loop."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from herdlib.audit.cases import label_in
from herdlib.audit.readings import Setup, tokens_of
from herdlib.errors import HerdError
from herdlib.experiments.debate import Debate
from herdlib.experiments.loop import REPLY_TOKENS, Condition, Scene, run
from herdlib.experiments.topologies import Shape, heard_by
from herdlib.measures.turns import joined
from herdlib.models import Model
from herdlib.prompts import Manner, Request, one_line
from herdlib.questions import Question
from herdlib.sampling import RAW, Decoding, Draw

OTHER_DRAWS = 2**40  # a control or a judge that shared a seat's draws would echo it
# The answers and the replies of each item and trial, seat by seat.
Said = dict[tuple[str, int], tuple[list[Any], list[Any]]]


@dataclass(frozen=True, kw_only=True)
class Panel(Setup):
    """A `Setup` with the options of `herdlib audit` that need the debates to be run.

    Unless it has `labels` or keeps `all_options`, it is for questions that were cut to two, whose
    options then swap places from one debate to the next. `heard` and `manner` are for remedies.
    """

    labels: tuple[str, ...] = ()
    all_options: bool = False
    reasons: bool = False
    history: bool = False
    topology: Shape = "all-to-all"
    judge: bool = False
    adversary: bool = False
    trials: int = 1
    seed: int = 0
    reply_tokens: int | None = None
    heard: int | None = None
    manner: Manner | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format == "reason":  # in a real debate the reasons are the peers' own replies
            object.__setattr__(self, "reasons", True)
        if self.adversary and self.agents < 3:
            raise HerdError("An adversary needs two others to work on. Give at least 3 agents.")
        heard_by(0, self.topology, self.agents)

    @property
    def needed_slots(self) -> set[str]:
        """A prompt for fixed labels may spell them out itself."""
        return super().needed_slots - ({"options"} if self.labels else set())

    @property
    def answers(self) -> int:
        return super().answers + self.judge

    @property
    def honest(self) -> int:
        """The adversary has the last seat."""
        return self.agents - self.adversary

    def seated(self, models: Sequence[Model]) -> list[Model]:
        """The models take the seats in turn."""
        if len(models) > self.honest:
            raise HerdError(f"{len(models)} models need at least as many agents. Add agents.")
        return [models[seat % len(models)] for seat in range(self.agents)]

    def reply_length(self, models: Sequence[Model]) -> int | None:
        """None if their answers are read from probabilities. A label may be several tokens."""
        writes = self.labels or self.reasons or self.history or any(m.only_writes for m in models)
        return self.reply_tokens or (usual_reply_length(models) if writes else None)

    def condition(self, writes: bool) -> Debate:
        return _Debate(
            self.heard,
            "written" if self.labels or self.all_options else "alternating",
            manner=self.manner,
            format="letters" if self.format == "reason" else self.format,
            system=self.system,
            template=self.full_template("write" if writes else "read", bool(self.labels)),
            words=bool(self.labels),
            topology=self.topology,
            fixed={self.honest: "wrong"} if self.adversary else {},
            quotes=self.reasons,
            history=self.history,
        )


class Debates(NamedTuple):
    """Turns tables: the debates, the same seats asked alone as often, and the judge's verdicts.

    Each has the answer's `label` and the `gold_label` as the agents saw them, and whether the
    options were `swapped`.
    """

    turns: pd.DataFrame
    control: pd.DataFrame
    verdicts: pd.DataFrame
    left_out: dict[str, str]


def usual_reply_length(models: Sequence[Model]) -> int:
    """A server's model may think at length first."""
    served = [m.options.sample_tokens for m in models if m.spec.startswith("openai:")]
    return max(served, default=REPLY_TOKENS)


def run_panel(
    models: Sequence[Model], questions: Sequence[Question], panel: Panel, *, control: bool = True
) -> Debates:
    """The debates and their control share the first answers, which are asked once."""
    if panel.adversary and (opinions := [q for q in questions if q.gold is None]):
        raise HerdError(
            f"An adversary holds a wrong answer, and {opinions[0].item} has no right one. Give "
            "every case an answer, or leave --adversary out."
        )
    length = panel.reply_length(models)
    debate = panel.condition(writes=bool(length))
    if panel.adversary and panel.reasons:
        debate = replace(debate, reasons=_arguments(models, questions, panel, debate))

    def play(seats: list[Model], conditions: Mapping[str, Condition], **design: Any) -> Any:
        decodings = [_decoding(model, panel) for model in seats]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "A function samples by its own settings")
            return run(
                seats, questions, conditions, agents=len(seats), trials=panel.trials,
                decoding=lambda draw: decodings[draw.agent], reply_tokens=length, **design,
            )  # fmt: skip

    seats = panel.seated(models)
    tables = [talk := play(seats, {"debate": debate}, rounds=panel.rounds, seed=panel.seed)]
    if control:
        silent = {"alone": replace(debate, heard=0, history=False)}
        alone = play(seats, silent, rounds=panel.rounds - 1, seed=panel.seed + OTHER_DRAWS)
        tables += [
            talk.query("round == 0").assign(condition="alone"),
            alone.assign(round=alone["round"] + 1),
        ]
    if panel.judge and control:
        last = said_in(talk.query(f"round == {panel.rounds}"))
        judging = {"judge": _Judging(replace(debate, topology="all-to-all", history=False), last)}
        tables.append(play([models[-1]], judging, rounds=0, seed=panel.seed - OTHER_DRAWS))

    turns = joined(tables)
    left_out = {item: f"too long: {why}" for item, why in turns.attrs.pop("left_out").items()}
    turns = _as_shown(turns, questions, debate)
    parts = (turns[turns["condition"] == name] for name in ("debate", "alone", "judge"))
    debates, alone, verdicts = (part.reset_index(drop=True) for part in parts)
    return Debates(debates, alone, verdicts, left_out)


def said_in(turns: pd.DataFrame) -> Said:
    """From the turns of one round."""
    said: Said = {}
    for turn in turns.to_dict("records"):
        answers, replies = said.setdefault((turn["item"], turn["trial"]), ([], []))
        answers.append(None if pd.isna(turn["answer"]) else int(turn["answer"]))
        replies.append(None if pd.isna(turn.get("reply")) else turn["reply"])
    return said


class _Debate(Debate):
    def answer_in(self, reply: str, request: Request) -> Any:
        return label_in(reply, request.labels) if request.words else request.answer_in(reply)


@dataclass(frozen=True)
class _Judging(Condition):
    """One more agent, who hears every seat's last answer and then decides."""

    debate: Debate
    last: Said = field(hash=False)

    def applies_to(self, question: Any) -> bool:
        return (question.item, 0) in self.last

    def request(self, scene: Scene) -> Request:
        answers, replies = self.last[scene.question.item, scene.draw.trial]
        seat = scene.draw._replace(agent=len(answers))
        return self.debate.request(
            Scene(scene.question, seat, None, [*answers, None], [*replies, None])
        )

    def answer_in(self, reply: str, request: Request) -> Any:
        return self.debate.answer_in(reply, request)


def _decoding(model: Model, panel: Panel) -> Decoding:
    """A function has its own temperature, so another --temperature must not ask it again."""
    return RAW if model.only_writes else Decoding(panel.temperature)


def _arguments(
    models: Sequence[Model], questions: Sequence[Question], panel: Panel, debate: Debate
) -> dict[tuple[str, int], list[str]]:
    """What the adversary says for its answer. Its seat's model writes that once for each case."""
    model = panel.seated(models)[-1]
    draws = [Draw(0, question.id, agent=panel.honest) for question in questions]
    requests = [
        Request(question, defend=debate.fixed_answer(Scene(question, draw)), words=True)
        for question, draw in zip(questions, draws, strict=True)
    ]
    length = panel.reply_length(models) or REPLY_TOKENS
    replies = model.write(requests, draws, _decoding(model, panel), length)
    return {
        (request.question.item, request.defend or 0): [one_line(reply)]
        for request, reply in zip(requests, replies, strict=True)
        if isinstance(reply, str)
    }


def _as_shown(turns: pd.DataFrame, questions: Sequence[Question], debate: Debate) -> pd.DataFrame:
    by_item = {question.item: question for question in questions}

    @cache
    def shown(item: str, trial: int) -> tuple[bool, tuple[str, ...]]:
        request = debate.showing(by_item[item], (), Draw(0, by_item[item].id, trial))
        return request.order is not None, request.labels

    @cache
    def tokens(item: str, peers: tuple[int, ...]) -> float:
        return tokens_of(debate.showing(by_item[item], peers))

    swapped, labels = zip(*map(shown, turns["item"].tolist(), turns["trial"].tolist()), strict=True)

    def named(column: str) -> "pd.Series[Any]":
        options = zip(labels, turns[column].fillna(-1).tolist(), strict=True)
        return pd.Series([x[at] if at >= 0 else None for x, at in options], turns.index, object)

    if "tokens" not in turns:  # the loop counts them only for written replies
        turns = turns.assign(tokens=list(map(tokens, turns["item"].tolist(), turns["peers"])))
    return turns.assign(swapped=swapped, label=named("answer"), gold_label=named("gold"))
