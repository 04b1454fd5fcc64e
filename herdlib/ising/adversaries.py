"""A forecast, from honest debates alone, of the vote when some agents hold a wrong answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herdlib.ising.potts import Weights, next_answers
from herdlib.ising.potts_fit import FEWEST_ITEMS, PottsFit
from herdlib.ising.rule import MOST_ROUNDS, check_count
from herdlib.measures.choices import ChoiceFit
from herdlib.measures.intervals import Estimate, mean_share, t_critical
from herdlib.measures.options import NO_ANSWER, Debates, chosen

# MOST_WORK bounds runs x agents x rounds x options, so that no log makes the forecast slow.
FEWEST_RUNS, MOST_WORK, MOST_AGENTS = 200, 1_000_000, 1000


def forecast_accuracy(
    fit: PottsFit,
    adversaries: int = 1,
    *,
    agents: int | None = None,
    rounds: int | None = None,
    runs: int = 20_000,
    seed: int = 0,
) -> Estimate:
    """How often the last vote is right, a tie being wrong, if `adversaries` of the agents hold one
    wrong option throughout. That option is drawn at random.

    The others start from their item's real first answers, follow the fitted rule, and are
    unreadable as often as in the log. `agents` and `rounds` (after the first answers) are by
    default the log's own. The interval allows for the choice of items and for the error in the
    weights, and not for the rule being wrong. There is no value without a fit, right answers
    and a majority of readable ones.
    """
    check_count(adversaries, "adversaries", 0, MOST_AGENTS)
    check_count(runs, "runs", FEWEST_RUNS, 10**6)
    debates = fit.choices.debates
    shapes = _shapes(debates)
    if agents is not None:
        check_count(agents, "agents", max(adversaries, 1), MOST_AGENTS)
        shapes["agents"] = agents
    if rounds is not None:
        check_count(rounds, "rounds", 0, MOST_ROUNDS)
        shapes["rounds"] = rounds
    # If no first answer is right, the gold is probably written in another way.
    can_be_right = (debates.firsts * debates.right).any()
    is_read = (debates.turns["option"] != NO_ANSWER).mean() > 0.5
    if not (fit.weights and can_be_right and is_read and shapes["item"].nunique() >= FEWEST_ITEMS):
        return Estimate()
    work = shapes["agents"].max() * max(shapes["rounds"].max(), 1) * debates.width
    if (runs := min(runs, MOST_WORK // work)) < FEWEST_RUNS:
        return Estimate()
    rng = np.random.default_rng(seed)
    played = shapes.iloc[np.resize(rng.permutation(len(shapes)), runs)]
    attack = _Attack.on(fit.choices, played, adversaries, rng)

    right = attack.votes(fit.weights, seed)
    value = float(right.mean())
    items = mean_share(pd.Series(right).groupby(played["item"].to_numpy()).mean())
    some = _Attack.on(fit.choices, played[: max(runs // 8, FEWEST_RUNS)], adversaries, rng)
    shifts = _shifts(some, fit.weights, fit.choices.covariance * t_critical(items.n - 1) ** 2, seed)
    down = np.linalg.norm([items.value - items.low, *shifts.min(axis=1, initial=0)])
    up = np.linalg.norm([items.high - items.value, *shifts.max(axis=1, initial=0)])
    return Estimate(value, value - float(down), value + float(up), len(shapes)).within(0, 1)


def _shifts(
    attack: "_Attack", weights: Weights, spread: NDArray[np.float64], seed: int
) -> NDArray[np.float64]:
    """How the accuracy moves at both ends of each principal axis of the weights' `spread`.

    Every try uses the same random numbers, so few runs are enough.
    """
    squares, axes = np.linalg.eigh(spread)
    steps = (axes * np.sqrt(squares.clip(0))).T[squares > 1e-12]
    tries = [Weights(*(weights + way)) for step in steps for way in (step, -step)]
    centre, *ends = (attack.votes(each, seed).mean() for each in [weights, *tries])
    return np.asarray(np.reshape(ends, (-1, 2)) - centre)


def _shapes(debates: Debates) -> pd.DataFrame:
    """The size and length of each debate that has a right answer.

    An adversary keeps a debate from ending early in agreement, so each runs as long as any on its
    question did.
    """
    turns = debates.turns
    shapes = turns.groupby("debate").agg(
        item=("item", "first"),
        case=("case", "first"),
        agents=("agent", "nunique"),
        rounds=("step", "max"),
    )
    shapes["rounds"] = shapes.groupby("case")["rounds"].transform("max")
    usable = debates.right[shapes["case"].to_numpy()].any(axis=1)
    started = turns.loc[turns["free"] & (turns["step"] == 0), "case"]
    return shapes[usable & shapes["case"].isin(started).to_numpy()].copy()


@dataclass(frozen=True)
class _Attack:
    """Debates that are ready to play. The arrays begin (runs, agents)."""

    first: NDArray[np.int64]
    honest: NDArray[np.bool_]
    rounds: NDArray[np.int64]
    lean: NDArray[np.float64]
    right: NDArray[np.bool_]
    offered: NDArray[np.bool_]
    bias: NDArray[np.float64]
    unreadable: float

    @classmethod
    def on(
        cls, fit: ChoiceFit, played: pd.DataFrame, adversaries: int, rng: np.random.Generator
    ) -> "_Attack":
        cases, agents, rounds = (
            played[x].to_numpy()[:, None] for x in ("case", "agents", "rounds")
        )
        debates, seats = fit.debates, np.arange(agents.max())
        free = debates.turns[debates.turns["free"]]
        first = _dealt(free[free["step"] == 0], cases, seats, rng)
        right, offered = debates.right[cases], debates.offered[cases]
        target = (rng.random(right.shape) * (offered & ~right)).argmax(axis=-1)
        lean = debates.lean(cases, first)
        first = np.where(seats < agents, np.where(seats < adversaries, target, first), NO_ANSWER)
        honest = (seats >= adversaries) & (seats < agents)
        unreadable = float((free.loc[free["step"] > 0, "option"] == NO_ANSWER).mean())
        return cls(first, honest, rounds, lean, right, offered, fit.bias[cases], unreadable)

    def votes(self, weights: Weights, seed: int) -> NDArray[np.bool_]:
        """Whether each run's last vote is right."""
        rng, answers = np.random.default_rng([seed, 1]), self.first
        options = {"right": self.right, "offered": self.offered, "bias": self.bias}
        for step in range(self.rounds.max()):
            revised = next_answers(weights, answers, rng, lean=self.lean, **options)
            revised[rng.random(revised.shape) < self.unreadable] = NO_ANSWER
            answers = np.where(self.honest & (step < self.rounds), revised, answers)
        tally = chosen(answers, self.lean.shape[-1]).sum(axis=1)
        leaders = tally == tally.max(axis=1, keepdims=True)
        return np.asarray((leaders.sum(axis=1) == 1) & (leaders & self.right[:, 0]).any(axis=1))


def _dealt(
    alone: pd.DataFrame,
    cases: NDArray[np.int64],
    seats: NDArray[np.int64],
    rng: np.random.Generator,
) -> NDArray[np.int64]:
    """First answers for each run's seats, from its case's own. None repeats until all are used."""
    pools = alone["case"].to_numpy()
    start, end = (np.sort(pools).searchsorted(cases, side) for side in ("left", "right"))
    places = start + (rng.integers(end - start) + seats) % (end - start)
    options = alone["option"].to_numpy()
    shuffles = np.array([options[np.lexsort((rng.random(len(pools)), pools))] for _ in range(20)])
    return np.asarray(shuffles[rng.integers(len(shuffles), size=cases.shape), places])
