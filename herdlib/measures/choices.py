"""The one choice model: a multinomial logit of each answer on what the agent had heard.

An option's log-odds are a weighted sum of some of these terms:

`peer`   the number of peers whose latest answer it is
`place`  a weight for each place in the list of peers, whose answer it is: `place 1` and so on
`own`    it is the agent's own last answer
`lean`   the logarithm of a half plus its count among the item's other first answers
`right`  it is right
`label`  a bias for each answer that many items share, such as B
`item`   a bias for each option of each item. It takes large groups, and first answers given alone
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from herdlib.errors import HerdError
from herdlib.measures.intervals import Estimate, t_critical
from herdlib.measures.options import NO_ANSWER, Debates
from herdlib.measures.turns import check_key

# Each term has a normal prior, whose standard deviation keeps it finite where agents never waver.
USUAL_TERMS = dict.fromkeys(("peer", "own", "lean", "right", "label"), 10.0)
WEIGHTS, BIASES = ("peer", "own", "lean", "right"), ("label", "item")
LARGEST_ERROR, FEWEST_ITEMS_TO_CLUSTER = 2, 5
MOST_TURNS, MOST_CELLS = 20_000, 2_000_000
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class ChoiceFit:
    """`terms` has each of WEIGHTS and any places, with no value if the answers cannot tell it.

    The rest is for simulating. `weights` and `covariance` are those of WEIGHTS, with 0 for a term
    that was left out. `bias` is what the other terms add to each case's options. `disputes` counts
    the turns in which an agent had heard an answer other than its own.
    """

    debates: Debates
    terms: dict[str, Estimate]
    weights: Floats
    covariance: Floats
    bias: Floats
    disputes: int

    @property
    def conformity(self) -> Estimate:
        """Okawa's conformity over temperature, which is half the weight of a peer."""
        return self.terms["peer"].times(0.5)


def fit_choice_model(
    turns: pd.DataFrame,
    terms: Mapping[str, float] = USUAL_TERMS,
    *,
    control: pd.DataFrame | None = None,
    cluster: str | None = None,
    read: bool = False,
) -> ChoiceFit:
    """`terms` maps each term to the spread of its prior. One that follows from others is left out.

    So is the lean, unless most items have several trials with first answers given alone: it would
    be made of the peers' own answers. Errors are clustered by item, or by agent if items are few.

    Agents who share a view of an item seem to follow each other, and the lean removes only part of
    that. A `control`, the same agents' answers with no talk, removes it all. Take a turn, and an
    answer of the control that differs: which of the two came from the debate depends on `peer` and
    `own`, and on no bias (Chamberlain's conditional logit). The other terms then have no value.

    If the turns were `read`, each one's `probabilities` stand for endless draws of its answer, and
    the lean is the logarithm of the agent's own probability in round 0.
    """
    check_key(turns[:0])
    if read and control is not None:
        raise HerdError("A control is set against drawn answers. Leave out `read` or `control`.")
    debates = Debates.of(turns, MOST_TURNS, share_labels="item" not in terms, read=read)
    if "place" in terms:
        terms = dict.fromkeys(debates.places, terms["place"]) | dict(terms)
    names = [x for x in terms if x != "place" and (x != "lean" or read or debates.has_leans)]
    if control is not None:
        names = [name for name in names if name in ("peer", "own")]
    dummies = [(name, x) for name in names if name in BIASES for x in debates.dummies(name)]
    names = [name for name in names if name not in BIASES]
    most = min(MOST_TURNS, MOST_CELLS // (debates.width * (len(WEIGHTS) + len(dummies))))
    rows, columns = debates.choices(most, with_first="item" in terms)
    disputes = np.count_nonzero((columns["peer"] * ~columns["own"])[columns["own"].any(1)].sum(1))

    cases = rows["case"].to_numpy()
    columns |= {name: debates.said_at(rows, name) for name in names if name not in WEIGHTS}
    stack = [*(columns[name] for name in names), *(x[cases] for _, x in dummies)]
    features, offered = np.stack(stack, axis=-1, dtype=float), debates.offered[cases]
    n, rows = len(rows), rows.assign(share=1.0)
    nobody_moved = bool((rows["option"] == rows["own"]).all())  # only the prior would speak
    if read:
        chances, nobody_moved = debates.chances(rows, "probabilities"), False
        turn, option = np.nonzero(chances)
        rows = rows.iloc[turn].assign(option=option, share=chances[turn, option])
        features, offered = features[turn], offered[turn]
    elif control is not None:
        rows, features = _against_control(debates, rows, features, control)
        offered = np.ones((len(rows), 2), bool)
    spreads = np.array([terms[name] for name in [*names, *(name for name, _ in dummies)]])
    cluster = cluster or ("item" if rows["item"].nunique() >= FEWEST_ITEMS_TO_CLUSTER else "agent")
    weights, covariance, errors = _fit(rows, features, offered, spreads, cluster)

    found = dict.fromkeys([*WEIGHTS, *names], Estimate(n=n))
    clusters = rows[cluster].nunique()
    reach = t_critical(clusters - 1) if clusters > 2 else np.nan
    for name, value, error in zip(names, weights.tolist(), errors.tolist(), strict=False):
        if error < LARGEST_ERROR and not nobody_moved:
            found[name] = Estimate(value, value - reach * error, value + reach * error, n)
    biases = (w * x for w, (_, x) in zip(weights[len(names) :], dummies, strict=True))
    placed = np.array([[float(name == weight) for name in names] for weight in WEIGHTS])
    named = slice(len(names))
    return ChoiceFit(
        debates,
        found,
        placed @ weights[named],
        placed @ covariance[named, named] @ placed.T,
        sum(biases, np.zeros(debates.offered.shape)),
        int(disputes),
    )


def _against_control(
    debates: Debates, rows: pd.DataFrame, features: Floats, control: pd.DataFrame
) -> tuple[pd.DataFrame, Floats]:
    """A choice between two for each turn and each other answer of the control, with its `share`.

    Where the control has the debate's trials or seats, a turn meets only its own: seats may differ
    in model, and trials in the order of the options.
    """
    keys = ["item", *(x for x in ("trial", "agent") if set(rows[x]) <= set(control[x]))]
    rivals = control.dropna(subset="answer").astype({"answer": object})
    shares = rivals.groupby(keys)["answer"].value_counts(normalize=True).reset_index(name="share")
    pairs = rows.drop(columns=["answer", "share"]).assign(turn=range(len(rows))).merge(shares)
    pairs = pairs.merge(debates.options.rename(columns={"option": "rival"}), how="left")
    pairs = pairs[pairs["rival"] != pairs["option"]]
    turn, rival = pairs["turn"].to_numpy(), pairs["rival"].fillna(NO_ANSWER).to_numpy(int)
    # An answer that nobody in the debate gave has no peer and is nobody's own.
    theirs = features[turn, rival] * (rival != NO_ANSWER)[:, None]
    return pairs.assign(option=0), np.stack([features[turn, pairs["option"]], theirs], axis=1)


def _fit(
    rows: pd.DataFrame, features: Floats, offered: NDArray[np.bool_], spreads: Floats, cluster: str
) -> tuple[Floats, Floats, Floats]:
    """Each feature's weight, their covariance, and their errors, which are infinite if unknown."""
    size, used = len(spreads), _told_apart(features, offered)
    weights, covariance, errors = np.zeros(size), np.zeros((size, size)), np.full(size, np.inf)
    if not used:
        return weights, covariance, errors
    weights[used], scores, inverse = _newton(
        features[..., used], offered, rows["option"], rows["share"], spreads[used]
    )
    influence = pd.DataFrame(scores @ inverse).groupby(rows[cluster].to_numpy()).sum().to_numpy()
    clustered = influence.T @ influence * len(influence) / max(len(influence) - 1, 1)
    # Clusters may agree by luck more closely than the noise of their turns allows.
    clustered += np.diag(np.maximum(np.diag(inverse - clustered), 0))
    covariance[np.ix_(used, used)] = clustered
    errors[used] = np.sqrt(np.diag(clustered))
    return weights, covariance, errors


def _newton(
    features: Floats, offered: NDArray[np.bool_], picked: Any, shares: Any, spreads: Floats
) -> tuple[Floats, Floats, Floats]:
    """The weights, each choice's score, and the inverse of the information."""
    shares, prior = np.asarray(shares)[:, None], np.diag(spreads**-2.0)
    flat, weights = features.reshape(-1, len(spreads)), np.zeros(len(spreads))
    taken, barred = features[np.arange(len(features)), picked], np.where(offered, 0, -np.inf)
    for _ in range(100):
        logits = (flat @ weights).reshape(barred.shape) + barred
        chances = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        expected = (chances[:, None] @ features)[:, 0]
        second = (flat * (chances * shares).reshape(-1, 1)).T @ flat
        inverse = np.linalg.inv(second - (expected * shares).T @ expected + prior)
        scores = (taken - expected) * shares
        step = inverse @ (scores.sum(axis=0) - prior @ weights)
        weights += step / max(1, abs(step).max())
        if abs(step).max() < 1e-5:
            break
    return weights, scores, inverse


def _told_apart(features: Floats, offered: NDArray[np.bool_]) -> list[int]:
    """The features that vary among an agent's options in a way that the earlier ones do not."""
    reference = features[np.arange(len(features)), offered.argmax(axis=1)]
    contrasts = (features - reference[:, None])[offered]
    products, used = contrasts.T @ contrasts, list[int]()
    for place in range(len(products)):
        wider = np.ix_([*used, place], [*used, place])
        if np.linalg.matrix_rank(products[wider], 1e-6) > len(used):
            used.append(place)
    return used
