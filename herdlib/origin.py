"""Where a number comes from. The kinds look different wherever they appear."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["published", "re-analysed", "run", "synthetic", "log"]

# Okabe and Ito's colour-blind-safe palette.
BLUE, ORANGE, GREEN, PINK, SKY, GOLD, INK = (
    "#0072b2",
    "#d55e00",
    "#00805e",
    "#b0558a",
    "#56b4e9",
    "#e69f00",
    "#444444",
)
CONTROL_GREY = "#777777"
# One for each recorded model, in the order of the ledger's columns. Any other model is YOUR_MODEL.
MODEL_COLOURS = {
    "SmolLM3": BLUE,
    "granite-3.3-2b": "#667d00",
    "SmolLM2-1.7B": PINK,
    "flan-t5-base": "#b07800",
    "SmolLM2-360M": "#7a5cc6",
    "SmolLM2-135M": "#2a9db5",
    "flan-t5-small": "#8c564b",
}
YOUR_MODEL = "#c1272d"


def short_name(model: str) -> str:
    """What the book calls a model: "SmolLM3" for "SmolLM3-3B in int8"."""
    name = re.sub(r" in (int8|b?float\d+)$", "", model)
    return next((short for short in MODEL_COLOURS if name in _full_names(short)), name)


def _full_names(short: str) -> list[str]:
    return [f"{short}-3B", f"{short}-Instruct", f"{short}-instruct"]


@dataclass(frozen=True)
class Look:
    prefix: str
    colour: str
    marker: str
    symbol: str
    line: str


LOOKS: dict[Kind, Look] = {
    "published": Look("Published:", INK, "D", "◇", "dotted"),
    "re-analysed": Look("Re-analysed from the authors' records:", ORANGE, "^", "▲", "dashdot"),
    "run": Look("Run on", BLUE, "o", "●", "solid"),
    "synthetic": Look("Synthetic, not a language model:", GREEN, "s", "■", "dashed"),
    "log": Look("From the log", PINK, "v", "▼", "solid"),
}


@dataclass(frozen=True)
class Origin:
    """What a number was measured on. A comma in `name` sets off how the model was asked."""

    kind: Kind
    name: str

    @classmethod
    def parse(cls, text: str) -> "Origin":
        """The origin that is written so."""
        kind: Kind = next((k for k, look in LOOKS.items() if text.startswith(look.prefix)), "run")
        return cls(kind, text.removeprefix(LOOKS[kind].prefix).strip())

    @property
    def model(self) -> str:
        return short_name(self.name.partition(", ")[0]) if self.kind == "run" else self.name

    @property
    def colour(self) -> str:
        return MODEL_COLOURS.get(self.model, YOUR_MODEL) if self.kind == "run" else self.look.colour

    @property
    def look(self) -> Look:
        return LOOKS[self.kind]

    def __str__(self) -> str:
        return f"{self.look.prefix} {self.name}"


THEORY = Origin("synthetic", "the Ising rule")
