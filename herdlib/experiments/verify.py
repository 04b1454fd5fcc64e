"""Checking the recordings: against their manifests, and against the real model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from herdlib.errors import HerdError
from herdlib.experiments.record import RECIPES
from herdlib.models import Model, open_model, recordings
from herdlib.models.recordings import Recording, Result
from herdlib.prompts import Request
from herdlib.questions import with_text
from herdlib.sampling import Draw, Reading

# The largest gap allowed in any option's probability, and in the label mass.
TOLERANCE = 0.001


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "FAILED", "not verified"]
    subject: str
    detail: str


def check_recordings(live_sample: int = 0) -> Iterator[Finding]:
    """Check every recording, and repeat `live_sample` readings from each of its sources."""
    present = [recording.folder.name for recording in recordings.all_recordings()]
    for name in sorted({*RECIPES, *present}):
        recording = Recording(recordings.RECORDINGS / name)
        try:
            results = recording.results
        except HerdError as error:
            yield Finding("FAILED", name, str(error))
            continue
        yield Finding("ok", name, f"checksum and prompt fingerprint of {len(results):,} readings")
        for source in (
            dict.fromkeys(request.question.source for request in results) if live_sample else ()
        ):
            requests = [request for request in results if request.question.source == source]
            requests.sort(key=lambda request: Draw(0, request.question.item).integer(request.cell))
            yield _repeat(recording, requests[:live_sample], f"{name}, {source}")


def _repeat(recording: Recording, requests: list[Request], subject: str) -> Finding:
    manifest = recording.manifest
    try:
        questions = with_text([request.question for request in requests])
        whole = [replace(r, question=q) for r, q in zip(requests, questions, strict=True)]
        # Straight to the backend: a stored reading would only agree with itself.
        again = dict(_open(manifest["model"], manifest["identity"]["revision"]).backend.read(whole))
    except HerdError as error:
        return Finding("not verified", subject, str(error))
    gap = max(_gap(recording.results[request], again[i]) for i, request in enumerate(requests))
    detail = f"{len(requests)} readings repeated; largest gap {gap:.6f}, tolerance {TOLERANCE}"
    return Finding("ok" if gap <= TOLERANCE else "FAILED", subject, detail)


@cache
def _open(spec: str, revision: str) -> Model:
    return open_model(spec, replay=False, revision=revision)


def _gap(recorded: Result, repeated: Result) -> float:
    if isinstance(recorded, Reading) and isinstance(repeated, Reading):
        before, after = recorded.probabilities(), repeated.probabilities()
        if before is not None and after is not None:
            return max(
                float(abs(before - after).max()), abs(recorded.label_mass - repeated.label_mass)
            )
    return 0.0 if recorded == repeated else 1.0
