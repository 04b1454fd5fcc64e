"""Recordings of Okawa's chores and portfolios."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from herdlib.experiments.debate import Debate
from herdlib.experiments.loop import run
from herdlib.experiments.response import read_responses
from herdlib.models import (
    COMPARED_MODELS,
    MAIN_MODEL,
    RECORDED_CHAT_MODEL,
    RECORDED_MODEL,
    Model,
)
from herdlib.papers.okawa.portfolio import FREE_PORTFOLIO, REPLY_TOKENS, PortfolioDebate
from herdlib.papers.okawa.shortcut import SERVER_RECORDING, sampled_debates
from herdlib.questions import Question
from herdlib.recording.recipe import Recipe
from herdlib.sampling import Decoding

KNOB_PEERS = 5


def group_of_eight(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with every list of seven peers' answers, with each option first."""
    read_responses(model, questions, 7)


def group_of_six(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with every list of five peers' answers, with each option first."""
    read_responses(model, questions, 5)


def six_by_name(model: Model, questions: Sequence[Question]) -> None:
    """Answering with a name: alone, and with every list of five peers' answers, with each name
    first."""
    read_responses(model, questions, 5, Debate(words=True))


def knobs(model: Model, questions: Sequence[Question], words: bool = False) -> None:
    """Every list of one to five peers' answers, with each option first: plain, with peers who are
    90% confident, and with a firm prompt."""
    for debate in (Debate(), Debate(confidence=90), Debate(manner="firm")):
        for peers in range(1, KNOB_PEERS + 1):
            read_responses(model, questions, peers, replace(debate, words=words))


def knobs_by_name(model: Model, questions: Sequence[Question]) -> None:
    """Answering with a name: every list of one to five peers' answers, with each name first: plain,
    with peers who are 90% confident, and with a firm prompt."""
    knobs(model, questions, words=True)


def portfolios(model: Model, questions: Sequence[Question]) -> None:
    """The turns of 20 debates among ten agents over seven rounds, with seed 0 and shuffled options,
    at each of the temperatures 0.2, 0.5, 0.8, 1.1 and 1.4."""
    _stock_debates(model, questions, (0.2, 0.5, 0.8, 1.1, 1.4), 20)


def fifty_portfolios(model: Model, questions: Sequence[Question]) -> None:
    """The turns of 50 debates among ten agents over seven rounds, with seed 0 and shuffled options,
    at each of the temperatures 0.2, 0.8 and 1.4."""
    _stock_debates(model, questions, (0.2, 0.8, 1.4), 50)


def _stock_debates(
    model: Model, questions: Sequence[Question], temperatures: Sequence[float], runs: int
) -> None:
    for temperature in temperatures:
        debate, decoding = {"debate": Debate(order="shuffled")}, Decoding(temperature)
        run(model, questions, debate, agents=10, rounds=7, trials=runs, decoding=decoding)


def free_portfolios(model: Model, questions: Sequence[Question]) -> None:
    """The whole portfolios that four agents write in six debates of three rounds, with seed 0, at
    the temperatures 0.2 and 1.1; and in one round without interaction. Each is scaled to the
    budget before its peers see it."""
    for temperature, (heard, rounds) in product((0.2, 1.1), [(None, 3), (0, 1)]):
        run(
            model, [FREE_PORTFOLIO], {"debate": PortfolioDebate(heard)}, agents=4, rounds=rounds,
            trials=6, decoding=Decoding(temperature), reply_tokens=REPLY_TOKENS,
        )  # fmt: skip


def debates_on_a_server(model: Model, questions: Sequence[Question]) -> None:
    """The replies in 16 debates among three agents over two rounds, on the first two questions, at
    each of four settings of the server's own temperature and logit bias."""
    sampled_debates(model, questions)


RECIPES = {
    "names-smollm3": Recipe(MAIN_MODEL, six_by_name, ["chores24", "chores24_neutral"], 24),
    "names": Recipe(RECORDED_MODEL, six_by_name, ["chores24"], 24),
    "knobs-smollm3": Recipe(MAIN_MODEL, knobs_by_name, ["chores24"], 24, 4),
    "chores": Recipe(RECORDED_MODEL, group_of_eight, ["chores", "chores_neutral"]),
    "chores-smollm2": Recipe(RECORDED_CHAT_MODEL, group_of_six, ["chores", "chores_neutral"]),
    "chores-flan-t5-small": Recipe(COMPARED_MODELS[0], group_of_six, ["chores"]),
    "chores-smollm2-135m": Recipe(COMPARED_MODELS[2], group_of_six, ["chores"]),
    "chores-smollm2-360m": Recipe(COMPARED_MODELS[3], group_of_six, ["chores"]),
    "knobs": Recipe(RECORDED_MODEL, knobs, ["chores"]),
    "knobs-smollm2": Recipe(RECORDED_CHAT_MODEL, knobs, ["chores"]),
    "portfolios": Recipe(RECORDED_MODEL, portfolios, ["stocks"]),
    "one-stock-smollm3": Recipe(MAIN_MODEL, fifty_portfolios, ["stocks"]),
    "portfolios-smollm3": Recipe(MAIN_MODEL, free_portfolios, ["stocks"]),
    SERVER_RECORDING: Recipe("openai:SmolLM2-1.7B-Instruct", debates_on_a_server, ["chores"]),
}
