"""Refusing a log whose answers were mostly not read, or cannot be marked against its gold."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.judges import wins_the_vote
from herdlib.logs.labels import is_label, label, sort_of
from herdlib.measures.agents import is_right
from herdlib.parsing.failures import is_failure

# With fewer items, every answer may simply be wrong.
FEWEST_ITEMS = 3
# With fewer debates, every vote may simply be right.
FEWEST_DEBATES = 10


def check_answers(turns: pd.DataFrame, name: str) -> None:
    """`turns` has `item`, `reply`, `answer` and `gold`."""
    marked = turns.dropna(subset="gold")
    if marked["item"].nunique() >= FEWEST_ITEMS or turns["answer"].isna().mean() > 0.5:
        columns = (marked[x].tolist() for x in ("answer", "reply", "gold"))
        # A bare answer of another sort than its gold was left unread.
        written = (x if isinstance(x, str) else reply for x, reply, _ in zip(*columns, strict=True))
        pairs = Counter(zip(written, marked["gold"].tolist(), strict=True))
        if cause := _mismatch(pairs, marked["item"].nunique()):
            raise HerdError(
                f"In {name}, no answer can match the gold: {cause}. The answers are like "
                f"{_some(x for x, _ in pairs)}, and the golds like "
                f"{_some(x[0] for _, x in pairs)}. Write both in the same way, or remove the gold."
            )
    if (unread := turns["reply"][turns["answer"].isna()]).size > len(turns) / 2:
        golds = f", where the golds are like {_some(x[0] for x in marked['gold'])}"
        raise HerdError(
            f"In {name}, {len(unread):,} of {len(turns):,} answers are unreadable, such as "
            f"{_some(unread)}{golds if len(marked) else ''}. Name all the allowed answers, as in "
            "--labels keep,revise,drop, or the field that holds them, with --column answer=NAME."
        )


def check_gold(turns: pd.DataFrame, name: str) -> None:
    """A debate's field called `answer` may as well be what the group decided."""
    wins = wins_the_vote(turns, is_right(turns["answer"], turns["gold"]).fillna(False))
    if len(wins) >= FEWEST_DEBATES and wins.all():
        raise HerdError(
            f"In {name}, each debate's answer is its last vote, so that may be no gold. If it is "
            "the gold, pass --column gold=answer. If it is the group's, rename it final_answer."
        )


def _mismatch(pairs: Counter[tuple[str, tuple[str, ...]]], items: int) -> str:
    """`pairs` counts the turns with each answer and gold."""
    given = Counter[tuple[str, str]]()
    for (text, gold), count in pairs.items():
        if is_label(text) and not is_failure(text) and (answer := label(text)):
            given[answer, answer if answer in gold else gold[0]] += count
    answers, golds = ({pair[side] for pair in given} for side in (0, 1))
    unlike = (
        n for (x, y), n in given.items() if (sort_of(x) == "letter") != (sort_of(y) == "letter")
    )
    if sum(unlike) > pairs.total() / 2:
        return "one is a letter and the other is not"
    if items < FEWEST_ITEMS or not given:
        return ""
    if all(x.isdecimal() and len(x) < 3 for x in answers | golds):
        gaps = Counter[int]()
        for (answer, right), count in given.items():
            gaps[int(answer) - int(right)] += count
        for gap, low, high in [(1, golds, answers), (-1, answers, golds)]:
            is_shifted = "0" in low - high and max(map(int, high)) > max(map(int, low))
            if is_shifted and gaps[gap] > gaps[0]:
                return "one counts from 0 and the other from 1"
    are_labels = 1 < len(golds) < items and "words" in map(sort_of, answers | golds)
    return "they use different words" if are_labels and answers.isdisjoint(golds) else ""


def _some(texts: Iterable[str]) -> str:
    """The commonest. A long one is cut to both its ends, which is where an answer would be."""
    ends = (x if len(x) <= 70 else f"{x[:30]}…{x[-40:]}" for x, _ in Counter(texts).most_common(3))
    return ", ".join(f"“{' '.join(x.split())}”" for x in ends)
