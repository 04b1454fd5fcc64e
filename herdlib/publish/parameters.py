"""The types of notebook parameters. `herdlib run` checks each value against them first."""

from typing import Annotated, Any, Literal, Optional

from pydantic import Field

from herdlib.ising import Schedule
from herdlib.papers.cho.formats import Pairing, ReasonsFor
from herdlib.papers.cho.panels import Personas
from herdlib.papers.de_marzo.names import MildPair, OpinionModel
from herdlib.papers.zhang.societies import Mix, Mode
from herdlib.prompts import Format
from herdlib.publish.resolving import resolve_parameters

__all__ = [
    "Agents",
    "Bias",
    "Biases",
    "Count",
    "Format",
    "Group",
    "GroupSizes",
    "MildPair",
    "Mix",
    "Mode",
    "Opinion",
    "OpinionModel",
    "Optional",
    "Options",
    "Pairing",
    "PeerCounts",
    "Percent",
    "Personas",
    "PortfolioTask",
    "RandomRule",
    "ReasonsFor",
    "Rounds",
    "Runs",
    "Schedule",
    "Seed",
    "Share",
    "Size",
    "SocietyRounds",
    "SocietySizes",
    "Sources",
    "Specs",
    "Strength",
    "Stubborn",
    "Temperature",
    "Temperatures",
    "Terms",
    "TopPs",
    "resolve_parameters",
]

Size = Literal["recorded", "quick", "paper"]
RandomRule = Literal["uniform", "sampled"]
PortfolioTask = Literal["one stock", "free"]
Terms = list[Literal["own", "lean", "right"]]
Sources = Annotated[list[str], Field(min_length=1)]
Specs = Annotated[list[str], Field(max_length=50)]
Options = dict[str, Any]
Count = Annotated[int, Field(ge=1)]
PeerCounts = Annotated[list[Annotated[int, Field(ge=0, le=50)]], Field(min_length=1, max_length=20)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Agents = Annotated[int, Field(ge=2, le=400)]
Group = Annotated[int, Field(ge=2, le=40)]  # of language models
SocietySizes = Annotated[list[Annotated[int, Field(ge=2, le=10)]], Field(min_length=2)]
SocietyRounds = Annotated[int, Field(ge=1, le=10)]
Opinion = Annotated[float, Field(ge=-1, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[int, Field(ge=0, le=100)]
TopPs = Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1, max_length=100)]
Rounds = Annotated[int, Field(ge=1, le=200)]
Runs = Annotated[int, Field(ge=2, le=10_000)]
Strength = Annotated[float, Field(ge=0, le=1000)]
Stubborn = Annotated[int, Field(ge=-35, le=35)]
Bias = Annotated[float, Field(ge=-1000, le=1000)]
Temperature = Annotated[float, Field(ge=0, le=1000)]
Temperatures = Annotated[list[Temperature], Field(min_length=1, max_length=100)]
Biases = Annotated[list[Bias], Field(min_length=1, max_length=100)]
GroupSizes = Annotated[
    list[Annotated[int, Field(ge=2, le=2000)]], Field(min_length=1, max_length=6)
]
