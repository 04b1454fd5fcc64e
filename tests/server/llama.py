"""A real llama-server on loopback, serving a small model that is converted here on first use.

with llama_server() as base_url: ...
"""

import importlib.util
import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

from platformdirs import user_cache_path

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
START_SECONDS = 120


def find_binary() -> str | None:
    return shutil.which(os.environ.get("LLAMA_SERVER") or "llama-server")


def why_unavailable() -> str | None:
    """A reason to skip, or None."""
    if not find_binary():
        return "no llama-server: install llama.cpp, and put it on PATH or name it in LLAMA_SERVER"
    for package in ("gguf", "torch", "safetensors"):
        if not importlib.util.find_spec(package):
            return f"converting the test model needs the package {package}"
    return None


def model_file(repo: str = REPO) -> Path:
    """The checkpoint as a float32 GGUF file, kept in the user's cache folder."""
    checkpoint = _checkpoint_file(repo, "config.json").parent
    path = user_cache_path("herdlib-tests", appauthor=False) / f"smol-{checkpoint.name[:12]}.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{secrets.token_hex(4)}.part")
        try:
            _convert(repo, unfinished)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    return path


@contextmanager
def llama_server(
    *, context: int = 1024, port: int | None = None, model: Path | None = None
) -> Iterator[str]:
    """Start a server with one thread and one slot, and give its base URL."""
    port = port or _free_port()
    command = [str(find_binary()), "--model", str(model or model_file())]
    command += ["--host", "127.0.0.1", "--port", str(port), "--ctx-size", str(context)]
    command += ["--threads", "1", "--parallel", "1", "--gpu-layers", "0", "--cache-ram", "0"]
    # Attention in float32 too, so that any difference from transformers is not rounding.
    command += ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _is_healthy(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    output = log.read()[-2000:].decode(errors="replace")
                    raise RuntimeError(f"llama-server did not start:\n{output}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            process.wait()


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def _is_healthy(port: int) -> bool:
    try:
        with closing(HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except OSError:
        return False


def _checkpoint_file(repo: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(repo, name)
    return Path(cached if isinstance(cached, str) else hf_hub_download(repo, name))


def _convert(repo: str, path: Path) -> None:
    """Write a Llama-architecture checkpoint in GGUF's names and layout."""
    import gguf
    from safetensors.torch import load_file

    config, tokenizer, tokenizer_config = (
        json.loads(_checkpoint_file(repo, f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    width, layers = config["hidden_size"], config["num_hidden_layers"]
    head_width = width // config["num_attention_heads"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)
    writer.add_block_count(layers)
    writer.add_embedding_length(width)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(head_width)

    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in special else kinds.NORMAL for t in tokens])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer_config["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in load_file(_checkpoint_file(repo, "model.safetensors")).items():
        weights = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # transformers rotates row i of a head with row i + half; llama.cpp, with its neighbour.
            halves = weights.reshape(-1, 2, head_width // 2, width)
            weights = halves.transpose(0, 2, 1, 3).reshape(-1, width)
        writer.add_tensor(str(names.get_name(name, try_suffixes=[".weight"])), weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
