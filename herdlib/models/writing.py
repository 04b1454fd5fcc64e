"""A local model's replies, sampled with the given settings and none of the checkpoint's own."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, cast

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from herdlib.models.network import BATCH_TOKENS, Network
from herdlib.models.prefix_tree import PrefixTree
from herdlib.sampling import Decoding

REPLIES_AT_ONCE = 20
MARKS_THOUGHT = re.compile(r"think|thought|channel", re.IGNORECASE)


@dataclass(eq=False)
class Draft:
    """One reply as it is written. It has its own generator, whatever else is in its batch."""

    position: int
    prompt: list[int]
    seed: int
    written: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.generator = torch.Generator().manual_seed(self.seed)


def write(
    network: Network,
    replies: Sequence[Draft],
    decoding: Decoding,
    max_tokens: int,
    spend: Callable[[], None],
) -> Iterator[tuple[int, str]]:
    """Yield each reply when it ends. `spend` is called before each is begun."""

    def begun(order: Callable[[Draft], Any]) -> Iterator[Draft]:
        for reply in sorted(replies, key=order):
            spend()
            yield reply

    if not replies:
        return
    tree = network.route_for(max(len(reply.prompt) for reply in replies) + max_tokens)
    if isinstance(tree, PrefixTree):
        by_prefix = begun(lambda reply: reply.prompt)
        ended = _in_the_tree(network, tree, by_prefix, decoding, max_tokens)
    else:
        by_length = begun(lambda reply: (len(reply.prompt), reply.prompt))
        ended = _in_batches(network, by_length, decoding, max_tokens)
    for reply in ended:
        yield reply.position, reply_text(network.tokens.tokenizer, reply.prompt, reply.written)


def reply_text(tokenizer: Any, prompt: list[int], written: list[int]) -> str:
    """With no special tokens but those that mark thinking, which a template may have opened."""
    special = {x for x in set(written) if not tokenizer.decode([x], skip_special_tokens=True)}
    marks = {token for token in special if MARKS_THOUGHT.search(tokenizer.decode([token]))}
    kept = [token for token in written if token not in special - marks] if marks else written
    opened = tokenizer.decode(prompt[-8:]).rstrip().endswith("<think>")
    text: str = tokenizer.decode(kept, skip_special_tokens=not marks)
    return f"<think>{text}" if opened else text


def _in_the_tree(
    network: Network,
    tree: PrefixTree,
    waiting: Iterator[Draft],
    decoding: Decoding,
    max_tokens: int,
) -> Iterator[Draft]:
    """Each pass adds a token to every reply, and a reply that ends makes room for the next."""
    ends = network.model.generation_config.eos_token_id
    ends = ends if isinstance(ends, list) else [ends]
    active: list[Draft] = []
    while True:
        new_tokens = 0
        while len(active) < REPLIES_AT_ONCE and new_tokens < BATCH_TOKENS["causal"]:
            if (reply := next(waiting, None)) is None:
                break
            active.append(reply)
            new_tokens += len(reply.prompt) - len(tree.known(reply.prompt))
        if not active:
            return
        scores = network.logits(tree, [reply.prompt + reply.written for reply in active])
        for reply, token in zip(active[:], _drawn(scores, active, decoding), strict=True):
            reply.written.append(token)
            if token in ends or len(reply.written) == max_tokens:
                active.remove(reply)
                yield reply


def _in_batches(
    network: Network, waiting: Iterator[Draft], decoding: Decoding, max_tokens: int
) -> Iterator[Draft]:
    while batch := list(islice(waiting, REPLIES_AT_ONCE)):
        with network.running():
            _generate(network.model, network.causal, batch, decoding, max_tokens)
        yield from batch


def _generate(
    model: Any, causal: bool, batch: Sequence[Draft], decoding: Decoding, max_tokens: int
) -> None:
    special = ["bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id"]
    settings = {name: getattr(model.generation_config, name, None) for name in special}
    model.generation_config = transformers.GenerationConfig(**settings)
    prompts = [reply.prompt for reply in batch]
    width, device = max(map(len, prompts)), model.device

    def padded(row: Sequence[int]) -> list[int]:
        gap = [0] * (width - len(row))
        return [*gap, *row] if causal else [*row, *gap]

    def choose(_: Tensor, scores: Tensor) -> Tensor:
        chosen = torch.tensor(_drawn(scores.cpu(), batch, decoding), device=device)
        return torch.zeros_like(scores).scatter_(1, chosen[:, None], 1)

    inputs: dict[str, Any] = {"input_ids": torch.tensor(list(map(padded, prompts)), device=device)}
    if not causal:  # agents often share a prompt, which is then encoded once
        states = {
            prompt: model.get_encoder()(input_ids=torch.tensor([prompt], device=device))[0][0]
            for prompt in dict.fromkeys(map(tuple, prompts))
        }
        encoded = pad_sequence([states[tuple(prompt)] for prompt in prompts], batch_first=True)
        inputs = {"encoder_outputs": BaseModelOutput(cast(Any, encoded))}
    outputs = model.generate(
        **inputs,
        attention_mask=torch.tensor([padded([1] * len(p)) for p in prompts], device=device),
        max_new_tokens=max_tokens,
        do_sample=False,
        logits_processor=[choose],
    )
    for reply, tokens in zip(batch, outputs[:, width:] if causal else outputs, strict=True):
        reply.written = tokens.tolist()


def _drawn(scores: Any, replies: Sequence[Draft], decoding: Decoding) -> list[int]:
    """The next token of each reply."""
    if not decoding.temperature:
        return list(scores.argmax(-1).tolist())
    scores = (scores - scores.amax(-1, keepdim=True)) / decoding.temperature
    if decoding.top_p < 1:
        scores = transformers.TopPLogitsWarper(decoding.top_p)(cast(Any, None), scores)
    edges = scores.double().softmax(-1).cumsum(-1)
    luck = torch.stack([torch.rand(1, generator=r.generator, dtype=torch.float64) for r in replies])
    return torch.searchsorted(edges, luck * edges[:, -1:], right=True).flatten().tolist()
