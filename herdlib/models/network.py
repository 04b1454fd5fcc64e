"""A transformers model, read by the fastest route that suits its layers."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from inspect import signature

import torch
from torch import Tensor

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.models.loading import is_out_of_memory, lack_of_memory, load
from herdlib.models.options import ModelOptions
from herdlib.models.prefix_tree import PrefixTree, obstacle
from herdlib.models.t5 import packed_t5_logits
from herdlib.models.tokens import Tokens
from herdlib.prompts import Request
from herdlib.questions import OpenQuestion

Prompts = Sequence[Sequence[int]]

# T5 declares 512 tokens, but its positions are relative and it reads twice that.
T5_CONTEXT = 1024
# New tokens in one pass.
BATCH_TOKENS = {"causal": 512, "encoder-decoder": 2048}


class Network:
    def __init__(self, name: str, revision: str | None, options: ModelOptions) -> None:
        self.name, self.dtype = name, options.dtype
        tokenizer, self.model = load(name, revision, options)
        config = self.model.eval().config
        self.causal = not config.is_encoder_decoder
        self.config = config.get_text_config() if self.causal else config
        self.is_t5 = config.model_type == "t5"
        declared = getattr(self.config, "max_position_embeddings", None)
        self.context: int = T5_CONTEXT if self.is_t5 else declared or tokenizer.model_max_length
        self.tokens = Tokens(name, tokenizer, self.causal, options.template_args)
        self._told_of_window = False

    def batches(self, prompts: dict[int, list[int]]) -> Iterator[list[int]]:
        """Group prompts by shared prefix (causal models) or by length (the others)."""
        limit = BATCH_TOKENS["causal" if self.causal else "encoder-decoder"]
        batch: list[int] = []
        size = 0
        for key in sorted(prompts, key=lambda k: prompts[k] if self.causal else [-len(prompts[k])]):
            tokens = prompts[key]
            shared = _shared_length(prompts[batch[-1]], tokens) if batch and self.causal else 0
            # Splitting inside a question would compute its long prefix twice.
            room = 3 * limit if shared > 0.7 * len(tokens) else limit
            if batch and size + len(tokens) - shared > room:
                yield batch
                batch, size, shared = [], 0, 0
            batch.append(key)
            size += len(tokens) - shared
        if batch:
            yield batch

    def next_token_logprobs(self, prompts: Prompts) -> Tensor:
        """Shape (prompts, vocabulary), at temperature 1 with nothing truncated."""
        route = self.route_for(max(map(len, prompts))) or self._plain_logits
        return self.logits(route, prompts).log_softmax(-1).clamp(min=-1e4)

    def logits(self, route: Callable[[Prompts], Tensor], prompts: Prompts) -> Tensor:
        with self.running():
            logits = route(prompts)
        if logits.isnan().any():
            raise HerdError(f"hf:{self.name} gave NaN logits. Use the model option dtype=float32.")
        return logits.float().cpu()

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with torch.inference_mode():
                yield
        except (RuntimeError, MemoryError) as error:
            if is_out_of_memory(error):
                raise lack_of_memory(self.name, self.dtype, "ran out of memory") from error
            raise

    def route_for(self, length: int) -> Callable[[Prompts], Tensor] | None:
        """The shortcut, unless the model treats so long a text in another way than a short one."""
        rope = getattr(self.config, "rope_parameters", None) or {}
        limits = [
            getattr(self.config, "sliding_window", None),
            rope.get("rope_type") == "longrope" and rope["original_max_position_embeddings"],
        ]
        window = min(filter(None, limits), default=length)
        if self.shortcut and length > window and not self._told_of_window:
            self._told_of_window = True
            self._tell(f"some prompts are longer than its window of {window:,} tokens")
        return self.shortcut if length <= window else None

    @cached_property
    def shortcut(self) -> Callable[[Prompts], Tensor] | None:
        """The fast route, if the layers allow it and it then agrees with plain transformers."""
        route: Callable[[Prompts], Tensor]
        if self.causal:
            why = obstacle(self.model)
            route = PrefixTree(self.model, steady=self.dtype == "int8")
        else:
            why = None if self.is_t5 else "it is an encoder-decoder model other than T5"
            route = partial(packed_t5_logits, self.model)
        if not (why or self._agrees(route)):
            why = "the fast route does not agree with plain transformers on it"
        if why:
            self._tell(why)
        return None if why else route

    def _agrees(self, route: Callable[[Prompts], Tensor]) -> bool:
        texts = ("Is the sky blue or green?", "Is the sea wet?")
        prompts = [self.tokens.encode(Request(OpenQuestion("", text, ()))) for text in texts]
        plain = self.logits(self._plain_logits, prompts).softmax(-1)
        try:
            fast = self.logits(route, prompts).softmax(-1)
        except Exception:  # an architecture can fail in any way
            return False
        tolerance = 1e-3 if self.dtype == "float32" else 0.3
        return fast.shape == plain.shape and bool((fast - plain).abs().sum(-1).max() < tolerance)

    def _tell(self, why: str) -> None:
        notice(f"hf:{self.name} takes the plain route, which is several times slower: {why}.")

    def _plain_logits(self, prompts: Prompts) -> Tensor:
        inputs = [torch.tensor([prompt], device=self.model.device) for prompt in prompts]
        if self.causal:
            return torch.stack(
                [self.model(input_ids=ids, **self._last_only).logits[0, -1] for ids in inputs]
            )
        settings = self.model.generation_config
        opening = [settings.decoder_start_token_id, getattr(settings, "forced_bos_token_id", None)]
        start = torch.tensor([[t for t in opening if t is not None]], device=self.model.device)
        return torch.stack(
            [self.model(input_ids=ids, decoder_input_ids=start).logits[0, -1] for ids in inputs]
        )

    @cached_property
    def _last_only(self) -> dict[str, int]:
        return (
            {"logits_to_keep": 1}
            if "logits_to_keep" in signature(self.model.forward).parameters
            else {}
        )


def _shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
