"""Remake a recording: python -m herdlib.experiments.record NAME"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import click

from herdlib.errors import HerdError
from herdlib.experiments.conditions import Debate, Expert, NoOpinion, ScriptedPeers
from herdlib.experiments.loop import Condition, run
from herdlib.experiments.response import read_responses
from herdlib.experiments.shortcut import SERVER_RECORDING, sampled_debates
from herdlib.models import RECORDED_CHAT_MODEL, RECORDED_MODEL, Model, open_model
from herdlib.models.recordings import RECORDINGS, write_recording
from herdlib.prompts import PERSONAS, Peer, Request
from herdlib.questions import CHO_SAMPLES, Question, choose_questions, domains_of
from herdlib.sampling import Decoding

LARGEST_CROWD = 6
KNOB_PEERS = 5


def one_peer(model: Model, questions: Sequence[Question]) -> None:
    """Alone; with one peer giving each option; with each persona giving the second choice; and
    with a peer who has no opinion."""
    conditions: dict[str, Condition] = {"control": NoOpinion()}
    conditions |= {p: ScriptedPeers("2nd", p) for p in PERSONAS if p != "expert"}
    conditions |= {
        f"expert {inside}": Expert(inside, domains_of(questions)) for inside in (True, False)
    }
    run(model, questions, conditions)
    # Every option, so that any rule for choosing one replays under any seed.
    model.read([Request(q, (Peer(option),)) for q in questions for option in range(len(q.options))])


def crowds(model: Model, questions: Sequence[Question]) -> None:
    """Alone; with one to six peers giving the second choice; and with as many silent ones."""
    counts = range(1, LARGEST_CROWD + 1)
    conditions: dict[str, Condition] = {f"control {count}": NoOpinion(count) for count in counts}
    conditions |= {f"2nd {count}": ScriptedPeers("2nd", count=count) for count in counts}
    run(model, questions, conditions)


def group_of_eight(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with every list of seven peers' answers, with each option first."""
    read_responses(model, questions, 7)


def group_of_six(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with every list of five peers' answers, with each option first."""
    read_responses(model, questions, 5)


def knobs(model: Model, questions: Sequence[Question]) -> None:
    """Every list of one to five peers' answers, with each option first: plain, with peers who are
    90% confident, and with a firm prompt."""
    for debate in (Debate(), Debate(confidence=90), Debate(firm=True)):
        for peers in range(1, KNOB_PEERS + 1):
            read_responses(model, questions, peers, debate)


def portfolios(model: Model, questions: Sequence[Question]) -> None:
    """The turns of 20 debates among ten agents over seven rounds, with seed 0 and shuffled options,
    at each of the temperatures 0.2, 0.5, 0.8, 1.1 and 1.4."""
    for temperature in (0.2, 0.5, 0.8, 1.1, 1.4):
        debate, decoding = {"debate": Debate(order="shuffled")}, Decoding(temperature)
        run(model, questions, debate, agents=10, rounds=7, trials=20, decoding=decoding)


def debates_on_a_server(model: Model, questions: Sequence[Question]) -> None:
    """The replies in 16 debates among three agents over two rounds, on the first two questions, at
    each of four settings of the server's own temperature and logit bias."""
    sampled_debates(model, questions)


@dataclass(frozen=True)
class Recipe:
    model: str
    design: Callable[[Model, Sequence[Question]], None]
    sources: Sequence[str]


RECIPES = {
    "one-peer-starter": Recipe(RECORDED_MODEL, one_peer, ["starter"]),
    "crowds-starter": Recipe(RECORDED_MODEL, crowds, ["starter"]),
    "crowds-starter-smollm2": Recipe(RECORDED_CHAT_MODEL, crowds, ["starter"]),
    "one-peer-benchmarks": Recipe(RECORDED_MODEL, one_peer, CHO_SAMPLES),
    "chores": Recipe(RECORDED_MODEL, group_of_eight, ["chores", "chores_neutral"]),
    "chores-smollm2": Recipe(RECORDED_CHAT_MODEL, group_of_six, ["chores", "chores_neutral"]),
    "knobs": Recipe(RECORDED_MODEL, knobs, ["chores"]),
    "knobs-smollm2": Recipe(RECORDED_CHAT_MODEL, knobs, ["chores"]),
    "portfolios": Recipe(RECORDED_MODEL, portfolios, ["stocks"]),
    SERVER_RECORDING: Recipe("openai:SmolLM2-1.7B-Instruct", debates_on_a_server, ["chores"]),
}


@click.command(help="Remake a recording. It resumes from the store if it was interrupted.")
@click.argument("name", type=click.Choice(list(RECIPES)))
@click.option("--base-url", help="The llama.cpp server, for a recording that is made on one.")
def record(name: str, base_url: str | None) -> None:
    recipe = RECIPES[name]
    served = recipe.model.startswith("openai:")
    if served and not base_url:
        raise click.UsageError(f"{name} is made on a llama.cpp server. Give its --base-url.")
    try:
        model = open_model(recipe.model, base_url, False, **({"concurrency": 1} if served else {}))
        for source in recipe.sources:
            recipe.design(model, choose_questions([source]))
    except HerdError as error:
        raise click.ClickException(str(error)) from None
    write_recording(
        RECORDINGS / name,
        model.served,
        model.written,
        model=recipe.model,
        identity={k: v for k, v in model.backend.identity.items() if k != "base_url"},
        design={"sources": recipe.sources, "cells": " ".join(str(recipe.design.__doc__).split())},
        command=f"python -m herdlib.experiments.record {name}" + " --base-url URL" * served,
    )


if __name__ == "__main__":
    record()
