"""Recordings: real models' readings that ship with the package and replay without the model."""

import datetime
import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from herdlib.errors import HerdError
from herdlib.models.backend import TooLong
from herdlib.prompts import Request, render
from herdlib.questions import Question, shipped_questions
from herdlib.sampling import Reading

FORMAT_VERSION = 1
RECORDINGS = Path(__file__).parents[1] / "data" / "recordings"
MANIFEST_FIELDS = {
    "model",
    "identity",
    "prompt_fingerprint",
    "design",
    "checksum",
    "date",
    "command",
}

Result = Reading | TooLong


@dataclass(frozen=True)
class Recording:
    """A folder with manifest.json and readings.jsonl.gz."""

    folder: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads((self.folder / "manifest.json").read_bytes())
            version = manifest["format_version"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._fault("has no readable manifest") from error
        if version != FORMAT_VERSION:
            raise self._fault(f"has format {version}, which this herdlib cannot read")
        if missing := MANIFEST_FIELDS - set(manifest):
            raise self._fault(f"has no {min(missing)} in its manifest")
        return manifest

    @cached_property
    def results(self) -> dict[Request, Result]:
        """Every reading, once the checksum and the prompt fingerprint have been checked."""
        try:
            content = gzip.decompress((self.folder / "readings.jsonl.gz").read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise self._fault("has no readable readings.jsonl.gz") from error
        if _checksum(self.manifest, content) != self.manifest["checksum"]:
            raise self._fault("was altered: it does not match its checksum")
        questions = shipped_questions()
        results: dict[Request, Result] = {}
        for row in map(json.loads, content.splitlines()):
            if row["item"] not in questions:
                raise self._fault(f"answers {row['item']}, a question that the package lacks")
            request = Request.from_cell(questions[row["item"]], row["cell"])
            results[request] = (
                TooLong(row["too_long"]) if "too_long" in row else Reading.from_json(row)
            )
        if prompt_fingerprint(results) != self.manifest["prompt_fingerprint"]:
            raise self._fault("was made with other prompts or questions than today's")
        return results

    def _fault(self, problem: str) -> HerdError:
        return HerdError(
            f"The recording {self.folder.name} {problem}. Undo the change or reinstall herdlib; "
            f"to record it anew, run: python -m herdlib.experiments.record {self.folder.name}"
        )


def all_recordings(folder: Path | None = None) -> list[Recording]:
    return [Recording(path) for path in sorted((folder or RECORDINGS).glob("*")) if path.is_dir()]


def replay_key(request: Request) -> tuple[str, str]:
    """The same for a stub and for its question, under whatever name it was loaded."""
    return request.question.digest, request.cell


def prompt_fingerprint(requests: Iterable[Request]) -> str:
    """A hash of the prompts, with placeholders for question text so that stubs will do."""
    prints = []
    for request in requests:
        question = request.question
        options = tuple(f"<option {number}>" for number in range(len(question.options)))
        blank = replace(request, question=Question("", "<question>", options))
        prints.append(json.dumps([question.digest, question.gold, question.domain, render(blank)]))
    return hashlib.sha256("\n".join(sorted(prints)).encode()).hexdigest()


def write_recording(folder: Path, results: Mapping[Request, Result], **description: Any) -> None:
    """Save results under a manifest. `description` gives model, identity, design and command."""
    rows = []
    for request, result in results.items():
        body = result.to_json() if isinstance(result, Reading) else {"too_long": result.reason}
        rows.append(json.dumps({"item": request.question.item, "cell": request.cell, **body}))
    content = "".join(f"{row}\n" for row in sorted(rows)).encode()
    manifest = {
        "format_version": FORMAT_VERSION,
        **description,
        "readings": len(rows),
        "date": datetime.date.today().isoformat(),
        "prompt_fingerprint": prompt_fingerprint(results),
    }
    manifest["checksum"] = _checksum(manifest, content)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "readings.jsonl.gz").write_bytes(gzip.compress(content, mtime=0))
    (folder / "manifest.json").write_bytes(json.dumps(manifest, indent=2).encode() + b"\n")


def _checksum(manifest: Mapping[str, Any], content: bytes) -> str:
    """Covers the manifest too, so that readings cannot pass for another model's."""
    described = {name: value for name, value in manifest.items() if name != "checksum"}
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode() + content).hexdigest()
