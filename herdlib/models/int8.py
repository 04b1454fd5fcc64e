"""Linear layers in 8-bit integers, and the attention between them, on ONNX Runtime's kernels.

Each token has its own scale and integer sums are exact, so a row's result does not depend on the
rows beside it.
"""

import ctypes
import math
import platform
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import safetensors
import torch
from scipy.linalg import hadamard
from torch import Tensor

# A few features are a hundred times the rest, and would leave the rest no precision. Turning each
# block of this many by one orthogonal matrix, in the input and the weights alike, spreads them out.
BLOCK = 128
HEADER = '<ir_version: 9, opset_import: ["" : 18, "com.microsoft" : 1]>'
ROUNDING = """
rounding (float[rows, inputs] x) => (uint8[rows, inputs] integers, float[rows] scale) {
    blocks = Reshape(x, as_blocks)
    turned_blocks = MatMul(blocks, turn)
    turned = Reshape(turned_blocks, as_rows)
    highest = ReduceMax <keepdims = 0> (turned, across)
    lowest = ReduceMin <keepdims = 0> (turned, across)
    depth = Neg(lowest)
    largest = Max(highest, depth, tiny)
    scale = Div(largest, levels)
    rows = Shape(scale)
    zeros = Expand(zero, rows)
    integers = QuantizeLinear <axis = 0> (turned, scale, zeros)
}
"""
PRODUCT = """
product (uint8[rows, inputs] integers) => (float[rows, outputs] y) {
    y = com.microsoft.MatMulIntegerToFloat(integers, weight, one, weight_scale, zero)
}
"""
ATTENTION = """
attention (
    double[heads, rows, width] queries, double[heads, slots, width] keys,
    double[heads, slots, size] values, double[rows, slots] mask
) => (float[heads, rows, size] y) {
    scores = com.microsoft.FusedMatMul <transB = 1> (queries, keys)
    visible = Add(scores, mask)
    weights = Softmax(visible)
    mixed = MatMul(weights, values)
    y = Cast <to = 1> (mixed)
}
"""
ZERO = np.uint8(128)


class Int8Linear(torch.nn.Module):
    """Stands in for a `torch.nn.Linear`, on the CPU. It takes and gives float32."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        turn = _turn(weight.shape[1])
        integers, scales = zip(*(_rounded(rows, turn) for rows in weight.split(256)), strict=True)
        self.session = _session(
            PRODUCT,
            weight=torch.cat(integers, dim=1).numpy(),
            weight_scale=torch.cat(scales).numpy(),
            zero=ZERO,
            one=np.float32(1),
        )
        self.bias = None if bias is None else bias.float()

    def forward(self, x: Tensor) -> Tensor:
        integers, scale = _rounded_input(x)
        [rows] = self.session.run(None, {"integers": integers})
        rows *= scale[:, None]
        y = torch.from_numpy(rows).view(*x.shape[:-1], -1)
        return y if self.bias is None else y + self.bias


def attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
    """Softmax attention of scaled queries, summed in float64, twice as fast as torch does it."""
    inputs = {"queries": queries, "keys": keys, "values": values, "mask": mask}
    [mixed] = _attention().run(None, {name: array.numpy() for name, array in inputs.items()})
    return torch.from_numpy(mixed)


@torch.no_grad()
def quantise(model: Any, folder: Path) -> None:
    """Replace every linear layer of a model that was loaded from `folder`. The rest is float32."""
    files = {key: file for file in folder.glob("*.safetensors") for key in _opened(file).keys()}  # noqa: SIM118
    has_glibc = platform.libc_ver()[0] == "glibc"
    for name in [name for name, layer in model.named_modules() if type(layer) is torch.nn.Linear]:
        layer, key = model.get_submodule(name), f"{name}.weight"
        # The model's own weights are mapped from its files, and would stay in memory once read.
        weight = _opened(files[key]).get_tensor(key) if key in files else layer.weight
        model.set_submodule(name, Int8Linear(weight, layer.bias))
        # A session is built from copies of its weights, and glibc would keep gigabytes of those.
        if has_glibc:
            ctypes.CDLL(None).malloc_trim(0)
    model.float()


# Tensors hash by identity. Queries, keys and values are made from one, and so are gate and up.
@lru_cache(maxsize=1)
def _rounded_input(x: Tensor) -> list[Any]:
    return list(_rounding(x.shape[-1]).run(None, {"x": x.reshape(-1, x.shape[-1]).numpy()}))


@cache
def _rounding(inputs: int) -> Any:
    turn = _turn(inputs)
    return _session(
        ROUNDING,
        turn=turn.numpy(),
        as_blocks=np.array([-1, len(turn)], np.int64),
        as_rows=np.array([-1, inputs], np.int64),
        across=np.array([1], np.int64),
        zero=ZERO,
        tiny=np.float32(1e-30),
        levels=np.float32(127),
    )


@cache
def _attention() -> Any:
    return _session(ATTENTION)


def _turn(inputs: int) -> Tensor:
    block = math.gcd(inputs, BLOCK)
    return torch.tensor(hadamard(block) / math.sqrt(block), dtype=torch.float32)


def _session(text: str, **constants: Any) -> Any:
    graph = onnx.parser.parse_model(HEADER + text)
    graph.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # There is one session for each layer, and none may hold on to memory or a core.
    _share_one_arena()
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Small shares of work, so that a thread which starts late holds nothing up.
    options.add_session_config_entry("session.dynamic_block_base", "4")
    session = onnxruntime.InferenceSession(
        graph.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    session._model_bytes = None  # a second copy of the weights, kept only to reload them
    return session


@cache
def _share_one_arena() -> None:
    """So that no product waits for fresh memory from the system."""
    cpu = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(cpu, onnxruntime.OrtArenaCfg(0, -1, -1, -1))


def _opened(file: Path) -> Any:
    return safetensors.safe_open(file, "pt")


def _rounded(rows: Tensor, turn: Tensor) -> tuple[Tensor, Tensor]:
    """Some rows of a weight matrix as columns of integers, and the scale of each."""
    turned = (rows.float().reshape(-1, len(turn)) @ turn).view(rows.shape)
    # Without VNNI, a CPU adds each two neighbouring products in 16 bits. They fit, and so every
    # CPU gives the same sums, if no two neighbouring weights add up to more than 128.
    pairs = turned[:, :-1:2] + turned[:, 1::2]
    largest = torch.maximum(turned.abs().amax(1), pairs.abs().amax(1))
    scale = largest.clamp(min=1e-30) / 127
    return (turned / scale[:, None]).round().to(torch.int8).T, scale
