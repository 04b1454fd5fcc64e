"""The backend for `openai:` models."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from herdlib.base.progress import notice
from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.models.backend import NoContactError, Results, TooLong, is_failure, no_logit_bias
from herdlib.models.budget import Budget
from herdlib.models.options import ModelOptions
from herdlib.models.runs import Replies
from herdlib.models.samples import read_by_sampling
from herdlib.models.server import probe as probing
from herdlib.models.server import temperature
from herdlib.models.server.client import Client
from herdlib.models.server.endpoint import Endpoint
from herdlib.models.server.faults import ERROR_AS_REPLY, Fault, only_thought
from herdlib.models.server.fields import (
    UNTRUNCATED,
    bias_by_letter,
    sets_reasoning,
    thinking_off,
    user_fields,
)
from herdlib.models.server.listing import Listing, Served
from herdlib.models.server.probe import Probe
from herdlib.models.server.replies import Reply
from herdlib.models.server.truncation import NEVER_CUT, Room, too_long_to_send
from herdlib.models.store import Store, key_for
from herdlib.models.workers import as_finished
from herdlib.prompts import Message, Request, chat
from herdlib.sampling import RAW, Decoding, Draw, Reading

TIMEOUT_SECONDS = 120


class ServerModel:
    """A model behind an OpenAI-compatible server. Making one calls nothing."""

    def __init__(
        self, name: str, base_url: str | None, options: ModelOptions, budget: Budget
    ) -> None:
        self.name, self.options, self.budget = name, options, budget
        self.endpoint = Endpoint.choose(base_url, options.api_key_env, options.header_env)
        self._user_fields = user_fields(options, self.endpoint.host)
        self.replies = Replies("always" if options.revision else "without a gate")
        self._has_probed = False
        self._room = Room(name, options.context)
        self._starts_in_thought: bool | None = None
        self._lock = threading.Lock()

    @cached_property
    def identity(self) -> dict[str, Any]:
        try:
            return self._identity_of(self._listing.settle())
        except Fault as fault:
            raise NoContactError(str(fault.explained(self.endpoint, self.name))) from None

    @property
    def notes(self) -> dict[str, Any]:
        identity = self._identity_of(self._listing.known() or Served())
        probe = self._store.get(_shared_key(identity, "probe"))
        return {"probe": probe} if probe else {}

    def gives_logprobs(self, may_probe: bool) -> bool:
        """By the stored probe, or else by a new one. With neither, it is taken to."""
        stored = self.notes.get("probe")
        if stored is None and may_probe:
            stored = asdict(self._ready(needs_logprobs=False))
        return stored is None or bool(stored["top_logprobs"])

    def refusal_of(self, decoding: Decoding, may_probe: bool) -> str | None:
        """Why it would not write with these settings. Unless it `may_probe`, as far as is known."""
        try:
            return self._refusal_of(decoding, may_probe)
        except HerdError:
            if not self.notes:
                raise
            return None  # what is stored may still be replayed, and a new call asks again

    def read(self, requests: Sequence[Request]) -> Results[Reading | TooLong]:
        if self.options.samples:
            yield from self._read_by_sampling(requests, self.options.samples)
            return
        probe = self._ready(needs_logprobs=True)

        def read_one(position: int, stop: threading.Event) -> Reading | TooLong:
            request, fields = requests[position], probe.read_fields()
            reply = self._call(chat(request), fields, probe, stop, Reply.parse_with_logprobs)
            if isinstance(reply, TooLong):
                return reply
            if reply.thought_instead:
                raise only_thought(self.name, "--samples 20 counts whole replies")
            return reply.reading(request.labels)

        yield from as_finished(read_one, range(len(requests)), self.options.concurrency)

    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding,
        max_tokens: int,
    ) -> Results[str | TooLong]:
        with self._explained():
            if decoding.logit_bias and self._listing.confirm().owner != "llamacpp":
                raise no_logit_bias(self.name)
        if not decoding.is_own and (refusal := self._refusal_of(decoding, may_probe=True)):
            raise HerdError(refusal)
        probe = self._ready(needs_logprobs=False)

        def write_one(position: int, stop: threading.Event) -> str | TooLong:
            fields = probe.write_fields(decoding, max_tokens, draws[position].integer())
            fields |= bias_by_letter(requests[position].labels, decoding.logit_bias)
            request = requests[position]
            reply = self._call(chat(request, "write"), fields, probe, stop, _written(request))
            if isinstance(reply, TooLong):
                return reply
            # A single token may be one that prints as nothing.
            if self._only_thought(reply, probe) if max_tokens > 1 else reply.thought_instead:
                raise only_thought(self.name, f"the parameter reply_tokens is {max_tokens:,}")
            return reply.text

        yield from as_finished(write_one, range(len(requests)), self.options.concurrency)

    def _read_by_sampling(
        self, requests: Sequence[Request], samples: int
    ) -> Results[Reading | TooLong]:
        probe = self._ready(needs_logprobs=False)

        def ask(request: Request, seed: int, stop: threading.Event) -> str | TooLong:
            fields = probe.write_fields(RAW, self.options.sample_tokens, seed)
            reply = self._call(chat(request), fields, probe, stop, _written(request))
            if isinstance(reply, TooLong):
                return reply
            if reply.only_thought:
                limit = f"the model option sample_tokens is {self.options.sample_tokens:,}"
                raise only_thought(self.name, limit)
            # An unfinished reply may name an option that it was about to reject.
            return "" if reply.declined or reply.cut_short else reply.text

        return read_by_sampling(
            requests,
            ask,
            samples=samples,
            concurrency=self.options.concurrency,
            store=self.replies,
            model_key=_shared_key(self.identity, "sample"),
        )

    def _refusal_of(self, decoding: Decoding, may_probe: bool) -> str | None:
        if may_probe:
            self.identity  # noqa: B018 (settles what is being served)
        served = self._listing.known()
        if not served or served.owner in temperature.OPEN_SAMPLERS:
            return None
        if vouched_for := self.options.max_temperature:
            return temperature.refusal(self.name, decoding.temperature, None, vouched_for)
        found = self.notes.get("probe", {}).get("temperature")
        if may_probe and not (found and self._probe_is_current):
            probe, ask = self._ready(needs_logprobs=False), self._asking(temperature.PROMPT)
            with self._explained():
                found = temperature.fate(ask, probe, self.options.sample_tokens)
            self._keep(replace(probe, temperature=found))
        # No reply shows a cap, and Anthropic has one at 1. OpenAI refuses what is over its own.
        limit = None if self.endpoint.is_default else 1
        return temperature.refusal(self.name, decoding.temperature, found, limit)

    def _only_thought(self, reply: Reply, probe: Probe) -> bool:
        """A template may open the thinking itself. Cut short, that has no tag to know it by."""
        if reply.only_thought or not reply.cut_short or reply.reasoned or "</think>" in reply.text:
            return reply.only_thought
        with self._lock:
            if self._starts_in_thought is None:
                fields = probe.write_fields(RAW, self.options.sample_tokens, 0)
                whole = self._try([Message("user", probing.PROMPT)], fields, threading.Event())
                text = "" if isinstance(whole, TooLong) else whole.text
                self._starts_in_thought = "</think>" in text and "<think>" not in text
            return self._starts_in_thought

    def _call(
        self,
        messages: Sequence[Message],
        fields: dict[str, Any],
        probe: Probe,
        stop: threading.Event,
        parse: Callable[[Any], Reply],
    ) -> Reply | TooLong:
        messages = [Message(role, well_formed(content)) for role, content in messages]
        reply = too_long_to_send(messages, self.options.context) or self._try(
            messages, fields, stop, parse
        )
        if isinstance(reply, TooLong) or (reply.declined and not reply.prompt_tokens):
            return reply
        expected = self.endpoint.quote(probe.reply_model or "")  # a new header may hide a part
        if reply.model and expected and reply.model not in (probe.reply_model, expected):
            raise HerdError(
                f"{self.name} now answers as {reply.model}, and its stored results came from "
                f"{probe.reply_model}. To keep them apart, name an exact model, or start a new set "
                "with --model-option revision=ANY_NEW_NAME."
            )

        def ask(others: Sequence[Message], whole: bool) -> Reply | TooLong:
            own = probe.write_fields(RAW, self.options.sample_tokens, 0)
            if probe.top_logprobs and not whole:
                own = probe.read_fields()
            return self._try(others, own, stop, is_a_trial_of_length=True)

        refuses = self.endpoint.is_default or self._owner in NEVER_CUT
        return (
            self._room.cut(messages, reply, probe.prompt_tokens, None if refuses else ask) or reply
        )

    def _try(
        self,
        messages: Sequence[Message],
        fields: dict[str, Any],
        stop: threading.Event,
        parse: Callable[[Any], Reply] = Reply.parse,
        *,
        is_a_trial_of_length: bool = False,
    ) -> Reply | TooLong:
        try:
            return self._send(messages, fields, stop, parse)
        except Fault as fault:
            if fault.overflow:
                return TooLong(self.endpoint.quote(fault.message))
            if fault.filtered or fault.unprintable:
                return Reply(declined=True)
            # It took a shorter prompt, so this is a refusal of the length, however it is worded.
            is_final = fault.attempts == 1 and not (fault.exhausted or fault.bad_key)
            if is_a_trial_of_length and is_final and fault.status in (400, 422):
                return TooLong(self.endpoint.quote(fault.message))
            raise fault.explained(self.endpoint, self.name) from None

    def _asking(self, prompt: str) -> Callable[[dict[str, Any]], Reply]:
        return lambda fields: self._send([Message("user", prompt)], fields, threading.Event())

    def _send(
        self,
        messages: Sequence[Message],
        fields: dict[str, Any],
        stop: threading.Event,
        parse: Callable[[Any], Reply] = Reply.parse,
    ) -> Reply:
        sent = [message._asdict() for message in messages]
        fields = fields | thinking_off(self._user_fields, self._owner)
        body = {"model": self.name, "messages": sent, **fields, **self._user_fields}
        reply = self._client.complete(body, parse, stop)
        return replace(reply, model=reply.model and self.endpoint.quote(reply.model))

    def _ready(self, needs_logprobs: bool) -> Probe:
        """The stored probe, or a new one. It comes before any new call."""
        key = _shared_key(self.identity, "probe")
        with self._explained():
            served = self._listing.confirm()
            stored = self._store.get(key)
            if stored and self._probe_is_current and (stored["top_logprobs"] or not needs_logprobs):
                return Probe(**stored)
            probe = self._probe(served, needs_logprobs)
        self._keep(probe)
        return probe

    @property
    def _probe_is_current(self) -> bool:
        """A run that asks afresh may meet another model, and must not be held to the last."""
        return self.replies.vouched or self.replies.has_resumed or self._has_probed

    def _keep(self, probe: Probe) -> None:
        self._store.replace(_shared_key(self.identity, "probe"), asdict(probe))
        self._has_probed = True

    def _probe(self, served: Served, needs_logprobs: bool) -> Probe:
        uncapped = served.owner == "llamacpp"
        top = probing.UNCAPPED_TOP_LOGPROBS if uncapped else probing.USUAL_TOP_LOGPROBS
        first_try = Probe(
            top_logprobs=None if self.options.samples else top,
            truncation_off=UNTRUNCATED.get(served.owner, {}),
        )
        probe = probing.run_probe(
            self._asking(probing.PROMPT),
            first_try,
            needs_logprobs=needs_logprobs,
            may_stop_reasoning=not sets_reasoning(self._user_fields),
            reply_tokens=self.options.sample_tokens,
        )
        if probe is None:
            raise HerdError(
                f"{self.name} gives no logprobs for its answer at {self.endpoint.url}. If it "
                "thinks first, switch thinking off (often --template-arg enable_thinking=false). "
                "To count whole replies instead, pass --samples 20: 20 calls for each reading."
            )
        remarks = probe.concessions
        if probe.reply_model not in (None, self.name):
            remarks.append(f"answers as {probe.reply_model}")
        if remarks:
            notice(f"{self.name} {'; '.join(remarks)}.")
        return probe

    def _identity_of(self, served: Served) -> dict[str, Any]:
        options = self.options
        # Each is present only where it applies, so that other results keep their keys.
        added = thinking_off(self._user_fields, served.owner)
        if served.owner == "sglang" and "top_k" not in self._user_fields:
            added["sampler"] = UNTRUNCATED["sglang"]
        return {
            "kind": "openai",
            "base_url": self.endpoint.url,
            "model": self.name,
            "served": served.fingerprint,
            "revision": options.revision,
            "extra_body": options.extra_body,
            "template_args": options.template_args,
            "samples": options.samples,
            "sample_tokens": options.sample_tokens if options.samples else None,
            "context": options.context,  # a result stored without it may be of a cut prompt
            **added,
        }

    @cached_property
    def _client(self) -> Client:
        return Client(self.endpoint, self.options.timeout or TIMEOUT_SECONDS, self.budget)

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.endpoint, self.name, lambda n: self._client.models(n), self._store)

    @property
    def _owner(self) -> str | None:
        return (self._listing.known() or Served()).owner

    @property
    def _store(self) -> Store:
        return self.replies.store

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            raise fault.explained(self.endpoint, self.name) from None


def _written(request: Request) -> Callable[[Any], Reply]:
    """Some gateways send their own error as the model's words."""
    question = request.question

    def parse(body: Any) -> Reply:
        reply = Reply.parse(body)
        is_whole = not (reply.cut_short or reply.declined)
        if is_whole and is_failure(reply.text, question.text, question.options):
            cause = f"its reply on {question.item} is an error's text: {reply.text}"
            raise Fault(cause, 200, ERROR_AS_REPLY)
        return reply

    return parse


def _shared_key(identity: dict[str, Any], *parts: Any) -> str:
    """A key that ignores the number of samples, so that asking for more keeps those there are."""
    return key_for(identity | {"samples": bool(identity["samples"])}, *parts)
