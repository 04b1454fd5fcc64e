"""What a recording holds. A design's docstring goes into its manifest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from herdlib.models import Model
from herdlib.questions import Question
from herdlib.studies.study import Hypothesis


@dataclass(frozen=True)
class Recipe:
    """With `questions`, it is recorded in shards, up to that many of each source.

    A `shard` is how many it takes from each at once. Replies are written faster in a large batch.
    """

    model: str
    design: Callable[[Model, Sequence[Question]], Any]
    sources: Sequence[str]
    questions: int | None = None
    shard: int = 1
    hypotheses: Sequence[Hypothesis] = ()
