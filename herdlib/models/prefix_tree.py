"""Next-token logits of a causal model, computing each shared prefix once."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


def prefix_tree_logits(model: Any, prompts: Sequence[Sequence[int]]) -> Tensor:
    """Logits of the token after each prompt, shape (prompts, vocabulary).

    The prompts are merged into a tree of tokens and read in one pass, in which
    a token attends only to its ancestors.
    """
    nodes: dict[tuple[int, int], int] = {}  # (parent, token) -> node
    paths = []
    for prompt in prompts:
        path = [-1]
        for token in prompt:
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
        paths.append(torch.tensor(path[1:]))

    positions = torch.empty(len(nodes), dtype=torch.long)
    on_path = torch.zeros(len(paths), len(nodes), dtype=torch.bool)
    owner = torch.empty(len(nodes), dtype=torch.long)
    for index, members in enumerate(paths):
        positions[members] = torch.arange(len(members))
        on_path[index, members] = True
        owner[members] = index
    visible = on_path[owner].tril()  # ancestors are numbered before their descendants
    mask = torch.zeros(visible.shape, dtype=model.dtype)
    mask.masked_fill_(~visible, torch.finfo(model.dtype).min)

    logits: Tensor = model(
        input_ids=torch.tensor([[token for _, token in nodes]], device=model.device),
        position_ids=positions[None].to(model.device),
        attention_mask=mask[None, None].to(model.device),
        logits_to_keep=torch.stack([members[-1] for members in paths]).to(model.device),
        use_cache=False,
    ).logits[0]
    return logits
