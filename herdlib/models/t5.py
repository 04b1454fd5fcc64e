"""First-token logits of a T5 model, without the work that a one-token answer never uses."""

import math
import platform
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv2d, scaled_dot_product_attention

GELU_SLOPE = 2 * math.sqrt(2 / math.pi)
IS_X86 = platform.machine().lower() in ("x86_64", "amd64")


def packed_t5_logits(model: Any, prompts: Sequence[Sequence[int]]) -> Tensor:
    """Logits of the first output token, shape (prompts, vocabulary).

    The prompts are laid end to end, so no matrix product is spent on padding.
    """
    lengths = [len(prompt) for prompt in prompts]
    tokens = torch.tensor([token for prompt in prompts for token in prompt], device=model.device)
    encoded = _encode(model.encoder, tokens, lengths).split(lengths)

    start = torch.full((len(prompts),), model.config.decoder_start_token_id, device=model.device)
    hidden = model.decoder.embed_tokens(start)
    for block in model.decoder.block:
        own, cross, feed_forward = block.layer
        # A lone token attends only to itself, which leaves just the value path.
        hidden = hidden + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(hidden)))
        hidden = hidden + _attend_once(cross.EncDecAttention, cross.layer_norm(hidden), encoded)
        hidden = feed_forward(hidden)
    hidden = model.decoder.final_layer_norm(hidden)
    if getattr(model.config, "scale_decoder_outputs", model.config.tie_word_embeddings):
        hidden = hidden * model.config.d_model**-0.5
    logits: Tensor = model.lm_head(hidden)
    return logits


def _encode(encoder: Any, tokens: Tensor, lengths: list[int]) -> Tensor:
    first = encoder.block[0].layer[0].SelfAttention
    position_bias = first.compute_bias(max(lengths), max(lengths)).contiguous()
    hidden = encoder.embed_tokens(tokens)
    for depth, block in enumerate(encoder.block):
        layer, feed_forward = block.layer
        attention = layer.SelfAttention
        # Before the first attention, a token's state does not depend on where it stands.
        distinct, places = tokens.unique(return_inverse=True) if depth == 0 else (None, slice(None))
        normed = layer.layer_norm(hidden if distinct is None else encoder.embed_tokens(distinct))
        queries, keys, values = (
            _project(weights, normed)[places]
            .view(1, len(tokens), first.n_heads, -1)
            .transpose(1, 2)
            .split(lengths, 2)
            for weights in (attention.q, attention.k, attention.v)
        )
        mixed = [
            scaled_dot_product_attention(q, k, v, position_bias[..., :n, :n], scale=1.0)[0]
            .transpose(0, 1)
            .flatten(1)
            for q, k, v, n in zip(queries, keys, values, lengths, strict=True)
        ]
        hidden += _project(attention.o, torch.cat(mixed))
        hidden = _feed_forward(feed_forward, hidden, encoder.config.feed_forward_proj)
    encoded: Tensor = encoder.final_layer_norm(hidden)
    return encoded


def _feed_forward(layer: Any, hidden: Tensor, kind: str) -> Tensor:
    if kind != "gated-gelu":
        result: Tensor = layer(hidden)
        return result
    dense, normed = layer.DenseReluDense, layer.layer_norm(hidden)
    x = _project(dense.wi_0, normed)
    # GELU's tanh form, written as x * sigmoid(...) and in place: tanh is slow on a CPU.
    gate = (x * x).mul_(0.044715 * GELU_SLOPE).add_(GELU_SLOPE).mul_(x).sigmoid_().mul_(x)
    return hidden.add_(_project(dense.wo, gate.mul_(_project(dense.wi_1, normed))))


def _project(linear: Any, rows: Tensor) -> Tensor:
    """`linear(rows)`. On a CPU the same product runs faster as a 1 x 1 convolution, in oneDNN."""
    if rows.device.type != "cpu" or rows.dtype != torch.float32 or not IS_X86:
        result: Tensor = linear(rows)
        return result
    image = rows.view(1, len(rows), 1, -1).permute(0, 3, 1, 2)
    kernel = linear.weight.view(len(linear.weight), 1, 1, -1).permute(0, 3, 1, 2)
    return conv2d(image, kernel).permute(0, 2, 3, 1).reshape(len(rows), -1)


def _attend_once(attention: Any, hidden: Tensor, encoded: Sequence[Tensor]) -> Tensor:
    """Cross-attention for one query per prompt.

    q.(W e) equals (W' q).e, so the key and value weights are applied to the one query
    and the one result instead of to every token of the prompt.
    """
    by_head = (attention.n_heads, -1, hidden.shape[-1])
    queries = attention.q(hidden).view(len(hidden), attention.n_heads, -1)
    queries = torch.einsum("phk,hkd->phd", queries, attention.k.weight.view(by_head))
    pooled = torch.stack([(q @ e.T).softmax(-1) @ e for q, e in zip(queries, encoded, strict=True)])
    values = torch.einsum("phd,hkd->phk", pooled, attention.v.weight.view(by_head))
    result: Tensor = attention.o(values.flatten(1))
    return result
