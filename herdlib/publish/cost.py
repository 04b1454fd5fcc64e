"""What must hold before a notebook spends anything, under `herdlib run` and papermill alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from herdlib.errors import HerdError
from herdlib.models import Model
from herdlib.models.plan import Cost, Plan

NAMES_A_MODEL = ("model", "models", "partner", "check_url")

Ask = Callable[[str], None]


def refuse(need: str) -> None:
    raise HerdError(
        f"{need} To go ahead, name the model: --model SPEC --size recorded (with papermill, "
        "-p model SPEC). Or keep to the settings that the notebook says are recorded."
    )


def check_recorded(
    name: str, given: Mapping[str, Any], models: Sequence[Model], plan: Plan, ask: Ask = refuse
) -> None:
    """A model that the book replays is loaded only if the user named it, or agrees when asked."""
    recorded = dict.fromkeys(model.name for model in models if model.recordings)
    cost = Cost.total(plan.values())
    if recorded and cost.calls and not any(map(given.get, NAMES_A_MODEL)):
        ask(
            f"The recordings do not cover this run of {name}. It needs {' and '.join(recorded)} on "
            f"this machine, for {cost}: a download, and from minutes to hours on a CPU."
        )
