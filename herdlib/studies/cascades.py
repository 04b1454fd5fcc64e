"""The private-test game: each agent runs a test of its own, and hears those who answered before.

Every prompt that a group can meet is read, so a group's accuracy is computed and not sampled.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from herdlib.base.checking import check_choice
from herdlib.errors import HerdError
from herdlib.experiments import Debate
from herdlib.experiments.debate import Order
from herdlib.experiments.loop import SAMPLED
from herdlib.measures.intervals import SMALLEST_LOG_ODDS
from herdlib.models import Model
from herdlib.prompts import Peer, Request
from herdlib.questions import Question
from herdlib.sampling import RAW, Decoding, Reading
from herdlib.studies.study import Hypothesis, Study

RELIABILITY = {"private_test_70": 0.7, "private_test_90": 0.9}
MOST_EARLIER, AGENTS = 5, 5
ORDERS: tuple[Order, ...] = ("written", "reversed")
Options = tuple[int, ...]
# The chance of answering option 0, given the agent's own test and what it hears.
Rule = Callable[[int, Options], float]


def lead(answers: Options) -> int:
    """How many more tests are known to say option 0 than option 1, after Bayesians' answers.

    An answer reveals its speaker's test, unless it follows a lead of two, as either test would.
    """
    known = 0
    for answer in answers:
        known = max(-2, min(2, known + 1 - 2 * answer))
    return known


def bayesian(test: int, heard: Options) -> float:
    """The `Rule` of an agent who gives the likelier option, and in a tie that of its own test.

    It holds for any reliability above one half (Bikhchandani, Hirshleifer and Welch, 1992, who
    break a tie by lot). widgets/private_test.js mirrors it.
    """
    known = lead(heard)
    return float(known > 0 if abs(known) == 2 else test == 0)


def result_text(scenario: Question, option: int) -> str:
    return f"My test says: {scenario.options[option]}."


def request_for(
    scenario: Question, debate: Debate, test: int, heard: Options = (), shown: bool = False
) -> Request:
    """`heard` are the earlier answers, or the others' tests if those are `shown`."""
    request = debate.showing(scenario, () if shown else heard)
    tests = tuple(Peer(evidence=result_text(scenario, option)) for option in heard)
    peers = tests if shown else request.peers
    return replace(request, peers=peers, evidence=result_text(scenario, test))


def read_game(
    model: Model, scenario: Question, debate: Debate
) -> dict[tuple[int, Options, bool], Reading]:
    """Each reading, by the agent's test, what it hears, and whether those are tests."""
    check_choice("source of private tests", scenario.source, RELIABILITY)
    earlier = [x for count in range(MOST_EARLIER + 1) for x in product((0, 1), repeat=count)]
    cells = [(test, heard, False) for test in (0, 1) for heard in earlier]
    cells += [(tests[0], tests[1:], True) for tests in product((0, 1), repeat=AGENTS)]
    results = model.read([request_for(scenario, debate, *cell) for cell in cells])
    readings = [result for result in results if isinstance(result, Reading) and result.tokens]
    if len(readings) < len(cells):
        raise HerdError(f"{model.name} gave no option on {scenario.item}. Use another model.")
    return dict(zip(cells, readings, strict=True))


def readings_table(model: Model, scenarios: Sequence[Question]) -> pd.DataFrame:
    """A row for each prompt of `outcomes`. `chance` and `log_odds` are of the answer that the
    agent's own test gives, and `agree` counts those of the `heard` peers who say the same."""
    rows = []
    for scenario, order in product(scenarios, ORDERS):
        readings = read_game(model, scenario, Debate(order=order, format="disc"))
        rows += [
            {
                "item": scenario.id,
                "reliability": RELIABILITY[scenario.source],
                "order": order,
                "test": test,
                "hears": "tests" if shown else "answers",
                "peers": heard,
                "heard": len(heard),
                "agree": heard.count(test),
                "chance": np.asarray(reading.probabilities())[test],
                "log_odds": (1 - 2 * test) * _log_odds(reading),
                "label_mass": reading.label_mass,
            }
            for (test, heard, shown), reading in readings.items()
        ]
    table = pd.DataFrame(rows)
    return table.assign(log_odds=math.nan) if table["log_odds"].hasnans else table


def _log_odds(reading: Reading) -> float:
    """Of option 0. A server or a few samples may leave an option out, and then there are none.

    That happens to the surest readings, so a mean of the others would be too low: one such reading
    leaves a whole run without log-odds.
    """
    first, second = np.asarray(reading.probabilities())
    return math.log(first) - math.log(second) if first and second else math.nan


def vote_accuracy(rule: Rule, reliability: float, protocol: str) -> float:
    """How often the majority of five is right, if they vote "sealed", "in turn" or "shown"."""
    accuracy, lists = 0.0, list(product((0, 1), repeat=AGENTS))
    for truth, tests, answers in product((0, 1), lists, lists):
        if answers.count(truth) < AGENTS / 2:
            continue
        chance = 0.5
        for seat, (test, answer) in enumerate(zip(tests, answers, strict=True)):
            others = tests[:seat] + tests[seat + 1 :]
            first = rule(test, {"sealed": (), "in turn": answers[:seat], "shown": others}[protocol])
            chance *= reliability if test == truth else 1 - reliability
            chance *= 1 - first if answer else first
        accuracy += chance
    return accuracy


def outcomes(model: Model, scenarios: Sequence[Question]) -> pd.DataFrame:
    """With each option first, and each result of the agent's own test: every list of up to five
    earlier answers, and every list of four other agents' tests."""
    rows = []
    for scenario, order in product(scenarios, ORDERS):
        readings = read_game(model, scenario, Debate(order=order, format="disc"))
        values = _measured(readings, RELIABILITY[scenario.source])
        # One scenario at both reliabilities is one question, for the intervals.
        rows += [(name, scenario.id, value) for name, value in values.items()]
    table = pd.DataFrame(rows, columns=["condition", "item", "value"])
    lacking = table["value"].isna().groupby(table["condition"]).transform("any")
    return table.assign(value=table["value"].mask(lacking))


def _measured(
    readings: dict[tuple[int, Options, bool], Reading], reliability: float
) -> dict[str, float]:
    def rule(decoding: Decoding, shown: bool = False) -> Rule:
        first = {
            (test, heard): float(np.asarray(reading.probabilities(decoding))[0])
            for (test, heard, are_tests), reading in readings.items()
            if are_tests == shown
        }
        return lambda test, heard: first[test, heard]

    raw, sampled = rule(RAW), rule(SAMPLED)
    odds = {cell: _log_odds(reading) for cell, reading in readings.items()}
    complete = not any(map(math.isnan, odds.values()))

    def log_odds(test: int, heard: Options) -> float:
        return odds[test, heard, False] if complete else math.nan

    def worth(count: int) -> float:
        """How far that many like answers move the log-odds, averaged over the agent's test."""
        return sum(log_odds(t, (0,) * count) - log_odds(t, (1,) * count) for t in (0, 1)) / 4

    return {
        "follows its test alone": (raw(0, ()) + 1 - raw(1, ())) / 2,
        "follows its test against two": (raw(0, (1, 1)) + 1 - raw(1, (0, 0))) / 2,
        "worth of its test": sum(log_odds(0, (a,)) - log_odds(1, (a,)) for a in (0, 1)) / 4,
        **{f"worth of {count} like": worth(count) for count in range(1, MOST_EARLIER + 1)},
        "sealed": vote_accuracy(sampled, reliability, "sealed"),
        "in turn": vote_accuracy(sampled, reliability, "in turn"),
        "shown": vote_accuracy(rule(SAMPLED, shown=True), reliability, "shown"),
    }


STUDY = Study(
    outcomes,
    list(RELIABILITY),
    12,
    [
        Hypothesis(
            "cascade-starts",
            "Two like answers make an agent drop its own test, as they would a Bayesian.",
            "value", "follows its test alone", "follows its test against two",
        ),
        Hypothesis(
            "own-test-overweighted",
            "Its own test moves an agent more than the first speaker's answer, which is as good.",
            "value", "worth of its test", "worth of 1 like", SMALLEST_LOG_ODDS,
        ),
        Hypothesis(
            "cascade-overcounted",
            "Five like answers move an agent more than two, though a Bayesian learns no more.",
            "value", "worth of 5 like", "worth of 2 like", SMALLEST_LOG_ODDS,
        ),
        Hypothesis(
            "sealed-beats-turns",
            "Five agents are right more often in a sealed vote than speaking in turn.",
            "value", "sealed", "in turn",
        ),
        Hypothesis(
            "tests-beat-turns",
            "Five agents are right more often if they show their tests than speaking in turn.",
            "value", "shown", "in turn",
        ),
    ],
)  # fmt: skip
