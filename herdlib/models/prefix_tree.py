"""Next-token logits of a causal model, computing no token twice.

Prompts are merged into a tree of tokens, whose keys and values are kept from one call to the next.
So a system message is computed once, an agent's chat is kept from round to round and down every
branch, and writing is reading a prompt that is one token longer.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

KEPT_BYTES = 2 * 2**30
ROOT = -1


def obstacle(model: Any) -> str | None:
    """Why a model cannot be read as a tree, in which tokens meet only through plain attention."""
    kinds = set(getattr(model.config.get_text_config(), "layer_types", None) or ())
    if others := kinds - {"full_attention", "sliding_attention"}:
        return f"it has layers of the type {min(others)}"
    if getattr(model.config.get_text_config(), "attn_logit_softcapping", None):
        return "its attention has a soft cap"
    if any(isinstance(layer, torch.nn.Conv1d) for layer in model.modules()):
        return "it has recurrent or convolutional layers"
    if not (model._supports_attention_backend and model._supports_sdpa):
        return "it has attention layers of its own kind"
    return None


class Branch(NamedTuple):
    """The new tokens of one prompt: their rows in a pass, and the slots of the whole prompt.

    `mask` is added to the scores. It has those rows once for each head that shares a key.
    """

    rows: slice
    path: Tensor
    mask: Tensor


class PrefixTree:
    """With `steady`, attention is summed in float64. A result is then the same to the last bit
    whatever else was in its batch or in the tree, which rounding to int8 would otherwise expose."""

    def __init__(self, model: Any, steady: bool, kept_bytes: int = KEPT_BYTES) -> None:
        self.model, self.kept_bytes = model, kept_bytes
        self.kept_as = torch.float16 if steady else model.dtype
        self.summed_as = torch.float64 if steady else model.dtype
        self._attention = _plain_attention
        if steady:
            from herdlib.models.int8 import attention

            self._attention = attention
        self.computed = 0  # tokens that went through the model
        self._forget()

    def _forget(self, size: int = 0) -> None:
        self._slots: dict[tuple[int, int], int] = {}  # (parent's slot, token) -> slot
        self._free = list(reversed(range(size)))
        self._used, self._clock = torch.zeros(size, dtype=torch.long), 1
        self._kept: dict[Any, list[Tensor]] = {}  # layer -> keys and values, a row for each slot

    def __call__(self, prompts: Sequence[Sequence[int]]) -> Tensor:
        """Logits of the token after each prompt, shape (prompts, vocabulary)."""
        try:
            return self._logits(prompts)
        except BaseException:  # some slots were promised and not filled
            self._forget()
            raise

    def _logits(self, prompts: Sequence[Sequence[int]]) -> Tensor:
        device = self.model.device
        paths = [self.known(prompt) for prompt in prompts]
        needed = sum(map(len, prompts)) - sum(map(len, paths))
        if not self._make_room(paths, needed):
            self._forget(max(self._usual_size(), 2 * sum(map(len, prompts))))
            paths = [[] for _ in prompts]

        row_of: dict[int, int] = {}  # slot -> row of this pass
        tokens: list[int] = []
        positions, branches, ends = [], [], []
        for prompt, path in zip(prompts, paths, strict=True):
            first_row = len(tokens)
            del path[len(prompt) - 1 :]  # logits are not kept, so a last token is computed again
            for position in range(len(path), len(prompt)):
                edge = (path[-1] if path else ROOT, prompt[position])
                if is_new := edge not in self._slots:
                    self._slots[edge] = self._free.pop()
                path.append(self._slots[edge])
                if is_new or (position == len(prompt) - 1 and path[-1] not in row_of):
                    row_of[path[-1]] = len(tokens)
                    tokens.append(prompt[position])
                    positions.append(position)
            ends.append(row_of[path[-1]])
            slots = torch.tensor(path)
            self._used[slots] = self._clock
            if count := len(tokens) - first_row:
                mask = torch.full((count, len(path)), -torch.inf, dtype=self.summed_as)
                mask = mask.triu(len(path) - count + 1).repeat(self._heads // self._key_heads, 1)
                rows = slice(first_row, len(tokens))
                branches.append(Branch(rows, slots.to(device), mask.to(device)))

        self._branches, self._new = branches, torch.tensor(list(row_of), device=device)
        self.computed += len(tokens)
        with self._attending(), _last_mlp_only_for(self.model, sorted(set(ends))):
            logits: Tensor = self.model(
                input_ids=torch.tensor([tokens], device=device),
                position_ids=torch.tensor([positions], device=device),
                logits_to_keep=torch.tensor(ends, device=device),
                use_cache=False,
            ).logits[0]
        return logits

    def known(self, prompt: Sequence[int]) -> list[int]:
        """The slots of the longest prefix that is in the tree."""
        path, slot = [], ROOT
        for token in prompt:
            if (slot := self._slots.get((slot, token), ROOT)) == ROOT:
                break
            path.append(slot)
        return path

    def _make_room(self, paths: Sequence[list[int]], needed: int) -> bool:
        """Free the slots that were used longest ago. A parent is never older than its child."""
        self._clock += 1
        if len(self._free) < needed <= len(self._used):
            for path in paths:
                self._used[path] = self._clock
            wanted = min(needed + len(self._used) // 8, len(self._used))
            oldest = min(int(self._used.kthvalue(wanted).values), self._clock - 1)
            self._free = (self._used <= oldest).nonzero().flatten().flip(0).tolist()
            free = set(self._free)
            self._slots = {edge: slot for edge, slot in self._slots.items() if slot not in free}
        return len(self._free) >= needed

    @cached_property
    def _heads(self) -> int:
        return int(self.model.config.get_text_config().num_attention_heads)

    @cached_property
    def _key_heads(self) -> int:
        config = self.model.config.get_text_config()
        return getattr(config, "num_key_value_heads", None) or self._heads

    def _usual_size(self) -> int:
        config = self.model.config.get_text_config()
        width = getattr(config, "head_dim", None) or config.hidden_size // self._heads
        token_bytes = 2 * config.num_hidden_layers * self._key_heads * width * self.kept_as.itemsize
        return int(min(self.kept_bytes // token_bytes, 2**16))

    @contextmanager
    def _attending(self) -> Iterator[None]:
        config = self.model.config.get_text_config()
        usual, config._attn_implementation = config._attn_implementation, "prefix_tree"
        transformers.AttentionInterface.register("prefix_tree", self._attend)
        try:
            yield
        finally:
            config._attn_implementation = usual

    def _attend(
        self, layer: Any, query: Tensor, key: Tensor, value: Tensor, *_: Any, **options: Any
    ) -> tuple[Tensor, None]:
        """Each token attends to its ancestors. Tensors come as (1, heads, rows, width)."""
        states = [state[0].transpose(0, 1).to(self.kept_as) for state in (key, value)]
        if layer not in self._kept:
            self._kept[layer] = [s.new_empty(len(self._used), *s.shape[1:]) for s in states]
        for kept, state in zip(self._kept[layer], states, strict=True):
            kept[self._new] = state
        heads, width = query.shape[1], query.shape[3]
        scaled = query[0].to(self.summed_as) * (options.get("scaling") or width**-0.5)
        mixed = []
        for rows, path, mask in self._branches:
            keys, values = (
                kept.index_select(0, path)
                .transpose(0, 1)
                .to(self.summed_as, memory_format=torch.contiguous_format)
                for kept in self._kept[layer]
            )
            # The heads that share keys are stacked as rows, so the keys are read once.
            queries = scaled[:, rows].reshape(len(keys), -1, width)
            found = self._attention(queries, keys, values, mask)
            mixed.append(found.reshape(heads, rows.stop - rows.start, -1).transpose(0, 1))
        return torch.cat(mixed)[None], None


def _plain_attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    return scaled_dot_product_attention(queries[None], keys[None], values[None], mask, scale=1)[0]


@contextmanager
def _last_mlp_only_for(model: Any, rows: list[int]) -> Iterator[None]:
    """No later token sees what the last MLP gives, so only rows whose logits are read need it."""
    layers = getattr(model.get_decoder(), "layers", [None])
    mlp: Any = getattr(layers[-1], "mlp", None)
    if not hasattr(mlp, "down_proj"):  # other kinds take and give other things
        yield
        return
    usual = mlp.forward

    def forward(x: Tensor) -> Tensor:
        y = torch.zeros_like(x)
        y[:, rows] = usual(x[:, rows])
        return y

    mlp.forward = forward
    try:
        yield
    finally:
        mlp.forward = usual
