"""From a source (a name, a file or a DataFrame) to its questions."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from herdlib.base.checking import unknown
from herdlib.errors import HerdError
from herdlib.questions.benchmarks import load_benchmark
from herdlib.questions.catalogue import BENCHMARKS
from herdlib.questions.cho import CHO_CREDIT, CHO_FOLDERS, load_cho_sample
from herdlib.questions.columns import is_header
from herdlib.questions.open_question import OpenQuestion
from herdlib.questions.own import own_questions
from herdlib.questions.question import Question
from herdlib.questions.shipped import OWN_SOURCES, shipped_from
from herdlib.questions.zhang import ZHANG_CREDIT, ZHANG_SAMPLES, load_zhang_sample
from herdlib.tables import read_frame, read_table

if TYPE_CHECKING:
    import pandas

Source: TypeAlias = "str | os.PathLike[str] | pandas.DataFrame"

SOURCE_NAMES = (*OWN_SOURCES, *BENCHMARKS, *CHO_FOLDERS, *ZHANG_SAMPLES)


def load_questions(source: Source, seed: int = 0) -> list[Question]:
    """Every multiple-choice question of a source: at least one, each with its own id.

    `seed` orders GPQA's options, which are published with the right one first.
    """
    if isinstance(source, str) and is_open(source):
        raise _has_no_options(source)  # before any download
    questions = load_any(source, seed)
    if isinstance(questions[0], OpenQuestion):
        raise _has_no_options(questions[0].source)
    return questions


def load_any(source: Source, seed: int = 0) -> list[Question] | list[OpenQuestion]:
    """Like `load_questions`, but also for sources without options, such as MATH and chess."""
    if isinstance(source, str):
        if source in OWN_SOURCES:
            return shipped_from(source)
        if source in BENCHMARKS:
            return load_benchmark(source, seed)
        if source in CHO_FOLDERS:
            return load_cho_sample(source)
        if source in ZHANG_SAMPLES:
            return load_zhang_sample(source)
        if not set(source) & set("./\\") and not os.path.isfile(source):  # noqa: PTH113 (never raises)
            raise _unknown_source(source)
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (never raises)
        # Recordings and stubs go by a source's name, so a file must not pass for one of ours.
        name = f"{path.stem}_file" if path.stem in SOURCE_NAMES else path.stem
        return own_questions(read_table(path, is_header), name)
    # Whoever has a DataFrame has imported pandas, which is slow to import.
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        return own_questions(read_frame(source, is_header), "questions")
    raise HerdError(
        f"Cannot take questions from a {type(source).__name__}. Give a name, a path or a DataFrame."
    )


def is_open(name: str) -> bool:
    """Whether a named source has questions without options."""
    if name in BENCHMARKS:
        return BENCHMARKS[name].is_open
    return any(isinstance(question, OpenQuestion) for question in shipped_from(name))


def credit(source: str) -> str | None:
    """Whose a benchmark is and its licence. None for our own questions and a user's."""
    if source in CHO_FOLDERS:
        return f"{BENCHMARKS[source.removeprefix('cho_')].credit} {CHO_CREDIT}"
    if source in ZHANG_SAMPLES:
        theirs = BENCHMARKS[ZHANG_SAMPLES[source]].credit
        return f"{theirs} {ZHANG_CREDIT}" if source.startswith("zhang_") else theirs
    return BENCHMARKS[source].credit if source in BENCHMARKS else None


def _has_no_options(source: str) -> HerdError:
    return HerdError(
        f"{source} has open questions, and most experiments need options to choose from. "
        "Use a multiple-choice source such as mmlu, or run it in societies, in reasoned mode."
    )


def _unknown_source(name: str) -> HerdError:
    # Papers write GPQA-Diamond or just GPQA, which are too far from our name for a close match.
    spelt = name.strip().lower().replace("-", "_").replace(" ", "_")
    meant = [known for known in SOURCE_NAMES if spelt and known.startswith(spelt)]
    if meant:
        nearest = spelt if spelt in meant else meant[0]
        return HerdError(f"There is no file or question source {name!r}. Did you mean {nearest}?")
    return unknown("file or question source", spelt, SOURCE_NAMES)
