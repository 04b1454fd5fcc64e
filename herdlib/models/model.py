"""A model as experiments see it: recordings first, then the store, then the live backend."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from herdlib.base.context import current, within
from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.models.backend import Backend, NothingLive, Results, TooLong
from herdlib.models.budget import Budget
from herdlib.models.fetching import fetch
from herdlib.models.function import FunctionModel
from herdlib.models.options import ModelOptions
from herdlib.models.plan import Cost, DryRun, Plan, ScratchStore, result_key
from herdlib.models.recordings import Recording, Result, Writing
from herdlib.models.runs import Replies, one_run
from herdlib.models.synthetic import SyntheticAgent
from herdlib.models.withheld import has_withheld_text
from herdlib.parsing import without_thoughts
from herdlib.prompts import Peer, Request, Verb, one_line, with_question_text
from herdlib.questions.shipped import shipped_from
from herdlib.sampling import RAW, Decoding, Draw, Reading

READINGS_BEFORE_JUDGING_MASS = 10


class Model:
    """Reads and writes, and computes nothing twice."""

    def __init__(
        self,
        spec: str,
        backend: Backend,
        options: ModelOptions,
        budget: Budget,
        recordings: Sequence[Recording] = (),
    ) -> None:
        self.spec, self.backend, self.options = spec, backend, options
        self.budget, self.recordings = budget, recordings
        self.served: dict[Request, Result] = {}
        self.written: dict[Writing, str] = {}
        self._replies: Replies = getattr(backend, "replies", None) or Replies()
        self._asked_backend = False
        self._mass_total, self._mass_count = 0.0, 0
        run = current()
        self._dry_run = None if run.plan is None else DryRun(backend, run.plan, options.samples)
        if run.results:
            run.models.append(self)

    def dry_run(self, plan: Plan) -> "Model":
        """A copy that calls nothing, and notes in `plan` what this one would be asked."""
        with within(plan=plan, results=None):
            return Model(self.spec, self.backend, self.options, self.budget, self.recordings)

    @property
    def synthetic(self) -> bool:
        return isinstance(self.backend, SyntheticAgent)

    @property
    def went_live(self) -> bool:
        """Whether some result came from a real model or the store, and not from a recording."""
        return self._asked_backend and not self.synthetic

    @property
    def vouched(self) -> bool:
        """Whether the results of its finished runs may be used again in a later process."""
        return self._replies.vouched

    @property
    def only_writes(self) -> bool:
        """It has no probabilities to read, and samples by its own settings."""
        return getattr(self.backend, "only_writes", False)

    def by_readings(self) -> "Model":
        """Itself. From now on `run` counts a function's replies, so any temperature applies."""
        if isinstance(self.backend, FunctionModel):
            self.backend.only_writes = False
        return self

    def refusal_of(self, decoding: Decoding, may_probe: bool = True) -> str | None:
        """Why it would not write at this temperature and top-p, or None if it would."""
        if decoding.is_own:
            return None
        if isinstance(self.backend, NothingLive):
            held = any(w.decoding == decoding for r in self.recordings for w in r.replies)
            return None if held else self.backend.refusal
        ask = getattr(self.backend, "refusal_of", None)
        return ask(decoding, may_probe and not self._dry_run) if ask else None

    def decoding_or_own(self, usual: Decoding) -> Decoding:
        """A default of ours if it can write with that, and otherwise its own settings."""
        # A function is not given the decoding, which only says where its replies are stored.
        return usual if self.only_writes or not self.refusal_of(usual) else RAW

    @property
    def name(self) -> str:
        """A short name for captions."""
        if isinstance(self.backend, SyntheticAgent):
            return f"ising (conformity {self.backend.conformity:g}, bias {self.backend.bias:g})"
        name = self.spec.partition(":")[2].replace("\\", "/").rstrip("/").rpartition("/")[2]
        return name if self.options.dtype == "float32" else f"{name} in {self.options.dtype}"

    def __repr__(self) -> str:
        return f"<Model: {self.name}>"

    def describe(self) -> dict[str, Any]:
        """What gave the results so far, for a manifest."""
        description: dict[str, Any] = {"model": self.spec}
        if self.recordings:
            description["identity"] = self.recordings[0].manifest["identity"]
            description["recordings"] = {
                r.folder.name: r.manifest["checksum"] for r in self.recordings
            }
        if self._asked_backend:
            description |= {"identity": self._source.identity, **self._source.notes}
        return description

    @one_run()
    def read(self, requests: Sequence[Request]) -> list[Result]:
        """The raw label probabilities for each request."""
        missing = []
        # Unless it is vouched for, the store must see each use, to know what this run finishes.
        known = self.served if self.vouched else {}
        new = [request for request in dict.fromkeys(requests) if request not in known]
        # Of two readings of one prompt, the later recording's counts.
        recordings = self._recordings_of(new)[::-1]
        for request in new:
            if recorded := next(filter(None, (r.result_of(request) for r in recordings)), None):
                self._serve(request, recorded)
            else:
                missing.append(request)
        if missing:
            self._read_live(missing)
        return [self.served[request] for request in requests]

    def _read_live(self, missing: list[Request]) -> None:
        """From the store or the backend."""
        if self.synthetic:
            self._asked_backend = True
            self.served |= {missing[i]: reading for i, reading in self.backend.read(missing)}
            return
        whole = self._with_reasons(missing)
        results = self._fetch(
            "read",
            whole,
            [result_key(self._source, "read", request) for request in whole],
            lambda wanted: self._source.read([whole[i] for i in wanted]),
        )
        with closing(results):
            for position, result in results:
                self._serve(missing[position], result)
                self._watch_label_mass(result)

    def recorded_alone(self, source: str) -> list[Any]:
        """The questions of a source whose plain solo reading is in the recordings."""
        held = (r.results for r in self.recordings if source in r.manifest["design"]["sources"])
        alone = {r.question.item for results in held for r in results if r == Request(r.question)}
        return [question for question in shipped_from(source) or () if question.item in alone]

    def cost_of_reading(self, requests: Sequence[Request]) -> Cost:
        """What the backend would be asked for these requests, beyond what is stored."""
        plan: Plan = {}
        self.dry_run(plan).read(requests)
        return Cost.total(plan.values())

    @one_run()
    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding = RAW,
        max_tokens: int = 256,
    ) -> list[str | TooLong]:
        """Free text for each request. It is stored under its draw, so each agent gets its own.

        The store keeps any thinking. What is returned has none, so no agent ever hears it.
        """
        if self.synthetic:
            self._asked_backend = True
            return [text for _, text in self.backend.write(requests, draws, decoding, max_tokens)]
        writings = [
            Writing(request, draw, decoding, max_tokens)
            for request, draw in zip(requests, draws, strict=True)
        ]
        for recording in self._recordings_of(requests):
            found = {w: recording.reply_to(w) for w in writings} if recording.replies else {}
            self.written |= {w: without_thoughts(x) for w, x in found.items() if x is not None}
        known = self.written if self.vouched else {}
        fresh = self._write_live([writing for writing in writings if writing not in known])
        self.written |= {w: text for w, text in fresh.items() if isinstance(text, str)}
        return [fresh[w] if w in fresh else self.written[w] for w in writings]

    def _write_live(self, writings: Sequence[Writing]) -> dict[Writing, str | TooLong]:
        """From the store or the backend. The writings have one decoding and one length."""
        if not writings:
            return {}
        if any(w.request.history and has_withheld_text(w.request) for w in writings):
            raise HerdError(
                "These settings need new turns in a recorded chat whose text is withheld. "
                "Set the parameter replay to false, to run the whole chat again."
            )
        _, _, decoding, max_tokens = writings[0]
        whole = with_question_text([writing.request for writing in writings])
        results = self._fetch(
            "write",
            whole,
            [
                result_key(
                    self._source, "write", request, writing.draw, asdict(decoding), max_tokens
                )
                for request, writing in zip(whole, writings, strict=True)
            ],
            lambda wanted: self._source.write(
                [whole[i] for i in wanted], [writings[i].draw for i in wanted], decoding, max_tokens
            ),
        )
        texts = {}
        with closing(results):
            for position, result in results:
                if isinstance(result, TooLong):
                    self._stop_if_told_to(whole[position], result)
                else:
                    result = without_thoughts(result)
                texts[writings[position]] = result
        return texts

    def _with_reasons(self, requests: list[Request]) -> list[Request]:
        """The model writes again any reason that a recording withheld, so it never reads a hash."""
        recordings, requests = self._recordings_of(requests), with_question_text(requests)
        quoted = {
            (r.question.item, p.reason) for r in requests if has_withheld_text(r) for p in r.peers
        }
        if not quoted:
            return requests
        origins = {
            (writing.request.question.item, reply): writing
            for recording in recordings
            for writing, reply in recording.replies.items()
            if reply and (writing.request.question.item, reply) in quoted
        }
        texts = self._write_live(list(origins.values()))

        def restored(item: str, peer: Peer) -> Peer:
            if not (origin := origins.get((item, peer.reason or ""))):
                return peer
            text = texts[origin]
            return replace(peer, reason=one_line(text) if isinstance(text, str) else "")

        return [
            replace(r, peers=tuple(restored(r.question.item, peer) for peer in r.peers))
            for r in requests
        ]

    def _recordings_of(self, requests: Sequence[Request]) -> list[Recording]:
        """Only those that may hold these questions, since each takes a moment to check."""
        questions = {request.question for request in requests} if self.recordings else ()
        return [r for r in self.recordings if any(map(r.may_hold, questions))]

    @property
    def _source(self) -> Backend:
        return self._dry_run or self.backend

    @cached_property
    def _store(self) -> Replies | ScratchStore:
        dry_run = self._dry_run
        return ScratchStore(self._replies, dry_run.plan) if dry_run else self._replies

    def _fetch(
        self,
        verb: Verb,
        requests: Sequence[Request],
        keys: Sequence[str],
        ask: Callable[[list[int]], Results[Any]],
    ) -> Results[Any]:
        """Yield each request's result: from the store, or else from `ask`, storing it first."""
        self._asked_backend = True
        samples = self.options.samples
        results = fetch(
            self.name,
            self._store,
            self.budget,
            keys,
            lambda position: Cost.of(requests[position], verb, samples),
            ask,
        )
        # An earlier release may have stored half an emoji.
        decode: Callable[[Any], Any] = Reading.from_json if verb == "read" else well_formed
        with closing(results):
            for position, result in results:
                yield position, result if isinstance(result, TooLong) else decode(result)

    def _serve(self, request: Request, result: Result) -> None:
        if isinstance(result, TooLong):
            self._stop_if_told_to(request, result)
        self.served[request] = result

    def _stop_if_told_to(self, request: Request, result: TooLong) -> None:
        if self.options.too_long == "stop":
            raise HerdError(
                f"Question {request.question.item} is too long for {self.name} ({result.reason}). "
                "Shorten it, or set the model option too_long=skip to leave it out."
            )

    def _watch_label_mass(self, result: Result) -> None:
        if isinstance(result, TooLong):
            return
        self._mass_total += result.label_mass
        self._mass_count += 1
        mean = self._mass_total / self._mass_count
        if self._mass_count >= READINGS_BEFORE_JUDGING_MASS and mean < self.options.min_label_mass:
            if not self._dry_run:
                current().run.finish()  # or a mended model would be judged on these again
            raise HerdError(
                f"{self.name} rarely answers with an option's letter: its label mass is {mean:.2f} "
                f"over {self._mass_count} readings. If it thinks first, switch that off (often "
                "--template-arg enable_thinking=false) or, on a server, count whole replies with "
                "--samples 20. To go on regardless, pass --model-option min_label_mass=0."
            )
