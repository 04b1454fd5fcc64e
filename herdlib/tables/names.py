"""Columns by their names, however people spell them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """Spells "Correct_Answer (A-D)" as "correctanswer", and "Option (B)" as "optionb"."""
    name = unicodedata.normalize("NFKC", column[:200]).casefold()
    return re.sub(r"\([^()]{3,}\)|[\W_]", "", name)


def best_named(
    patterns: Iterable[str], columns: Iterable[str], spell: Callable[[str], str] = plain_name
) -> list[str]:
    """The columns whose plain name fits the first of `patterns` that any column fits."""
    columns = list(columns)
    for pattern in patterns:
        if found := [name for name in columns if re.fullmatch(pattern, spell(name))]:
            return found
    return []
