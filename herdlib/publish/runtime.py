"""The Python that runs exercises in a reader's browser: Pyodide and NumPy, carried by the site."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from herdlib import exercises
from herdlib.base.files import write_atomically, write_together
from herdlib.base.folders import cache_folder
from herdlib.base.progress import notice
from herdlib.errors import HerdError

IN_SITE = "_static/python"
BROWSER = Path(__file__).with_name("browser")
PATIENCE = 300  # seconds for a download
FROM_PYODIDE = [
    "package.json",  # names its licence and its source
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
]


@dataclass(frozen=True)
class Package:
    """A file that `client` writes into the current folder, from the registry that the user set."""

    file: str
    sha256: str
    client: str
    arguments: str

    @property
    def path(self) -> Path:
        return cache_folder() / "browser" / self.file

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256

    def fetch(self) -> None:
        program = [sys.executable, "-m", "pip"] if self.client == "pip" else [_found(self.client)]
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                subprocess.run(
                    [*program, *self.arguments.split()],
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,  # it may print a registry's address, with its password
                    timeout=PATIENCE,
                    check=True,
                )
            except (OSError, subprocess.SubprocessError):
                raise HerdError(
                    f"This command failed: {self.client} {self.arguments}. Build again when online."
                ) from None
            if not self.is_at(fetched := Path(folder, self.file)):
                raise HerdError(
                    f"{self.file} does not have its pinned hash. Check {self.client}'s registry."
                )
            write_atomically(self.path, fetched.read_bytes())


def _found(client: str) -> str:
    if not (program := shutil.which(client)):
        raise HerdError(f"{client} is not installed. It comes with Node.js.")
    return program


# The two go together: a wheel works only on the Pyodide of its platform tag.
PYODIDE = Package(
    "pyodide-314.0.8.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    "npm",
    "pack pyodide@314.0.8 --ignore-scripts --fetch-retries=0 --fetch-timeout=30000",
)
NUMPY = Package(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pip",
    "download numpy==2.6.0 --no-deps --only-binary=:all: --python-version=3.14 "
    "--platform=pyemscripten_2026_0_wasm32 --retries=0 --timeout=30",
)


def is_ready(*, fetch: bool) -> bool:
    """Whether both packages are in the cache. A site can be built without them."""
    for package in (PYODIDE, NUMPY):
        if package.is_at(package.path):
            continue
        if not fetch:
            return False
        notice(f"Fetching {package.file}, once, to run the exercises in a browser")
        try:
            package.fetch()
        except HerdError as error:
            notice(f"The pages will show the exercises as text, with no Run button. {error}")
            return False
    return True


def copy_into(site: Path) -> None:
    files = {path.name: path.read_bytes() for path in [NUMPY.path, *BROWSER.glob("*.js")]}
    for module in (Path(exercises.__file__), BROWSER / "running.py"):
        files[f"{module.name}.txt"] = module.read_bytes()
    with tarfile.open(PYODIDE.path) as archive:
        for member in archive:
            name = member.name.removeprefix("package/")
            if name in FROM_PYODIDE and (content := archive.extractfile(member)):
                files[name] = content.read()
    write_together({site / IN_SITE / name: content for name, content in files.items()})
