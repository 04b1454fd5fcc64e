"""A turns table as arrays of options, for the choice model and for simulations of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from herdlib.errors import HerdError
from herdlib.measures.heard import heard_votes, hears_all_at_once
from herdlib.measures.turns import RUN, check_key, present

NO_ANSWER, MOST_OPTIONS, FEWEST_SAMPLED = -1, 16, 30
# An answer that turns up in this share of the items is a label, such as B, and is offered in all.
LABEL_SHARE = 0.1
# An option that the model reported nothing for counts as this likely, where a number is needed.
FLOOR = 1e-6


def chosen(answers: ArrayLike, options: int) -> NDArray[np.bool_]:
    """A new last axis that marks each answer's option, or none for NO_ANSWER."""
    return np.asarray(np.asarray(answers)[..., None] == np.arange(options))


@dataclass(frozen=True, eq=False)
class Debates:
    """A `case` is an item in one condition, and has its own options.

    `turns` has item, trial, agent, answer, case, debate, step (the round, from the debate's first),
    option, free (not a fixed seat) and, unless all hear all at once, peers. Turns that were read
    also have probabilities, and their agent's first as alone. `options` numbers each case's
    answers. The arrays are (cases, options), and `firsts` counts first answers.
    """

    turns: pd.DataFrame
    options: pd.DataFrame
    labels: list[Any]
    offered: NDArray[np.bool_]
    right: NDArray[np.bool_]
    firsts: NDArray[np.int64]

    @classmethod
    def of(
        cls, table: pd.DataFrame, most_turns: int, share_labels: bool = True, read: bool = False
    ) -> "Debates":
        """A larger table is cut to a seeded sample of whole items."""
        items = table["item"].drop_duplicates()
        enough = max(FEWEST_SAMPLED, len(items) * most_turns // max(len(table), 1))
        if enough < len(items):
            table = table[table["item"].isin(items.sort_values().sample(enough, random_state=0))]
        table = table.reset_index(drop=True)
        check_key(table)
        debate = table.groupby(RUN, sort=False).ngroup()
        heard = [] if hears_all_at_once(table) else ["peers"]
        turns = table[["item", "trial", "agent", *heard]].assign(
            answer=table["answer"].astype(object),
            case=table.groupby(["condition", "item"], sort=False).ngroup(),
            debate=debate,
            step=table["round"] - table["round"].groupby(debate).transform("min"),
            free=~table[present(table, ["fixed_seat"])].isin([True]).any(axis=1),
        )
        given = turns
        if read:
            if "probabilities" not in table or table["probabilities"].isna().any():
                raise HerdError("Some of these turns have no probabilities. Leave out `read`.")
            turns["probabilities"] = table["probabilities"]
            seats = turns.sort_values("step").groupby(["debate", "agent"])
            turns["alone"] = seats["probabilities"].transform("first")
            given = turns.assign(answer=table["probabilities"].map(len).map(range))
            given = given.explode("answer")
        options, labels = _options(given, table["gold"], share_labels)
        numbered = options[["case", "answer", "option"]]
        turns["option"] = turns.merge(numbered, how="left")["option"].fillna(NO_ANSWER).astype(int)
        # The last column is for a wrong answer that nobody gave, where an item has no other.
        shape = (turns["case"].nunique(), options["option"].to_numpy().max(initial=0) + 2)
        offered, right, firsts = np.zeros(shape, bool), np.zeros(shape, bool), np.zeros(shape, int)
        offered[options["case"], options["option"]] = True
        right[options["case"], options["option"]] = options["right"]
        offered[:, -1] = (offered == right).all(axis=1)
        first = turns[(turns["step"] == 0) & turns["free"] & (turns["option"] != NO_ANSWER)]
        np.add.at(firsts, (first["case"], first["option"]), 1)
        return cls(turns, numbered, labels, offered, right, firsts)

    @property
    def width(self) -> int:
        return int(self.offered.shape[1])

    @property
    def has_leans(self) -> bool:
        """Whether first answers were given alone, and most cases have several trials of them."""
        first = self.turns[self.turns["step"] == 0]
        alone = "peers" not in first or not first["peers"].map(len).any()
        return alone and bool(first.groupby("case")["debate"].nunique().median() > 1)

    def lean(self, cases: NDArray[np.int64], own_first: NDArray[np.int64]) -> NDArray[np.float64]:
        """The logarithm of each option's count, plus a half, among the *other* first answers."""
        return np.asarray(np.log(self.firsts[cases] - chosen(own_first, self.width) + 0.5))

    @property
    def places(self) -> list[str]:
        """A name for each place in the longest list of peers."""
        if "peers" not in self.turns:
            raise HerdError("These turns do not list each agent's peers, so no place has a weight.")
        return [f"place {place + 1}" for place in range(self.turns["peers"].map(len).max())]

    def said_at(self, rows: pd.DataFrame, place: str) -> NDArray[np.bool_]:
        """For each row, the option of the peer in one of the `places`."""
        said = rows["peers"].astype(object).str.get(self.places.index(place)).astype(object)
        found = rows[["case"]].assign(answer=said).merge(self.options, how="left")
        return chosen(found["option"].fillna(NO_ANSWER), self.width)

    def chances(self, rows: pd.DataFrame, column: str) -> NDArray[np.float64]:
        """A column of probabilities, which go by answer, as (rows, options)."""
        cells = rows[["case", column]].assign(turn=range(len(rows))).merge(self.options)
        found = np.zeros((len(rows), self.width))
        pairs = zip(cells[column], cells["answer"], strict=True)
        found[cells["turn"], cells["option"]] = [p[a] if a < len(p) else 0 for p, a in pairs]
        return found

    def dummies(self, term: str) -> list[NDArray[np.bool_]]:
        """For the term `label` or `item`: the options, (cases, options), that share each bias."""
        options = self.options.merge(self.turns[["case", "item"]].drop_duplicates())
        if term == "label":
            options = options[options["answer"].isin(self.labels)]
        found = []
        for _, same in options.groupby(["answer", *present(options, [term])], sort=False):
            found.append(np.zeros_like(self.offered))
            found[-1][same["case"], same["option"]] = True
        return found

    def choices(self, most: int, with_first: bool) -> tuple[pd.DataFrame, dict[str, NDArray[Any]]]:
        """Readable answers that follow the agent's own last, or open a debate after some talk. Also
        each term's (answers, options) values. `with_first` adds first answers given alone."""
        turns, seat = self.turns, ["debate", "agent"]
        tallied = turns.groupby(["debate", "step"]).ngroup()
        before = turns[seat].assign(step=turns["step"] + 1, own=turns["option"], tally=tallied)
        first = turns.loc[turns["step"] == 0, [*seat, "option"]].rename(columns={"option": "first"})
        rows = turns[turns["free"] & (turns["option"] != NO_ANSWER)]
        rows = rows.merge(before, how="left").merge(first, how="left")
        has_heard = rows["peers"].map(len) > 0 if "peers" in rows else False
        rows = rows[rows["own"].notna() | (rows["step"] == 0) & (has_heard | with_first)]
        rows = rows.sample(most, random_state=0) if len(rows) > most else rows
        own, first, tally = rows[["own", "first", "tally"]].fillna(NO_ANSWER).to_numpy(int).T
        cases, is_own = rows["case"].to_numpy(), chosen(own, self.width)
        if "peers" in rows:
            peers, heard = np.zeros(is_own.shape), heard_votes(rows).astype({"answer": object})
            heard = heard.assign(case=cases[heard["turn"]]).merge(self.options)
            peers[heard["turn"], heard["option"]] = heard["n"]
        else:
            votes = np.zeros((tallied.nunique() + 1, self.width + 1))  # the last of each is none
            np.add.at(votes, (tallied, turns["option"]), 1)
            peers = votes[tally, :-1] - is_own
        lean, right = self.lean(cases, first), self.right[cases]
        if "alone" in rows:
            lean = np.log(self.chances(rows, "alone").clip(FLOOR))
        return rows, {"peer": peers, "own": is_own, "lean": lean, "right": right}


def _options(
    turns: pd.DataFrame, golds: "pd.Series[Any]", share_labels: bool
) -> tuple[pd.DataFrame, list[Any]]:
    """Each case's right answers, the commonest that it was given, and the log's labels."""
    given = turns.groupby(["case", "answer"], sort=False).size().reset_index(name="n")
    right = turns[["item", "case"]].assign(answer=golds.astype(object)).drop_duplicates()
    right = right.explode("answer").dropna().assign(right=True)
    seen = pd.concat([turns[["item", "answer"]], right[["item", "answer"]]]).drop_duplicates()
    items = seen["answer"].value_counts().head(MOST_OPTIONS * share_labels)
    is_common = (items > 1) & (items >= LABEL_SHARE * turns["item"].nunique())
    labels = items.index[is_common | (turns["item"].nunique() == 1)]
    everywhere = turns[["case"]].drop_duplicates().merge(labels.to_frame(False), how="cross")
    given = given.sort_values("n", ascending=False, kind="stable")
    options = pd.concat([right, given, everywhere]).astype({"answer": object})
    options = options.drop_duplicates(["case", "answer"], ignore_index=True)
    options = options.assign(
        option=options.groupby("case").cumcount(), right=options["right"].notna()
    )
    return options[options["option"] < MOST_OPTIONS], list(labels)
