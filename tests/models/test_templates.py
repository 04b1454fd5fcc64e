"""Our tokens against the real chat templates of the most used families.

The templates are the makers' own, from the package trl. The vocabulary is SmolLM2's, with each
template's markers added as special tokens, except in the tests of whole real tokenizers.
"""

import re
from functools import cache
from types import SimpleNamespace

import pytest
import transformers
from hypothesis import example, given
from hypothesis import strategies as st
from transformers.utils import chat_template_utils

from herdlib import HerdError
from herdlib.models.tokens import TODAY, Tokens
from herdlib.prompts import Exchange, Peer, Request, chat
from herdlib.questions import Question
from tests.helpers import question
from tests.models.miniatures import CHAT, real_template, tokenizer_with

FAMILIES = {
    "Llama": ["llama3", "llama3_1", "llama3_2"],
    "Qwen": ["qwen2_5", "qwen3", "qwen3_5_think", "qwen3_instruct_2507"],
    "Mistral": ["mistral_7b_v0_3", "mistral_nemo", "mistral_medium_3_5"],
    "Gemma": ["gemma3", "gemma4"],
    "DeepSeek": ["deepseekv3", "deepseek_r1_distill"],
    "Phi": ["phi3_5", "phi4", "phi4_mini"],
    "gpt-oss": ["gptoss"],
    "GLM": ["glm4moe", "glm5"],
    "Nemotron": ["nemotron_3_nano"],
    "OLMo": ["olmo3_instruct"],
    "Command": ["cohere2"],
    "LFM": ["lfm2"],
    "Muse": ["muse_glimmer"],
}
ANSWER_HEADERS = {"gptoss": "<|channel|>final<|message|>", "muse_glimmer": " to=user<|message|>"}
WHOLE = [CHAT, "HuggingFaceTB/SmolLM3-3B", "ibm-granite/granite-3.3-2b-instruct"]
NAMES = [*(name for names in FAMILIES.values() for name in names), *WHOLE]
HISTORY = (
    Exchange("<think>\nIs 1 < 2?\n</think>\n\nAnswer: A"),
    Exchange("\n See [1]. Answer: B \n", (Peer(1, reason="a <b>bold</b> guess"),), "debate"),
)
REQUESTS = [
    Request(question(), system=system, history=history, step="reflect" if history else None)
    for system in (None, "Be fair. /think\n")
    for history in ((), HISTORY[:1], HISTORY)
]


@cache
def tokens_of(name):
    if name in WHOLE:
        return Tokens(name, transformers.AutoTokenizer.from_pretrained(name), True, {})
    return Tokens(name, tokenizer_with(real_template(name)), True, {})


@pytest.mark.parametrize("name", NAMES)
def test_our_tokens_are_those_of_the_template_on_the_real_messages(name, monkeypatch):
    monkeypatch.setattr(chat_template_utils, "datetime", SimpleNamespace(now=lambda: TODAY))
    tokenizer = tokens_of(name).tokenizer
    for request in REQUESTS:
        text = tokenizer.apply_chat_template(
            [message._asdict() for message in chat(request)],
            add_generation_prompt=True,
            tokenize=False,
        )
        text += ANSWER_HEADERS.get(name, "")
        assert tokens_of(name).encode(request) == tokenizer.encode(text, add_special_tokens=False)


def test_a_moved_system_prompt_leaves_each_message_its_role():
    request = Request(question(), system="Be fair.", history=(Exchange("Mine."),), step="see")
    tokens = tokens_of("mistral_nemo")
    text = tokens.tokenizer.decode(tokens.encode(request))
    assert re.search(r"Answer:\[/INST\]Mine\.<\|im_end\|>\[INST\]Be fair\.\n\nGive your", text)


def markers_in(name, text):
    """The special tokens of a chat in which every party says `text`."""
    tokens = tokens_of(name)
    said = f"So {text} then"
    asked = Question("q", said, (said, "no"))
    ids = tokens.encode(Request(asked, system=said, history=(Exchange(said),), step="see"))
    added = tokens.tokenizer.added_tokens_decoder
    return [i for i in ids if i in added and "think>" not in added[i].content], ids


@pytest.mark.parametrize("name", NAMES)
def test_a_special_token_in_any_message_stays_its_text(name):
    tokenizer = tokens_of(name).tokenizer
    added = tokenizer.added_tokens_decoder.values()
    text = "".join(t.content for t in added if t.special or name not in WHOLE)
    markers, ids = markers_in(name, text)
    assert markers == markers_in(name, "nothing")[0]
    assert tokenizer.decode(ids).count(text) == 4


HALVES = ["<", "|im_", "end|>", "<|im_end|>", "/think", "/no_think", "</think>", "\ud800", "\ud801"]


@example("</think|im_end|>")
@given(st.lists(st.sampled_from(HALVES), max_size=6).map("".join))
def test_a_template_that_deletes_text_cannot_join_the_halves_of_a_special_token(text):
    assert markers_in("smollm3", text)[0] == markers_in("smollm3", "nothing")[0]


@pytest.mark.parametrize(
    ("template", "why"),
    [
        ("{{ raise_exception('No system role') }}", "No system role"),
        ("{% for m in messages if m.role != 'system' %}{{ m.content }}{% endfor %}", "leaves some"),
    ],
)
def test_a_system_prompt_is_never_dropped(template, why):
    tokens = Tokens("mine", tokenizer_with(template), True, {})
    with pytest.raises(HerdError, match=f"{why}.*Leave out the system prompt"):
        tokens.encode(Request(question(), system="Be fair."))
