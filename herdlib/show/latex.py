"""A table as LaTeX that compiles, whatever text is in it."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.base.files import write_atomically

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
SYMBOLS = {
    "✓": r"\surd",
    "✗": r"\times",
    "×": r"\times",
    "−": "-",
    "±": r"\pm",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "→": r"\to",
    "·": r"\cdot",
    "°": r"^\circ",
    "²": "^2",
    "³": "^3",
    "λ": r"\lambda",  # Unicode spells it lamda
    "Λ": r"\Lambda",
}
ESCAPES = {
    **{
        letter: f"$\\{name.lower() if letter.islower() else name.title()}$"
        for letter in GREEK
        for name in unicodedata.name(letter).split()[-1:]
    },
    **{symbol: f"${command}$" for symbol, command in SYMBOLS.items()},
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "–": "--",
}
# What pdfLaTeX sets as it stands, with no package.
PLAIN = "—‘’“”…¡¿ßæÆœŒøØłŁıàáâãäåçèéêëìíîïñòóôõöùúûüýÿÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖÙÚÛÜÝćčěğńňőřśşšűźżžČŠŽ"  # noqa: RUF001


def write_latex(path: Path, cells: pd.DataFrame, caption: str) -> None:
    """A table float that needs only the booktabs package."""
    lines = [
        r"\begin{table}",
        r"\centering\scriptsize",
        f"\\caption{{{_escaped(caption)}}}",
        f"\\begin{{tabular}}{{l{'c' * cells.shape[1]}}}",
        r"\toprule",
        _row(["", *cells.columns]),
        r"\midrule",
        *map(_row, cells.itertuples()),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    write_atomically(path, "\n".join(lines) + "\n")


def _row(texts: Sequence[Any]) -> str:
    stacks = [[_escaped(line) for line in str(text).split("\n")] for text in texts]
    cells = (s[0] if len(s) == 1 else "\\shortstack{" + "\\\\{}".join(s) + "}" for s in stacks)
    return "{}" + " & ".join(cells) + r" \\"


def _escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(character: str) -> str:
    if character in ESCAPES:
        return ESCAPES[character]
    if not character.isprintable():
        return " "
    if character.isascii() or character in PLAIN:
        return character
    # XeLaTeX and LuaLaTeX take any character. pdfLaTeX would stop, so it shows the code point.
    return f"\\ifdefined\\Umathcode {character}\\else{{[}}U+{ord(character):04X}]\\fi{{}}"
