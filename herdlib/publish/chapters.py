"""The book's notebooks and their typed parameters."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from herdlib.base.checking import checked_fields
from herdlib.base.files import write_together
from herdlib.errors import HerdError
from herdlib.origin import short_name

INSTALLED = Path(__file__).parents[2] / "herdlib_book"


class Typed(str):
    """A value as it was typed on the command line, which its parameter's type will interpret."""


@dataclass(frozen=True)
class Parameter:
    annotation: Any
    default: Any
    meaning: str

    def interpret(self, value: Any) -> Any:
        """Typed 007 stays text where text is wanted; [1, 2] and false become what they mean."""
        schema = TypeAdapter(self.annotation).json_schema()
        kinds = {option.get("type") for option in schema.get("anyOf", [schema])}
        if isinstance(value, Typed):
            text = str(value)
            if "null" in kinds and text.lower() in ("null", "none"):
                return None
            if "string" in kinds:
                return text
            if "array" in kinds and not text.lstrip().startswith("["):
                return [text] if Path(text).exists() else [part.strip() for part in text.split(",")]
            # This loader leaves scalars as text, for pydantic to read by the parameter's type.
            loader = yaml.BaseLoader if "array" in kinds else yaml.SafeLoader
            try:
                return yaml.load(text, loader) if kinds & {"array", "object"} else text
            except yaml.YAMLError:
                return text
        if isinstance(value, bool) and "boolean" not in kinds:
            return str(value)  # refused by the check, where True would pass for 1
        return [value] if "array" in kinds and isinstance(value, str | int | float) else value


def tags_of(cell: Any) -> list[str]:
    return list(cell.metadata.get("tags", []))


def parameters_in(source: str, where: str = "") -> dict[str, Parameter]:
    """From the lines of a parameters cell, such as `seed: Seed = 0  # what it means`."""
    found, lines = {}, source.splitlines()
    names = vars(import_module("herdlib.publish.parameters"))
    try:
        for node in ast.parse(source).body:
            if not (isinstance(node, ast.AnnAssign) and node.value):
                raise ValueError(f"line {node.lineno} has no type")
            comment = re.search(r"  # (.*)$", lines[(node.end_lineno or node.lineno) - 1])
            found[ast.unparse(node.target)] = Parameter(
                eval(ast.unparse(node.annotation), names),
                ast.literal_eval(node.value),
                comment[1] if comment else "",
            )
    except (SyntaxError, NameError, ValueError) as error:
        raise HerdError(
            f"Cannot read the parameters cell{where}: {error}. Write each line as "
            "`name: Type = value`, with a plain value and a type from herdlib.publish.parameters."
        ) from error
    return found


def checked(known: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """The given values, each as its parameter's type. Anything else is an error."""
    fields: Any = {name: (p.annotation, p.default) for name, p in known.items()}
    config = ConfigDict(allow_inf_nan=False, protected_namespaces=())
    values = {name: known[name].interpret(v) if name in known else v for name, v in given.items()}
    kind = create_model("Parameters", __config__=config, **fields)
    return dict(checked_fields(kind, values, "parameter").model_dump(include=set(given)))


class _Metadata(BaseModel):
    also: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Chapter:
    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    @cached_property
    def title(self) -> str:
        return str(self.read().cells[0].source.splitlines()[0].lstrip("# "))

    def read(self) -> Any:
        import nbformat  # it is slow to import, and a chapter's own kernel seldom needs it

        try:
            return nbformat.read(self.path, as_version=4)
        except (OSError, ValueError) as error:
            raise HerdError(
                f"Cannot read the notebook {self.path}. Restore it or save it again."
            ) from error

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        cells = (cell for cell in self.read().cells if "parameters" in tags_of(cell))
        return parameters_in("\n".join(cell.source for cell in cells), f" of {self.path}")

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: parameter.default for name, parameter in self.parameters.items()}

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return checked(self.parameters, given)

    @cached_property
    def also(self) -> dict[str, dict[str, Any]]:
        """The parameters of its other recorded runs, by a name for each. The notebook's metadata
        lists them, as in `"herd": {"also": [{"model": "hf:google/flan-t5-base"}]}`."""
        runs: dict[str, dict[str, Any]] = {}
        try:
            listed = checked_fields(_Metadata, self.read().metadata.get("herd", {}), "entry").also
            entries = list(map(self.checked, listed))
        except HerdError as error:
            raise HerdError(f'Mend "also" in the metadata of {self.path}. {error}') from None
        for values in entries:
            model = str((self.defaults | values).get("model", "run")).rpartition("/")[2]
            name = re.sub(r"[^\w.]+", "-", short_name(model)).strip(".")
            runs[f"{name}-{len(runs) + 1}" if name in runs else name] = values
        return runs

    def with_recorded_settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """At the recorded size, a model in `also` brings the settings that it was recorded with."""
        model, size = given.get("model"), (self.defaults | dict(given)).get("size")
        if size != "recorded" or model in (None, self.defaults.get("model")):
            return dict(given)
        own = (values for values in self.also.values() if values.get("model") == model)
        return next(own, {}) | dict(given)


@dataclass(frozen=True)
class Book:
    root: Path

    @classmethod
    def find(cls) -> "Book":
        """The book in or above the current folder, or else the one that came with herdlib."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "_toc.yml").is_file() and (folder / "notebooks").is_dir():
                return cls(folder)
        return cls.original()

    @classmethod
    def original(cls) -> "Book":
        """The checkout that herdlib runs from, or else the copy that was installed beside it."""
        for folder in (INSTALLED.parent, INSTALLED):
            if (folder / "_toc.yml").is_file():
                return cls(folder)
        raise HerdError("Cannot find the book's notebooks. Install herdlib again.")

    @property
    def build_folder(self) -> Path:
        return (Path.cwd() if self.root == INSTALLED else self.root) / "_build"

    @property
    def repository_url(self) -> str:
        settings = self._read_yaml("_config.yml") or {}
        return str((settings.get("repository") or {}).get("url") or "").rstrip("/")

    def copy_to(self, folder: Path) -> None:
        """The sources, and nothing at all if that would replace a file that differs."""
        patterns = ["_config.yml", "_toc.yml", "notebooks/*.ipynb", "book/**/*.*"]
        files = {
            folder / path.relative_to(self.root): path.read_bytes()
            for pattern in patterns
            for path in sorted(self.root.glob(pattern))
            if path.is_file()
        }
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise HerdError(
                    f"{path} is already there, and differs. Nothing was copied. Name a new folder."
                )
        write_together({path: data for path, data in files.items() if not path.exists()})

    def _read_yaml(self, name: str) -> Any:
        try:
            return yaml.safe_load((self.root / name).read_bytes())
        except yaml.YAMLError as error:
            cause = " ".join(str(error).split())
            raise HerdError(f"Cannot read {name}. Mend it: {cause}") from error

    @cached_property
    def chapters(self) -> dict[str, Chapter]:
        """The notebooks, in the order of _toc.yml."""
        pages = [Path(page) for page in _pages(self._read_yaml("_toc.yml"))]
        paths = [
            self.root / page.with_suffix(".ipynb") for page in pages if page.parts[0] == "notebooks"
        ]
        return {path.stem: Chapter(path) for path in paths}


def _pages(entry: Any) -> Iterator[str]:
    if isinstance(entry, dict):
        yield from (entry[key] for key in ("root", "file") if key in entry)
    if isinstance(entry, dict | list):
        for child in entry.values() if isinstance(entry, dict) else entry:
            yield from _pages(child)
