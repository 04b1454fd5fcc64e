"""Writing a file so that a full disk or a crash leaves the old one, and never half of the new."""

import os
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from herdlib.base.text import well_formed
from herdlib.errors import HerdError


def write_atomically(path: Path, data: bytes | str) -> None:
    """Replace `path` in one step, making its folder if need be. Text is written as UTF-8."""
    write_together({path: data})


def write_together(files: Mapping[Path, bytes | str]) -> None:
    """Replace several files, in this order. None is touched until all are whole on the disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            target = Path(os.path.realpath(path))  # a link stays a link
            if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
                raise HerdError(f"Cannot write {path}: it is read-only, or not a plain file.")
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = target.with_name(f".herd-{secrets.token_hex(6)}.tmp")
            with drafts[path].open("xb") as file:
                with suppress(OSError):  # the file may be new, or the disk may have no modes
                    shutil.copymode(target, drafts[path])
                file.write(well_formed(data).encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(os.path.realpath(path))
    except OSError as error:
        raise HerdError(
            f"Cannot write {path}: {error.strerror or error}. Check the path, its permissions and "
            "the free space, and close any program that has it open."
        ) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
