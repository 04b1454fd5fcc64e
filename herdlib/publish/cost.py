"""What must hold before a notebook spends anything, under `herdlib run` and papermill alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from herdlib.errors import HerdError
from herdlib.models import Model
from herdlib.models.plan import Cost, Plan

Ask = Callable[[str], None]


def refuse(need: str) -> None:
    raise HerdError(
        f"{need} To go ahead, name the model: --model SPEC --size recorded (with papermill, "
        "-p model SPEC). Or keep to the settings that the notebook says are recorded."
    )


def past_their_recordings(models: Sequence[Model]) -> list[str]:
    """After a dry run, the recorded models that were asked something new."""
    return list(dict.fromkeys(m.spec for m in models if m.recordings and m.went_live))


def check_recorded(
    name: str, given: Mapping[str, Any], specs: Sequence[str], plan: Plan, ask: Ask = refuse
) -> None:
    """A model that the book replays is loaded only if the user named it, or agrees when asked."""
    named = [given.get("model"), given.get("partner"), *given.get("models", [])]
    unnamed = [spec for spec in specs if spec not in named]
    if unnamed and (cost := Cost.total(plan.values())).calls:
        ask(
            f"The recordings do not cover this run of {name}. It needs {' and '.join(unnamed)} on "
            f"this machine, for {cost}: a download, and from minutes to hours on a CPU."
        )
