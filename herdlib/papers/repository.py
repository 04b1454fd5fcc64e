"""The files of someone's repository on GitHub, at one commit."""

import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from herdlib.errors import HerdError
from herdlib.questions.downloads import Remote, data_folder, downloaded


@dataclass(frozen=True)
class PinnedRepository:
    """`name` is its owner and its own name, and `holds` says in messages what it is."""

    name: str
    commit: str
    holds: str

    def __str__(self) -> str:
        return f"github.com/{self.name} at {self.commit}"

    @property
    def copy_name(self) -> str:
        return f"{self.name.partition('/')[2]}-{self.commit[:7]}"

    @contextmanager
    def copy(self, given: Path | None = None) -> Iterator[Path | None]:
        """The folder of the `given` copy, or of one under HERDLIB_DATA. It may be an archive."""
        data = None if given else data_folder()
        patterns = (f"{depth}{self.copy_name}*" for depth in ("", "*/"))
        found = (
            min((path for x in patterns for path in data.glob(x)), default=None) if data else given
        )
        if not found or found.is_dir():
            yield found
            return
        with TemporaryDirectory() as folder:
            try:
                with tarfile.open(found) as archive:
                    archive.extractall(folder, filter="data")
            except (tarfile.TarError, EOFError):
                raise HerdError(
                    f"Cannot unpack {found}. Give a folder, or a whole tar archive, of {self}."
                ) from None
            yield Path(folder)

    def files(self, names: Sequence[str], folder: Path | None) -> list[Path]:
        """From a copy's folder or, with none, downloaded."""
        if folder is None:
            remote = Remote("github", f"{self.name}/{self.commit}", tuple(names))
            return downloaded(self.holds, remote, self.copy_name)
        # GitHub's archives put everything in one more folder.
        roots = [folder, *sorted(folder.glob("*"))]
        root = next((root for root in roots if (root / names[0]).is_file()), folder)
        if missing := [name for name in names if not (root / name).is_file()]:
            raise HerdError(f"The copy has no {missing[0]}. Give a copy of {self}.")
        return [root / name for name in names]
