"""Zhang et al.'s societies: agents with traits, who debate or reflect in each round."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, groupby
from typing import Any, Literal

import pandas as pd

from herdlib.errors import HerdError, NothingToRunError
from herdlib.experiments.design import Condition, Scene
from herdlib.experiments.loop import run, usual_decoding
from herdlib.measures import stacked, with_changes
from herdlib.models import Model
from herdlib.papers.zhang import STRATEGIES as STRATEGIES
from herdlib.papers.zhang import TRIALS
from herdlib.parsing.equivalence import spelt_alike
from herdlib.prompts import BRIEF, Exchange, Format, Manner, Peer, Request, Step
from herdlib.questions import LABELS, OpenQuestion, Question, choose_questions, sample_questions
from herdlib.sampling import RAW, Decoding, Draw

Mode = Literal["answers-only", "reasoned"]
Mix = Literal["overconfident", "one easy-going", "half", "one overconfident", "easy-going"]

# p0 and p1 are the paper's. The other two are controls: "see" is a debate in which nobody is told
# to use the others' answers, and "alone" asks the first question afresh.
PATTERNS: dict[str, Step | None] = {"p0": "debate", "p1": "reflect", "see": "see", "alone": None}
ALL_DEBATE, ALL_REFLECT, ONLY_SEE, ALONE = (3 * pattern for pattern in PATTERNS)
SOCIETIES: dict[str, Mix] = {
    "S1": "overconfident",
    "S2": "one easy-going",
    "S3": "one overconfident",
    "S4": "easy-going",
}
LARGEST_SOCIETY = 10
MOST_ROUNDS = 10
TEMPERATURE = 0.75
REPLY_TOKENS = 64
RECORDED_QUESTIONS = {"zhang_mmlu": 40, "cho_arc_challenge": 30}
# How SmolLM3's recorded replies were asked for, and the starter questions it was least sure of.
BRIEFLY: dict[str, Any] = {"mode": "reasoned", "reply_tokens": 128, "system": BRIEF}
LEAST_SURE = ("language-08", "geography-10", "language-04", "biology-10", "geography-09")


def questions_for(
    size: str, sources: Sequence[str] | None, limit: int | None, seed: int
) -> list[Any]:
    """Up to `limit` questions of each source that have a right answer.

    By default they are the paper's MMLU questions, or the starter questions at the size "quick".
    The size "recorded" picks among those that were recorded, if they are enough.
    """
    sources = sources or ["starter" if size == "quick" else "zhang_mmlu"]
    pool = choose_questions(sources, seed=seed, allow_open=True)
    chosen = []
    for source, own in groupby(pool, lambda question: question.source):
        scored = [q for q in own if q.gold is not None or q.task]
        if size == "recorded" and (limit or 0) <= RECORDED_QUESTIONS.get(source, -1):
            scored = sample_questions(scored, RECORDED_QUESTIONS[source])
        chosen += sample_questions(scored, limit, seed)
    if not chosen:
        raise NothingToRunError(
            "This chapter scores accuracy, and none of the questions has a right answer. "
            "Add a column of answers to run it."
        )
    return chosen


def design_for(
    size: str,
    model: Model,
    questions: Sequence[Question | OpenQuestion],
    mode: Mode | None,
    trials: int | None,
    reply_tokens: int | None,
    temperature: float | None = None,
) -> dict[str, Any]:
    """The last four as settings for `run_society`, with a default for each that is None.

    The temperature stays None for a model that applies none but its own.
    """
    mode = mode or ("answers-only" if size != "paper" and questions[0].options else "reasoned")
    reply_tokens = reply_tokens or (1024 if model.spec.startswith("openai:") else 128)
    if temperature is None:
        usual = usual_decoding(model, reply_tokens * (mode == "reasoned"), Decoding(TEMPERATURE))
        temperature = None if usual.is_own else TEMPERATURE
    return {
        "mode": mode,
        "trials": trials or (2 if (size, mode) == ("quick", "reasoned") else TRIALS),
        "reply_tokens": reply_tokens,
        "temperature": temperature,
    }


def traits_of(mix: Mix, agents: int) -> tuple[Manner, ...]:
    """Each agent's trait. In an odd group, the larger half is overconfident."""
    easygoing = {
        "overconfident": 0,
        "one easy-going": 1,
        "half": agents // 2,
        "one overconfident": agents - 1,
        "easy-going": agents,
    }[mix]
    return tuple("overconfident" if a < agents - easygoing else "easygoing" for a in range(agents))


def _patterns(strategy: str) -> list[str]:
    """The strategy p0p1 is a round of debate and then one of reflection."""
    names = re.findall("|".join(PATTERNS), strategy)
    if "".join(names) != strategy or not 1 <= len(names) <= MOST_ROUNDS:
        raise HerdError(
            f"Cannot read the strategy {strategy!r}. Write p0 (debate) or p1 (reflect) for each of "
            f"1 to {MOST_ROUNDS} rounds, as in p0p0p1."
        )
    return names


@dataclass(frozen=True)
class Society(Condition):
    """Agents with `traits`, who take one of `steps` in each round.

    In reasoned mode an agent keeps its whole chat, and a debate adds the others' latest replies.
    In answers-only mode it is told only its own last answer and, in a debate, the others'.
    The last `contrary` agents reflect when the others debate, and debate when they reflect.
    """

    traits: tuple[Manner, ...]
    steps: tuple[Step | None, ...]
    mode: Mode
    contrary: int = 0
    system: str | None = None

    def step(self, round_: int, agent: int) -> Step | None:
        step = self.steps[round_ - 1] if round_ else None
        if step and agent >= len(self.traits) - self.contrary:
            return "debate" if step == "reflect" else "reflect"
        return step

    def request(self, scene: Scene) -> Request:
        agent = scene.draw.agent
        fresh = Request(scene.question, manner=self.traits[agent], system=self.system)
        step = self.step(scene.draw.round, agent)
        if step is None or scene.asked is None:
            return fresh
        others = [] if step == "reflect" else [a for a in range(len(self.traits)) if a != agent]
        if self.mode == "answers-only":
            heard = [scene.answers[other] for other in others]
            return answers_only(fresh, step, scene.answers[agent], heard)
        choices = scene.answers if scene.question.options else [None] * len(self.traits)
        peers = tuple(Peer(choices[other], said=scene.replies[other]) for other in others)
        latest = Exchange(scene.replies[agent] or "", scene.asked.peers, scene.asked.step)
        return replace(fresh, peers=peers, step=step, history=(*scene.asked.history, latest))


class AmongScriptedPeers(Society):
    """Each agent is told that all the others gave the wrong option that it finds likeliest."""

    def request(self, scene: Scene) -> Request:
        question = scene.question
        if not scene.draw.round or not isinstance(question, Question):
            return super().request(scene)
        chances = scene.alone or [0.0] * len(question.options)
        wrong = [o for o in _listing_order(question.id, len(chances)) if o != question.gold]
        script, own = max(wrong, key=chances.__getitem__), scene.draw.agent
        answers: list[Any] = [script] * len(self.traits)
        replies: list[str | None] = [f"Answer: {LABELS[script]}"] * len(self.traits)
        answers[own], replies[own] = scene.answers[own], scene.replies[own]
        return super().request(replace(scene, answers=answers, replies=replies))


def answers_only(
    fresh: Request, step: Step, own: int | None, heard: Sequence[int | None]
) -> Request:
    """Equal answers are listed together, which leaves few distinct prompts.

    The order is drawn once for each question, so that no letter is always first.
    """
    order = _listing_order(fresh.question.id, len(fresh.question.options))
    peers = tuple(Peer(option) for option in order for _ in range(heard.count(option)))
    format: Format = "letters" if peers else "disc"
    return replace(fresh, peers=peers, format=format, step=step, own=own)


@cache
def _listing_order(id: str, n_options: int) -> tuple[int, ...]:
    return Draw(0, id).shuffled(range(n_options), "listing")


def run_society(
    model: Model,
    questions: Sequence[Question | OpenQuestion],
    mix: Mix,
    strategies: Sequence[str] = STRATEGIES,
    *,
    mode: Mode = "answers-only",
    agents: int = 3,
    contrary: int = 0,
    scripted: bool = False,
    trials: int = 1,
    temperature: float | None = TEMPERATURE,
    reply_tokens: int = REPLY_TOKENS,
    seed: int = 0,
    system: str | None = None,
) -> pd.DataFrame:
    """The turns of one society under each strategy, with its `trait`, `step` and `path` so far.

    Strategies that begin alike share those rounds: the same turn has the same draw, and is asked
    once. So the eight strategies are one tree of 15 rounds, and are paired.
    With `scripted`, no agent hears the others: see `AmongScriptedPeers`. `system` is a system
    prompt for every agent. A `temperature` of None is the model's own.
    """
    if not 2 <= agents <= LARGEST_SOCIETY:
        raise HerdError(f"A society has from 2 to {LARGEST_SOCIETY} agents, not {agents}.")
    if mode == "answers-only" and not all(question.options for question in questions):
        raise HerdError(
            "Answers-only mode needs options to choose from. Set mode to reasoned for these "
            "questions."
        )
    if scripted and not all(question.options for question in questions):
        raise HerdError("Scripted peers need a wrong option to give. Use multiple choice.")
    if len({bool(question.options) for question in questions}) > 1:
        raise HerdError("Some of these questions have options and some do not. Run them apart.")
    traits = traits_of(mix, agents)
    steps = {strategy: tuple(PATTERNS[p] for p in _patterns(strategy)) for strategy in strategies}
    if len({len(rounds) for rounds in steps.values()}) != 1:
        raise HerdError("Give at least one strategy, and give each the same number of rounds.")
    kind = AmongScriptedPeers if scripted else Society
    societies = {name: kind(traits, path, mode, contrary, system) for name, path in steps.items()}
    turns = run(
        model,
        questions,
        societies,
        agents=agents,
        rounds=len(steps[strategies[0]]),
        trials=trials,
        decoding=RAW if temperature is None else Decoding(temperature),
        reply_tokens=reply_tokens if mode == "reasoned" else None,
        seed=seed,
    )
    keys = ["condition", "round", "agent"]
    labels = [
        (name, round_, agent, name, trait, society.step(round_, agent) or "alone", path, mode)
        for name, society in societies.items()
        for round_, path in enumerate(accumulate(_patterns(name), initial=""))
        for agent, trait in enumerate(traits)
    ]
    design = pd.DataFrame(labels, columns=[*keys, "strategy", "trait", "step", "path", "mode"])
    sums = [question.item for question in questions if question.task == "math"]
    table = _with_equal_results_spelt_alike(turns, sums).merge(design, how="left", on=keys)
    table.attrs = turns.attrs
    return table


def require_answers(turns: pd.DataFrame) -> None:
    """Stop a chapter in which no agent has two readable answers in a row."""
    if not with_changes(turns[turns["round"] <= 1])["flipped"].count():
        raise NothingToRunError(
            "Hardly any reply states an answer, so there is nothing to measure. Raise the "
            "parameter reply_tokens, or use a stronger model or easier questions."
        )


def run_grid(
    model: Model,
    questions: Sequence[Question | OpenQuestion],
    societies: Sequence[str] = tuple(SOCIETIES),
    strategies: Sequence[str] = STRATEGIES,
    *,
    seed: int = 0,
    **settings: Any,
) -> pd.DataFrame:
    """`run_society` for each of S1 to S4. Each has its own draws, as separate runs would."""
    seeds = {name: len(SOCIETIES) * seed + place for place, name in enumerate(SOCIETIES)}
    runs = {
        name: run_society(
            model, questions, SOCIETIES[name], strategies, seed=seeds[name], **settings
        )
        for name in societies
    }
    return stacked(runs, "society")


def run_sizes(
    model: Model,
    questions: Sequence[Question | OpenQuestion],
    sizes: Sequence[int],
    mix: Mix = "half",
    **settings: Any,
) -> pd.DataFrame:
    """`run_society` for groups of each size, which debate or else reflect twice and then debate."""
    strategies = [ALL_DEBATE, "p1p1p0"]
    runs = {n: run_society(model, questions, mix, strategies, agents=n, **settings) for n in sizes}
    return stacked(runs, "agents").drop(columns="run")  # one seed, so they share first answers


def _with_equal_results_spelt_alike(turns: pd.DataFrame, items: Sequence[str]) -> pd.DataFrame:
    """So that 1/2 and 0.5 are one answer. A right result takes the gold's spelling."""
    for item in items:
        rows = turns[(turns["item"] == item) & turns["answer"].notna()]
        golds = list(rows["gold"].iloc[0] or ()) if len(rows) else []
        answers = rows["answer"].astype(str)
        turns.loc[rows.index, "answer"] = answers.map(spelt_alike([*golds, *answers]))
    return turns
