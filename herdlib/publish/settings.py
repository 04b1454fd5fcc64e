"""From a parameters file and command-line flags to each notebook's checked parameters."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from herdlib.base.checking import unknown
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.publish.chapters import Book, Chapter
from herdlib.tables import decode

LARGEST_FILE_BYTES = 100_000


def read_parameters_file(path: Path, book: Book) -> dict[str, Any]:
    """YAML or JSON. A key is a parameter for every notebook that has it, or a notebook's name."""
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise HerdError(
                f"{path} is over {LARGEST_FILE_BYTES:,} bytes. Is it the parameters file?"
            )
        text = decode(str(path), path.read_bytes())
        values = yaml.load(text.expandtabs(4), _NoRepeats) or {}
    except (OSError, ValueError, yaml.YAMLError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {getattr(error, 'problem', '')}" if mark else error
        raise HerdError(
            f"Cannot read {path} as YAML or JSON ({cause}). Mend it and try again."
        ) from error
    if not isinstance(values, dict):
        raise HerdError(f"{path} must hold lines such as `seed: 1`.")
    parameters = dict.fromkeys(name for c in book.chapters.values() for name in c.parameters)
    known = [*book.chapters, *parameters]
    for name, value in values.items():
        if name not in known:
            raise unknown(f"notebook or parameter in {path.name} called", str(name), known)
        if name not in parameters and not isinstance(value, dict):
            raise HerdError(f"In {path}, list the parameters of {name} indented beneath it.")
    return values


def settings_for(
    chapters: Sequence[Chapter],
    from_file: Mapping[str, Any],
    flags: Mapping[str, Any],
    pairs: Mapping[str, Any],
) -> dict[str, dict[str, Any]]:
    """Each chapter's overrides, of the parameters that it has.

    Flags win over the file, and -p pairs over both.
    """
    known = dict.fromkeys(name for chapter in chapters for name in chapter.parameters)
    for name in pairs:
        if name not in known:
            raise unknown("parameter", name, known)
    for name in flags:
        for chapter in () if name in known else chapters:
            notice(f"{chapter.name} uses no model or questions, so {name} has no effect on it.")
    settings = {}
    for chapter in chapters:
        shared = {name: value for name, value in from_file.items() if name in chapter.parameters}
        # `models` names a notebook and its parameter. Only a section is a mapping.
        is_section = isinstance(from_file.get(chapter.name), dict)
        layers = [
            {
                name: value
                for name, value in shared.items()
                if name != chapter.name or not is_section
            },
            from_file[chapter.name] if is_section else {},
            {name: value for name, value in flags.items() if name in chapter.parameters},
            {name: value for name, value in pairs.items() if name in chapter.parameters},
        ]
        values: dict[str, Any] = {}
        for layer in map(chapter.checked, layers):
            if "model_options" in layer:
                layer["model_options"] = values.get("model_options", {}) | layer["model_options"]
            values |= layer
        if values.get("model"):
            # Naming a model asks for a run of that model, and a small one unless told otherwise.
            values.setdefault("size", "quick")
            values.setdefault("replay", values["size"] == "recorded")
            values = chapter.with_recorded_settings(values)
        settings[chapter.name] = {
            name: values[name] for name in chapter.parameters if name in values
        }
    return settings


class _NoRepeats(yaml.SafeLoader):
    """PyYAML would keep the last of two values for one key, without a word."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value} is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)
