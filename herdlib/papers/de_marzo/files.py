"""De Marzo et al.'s two repositories as three tables: counts, sweeps, and their own fits."""

import io
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.papers.de_marzo.names import LETTER_MODELS, OPINION_MODELS
from herdlib.questions.downloads import Remote, data_folder, downloaded

FOLDER = "majority_force"
LETTER_TRIES = 200
USUAL = {"pair": "", "peers": 50, "temperature": 0.2}

_LETTERS = r"/transition_prob_(?P<peers>\d+)_(?P<temperature>[\d.]+)_(?P<model>[^/]+)\.txt"
_CHECKS = r"data/results_robustness/(?P<model>[^/]+)/vary_"
_SETTINGS = r"/(?P<pair>[^/]+)_vs_[^/]+/T(?P<temperature>[\d.]+)_N(?P<peers>\d+)_pv0\.txt"
CURVES = [
    ("letters", "main", r"transition_prob_various_models_kz/50_kz" + _LETTERS),
    ("letters", "peers", r"transition_prob_various_models_kz/various_N_[^/]+" + _LETTERS),
    ("letters", "temperature", r"data_SI/[^/]+/different_T" + _LETTERS),
    (
        "opinions",
        "main",
        r"data/(?P<model>[^/]+)/results_batched_vllm/N=50/"
        r"transition_prob_50_(?:0\.2|opinions)_(?P<pair>[^/]+)\.txt",
    ),
    ("opinions", "peers", _CHECKS + "system_size" + _SETTINGS),
    ("opinions", "temperature", _CHECKS + "temperature" + _SETTINGS),
]
# One pair was swept again with more stubborn agents. It counts once.
SWEEP = (
    r"data/(?P<model>[^/]+)/results_hysteresis_[a-z]+/N=50/"
    r"hysteresis_(?P<pair>[^/]+)_vs_[^/]+(?<!_Ns150)\.txt"
)
THEIR_FITS = "data/analysis_results_v2/all_fits_combined.csv"


@dataclass(frozen=True)
class Repository:
    name: str
    commit: str

    def __str__(self) -> str:
        return f"github.com/giordano-demarzo/{self.name} at {self.commit}"

    def texts(self, folder: Path | None) -> dict[str, bytes]:
        """Its text files by path, from an archive in `folder` or HERDLIB_DATA, or downloaded."""
        archive = self._archive(folder)
        try:
            with tarfile.open(archive) as members:
                return {
                    # GitHub puts everything in a folder named after the commit.
                    member.name.removeprefix(f"{self.name}-{self.commit}/"): file.read()
                    for member in members
                    if member.name.endswith((".txt", ".csv"))
                    and (file := members.extractfile(member))
                }
        except (tarfile.TarError, EOFError, OSError):
            raise HerdError(
                f"{archive} is not a whole tar archive. Delete it, and fetch it again."
            ) from None

    def _archive(self, folder: Path | None) -> Path:
        names = (f"{self.name}-{self.commit[:7]}*.tar.*", self.commit)
        if data := folder or data_folder():
            for pattern in (depth + name for depth in ("", "*/") for name in names):
                if copies := sorted(data.glob(pattern)):
                    return copies[0]
        if folder:
            raise HerdError(f"{folder} has no {names[0]}. Put an archive of {self} there.")
        remote = Remote("github archives", f"giordano-demarzo/{self.name}/tar.gz", (self.commit,))
        return downloaded(self.name, remote, FOLDER)[0]


REPOSITORIES = (
    Repository("LLMs-Opinion-Dynamics", "889567cc50ca708e976bbf8a3ca5c010743f40c3"),
    Repository("Opinion-Dynamics-with-AI-Agents", "6d72c57769ed8b147b45d5a2d8400f80b5d70852"),
)


@dataclass(frozen=True)
class Records:
    """`counts` has a row for each split of a curve, and `sweeps` for each step of a sweep."""

    counts: pd.DataFrame
    sweeps: pd.DataFrame
    their_fits: pd.DataFrame


def read_records(folder: Path | None = None) -> Records:
    texts = {path: text for source in REPOSITORIES for path, text in source.texts(folder).items()}
    tables: dict[str, list[pd.DataFrame]] = {"counts": [], "sweeps": [], "their_fits": []}
    for path in sorted(texts):
        try:
            for name, table in _tables(path, texts[path].decode("utf-8")):
                tables[name].append(table)
        except (ValueError, KeyError, IndexError, StopIteration):
            raise _not_as_pinned(f"{path} is not laid out as") from None
    studies = {study for table in tables["counts"] for study in table["study"]}
    if len(studies) < len(REPOSITORIES) or not all(tables.values()):
        raise _not_as_pinned("The archives lack files that are")
    return Records(**{name: pd.concat(parts, ignore_index=True) for name, parts in tables.items()})


def _not_as_pinned(fault: str) -> HerdError:
    sources = " and ".join(map(str, REPOSITORIES))
    return HerdError(f"{fault} in {sources}. Delete the archives, and fetch them again.")


def _tables(path: str, text: str) -> Iterator[tuple[str, pd.DataFrame]]:
    for study, experiment, pattern in CURVES:
        if found := re.fullmatch(pattern, path):
            keys = {**USUAL, "experiment": experiment, **_keys(found)}
            yield "counts", _counts(text).assign(study=study, **keys)
    if found := re.fullmatch(SWEEP, path):
        names = {
            "stubborn_count": "stubborn",
            "magnetization_forward": "up",
            "magnetization_backward": "down",
        }
        steps = pd.read_csv(io.StringIO(text), comment="#")[list(names)].astype(float)
        yield "sweeps", steps.rename(columns=names).assign(**_keys(found))
    if path == THEIR_FITS:
        fits = pd.read_csv(io.StringIO(text))
        models = [OPINION_MODELS[name] for name in fits["Model"]]
        columns = {"model": models, "pair": fits["Opinion_A"], "their_force": fits["beta"]}
        yield "their_fits", pd.DataFrame(columns)


def _keys(found: re.Match[str]) -> dict[str, Any]:
    names = {**LETTER_MODELS, **OPINION_MODELS}
    readers: dict[str, Any] = {
        "model": lambda text: next(names[start] for start in names if text.startswith(start)),
        "pair": lambda text: text.replace("_", " "),
        "peers": int,
        "temperature": float,
    }
    return {key: readers[key](text) for key, text in found.groupdict().items()}


def _counts(text: str) -> pd.DataFrame:
    """A line is m and a share, or m and two counts first. A reply that names neither is no vote."""
    lines = pd.read_csv(io.StringIO(text), header=0 if text.startswith("m0") else None)
    values = lines.to_numpy(float)
    if values.shape[1] == 2:
        return pd.DataFrame({"m": values[:, 0], "share": values[:, 1], "tries": LETTER_TRIES})
    values = values[values[:, 1] + values[:, 2] > 0]
    tries = values[:, 1] + values[:, 2]
    return pd.DataFrame({"m": values[:, 0], "share": values[:, 1] / tries, "tries": tries})
