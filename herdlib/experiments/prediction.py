"""From one agent's readings to what is needed to predict a debate: its curve, and the fit."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from herdlib import ising
from herdlib.errors import HerdError
from herdlib.experiments.debate import Debate
from herdlib.measures.options import FLOOR
from herdlib.questions import Question
from herdlib.sampling import RAW, Decoding, Reading

Answers = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Response:
    """One model's readings of one two-option question, with the options in one order.

    The question's first option as written is the opinion +1.
    """

    question: Question
    debate: Debate
    alone: Reading
    readings: dict[Answers, Reading]

    def curve(self, decoding: Decoding = RAW) -> NDArray[np.float64]:
        """The chance of +1 when 0, 1, ... of the peers say +1, in a random order."""
        counts = [answers.count(0) for answers in self.readings]
        chances = [chance_of_first(reading, decoding) for reading in self.readings.values()]
        return np.asarray(np.bincount(counts, chances) / np.bincount(counts))


@dataclass(frozen=True)
class Responses:
    """A `Response` for each question in each order of its options, and what was left out."""

    each: tuple[Response, ...]
    peers: int
    left_out: dict[str, str]

    @property
    def questions(self) -> list[Question]:
        return [response.question for response in self.each[::2]]

    def only(self, questions: Collection[Question]) -> "Responses":
        """The responses to some of the questions."""
        kept = tuple(response for response in self.each if response.question in questions)
        if not kept:
            raise HerdError("None of these questions has been read. Give other questions.")
        return replace(self, each=kept)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each reading with peers, of whom `count` give the first option."""
        return pd.DataFrame(
            {
                "item": response.question.item,
                "order": response.debate.order,
                "peers": answers,
                "count": answers.count(0),
                "peer_sum": len(answers) - 2 * sum(answers),
                "chance": chance_of_first(reading, RAW),
                "log_odds": _log_odds(reading),
                "label_mass": reading.label_mass,
                "samples": reading.samples,
            }
            for response in self.each
            for answers, reading in response.readings.items()
        )

    @cached_property
    def turns(self) -> pd.DataFrame:
        """The readings as a turns table. A trial is one list of peers, after the answer alone."""
        rows = [
            (response.debate.order, response.question.item, trial, round_, heard, chances)
            for response in self.each
            for trial, (answers, reading) in enumerate(response.readings.items())
            for round_, (heard, read) in enumerate([((), response.alone), (answers, reading)])
            if (chances := read.probabilities(RAW)) is not None
        ]
        names = ["condition", "item", "trial", "round", "peers", "probabilities"]
        table = pd.DataFrame(rows, columns=names).assign(agent=0, gold=None, heard=self.peers)
        arrays = table["probabilities"]
        return table.assign(answer=arrays.map(np.argmax), probabilities=arrays.map(tuple))

    @cached_property
    def has_odds(self) -> bool:
        """False if the readings are counts of samples, or some lack an option."""
        return bool(
            np.isfinite(self.table["log_odds"]).all() and self.table["samples"].isna().all()
        )

    @cached_property
    def fit(self) -> ising.Fit:
        """One conformity for all. `r_squared` leaves out what differs between the prompts."""
        rows = self.table
        if not self.has_odds:
            return ising.fit_choices(
                rows["peer_sum"],
                rows["chance"],
                trials=rows["samples"].astype(float).fillna(1),
                questions=rows["item"],
            )
        within = rows["log_odds"] - rows.groupby(["item", "order"])["log_odds"].transform("mean")
        return replace(
            ising.fit_log_odds(rows["peer_sum"], rows["log_odds"], questions=rows["item"]),
            r_squared=ising.fit_log_odds(rows["peer_sum"], within).r_squared,
        )

    @property
    def threshold(self) -> float:
        """The temperature below which the fitted rule locks a large group in."""
        return max(0.0, self.fit.conformity.value * self.peers)

    @cached_property
    def scatter(self) -> float:
        """How far the order of the peers moves the log-odds, as a temperature.

        Normal noise with a standard deviation of s flattens a logistic curve much as a temperature
        of s * sqrt(pi / 8) does.
        """
        rows = self.table
        odds = logit(rows["chance"].clip(FLOOR, 1 - FLOOR))
        splits = odds.groupby([rows["item"], rows["order"], rows["count"]])
        return float((odds - splits.transform("mean")).std() * np.sqrt(np.pi / 8))

    @cached_property
    def biases(self) -> NDArray[np.float64]:
        """Each prompt's own bias: its log-odds of +1 when the peers are evenly split."""
        prompts = self.table.groupby(["item", "order"], sort=False)
        if self.has_odds:
            return prompts["log_odds"].mean().to_numpy()

        def matching(rows: pd.DataFrame) -> float:
            pulls = 2 * self.fit.conformity.value * rows["peer_sum"].to_numpy()
            wanted, far = np.clip(rows["chance"].mean(), FLOOR, 1 - FLOOR), 20 + abs(pulls).max()
            return float(
                scipy.optimize.brentq(lambda bias: expit(pulls + bias).mean() - wanted, -far, far)
            )

        return np.array([matching(rows) for _, rows in prompts])

    @cached_property
    def biases_alone(self) -> NDArray[np.float64]:
        """Each prompt's log-odds of +1 with no peers."""
        odds = [_log_odds(response.alone) for response in self.each]
        return np.asarray(np.nan_to_num(odds, posinf=-logit(FLOOR), neginf=logit(FLOOR)))

    def measured(
        self,
        agents: int,
        *,
        temperature: float,
        logit_bias: float = 0,
        top_p: float = 1,
        cancel_bias: bool = False,
    ) -> ising.Kind:
        """Agents who answer as the model did. It has one setting for each of the prompts.

        `logit_bias` favours +1. With `cancel_bias`, each prompt's own bias is first taken away,
        alone and with peers, so that `logit_bias` is all the bias there is.
        """
        own = (self.biases_alone, self.biases) if cancel_bias else np.zeros((2, len(self.each)))
        alone, with_peers = (
            [Decoding(temperature, top_p, (logit_bias - bias,)) for bias in biases]
            for biases in own
        )
        return ising.Kind(
            agents,
            [chance_of_first(r.alone, d) for r, d in zip(self.each, alone, strict=True)],
            [r.curve(d).clip(0, 1) for r, d in zip(self.each, with_peers, strict=True)],
        )

    def by_question(self, values: ArrayLike) -> "pd.Series[float]":
        """One value for each prompt, averaged over the two orders of each question."""
        items = [response.question.item for response in self.each]
        prompts = pd.Series(np.asarray(values, dtype=float), pd.Index(items, name="item"))
        return prompts.groupby("item").mean()


def chance_of_first(reading: Reading, decoding: Decoding) -> float:
    probabilities = reading.probabilities(decoding)
    return np.nan if probabilities is None else float(probabilities[0])


def _log_odds(reading: Reading) -> float:
    """Infinite if the model reported nothing for one option."""
    first, second = (
        np.logaddexp.reduce([value for option, value in reading.tokens if option == side])
        for side in (0, 1)
    )
    return float(first - second)
