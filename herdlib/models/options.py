"""The settings of a model, beyond its name."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from herdlib.errors import HerdError

Share = Annotated[float, Field(ge=0, le=1)]


class ModelOptions(BaseModel):
    """See "Models" in the manual for what each setting does."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    revision: str | None = None
    template_args: dict[str, Any] = {}
    max_calls: Annotated[int, Field(ge=0)] | None = None
    min_label_mass: Share = 0.2
    too_long: Literal["skip", "stop"] = "skip"
    context: PositiveInt | None = None

    # hf: only
    device: str | None = None
    # If it is not given, a GPU gets the checkpoint's own.
    dtype: Literal["float32", "bfloat16", "float16", "int8"] = "float32"

    # python: only
    name: Annotated[str, Field(min_length=1)] | None = None

    # openai: only, but for samples, concurrency and timeout
    api_key_env: str | None = None
    header_env: dict[str, str] = {}
    extra_body: dict[str, Any] = {}
    samples: Annotated[int, Field(ge=1, le=10_000)] | None = None
    sample_tokens: PositiveInt = 2048
    max_temperature: Annotated[float, Field(ge=1)] | None = None
    concurrency: Annotated[int, Field(ge=1, le=512)] = 8
    timeout: Annotated[float, Field(gt=0, le=1_000_000)] | None = None

    def as_they_come_with(self, spec: str) -> "ModelOptions":
        """With the settings that this model needs to be of use, unless others were given."""
        usual = USUAL.get(spec, ModelOptions())
        on_cpu = self.device in (None, "cpu")
        if self.dtype == "int8" and not on_cpu:
            raise HerdError(
                "int8 runs only on the CPU. Leave out the device, or use another dtype."
            )
        settings: dict[str, Any] = {"template_args": usual.template_args | self.template_args}
        is_open = spec in USUAL and "dtype" not in self.model_fields_set
        if is_open and (on_cpu or usual.dtype != "int8"):
            settings["dtype"] = usual.dtype
        return self.model_copy(update=settings)


# The recorded models, as they were recorded, so that new readings can stand beside the old.
USUAL = {
    "hf:HuggingFaceTB/SmolLM3-3B": ModelOptions(
        dtype="int8", template_args={"enable_thinking": False}
    ),
    "hf:ibm-granite/granite-3.3-2b-instruct": ModelOptions(dtype="int8"),
    "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct": ModelOptions(),
    "hf:HuggingFaceTB/SmolLM2-360M-Instruct": ModelOptions(),
    "hf:HuggingFaceTB/SmolLM2-135M-Instruct": ModelOptions(),
    "hf:google/flan-t5-base": ModelOptions(),
    "hf:google/flan-t5-small": ModelOptions(),
}
ONLY_FOR = {
    "hf": {"device", "dtype"},
    "openai": {
        "base_url",
        "api_key_env",
        "header_env",
        "extra_body",
        "samples",
        "sample_tokens",
        "max_temperature",
        "concurrency",
        "timeout",
    },
    "python": {"name", "samples", "concurrency", "timeout"},
}


def foreign_options(kind: str) -> set[str]:
    """Those that apply only to other kinds of model."""
    return set().union(*ONLY_FOR.values()) - ONLY_FOR.get(kind, set())
