"""Models behind two verbs, `read` and `write`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from herdlib.base.checking import checked_fields
from herdlib.errors import HerdError
from herdlib.models.backend import Backend, NothingLive, TooLong
from herdlib.models.budget import Budget
from herdlib.models.function import Agent, FunctionModel, imported
from herdlib.models.hf import LocalModel
from herdlib.models.identity import default_name
from herdlib.models.model import Model
from herdlib.models.options import ONLY_FOR, ModelOptions, foreign_options
from herdlib.models.recordings import RECORDINGS, all_recordings, recording_in
from herdlib.models.runs import one_run
from herdlib.models.saved import replaying, save_recording
from herdlib.models.synthetic import SyntheticAgent

__all__ = [
    "COMPARED_MODELS",
    "MAIN_MODEL",
    "RECORDED_CHAT_MODEL",
    "RECORDED_MODEL",
    "SECOND_FAMILY",
    "Model",
    "TooLong",
    "one_run",
    "open_model",
    "open_models",
    "open_recording",
    "save_recording",
]

MAIN_MODEL = "hf:HuggingFaceTB/SmolLM3-3B"
SECOND_FAMILY = "hf:ibm-granite/granite-3.3-2b-instruct"
RECORDED_MODEL = "hf:google/flan-t5-base"
RECORDED_CHAT_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
COMPARED_MODELS = (
    "hf:google/flan-t5-small",
    RECORDED_MODEL,
    "hf:HuggingFaceTB/SmolLM2-135M-Instruct",
    "hf:HuggingFaceTB/SmolLM2-360M-Instruct",
    RECORDED_CHAT_MODEL,
    SECOND_FAMILY,
)
# Enough for a quick run of a chapter, and few enough that a slip on a paid account is cheap.
DEFAULT_SERVER_CALLS = 5000


def open_model(
    spec: str | Agent, /, base_url: str | None = None, replay: bool = True, **options: Any
) -> Model:
    """The model that `spec` names. Nothing is loaded or called until a prompt is new.

    `spec` may also be a function, plain or async, from a list of chat messages to a reply. Its
    finished runs are replayed in a later process only if the option `name` vouches for it.
    With `replay`, readings that ship with the package are used where they exist.
    """
    settings = checked_fields(ModelOptions, options, "model option")
    function = spec if callable(spec) else None
    spec = f"python:{settings.name or default_name(function)}" if function else str(spec)
    kind, _, name = spec.strip().partition(":")
    if kind not in ("hf", "openai", "python", "recording", "ising") or not (
        name or kind == "ising"
    ):
        raise HerdError(
            f"Cannot read the model {spec!r}. Write hf:REPO_OR_FOLDER, openai:MODEL, "
            "python:MODULE:FUNCTION, recording:FOLDER or ising:conformity=0.3,bias=0.2."
        )
    given = settings.model_fields_set | ({"base_url"} if base_url else set())
    if misplaced := min(given & foreign_options(kind), default=None):
        owners = " and ".join(f"{k}:" for k, names in ONLY_FOR.items() if misplaced in names)
        raise HerdError(f"{misplaced} applies only to {owners} models. Leave it out for {spec}.")

    if kind == "recording":
        is_shipped = (RECORDINGS / name).is_dir() and not Path(name).exists()
        return open_recording(name) if is_shipped else replaying(name)

    settings = settings.as_they_come_with(spec.strip())
    recordings = []
    # A server's name does not say which weights it has.
    if replay and kind == "hf" and not settings.context:
        recordings = [r for r in all_recordings() if r.was_made_with(spec.strip(), settings)]
    if recordings:  # new prompts must go to the weights that were recorded
        revision = recordings[0].manifest["identity"]["revision"]
        settings = settings.model_copy(update={"revision": revision})

    default_cap = DEFAULT_SERVER_CALLS if kind in ("openai", "python") else None
    budget = Budget(default_cap if settings.max_calls is None else settings.max_calls)
    backend: Backend
    if kind == "openai":
        from herdlib.models.server import ServerModel

        backend = ServerModel(name, base_url, settings, budget)
    elif kind == "python":
        called = settings.name or name.rpartition(":")[2]
        backend = FunctionModel(function or imported(name), called, settings, budget)
        settings = settings.model_copy(update={"samples": backend.samples})
    elif kind == "hf":
        backend = LocalModel(name, settings, budget)
        settings = backend.options
    else:
        backend = SyntheticAgent.parse(name)
    return Model(spec.strip(), backend, settings, budget, recordings)


def open_models(
    specs: Sequence[str | Agent],
    /,
    base_url: str | None = None,
    replay: bool = True,
    **options: Any,
) -> list[Model]:
    """Models to compare. Each takes the settings that apply to its kind, and a low label mass is
    reported and stops nothing."""
    models = []
    for spec in dict.fromkeys(spec if callable(spec) else spec.strip() for spec in specs):
        kind = "python" if callable(spec) else spec.partition(":")[0]
        foreign = foreign_options(kind)
        own = {name: value for name, value in options.items() if name not in foreign}
        url = base_url if kind == "openai" else None
        models.append(open_model(spec, url, replay, **{"min_label_mass": 0, **own}))
    return models


def open_recording(name: str) -> Model:
    """A model that replays one recording, and can be asked nothing else."""
    recording = recording_in(RECORDINGS / name)
    options = ModelOptions(dtype=recording.manifest["identity"].get("dtype", "float32"))
    return Model(recording.manifest["model"], NothingLive(name), options, Budget(), [recording])
