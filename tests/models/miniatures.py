"""Small stand-ins for real checkpoints: real architectures and templates, and random weights."""

import json
import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import tokenizers
import torch
import transformers

from tests.helpers import uv

CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
GROUPED = {**SMALL, "num_key_value_heads": 2, "intermediate_size": 64}
MARKER = r"<[|\uff5c][^<>\s'\"]+>|<\w+\|>|<\w+_of_\w+>|\[/?[A-Z_]{4,}\]"


@cache
def _templates():
    with TemporaryDirectory() as folder:
        uv("pip", "install", "--no-deps", "--target", folder, "trl==1.21.0")
        files = Path(folder).glob("trl/chat_templates/*.jinja")
        return {file.stem: file.read_text("utf-8") for file in files}


def real_template(name):
    return _templates()[name]


@cache
def _vocabulary():
    """The start of SmolLM2's, which loads in a moment and still spells any text."""
    whole = json.loads(transformers.AutoTokenizer.from_pretrained(CHAT).backend_tokenizer.to_str())
    model = whole["model"]
    kept = model["vocab"] = {piece: i for piece, i in model["vocab"].items() if i < 1000}
    model["merges"] = [m for m in model["merges"] if {*m, "".join(m)} <= kept.keys()]
    return json.dumps(whole)


def tokenizer_with(template):
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(_vocabulary()),
        bos_token="<|im_start|>",
        eos_token="<|im_end|>",
        chat_template=template,
    )
    # DeepSeek's markers, with their wide bars, are left unflagged.
    markers = sorted(set(re.findall(MARKER, template)))
    tokenizer.add_tokens([tokenizers.AddedToken(m, special=m.isascii()) for m in markers])
    return tokenizer


def miniature(folder, config, template, kind=transformers.AutoModelForCausalLM):
    """Saves a checkpoint, and returns its model with eager attention."""
    torch.manual_seed(0)
    tokenizer = tokenizer_with(real_template(template))
    config.get_text_config().vocab_size = len(tokenizer)
    model = kind.from_config(config, attn_implementation="eager").eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model
