"""Recordings: real models' results that ship with the package and replay without the model."""

import datetime
import gzip
import hashlib
import json
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from functools import cache, cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from herdlib.base.files import write_together
from herdlib.errors import HerdError
from herdlib.models.backend import TooLong
from herdlib.models.options import ModelOptions
from herdlib.prompts import Peer, Request, Verb, wording
from herdlib.questions import OpenQuestion, Question, shipped_questions
from herdlib.questions.selection import with_two_options
from herdlib.questions.shipped import FREE_PORTFOLIO
from herdlib.sampling import Decoding, Draw, Reading

FORMAT_VERSION = 1
RECORDINGS = Path(__file__).parents[1] / "data" / "recordings"
NEXT_MANIFEST = "manifest.next.json"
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
# A request's fields after its question. Most are repeated on every question of a recording.
_design_of = attrgetter(*(field.name for field in fields(Request)[1:]))


class Writing(NamedTuple):
    """All that decides a written reply."""

    request: Request
    draw: Draw
    decoding: Decoding
    max_tokens: int


@dataclass(frozen=True)
class Recording:
    """A folder with manifest.json and readings.jsonl.gz."""

    folder: Path

    @cached_property
    def manifest(self) -> dict[str, Any]:
        try:
            manifest: dict[str, Any] = json.loads(_manifest_in(self.folder).read_bytes())
            version = manifest["format_version"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._fault("has no readable manifest") from error
        if version != FORMAT_VERSION:
            raise self._fault(f"has format {version}, which this herdlib cannot read")
        if missing := MANIFEST_FIELDS - set(manifest):
            raise self._fault(f"has no {min(missing)} in its manifest")
        return manifest

    @property
    def results(self) -> dict[Request, Result]:
        return self._contents[0]

    @property
    def replies(self) -> dict[Writing, str]:
        return self._contents[1]

    @property
    def questions(self) -> int | None:
        """How many questions of each source it has, if it is made in shards. They are the sample
        that `choose_questions` gives for that limit and seed 0."""
        count: int | None = self.manifest["design"].get("questions")
        return count

    def was_made_with(self, spec: str, options: ModelOptions) -> bool:
        identity = self.manifest["identity"]
        return bool(
            self.manifest["model"] == spec
            and options.revision in (None, identity["revision"])
            and (options.dtype, options.template_args)
            == (identity["dtype"], identity["template_args"])
        )

    def may_hold(self, question: Question | OpenQuestion) -> bool:
        """By its source, or by its text if it was loaded under another name."""
        sources = self.manifest["design"]["sources"]
        return question.source in sources or question.digest in self._digests

    def result_of(self, request: Request) -> Result | None:
        return self._results_by_text.get(replay_key(request))

    def reply_to(self, writing: Writing) -> str | None:
        return self._replies_by_text.get(_by_text(writing))

    @cached_property
    def _results_by_text(self) -> dict[tuple[str, Any], Result]:
        return {replay_key(request): result for request, result in self.results.items()}

    @cached_property
    def _replies_by_text(self) -> dict[Writing, str]:
        return {_by_text(writing): reply for writing, reply in self.replies.items()}

    @cached_property
    def _questions(self) -> Mapping[str, Any]:
        return shipped_questions() | {FREE_PORTFOLIO.item: FREE_PORTFOLIO}

    @cached_property
    def _digests(self) -> set[str]:
        sources = self.manifest["design"]["sources"]
        return {q.digest for q in shipped_questions().values() if q.source in sources}

    @cached_property
    def _contents(self) -> tuple[dict[Request, Result], dict[Writing, str]]:
        """Every reading and reply, once the checksum and the fingerprint have been checked."""
        try:
            content = gzip.decompress((self.folder / "readings.jsonl.gz").read_bytes())
        except (OSError, EOFError, zlib.error) as error:
            raise self._fault("has no readable readings.jsonl.gz") from error
        if _checksum(self.manifest, content) != self.manifest["checksum"]:
            raise self._fault("was altered: it does not match its checksum")
        questions = self._questions
        results: dict[Request, Result] = {}
        replies: dict[Writing, str] = {}
        designs: dict[str, Any] = {}
        for row in map(json.loads, content.decode().splitlines()):
            if row["item"] not in questions:
                raise self._fault(f"answers {row['item']}, a question that the package lacks")
            question = questions[row["item"]]
            if row.get("n_options") == 2 < len(question.options):
                [question] = with_two_options([question])
            if row["cell"] not in designs:
                designs[row["cell"]] = _design_of(Request.from_cell(question, row["cell"]))
            request = Request(question, *designs[row["cell"]])
            if "reply" in row:
                draw, decoding = Draw(*row["draw"]), Decoding(**row["decoding"])
                replies[Writing(request, draw, decoding, row["max_tokens"])] = row["reply"]
            elif "too_long" in row:
                results[request] = TooLong(row["too_long"])
            else:
                results[request] = Reading.from_json(row)
        if prompt_fingerprint(results, replies) != self.manifest["prompt_fingerprint"]:
            raise self._fault("was made with other prompts or questions than today's")
        return results, replies

    def _fault(self, problem: str) -> HerdError:
        return HerdError(
            f"The recording {self.folder.name} {problem}. Undo the change or reinstall herdlib; "
            f"to record it anew, run: herdlib record {self.folder.name}"
        )


def all_recordings(folder: Path | None = None) -> list[Recording]:
    return [recording_in(p) for p in sorted((folder or RECORDINGS).glob("*")) if p.is_dir()]


def recording_in(folder: Path) -> Recording:
    """Models share it, so that it is parsed and checked once, until its files change."""
    files = map(Path.stat, sorted(folder.glob("*")))
    return _shared(folder, tuple((file.st_mtime_ns, file.st_size) for file in files))


@cache
def _shared(folder: Path, state_of_files: object) -> Recording:
    return Recording(folder)


def replay_key(request: Request) -> tuple[str, Any]:
    """The same for a stub and for its question, under whatever name it was loaded."""
    return request.question.digest, _design_of(request)


def _by_text(writing: Writing) -> Writing:
    """A chat shows what peers said, so it replays however their words are parsed today."""

    def heard(peers: tuple[Peer, ...]) -> tuple[Peer, ...]:
        return tuple(peer if peer.said is None else replace(peer, choice=None) for peer in peers)

    request = writing.request
    history = tuple(replace(earlier, peers=heard(earlier.peers)) for earlier in request.history)
    return writing._replace(request=replace(request, peers=heard(request.peers), history=history))


def prompt_fingerprint(requests: Iterable[Request], writings: Iterable[Writing]) -> str:
    """A hash of the prompts, with placeholders for question text so that stubs will do."""
    asked: list[tuple[Request, Verb]] = [(request, "read") for request in requests]
    asked += [(writing.request, "write") for writing in writings]

    @cache
    def blanked(question: Question | OpenQuestion) -> tuple[Question | OpenQuestion, Any]:
        if isinstance(question, OpenQuestion):
            return replace(question, text="<question>"), question.answers
        options = tuple(f"<option {number}>" for number in range(len(question.options)))
        return Question("", "<question>", options), question.gold

    @cache
    def prompt(blank: Question | OpenQuestion, design: Any, verb: Verb) -> str | list[Any]:
        return wording(Request(blank, *design), verb)

    prints = []
    for request, verb in asked:
        question = request.question
        blank, gold = blanked(question)
        facts = [question.digest, gold, question.domain, prompt(blank, _design_of(request), verb)]
        prints.append(json.dumps(facts))
    return hashlib.sha256("\n".join(sorted(prints)).encode()).hexdigest()


def write_recording(
    folder: Path,
    results: Mapping[Request, Result],
    replies: Mapping[Writing, str],
    **description: Any,
) -> None:
    """Save results under a manifest. `description` gives model, identity, design and command."""
    rows = []
    for request, result in results.items():
        body = result.to_json() if isinstance(result, Reading) else {"too_long": result.reason}
        rows.append(json.dumps({"item": request.question.item, "cell": request.cell, **body}))
    for (request, draw, decoding, max_tokens), reply in replies.items():
        body = {"draw": draw, "decoding": asdict(decoding), "max_tokens": max_tokens}
        place = {"item": request.question.item, "cell": request.cell}
        rows.append(json.dumps({**place, **body, "reply": reply}))
    content = "".join(f"{row}\n" for row in sorted(rows)).encode()
    manifest = {
        "format_version": FORMAT_VERSION,
        **description,
        "readings": len(results),
        **({"replies": len(replies)} if replies else {}),
        "date": datetime.date.today().isoformat(),
        "prompt_fingerprint": prompt_fingerprint(results, replies),
    }
    manifest["checksum"] = _checksum(manifest, content)
    # Two files cannot be replaced in one step. So the new manifest waits beside the old one, and
    # whichever of them matches the readings counts.
    if _manifest_in(folder).name == NEXT_MANIFEST:
        (folder / NEXT_MANIFEST).replace(folder / "manifest.json")
    write_together(
        {
            folder / NEXT_MANIFEST: json.dumps(manifest, indent=2) + "\n",
            folder / "readings.jsonl.gz": gzip.compress(content, mtime=0),
        }
    )
    (folder / NEXT_MANIFEST).replace(folder / "manifest.json")


def _manifest_in(folder: Path) -> Path:
    """manifest.json, unless a write was stopped just after it had replaced the readings."""
    with suppress(OSError, ValueError, KeyError, EOFError, zlib.error):
        waiting = json.loads((folder / NEXT_MANIFEST).read_bytes())
        content = gzip.decompress((folder / "readings.jsonl.gz").read_bytes())
        if _checksum(waiting, content) == waiting["checksum"]:
            return folder / NEXT_MANIFEST
    return folder / "manifest.json"


def _checksum(manifest: Mapping[str, Any], content: bytes) -> str:
    """Covers the manifest too, so that readings cannot pass for another model's."""
    described = {name: value for name, value in manifest.items() if name != "checksum"}
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode() + content).hexdigest()
