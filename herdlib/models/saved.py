"""A user's own recording: what one model gave in a run, for a colleague to replay with no key."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from herdlib.errors import HerdError
from herdlib.models.backend import NothingLive
from herdlib.models.budget import Budget
from herdlib.models.model import Model
from herdlib.models.options import ModelOptions
from herdlib.models.recordings import Recording, Result, Writing, write_recording
from herdlib.models.withheld import withhold, without_evidence_text
from herdlib.prompts import Request
from herdlib.questions import OpenQuestion, Question

# Those that decide a model's name and cost. None can hold a key or an address.
KEPT_OPTIONS = {"dtype", "samples"}


def save_recording(model: Model, folder: str | os.PathLike[str]) -> Path:
    """Save every reading and reply that `model` has given since it was opened, as a new folder.

    `open_model("recording:FOLDER")` replays them. Questions are kept only as hashes.
    """
    path = Path(folder).expanduser()
    if model.synthetic:
        raise HerdError(f"A synthetic agent needs no recording. Send its name, {model.spec}.")
    if not (model.served or model.written):
        raise HerdError(f"{model.name} has given no result yet. Save it after the run.")
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise HerdError(f"{path} already exists. Name a new folder for the recording.")

    results = {r: found for r, found in model.served.items() if not r.question.private}
    replies = {w: text for w, text in model.written.items() if not w.request.question.private}
    hidden_results, hidden_replies = withhold(
        {r: found for r, found in model.served.items() if r not in results},
        {w: text for w, text in model.written.items() if w not in replies},
    )
    results = {_stubbed(r): found for r, found in (results | hidden_results).items()}
    replies = {
        w._replace(request=_stubbed(w.request)): text
        for w, text in (replies | hidden_replies).items()
    }
    asked = [request.question for request in [*results, *(w.request for w in replies)]]
    described = model.describe()
    # A server's address and its extra request fields are the sender's own business.
    identity = {
        k: v for k, v in described["identity"].items() if k not in ("base_url", "extra_body")
    }
    try:
        write_recording(
            path,
            results,
            replies,
            model=model.spec,
            identity=identity,
            options=model.options.model_dump(include=KEPT_OPTIONS),
            only_writes=model.only_writes,
            design={"stubs": {q.digest: [len(q.options), q.task] for q in asked}},
            command="herdlib.save_recording",
        )
    except OSError as error:
        raise HerdError(f"Cannot write {path}: {error.strerror}. Name another folder.") from error
    return path


def replaying(folder: str) -> Model:
    """The model of a saved recording. It can be asked nothing else."""
    path = Path(folder).expanduser()
    recording: Recording = SavedRecording(path)
    manifest = recording.manifest
    if "stubs" not in manifest["design"]:  # made by a recipe, on questions that the package has
        recording = Recording(path)
    recording.results  # noqa: B018 (checks the manifest's checksum before it is trusted)
    backend = NothingLive(folder, manifest.get("only_writes", False))
    options = ModelOptions(**manifest.get("options", {}))
    return Model(manifest["model"], backend, options, Budget(), [recording])


@dataclass(frozen=True, repr=False)
class SavedRecording(Recording):
    """It finds a question by its text and options, whatever its file is called."""

    def __repr__(self) -> str:
        return f"SavedRecording({self.manifest['checksum']})"

    def may_hold(self, question: Question | OpenQuestion) -> bool:
        return question.digest in self.manifest["design"]["stubs"]

    def result_of(self, request: Request) -> Result | None:
        return super().result_of(without_evidence_text(request))

    def reply_to(self, writing: Writing) -> str | None:
        return self.replies.get(writing._replace(request=_stubbed(writing.request)))

    @cached_property
    def _questions(self) -> dict[str, Any]:
        stubs = (_stub(digest, *kind) for digest, kind in self.manifest["design"]["stubs"].items())
        return {stub.item: stub for stub in stubs}

    def _fault(self, problem: str) -> HerdError:
        return HerdError(
            f"The recording {self.folder} {problem}. Check that this is the folder with "
            "manifest.json, or ask its sender for a new copy and their version of herdlib."
        )


def _stub(digest: str, n_options: int, task: Any) -> Question | OpenQuestion:
    if n_options:
        return Question(digest, "", ("",) * n_options, stub_digest=digest)
    return OpenQuestion(digest, "", (), task=task, stub_digest=digest)


def _stubbed(request: Request) -> Request:
    question = request.question
    stub = _stub(question.digest, len(question.options), question.task)
    return replace(without_evidence_text(request), question=stub)
