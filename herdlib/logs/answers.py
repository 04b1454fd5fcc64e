"""From what a log holds (labels, scores or whole replies) to answers that can be compared."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from string import digits
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs.labels import (
    LONGEST_OPTION,
    Anything,
    answer_among,
    as_list,
    is_formula,
    is_label,
    is_sentence,
    label,
    mended,
    sort_of,
)
from herdlib.parsing.choices import Options
from herdlib.parsing.equivalence import spelt_alike
from herdlib.parsing.failures import is_error_text, is_failure
from herdlib.parsing.open_answers import MathResult, Square
from herdlib.parsing.own_words import spoken
from herdlib.parsing.reader import AnswerKind, read
from herdlib.questions import LABELS

Column: TypeAlias = "pd.Series[Any]"
MOST_LABELS, MOST_OPTIONS, MOST_MENDED = 26, 10, 200
# So many golds show where the options end, unless a later letter is more than rare.
ENOUGH_GOLDS, RARE = 20, 0.02
FIELD = re.compile(r"[a-z]['\"]? ?[:=\uff1a] ?\S{0,9}$")
TRUTHS = dict.fromkeys(["yes", "Y", "T", "1"], "yes") | dict.fromkeys(["no", "N", "F", "0"], "no")
# Beside its opposite, a word is a verdict and no marker of a failed call.
OPPOSITES = {
    "failed": {"pass", "passed", "succeeded"},
    "failure": {"success"},
    "invalid": {"valid"},
    "blocked": {"allowed"},
    "none": {"some", "all", "low", "mild", "minor"},
}


class Answers(NamedTuple):
    """The answer of each turn, missing where it is unreadable, its gold, and what to check."""

    answers: Column
    golds: Column
    warnings: list[str]


def read_answers(
    turns: pd.DataFrame, labels: Sequence[str] | None = None, form: bool = False
) -> Answers:
    """`turns` has `item`, `reply` (the text as written) and `gold` (a tuple of `read_gold`s).

    `labels` are the only answers allowed. Without them, an item's gold says what sort of answer to
    look for in a reply, or else the other answers do. A `form`'s options are the texts that
    two or more gave.
    """
    golds = [gold if isinstance(gold, tuple) else () for gold in turns["gold"].tolist()]
    turns = turns[["reply"]].assign(
        item=turns["item"].factorize()[0], gold=pd.Series(golds, turns.index, dtype=object)
    )
    if labels:
        answers, typos = _among(turns, tuple(map(str, labels)))
    else:
        answers, typos = _of_a_form(turns) if form else (_without_labels(turns), {})
        # Where the answers are lists, a gold is one list, and no choice of right answers.
        listed = _in_any(_mapped(answers, lambda x: str(x).startswith("[")), turns)
        turns.loc[listed, "gold"] = _mapped(turns["gold"][listed], lambda x: x and (as_list(x),))
        answers = _with_equal_formulas_spelt_alike(turns.assign(answer=answers))
    mends = ", ".join(f"“{typed}” as “{meant}”" for typed, meant in sorted(typos.items())[:5])
    more = f", and {len(typos) - 5:,} more" if len(typos) > 5 else ""
    warnings = [f"Taken for typos: {mends}{more}."] if typos else []
    return Answers(answers, _mapped(turns["gold"], lambda gold: gold or None), warnings)


def _among(turns: pd.DataFrame, labels: tuple[str, ...]) -> tuple[Column, dict[str, str]]:
    allowed = {label(x) or "": x for x in labels}
    if "" in allowed:
        raise HerdError(f"The label “{allowed['']}” stands for no answer. Leave it out.")
    if others := [gold for gold in set(turns["gold"]) if gold and allowed.keys().isdisjoint(gold)]:
        raise HerdError(
            f"No answer can match the gold “{min(others)[0][:60]}”, which is not among the labels. "
            "Add it to them, or write the gold as one of them."
        )
    answers = {text: answer_among(text, labels) for text in turns["reply"].unique()}
    typos = {x: meant for x in answers if not answers[x] and (meant := mended(x, allowed))}
    return _mapped(turns["reply"], (answers | typos).get), typos


def _of_a_form(turns: pd.DataFrame) -> tuple[Column, dict[str, str]]:
    answers = _mapped(turns["reply"], label)
    is_repeated = turns.assign(answer=answers).duplicated(["item", "answer"], keep=False)
    # Where the gold is a letter, "B) Paris" is B.
    options = set(
        answers[is_repeated & (_mapped(turns["gold"], _sort_of_gold) != "letter")].dropna()
    )
    # Beside only one option, "dessert" may be the other.
    has_two = answers.where(is_repeated).groupby(turns["item"]).transform("nunique") > 1
    lone = turns["reply"][has_two & ~answers.isin(options)] if len(options) < MOST_MENDED else ()
    typos = {x: meant for x in lone if (meant := mended(x, options))}
    return _without_labels(turns.assign(reply=turns["reply"].replace(typos)), options), typos


def _without_labels(turns: pd.DataFrame, options: Collection[str] = ()) -> Column:
    counts = Counter(turns["reply"].tolist())
    known = {*options, *(x for gold in set(turns["gold"]) for x in gold)}
    written = {text: label(text) for text in counts if len(text) < LONGEST_OPTION}
    known |= {x for x, others in OPPOSITES.items() if others & {*known, *written.values()}}
    usual = Counter(dict.fromkeys(known, 1))
    for text, answer in written.items():
        if answer and (answer in known or (is_label(text) and not is_failure(text))):
            usual[answer] += counts[text]
    words = sorted((x for x in usual if sort_of(x) == "words"), key=lambda x: (-usual[x], x))
    letters = LABELS[: LABELS.index(max({*usual, "E"} & {*LABELS[:MOST_OPTIONS]})) + 1]
    letters = letters if usual.keys() & {*letters} else LABELS[:8]
    names = {*words[:MOST_LABELS], "yes", "no"}
    kinds: dict[str, AnswerKind] = {
        "letter": Options({}, LABELS, usual=letters),
        "square": Square(),
        "result": MathResult(),
        "": Anything(names, letters, phrases=bool(words)),
    }

    def fitted(answer: str | None, sort: str) -> str | None:
        if answer is None or (sort == "truth" and answer in TRUTHS):
            return TRUTHS.get(answer or "")
        if answer in known or not sort or answer.startswith("["):
            return answer if answer in known or not is_failure(answer) else None
        if sort in ("words", "sentence", "truth"):
            return None if sort_of(answer) == "letter" or is_failure(answer) else answer
        return answer if sort_of(answer) == sort else None

    @cache
    def answer_in(text: str, sort: str) -> str | None:
        if (answer := written.get(text)) in known or (answer in usual and is_label(text)):
            return fitted(answer, sort) or (sort and fitted(stated(text, sort), sort)) or None
        if is_error_text(text):
            return None
        if answer := stated(text, sort):
            return fitted(answer, sort)
        # Where the right answer is a sentence, so are the wrong ones.
        is_option = sort == "sentence" and "\n" not in text and text in written
        is_name = not (is_sentence(text) or FIELD.search(text) or is_failure(text))
        return fitted(label(spoken(text)), sort) if is_option or is_name else None

    def stated(text: str, sort: str) -> str | None:
        return label(read(text, kinds.get(sort, kinds[""])) or "")

    def read_as(sorts: Column) -> Column:
        found = map(answer_in, turns["reply"].tolist(), sorts.tolist())
        return pd.Series(list(found), turns.index, dtype=object)

    sentences = tuple(filter(is_sentence, options))
    sorts = _mapped(turns["gold"], lambda gold: _sort_of_gold(gold or sentences))
    answers = read_as(sorts)
    if (sorts == "").any():
        answers = read_as(sorts.mask(sorts == "", _usual_sorts(answers, turns)))
    strays = _stray_letters(answers, turns) - known
    if (
        len(known) > 2
        and "-1" not in known
        and {*known, *answers.dropna().unique()} - {*digits} == {"-1"}
    ):
        strays.add("-1")  # among numbered options, it marks a reply that was not parsed
    return answers.where(~answers.isin(strays), None)


def _sort_of_gold(gold: tuple[str, ...]) -> str:
    sorts = set(map(sort_of, gold))
    if gold and set(gold) <= {"yes", "no"}:
        return "truth"
    if "words" in sorts:
        return "sentence" if any(map(is_sentence, gold)) else "words"
    return "result" if len(sorts) > 1 else next(iter(sorts), "")


def _usual_sorts(answers: Column, turns: pd.DataFrame) -> Column:
    """Among letters "the answer is 80 (D)" is D, and among numbers "no idea" is unreadable."""
    sorts = _mapped(answers, lambda x: x and sort_of(x))
    usual = pd.Series("", turns.index, dtype=object)
    # An item whose answers are all one stray word goes by the rest of the log.
    disputed = answers.where(sorts == "words").groupby(turns["item"]).transform("nunique") > 1
    in_words = (disputed | answers.isin(["yes", "no"])) & ~_in_any(
        sorts.notna() & (sorts != "words"), turns
    )
    for sort in ("result", "letter"):
        is_of_sort = (sorts == sort).where(sorts.notna()).astype(float)
        share = is_of_sort.groupby(turns["item"]).transform("mean")
        is_stray = (sorts == "words") & ~in_words & (is_of_sort.mean() > 0.5)
        usual[(share > 0.5) | is_stray] = sort
    return usual


def _stray_letters(answers: Column, turns: pd.DataFrame) -> set[str]:
    """The answers with a letter that is no option, where the options are lettered from A."""
    shares = answers.value_counts(normalize=True)
    lettered = {x: set(x.split(", ")) for x in map(str, shares.index) if sort_of(x) == "letter"}
    golds = [x for gold in turns.drop_duplicates("item")["gold"] for x in gold if x in {*LABELS}]
    options = set(LABELS[:MOST_OPTIONS])
    if shares[[x for x in lettered if lettered[x] <= options]].sum() <= 0.5:
        return set()
    if len(golds) >= ENOUGH_GOLDS and len(set(golds)) > 2:
        options = {x for x in LABELS if x <= max(golds) or shares.get(x, 0) > RARE}
    options |= {x for x in LABELS if x <= max(golds, default="")}
    return {x for x in lettered if not lettered[x] <= options}


def _with_equal_formulas_spelt_alike(turns: pd.DataFrame) -> Column:
    """A right formula takes the gold's spelling, and a wrong one its commonest."""
    answers = turns["answer"].copy()
    in_gold = _mapped(turns["gold"], lambda gold: any(map(is_formula, gold)))
    worked = _in_any(in_gold | _mapped(answers, lambda x: is_formula(x or "")), turns)
    for _, rows in turns[worked].dropna(subset="answer").groupby(["item", "gold"], sort=False):
        counts = Counter(rows["answer"])
        listed = [*rows["gold"].iloc[0], *sorted(counts, key=lambda x: (-counts[x], x))]
        spellings = spelt_alike(x for x in listed if sort_of(x) != "words")
        answers[rows.index] = [spellings.get(x, x) for x in rows["answer"]]
    return answers


def _in_any(holds: Column, turns: pd.DataFrame) -> Column:
    """For each turn, whether something holds of any turn of its item."""
    return turns["item"].isin(turns["item"][holds.astype(bool)].unique())


def _mapped(values: Column, function: Callable[[Any], Any]) -> Column:
    return pd.Series(list(map(cache(function), values.tolist())), values.index, dtype=object)
