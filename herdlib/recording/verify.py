"""Checking the recordings: against their manifests, and against the real model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from herdlib.errors import HerdError
from herdlib.models import Model, open_model, recordings
from herdlib.models.recordings import Recording, Result
from herdlib.models.withheld import has_withheld_text, withhold
from herdlib.prompts import Request, with_question_text
from herdlib.recording.recipes import RECIPES
from herdlib.sampling import Draw, Reading

# The largest gap allowed in any option's probability, and in the label mass.
TOLERANCE = 0.001
# Another CPU's last bit can tip a rounding to int8. Among x86 machines the largest gap was 1.4e-6,
# but ARM is untried: this is twice the largest with no vector code.
INT8_TOLERANCE = 0.14
# Rounding differs between machines, and one changed token changes the rest of a reply.
SAME_REPLIES = 0.8


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "FAILED", "not verified"]
    subject: str
    detail: str


def check_recordings(live_sample: int = 0, base_url: str | None = None) -> Iterator[Finding]:
    """Check every recording, and repeat `live_sample` readings from each of its sources.

    A server's replies can be repeated only on a server like it, at `base_url`.
    """
    present = [recording.folder.name for recording in recordings.all_recordings()]
    models = {name: recipe.model for name, recipe in RECIPES.items()}
    for name in sorted({*RECIPES, *present}, key=lambda name: (models.get(name, ""), name)):
        recording = Recording(recordings.RECORDINGS / name)
        try:
            results = recording.results
        except HerdError as error:
            yield Finding("FAILED", name, str(error))
            continue
        counts = {"readings": len(results), "replies": len(recording.replies)}
        count = " and ".join(f"{n:,} {kind}" for kind, n in counts.items() if n)
        planned = recording.manifest["design"].get("planned")
        if recording.questions != planned:
            count += f"; so far {recording.questions} of {planned} questions from each source"
        yield Finding("ok", name, f"checksum and prompt fingerprint of {count}")
        if live_sample and recording.replies:
            yield _write_again(recording, live_sample, base_url)
        for source in (
            dict.fromkeys(request.question.source for request in results) if live_sample else ()
        ):
            requests = [
                request
                for request in results
                if request.question.source == source and not has_withheld_text(request)
            ]
            requests.sort(key=lambda request: Draw(0, request.question.item).integer(request.cell))
            yield _repeat(recording, requests[:live_sample], f"{name}, {source}")


def _repeat(recording: Recording, requests: list[Request], subject: str) -> Finding:
    manifest = recording.manifest
    try:
        whole = with_question_text(requests)
        # Straight to the backend: a stored reading would only agree with itself.
        again = dict(_open(manifest["model"], manifest["identity"]["revision"]).backend.read(whole))
    except HerdError as error:
        return Finding("not verified", subject, str(error))
    gap = max(_gap(recording.results[request], again[i]) for i, request in enumerate(requests))
    tolerance = INT8_TOLERANCE if manifest["identity"]["dtype"] == "int8" else TOLERANCE
    detail = f"{len(requests)} readings repeated; largest gap {gap:.6f}, tolerance {tolerance}"
    return Finding("ok" if gap <= tolerance else "FAILED", subject, detail)


def _write_again(recording: Recording, sample: int, base_url: str | None) -> Finding:
    subject, spec = f"{recording.folder.name}, replies", recording.manifest["model"]
    served = spec.startswith("openai:")
    if served and not base_url:
        advice = f"Give --base-url of a llama.cpp server with {spec.partition(':')[2]} in float32."
        return Finding("not verified", subject, f"These are a server's own replies. {advice}")
    # A later turn of a withheld chat answered text that the recording does not hold.
    known = [writing for writing in recording.replies if not has_withheld_text(writing.request)]
    writings = sorted(known, key=lambda writing: writing.draw.integer("verify"))[:sample]
    again = {}
    try:
        if served:
            backend = open_model(spec, base_url, replay=False).backend
            backend.identity  # noqa: B018 (asks the server what it serves)
        else:
            backend = _open(spec, recording.manifest["identity"]["revision"]).backend
        for settings in dict.fromkeys(writing[2:] for writing in writings):
            batch = [writing for writing in writings if writing[2:] == settings]
            requests = with_question_text([writing.request for writing in batch])
            for place, reply in backend.write(requests, [w.draw for w in batch], *settings):
                again[batch[place]] = str(reply)
        again = withhold({}, again)[1]
    except HerdError as error:
        return Finding("not verified", subject, str(error))
    same = sum(again[writing] == recording.replies[writing] for writing in writings)
    detail = f"{same} of {len(writings)} came out the same from the same seeds"
    return Finding("ok" if same >= SAME_REPLIES * len(writings) else "FAILED", subject, detail)


@lru_cache(maxsize=1)  # recordings come model by model, as all the models need over 20 GB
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
