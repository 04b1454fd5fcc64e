"""A checkpoint's tokenizer and weights, and a message if they cannot be loaded."""

import json
import re
from pathlib import Path
from typing import Any

import psutil
import torch
import transformers
from transformers.utils.hub import cached_file

from herdlib.errors import HerdError
from herdlib.models.checkpoint import SOFT_CAP, best_device
from herdlib.models.options import ModelOptions
from herdlib.questions import LABELS

# Only CUDA has a class for it. These are the words of MPS, and of the CPU on Unix and on Windows.
NO_MEMORY = re.compile(
    "out of memory|invalid buffer size|allocate memory|not enough memory|paging file|bad.alloc",
    re.IGNORECASE,
)


def load(name: str, revision: str | None, options: ModelOptions) -> tuple[Any, Any]:
    """The tokenizer and the model, on a GPU if there is one and the model is not in int8."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # With no network, asking the hub first would cost minutes.
    for local_files_only in (True, False):
        try:
            return _load(name, options, revision=revision, local_files_only=local_files_only)
        except HerdError:
            raise
        except Exception as error:  # loading can fail in any of a dozen libraries
            if is_out_of_memory(error):
                raise lack_of_memory(name, options.dtype, "ran out of memory") from error
            fault = error
    cause = (str(fault).strip() or type(fault).__name__).splitlines()[0]
    raise HerdError(
        f"Cannot load hf:{name}: {cause} Check the device and that the files are whole; it "
        "must be a causal or encoder-decoder language model that transformers supports."
    ) from fault


def is_out_of_memory(error: Exception) -> bool:
    has_class = isinstance(error, MemoryError | torch.OutOfMemoryError)
    return has_class or bool(NO_MEMORY.search(str(error)))


def lack_of_memory(name: str, dtype: str, what: str) -> HerdError:
    lighter = {"float32": "dtype=bfloat16", "int8": None}.get(dtype, "dtype=int8 (on the CPU)")
    return HerdError(
        f"hf:{name} in {dtype} {what}. Try "
        + (f"the model option {lighter}, " if lighter else "")
        + "a smaller model, or a quantised copy on a server such as llama.cpp or Ollama."
    )


def _load(name: str, options: ModelOptions, **where: Any) -> tuple[Any, Any]:
    config = transformers.AutoConfig.from_pretrained(name, **where)
    kind, tokenizer = _kind_of(config), _tokenizer(name, config, where)
    is_int8 = options.dtype == "int8"
    device = "cpu" if is_int8 else options.device or best_device()
    if device == "cpu":
        _check_room(name, kind, config, options.dtype)
    is_capped = SOFT_CAP.search(config.to_json_string(use_diff=False))
    model = kind.from_pretrained(
        name,
        dtype="auto" if is_int8 else getattr(torch, options.dtype),
        device_map=torch.device(device),
        # The default attention of earlier versions of transformers drops the cap in silence.
        **({"attn_implementation": "eager"} if is_capped else {}),
        **where,
    )
    if is_int8:
        from herdlib.models.int8 import quantise

        quantise(model, Path(str(cached_file(name, "config.json", **where))).parent)
    elif options.dtype == "float32" and not getattr(model, "is_quantized", False):
        model.float()  # transformers 5.0 unpacks gpt-oss's experts to bfloat16, whatever is asked
    return tokenizer, model


def _kind_of(config: Any) -> Any:
    if config.is_encoder_decoder:
        return transformers.AutoModelForSeq2SeqLM
    if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING and _sees_images(config):
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def _sees_images(config: Any) -> bool:
    return type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING


def _tokenizer(name: str, config: Any, where: dict[str, Any]) -> Any:
    # Mistral's own tokenizer, which is preferred where it is installed, has no chat template.
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, mistral_format=False, **where)
    # Given no tokenizer files, transformers makes a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + len(LABELS):
        raise OSError("Its tokenizer files are missing.")
    if _sees_images(config) and not tokenizer.chat_template:  # its processor may have the template
        anywhere = where | {"local_files_only": False}
        file = cached_file(
            name, "chat_template.json", _raise_exceptions_for_missing_entries=False, **anywhere
        )
        if file:
            tokenizer.chat_template = json.loads(Path(file).read_bytes())["chat_template"]
    return tokenizer


def _check_room(name: str, kind: Any, config: Any, dtype: str) -> None:
    """Linux and macOS do not refuse the memory: they kill the process, with no message."""
    with torch.device("meta"):
        needed = kind.from_config(config).num_parameters() * getattr(torch, dtype).itemsize
    room = psutil.virtual_memory().total + psutil.swap_memory().total
    if needed > room:
        what = f"needs {needed / 1e9:,.0f} GB of memory, and this machine has {room / 1e9:,.0f}"
        raise lack_of_memory(name, dtype, what)
