"""A question's options, from one cell that lists them. Messages never quote the options."""

import ast
import json
import re
import warnings
from collections.abc import Sequence
from typing import Any

from herdlib.errors import HerdError
from herdlib.questions.question import LABELS, MAX_OPTIONS
from herdlib.tables import cell_text, is_blank

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_NUMPY_ARRAY = re.compile(rf"\[(?:{_QUOTED})(?:\s+(?:{_QUOTED}))+\]")
_LIST_FORMS = 'Write them as ["first", "second"], or with | between them, or one to a line.'


def listed_options(cell: Any) -> list[Any]:
    """The options in a list, in a list written out as text, or between separators."""
    if is_blank(cell):
        return []
    if isinstance(cell, list | tuple):
        return list(cell)
    text = cell_text(cell)
    if text[0] + text[-1] in ("[]", "()") and (written := _written_list(text)) is not None:
        return written
    separators = ["\n"] if "\n" in text else [mark for mark in "|;" if mark in text]
    if len(separators) != 1 or re.match(r"""\[\s*["']""", text):
        raise HerdError(f"it is not clear where one option ends and the next begins. {_LIST_FORMS}")
    return text.removesuffix(separators[0]).split(separators[0])


def labelled_options(cell: Any) -> dict[str, Any] | None:
    """Options by label, if the cell gives labels: {"A": ...}, or `label` and `text` as in ARC."""
    if isinstance(cell, str) and cell.lstrip().startswith("{"):
        cell = _literal(cell.strip())
    if isinstance(cell, list) and cell and all(isinstance(item, dict) for item in cell):
        cell = {key: [item.get(key) for item in cell] for key in ("label", "text")}
    if not isinstance(cell, dict):
        return None
    if isinstance(cell.get("text"), list) and isinstance(cell.get("label"), list):
        labels, texts = [cell_text(label) for label in cell["label"]], cell["text"]
        if len(set(labels) - {""}) == len(labels) == len(texts):
            return dict(zip(labels, texts, strict=True))
    elif all(re.fullmatch(r"[A-Za-z]|\d\d?", str(label)) for label in cell):
        # Parquet gives every row the labels of the longest one.
        labels = sorted(cell, key=lambda label: str(label).upper().zfill(2))
        return {str(label): cell[label] for label in labels if cell[label] is not None}
    raise HerdError(f"the options do not each have a label such as A or 1. {_LIST_FORMS}")


def check_options(options: Sequence[str]) -> None:
    if not 2 <= len(options) <= MAX_OPTIONS:
        count = "is 1 option" if len(options) == 1 else f"are {len(options) or 'no'} options"
        raise HerdError(f"there {count}. Give from 2 to {MAX_OPTIONS}, or remove the row.")
    if "" in options:
        raise HerdError(
            f"option {LABELS[options.index('')]} is empty. Fill it in, or close the gap. "
            "(pandas reads None and NA as empty unless given keep_default_na=False.)"
        )


def _written_list(text: str) -> list[Any] | None:
    if _NUMPY_ARRAY.fullmatch(text):  # no commas, so Python would join the options into one
        text = f"[{','.join(re.findall(_QUOTED, text))}]"
    value = _literal(text)
    return list(value) if isinstance(value, list | tuple) else None


def _literal(text: str) -> Any:
    """The value of JSON or of a Python literal, or None."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python warns of LaTeX's backslashes
        for parse in (json.loads, ast.literal_eval):
            try:
                return parse(text)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return None
