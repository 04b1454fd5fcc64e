"""What can be known of a Hugging Face model without loading it."""

import hashlib
import importlib.util
import re
from functools import cached_property
from pathlib import Path

from herdlib.errors import HerdError

# These search the text of a config.json, which nests the settings of a model's parts.
SOFT_CAP = re.compile(r'"attn_logit_softcapping":\s*\d')
CHANNELS = re.compile(r'"model_type":\s*"(gpt_oss|muse_)')
ENCODER_DECODER = re.compile(r'"is_encoder_decoder":\s*true')
HALF_PRECISION = re.compile(r'"(?:torch_)?dtype":\s*"(b?float16)"')


class Checkpoint:
    """A folder, or a repository on the hub."""

    def __init__(self, name: str, revision: str | None) -> None:
        self.name, self._wanted = name, revision
        folder = Path(name).expanduser()
        self.folder = folder if (folder / "config.json").is_file() else None

    @cached_property
    def revision(self) -> str:
        """The commit that will run, or a hash of a folder's files."""
        if self.folder:
            return _folder_revision(self.folder)
        if self._wanted and re.fullmatch("[0-9a-f]{40}", self._wanted):
            return self._wanted
        return self._config_file.parent.name

    @cached_property
    def config(self) -> str:
        return self._config_file.read_text("utf-8", errors="replace")

    def dtype_on(self, device: str | None) -> str:
        """Its own precision on a GPU. On most CPUs half precision is slower than float32."""
        if (device or best_device()).startswith("cpu"):
            return "float32"
        own = HALF_PRECISION.search(self.config)
        return own[1] if own else "float32"

    @cached_property
    def _config_file(self) -> Path:
        """A cached copy wins, so that bad wifi delays nothing."""
        if self.folder:
            return self.folder / "config.json"
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            config = try_to_load_from_cache(self.name, "config.json", revision=self._wanted)
            if not isinstance(config, str):
                config = hf_hub_download(self.name, "config.json", revision=self._wanted)
        except Exception as error:  # the hub's client has no common base class for its faults
            raise HerdError(
                f"Cannot find the model hf:{self.name}. It is not a folder with a config.json, and "
                f"Hugging Face did not serve it ({type(error).__name__}). Check the name, the "
                "revision and your connection; for a gated model, run `hf auth login` first."
            ) from error
        return Path(config)


def best_device() -> str:
    if not importlib.util.find_spec("torch"):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _folder_revision(folder: Path) -> str:
    """Changes whenever a file does, without reading gigabytes of weights."""
    files = sorted(path for path in folder.iterdir() if path.is_file() and path.name[0] != ".")
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return (
        "files-" + hashlib.sha256(repr((str(folder.resolve()), stamps)).encode()).hexdigest()[:16]
    )
