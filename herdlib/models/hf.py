"""Hugging Face models, from the hub or a folder. torch is imported only when a prompt is new."""

import importlib.util
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from herdlib.base.progress import notice
from herdlib.errors import missing_extra
from herdlib.models.backend import Results, TooLong, no_logit_bias
from herdlib.models.budget import Budget
from herdlib.models.checkpoint import CHANNELS, ENCODER_DECODER, SOFT_CAP, Checkpoint
from herdlib.models.options import USUAL, ModelOptions
from herdlib.prompts import Request
from herdlib.sampling import Decoding, Draw, Reading

if TYPE_CHECKING:
    from herdlib.models.network import Network

# Coarse enough to keep recordings small, and far finer than any difference that matters.
LOGPROB_DECIMALS = 5


class LocalModel:
    """A causal chat model or an encoder-decoder model that runs on this machine."""

    def __init__(self, name: str, options: ModelOptions, budget: Budget) -> None:
        self.name, self.options, self.budget = name, options, budget
        self.checkpoint = Checkpoint(name, options.revision)
        self.folder = self.checkpoint.folder
        if "dtype" not in options.model_fields_set:
            dtype = self.checkpoint.dtype_on(options.device)
            self.options = options.model_copy(update={"dtype": dtype})

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {
            "kind": "hf",
            "model": self.folder.resolve().name if self.folder else self.name,
            "revision": self.checkpoint.revision,
            "dtype": self.options.dtype,
            "template_args": self.options.template_args,
            **self._versions(),
        }

    def _versions(self) -> dict[str, int]:
        """New keys for results that version 1 may have stored wrong. It dropped a soft cap, read
        gpt-oss before its channel, and laid out a chat of several messages in their given order."""
        if f"hf:{self.name}" in USUAL:  # their templates keep that order
            return {}
        config = self.checkpoint.config
        if SOFT_CAP.search(config) or CHANNELS.search(config):
            return {"version": 2}
        return {} if ENCODER_DECODER.search(config) else {"chat_version": 2}

    @property
    def notes(self) -> dict[str, Any]:
        return {}

    @cached_property
    def network(self) -> "Network":
        needed = ["torch", "transformers", "accelerate"]
        if self.options.dtype == "int8":
            needed += ["onnx", "onnxruntime"]
        if not all(map(importlib.util.find_spec, needed)):
            raise missing_extra("hf", f"Running hf:{self.name} on a prompt that is not stored")
        if self.options.dtype == "int8":
            # torch's idle threads would spin on the cores that ONNX Runtime needs.
            os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        from herdlib.models.network import Network

        notice(
            f"Loading {self.name}" + ("" if self.folder else " (the first time, it is downloaded)")
        )
        if self.folder:
            return Network(str(self.folder), None, self.options)
        return Network(self.name, self.identity["revision"], self.options)

    def read(self, requests: Sequence[Request]) -> Results[Reading | TooLong]:
        network = self.network
        label_tokens = [network.tokens.of_labels(request) for request in requests]
        prompts = {}
        for position, request in enumerate(requests):
            tokens = network.tokens.encode(request)
            if refusal := self._check_length(len(tokens)):
                yield position, refusal
            else:
                prompts[position] = tokens
        for batch in network.batches(prompts):
            self.budget.spend(len(batch))
            logprobs = network.next_token_logprobs([prompts[position] for position in batch])
            for position, row in zip(batch, logprobs, strict=True):
                values = tuple(
                    (option, round(float(row[token]), LOGPROB_DECIMALS))
                    for option, token in label_tokens[position]
                )
                yield position, Reading(len(requests[position].labels), values)

    def write(
        self,
        requests: Sequence[Request],
        draws: Sequence[Draw],
        decoding: Decoding,
        max_tokens: int,
    ) -> Results[str | TooLong]:
        if decoding.logit_bias:
            raise no_logit_bias(f"hf:{self.name}")
        network = self.network
        prompts = {}
        for position, request in enumerate(requests):
            tokens = network.tokens.encode(request, "write")
            if refusal := self._check_length(len(tokens) + (max_tokens if network.causal else 0)):
                yield position, refusal
            else:
                prompts[position] = tokens
        from herdlib.models.writing import Draft, write

        replies = [
            Draft(place, prompt, draws[place].integer()) for place, prompt in prompts.items()
        ]
        yield from write(network, replies, decoding, max_tokens, self.budget.spend)

    def _check_length(self, tokens: int) -> TooLong | None:
        limit = self.options.context or self.network.context
        return (
            TooLong(f"{tokens:,} tokens, over the limit of {limit:,}") if tokens > limit else None
        )
