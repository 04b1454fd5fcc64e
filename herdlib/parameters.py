"""The types of notebook parameters. `herdlib run` checks each value against them first."""

from typing import Annotated, Any, Literal

from pydantic import Field

from herdlib.ising import Schedule

__all__ = [
    "Agents",
    "Count",
    "Options",
    "Rounds",
    "Runs",
    "Schedule",
    "Seed",
    "Size",
    "Sources",
    "Strength",
    "Temperature",
    "Temperatures",
    "Tilt",
]

Size = Literal["recorded", "quick", "paper"]
Sources = Annotated[list[str], Field(min_length=1)]
Options = dict[str, Any]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Agents = Annotated[int, Field(ge=2, le=400)]
Rounds = Annotated[int, Field(ge=1, le=200)]
Runs = Annotated[int, Field(ge=2, le=10_000)]
Strength = Annotated[float, Field(ge=0, le=1000)]
Tilt = Annotated[float, Field(ge=-1000, le=1000)]
Temperature = Annotated[float, Field(ge=0, le=1000)]
Temperatures = Annotated[list[Temperature], Field(min_length=1, max_length=100)]
