"""Reading Cho et al.'s pickles without running anything that a pickle asks for."""

import io
import pickle
from pathlib import Path
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables import read_bytes

_ALLOWED = {
    ("numpy", "dtype"): ("numpy", "dtype"),
    ("numpy._core.multiarray", "scalar"): ("numpy._core.multiarray", "scalar"),
    ("numpy.core.multiarray", "scalar"): ("numpy._core.multiarray", "scalar"),  # from NumPy 1
}


class _PlainDataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise HerdError(f"it asks to run {module}.{name}")
        return super().find_class(*_ALLOWED[module, name])


def read_pickle(path: Path) -> Any:
    """The lists, dicts, texts and numbers in a pickle."""
    data = read_bytes(path)
    try:
        return _PlainDataUnpickler(io.BytesIO(data)).load()
    except Exception as error:  # a damaged pickle can raise nearly anything
        cause = error if isinstance(error, HerdError) else "it is damaged"
        raise HerdError(f"Cannot read {path}: {cause}. Delete it, and fetch it again.") from None
