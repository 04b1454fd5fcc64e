"""The prefix tree and int8, on small models of real architectures."""

from functools import cache

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from herdlib import HerdError
from herdlib.models import MAIN_MODEL, open_model
from herdlib.models.int8 import Int8Linear, _rounded
from herdlib.models.prefix_tree import PrefixTree
from herdlib.prompts import Exchange, Peer, Request
from herdlib.questions import Question, choose_questions
from herdlib.sampling import Decoding, Draw
from tests.models.miniatures import CHAT, GROUPED, SMALL

HALF_LOCAL = {"attention_types": [[["global", "local"], 1]], "window_size": 64}
REQUESTS = [
    Request(q, peers)
    for q in choose_questions(["starter"], 3)
    for peers in [(), (Peer(1),), (Peer(0, "graduate"), Peer())]
]


@cache
def backend(dtype):
    return open_model(f"hf:{CHAT}", replay=False, dtype=dtype).backend


@cache
def tiny():
    torch.manual_seed(0)
    config = transformers.LlamaConfig(vocab_size=4, initializer_range=0.3, **GROUPED)
    return transformers.LlamaForCausalLM(config).eval()


def saved(folder, kind, **sizes):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(CHAT)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **sizes)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


prompts = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=8), min_size=1, max_size=4)


@settings(max_examples=30)
@given(st.lists(prompts, min_size=1, max_size=6), st.sampled_from([0, 12, 1000]))
@torch.inference_mode()
def test_the_tree_gives_plain_logits_whatever_it_has_kept_or_dropped(calls, kept_tokens):
    tree = PrefixTree(tiny(), steady=False, kept_bytes=256 * kept_tokens)
    for batch in calls:
        plain = torch.stack([tiny()(torch.tensor([p])).logits[0, -1] for p in batch])
        torch.testing.assert_close(tree(batch), plain, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("kind", "sizes", "why"),
    [
        ("mamba", {"hidden_size": 16, "num_hidden_layers": 2}, "plain route"),
        ("lfm2", {**GROUPED, "layer_types": ["conv", "full_attention"]}, "the type conv"),
        ("gpt_neo", {**SMALL, **HALF_LOCAL}, "own kind"),
        ("mistral", {**GROUPED, "sliding_window": 64}, "window of 64"),
    ],
)  # fmt: skip
def test_layers_that_the_tree_would_misread_are_read_plainly_with_a_notice(
    tmp_path, capsys, kind, sizes, why
):
    model, tokenizer = saved(tmp_path, kind, **sizes)
    local = open_model(f"hf:{tmp_path}").backend
    readings = dict(local.read(REQUESTS[:3]))
    assert why in capsys.readouterr().err
    for position, request in enumerate(REQUESTS[:3]):
        with torch.no_grad():
            logits = model(torch.tensor([local.network.tokens.encode(request)])).logits[0, -1]
        spelt = [tokenizer.encode(space + x)[0] for x in request.labels for space in ("", " ")]
        expected = sorted(logits.log_softmax(-1)[spelt].tolist())
        assert sorted(v for _, v in readings[position].tokens) == pytest.approx(expected, abs=3e-5)


def test_a_template_is_never_told_the_real_date(tmp_path):
    _, tokenizer = saved(tmp_path, "llama", **GROUPED)
    tokenizer.chat_template = '{{ strftime_now("%d %B %Y") }}: {{ messages[0].content }}'
    tokenizer.save_pretrained(tmp_path)
    tokens = open_model(f"hf:{tmp_path}").backend.network.tokens.encode(REQUESTS[0])
    assert tokenizer.decode(tokens).startswith("01 January 2026: Answer")


def test_the_next_round_computes_only_what_is_new():
    local, asked = backend("float32"), REQUESTS[0]
    [(_, reply)] = local.write([asked], [Draw(0, "q")], Decoding(0), 12)
    tree, encode = local.network.shortcut, local.network.tokens.encode
    for step in ("debate", "reflect"):  # two branches of one chat
        later = Request(asked.question, step=step, history=(Exchange(reply),))
        before = tree.computed
        list(local.write([later], [Draw(0, "q", round=1)], Decoding(0), 1))
        new = len(encode(later, "write")) - len(encode(asked, "write"))
        assert 0 < tree.computed - before <= new - 11  # the reply is kept too


def test_a_reply_from_the_tree_is_the_one_that_transformers_writes():
    network = backend("float32").network
    prompt = torch.tensor([network.tokens.encode(REQUESTS[1], "write")])
    plain = network.model.generate(prompt, max_new_tokens=10, do_sample=False)[0, prompt.shape[1] :]
    [(_, reply)] = backend("float32").write(REQUESTS[1:2], [Draw(0, "q")], Decoding(0), 10)
    assert reply == network.tokens.tokenizer.decode(plain, skip_special_tokens=True)


def test_int8_stays_near_float32():
    exact, rounded = (dict(backend(dtype).read(REQUESTS)) for dtype in ("float32", "int8"))
    gaps = [abs(exact[i].probabilities() - rounded[i].probabilities()).max() for i in exact]
    assert 0 < sum(gaps) / len(gaps) < 0.1  # so small a model feels the rounding most


def test_in_int8_a_result_does_not_depend_on_its_batch_or_on_what_was_kept():
    local, draws = backend("int8"), [Draw(0, "q", agent=agent) for agent in range(4)]
    together = dict(local.read(REQUESTS))
    written = dict(local.write(REQUESTS[:4], draws, Decoding(1), 10))
    for position in (3, 1):
        local.network.shortcut._forget()
        assert dict(local.read([REQUESTS[position]]))[0] == together[position]
        [(_, reply)] = local.write([REQUESTS[position]], [draws[position]], Decoding(1), 10)
        assert reply == written[position]


def test_a_feature_a_hundred_times_the_rest_leaves_them_their_precision():
    torch.manual_seed(0)
    weight, bias, x = torch.randn(64, 256), torch.randn(64), torch.randn(8, 256)
    x[:, 5], weight[:, 5] = 100, 0
    exact = x @ weight.T + bias
    assert (Int8Linear(weight, bias)(x) - exact).std() < 0.1 * exact.std()  # unturned, it is 0.23


def test_no_sum_overflows_on_a_cpu_without_vnni():
    """Turned, this weight and this input are both at their largest in every place."""
    spike = torch.zeros(1, 128).index_fill(1, torch.tensor([0]), 1)
    assert Int8Linear(spike)(spike).item() == pytest.approx(1, abs=0.02)
    integers, _ = _rounded(torch.randn(500, 128), torch.eye(128))
    assert 255 * (integers[0::2].int() + integers[1::2].int()).abs().max() < 2**15


def test_an_agent_can_answer_with_a_name():
    asked = Request(choose_questions(["chores24"])[0], (Peer(1),), (1, 0), words=True)
    local = backend("float32")
    decode = local.network.tokens.tokenizer.decode
    assert "Options: John, Jane\n" in decode(local.network.tokens.encode(asked))
    spelt = [(option, decode([token])) for option, token in local.network.tokens.of_labels(asked)]
    assert sorted(spelt) == [(0, " Jane"), (0, "Jane"), (1, " John"), (1, "John")]
    with pytest.raises(HerdError, match="Answer by letter"):
        list(local.read([Request(Question("q", "Who?", ("Jane", "Mr Smith")), words=True)]))


def test_naming_the_main_model_brings_its_settings_and_other_settings_are_another_model():
    usual = open_model(MAIN_MODEL)
    assert usual.name == "SmolLM3-3B in int8"
    assert usual.backend.identity["template_args"] == {"enable_thinking": False}
    assert usual.recordings
    for other in ({"dtype": "float32"}, {"template_args": {"enable_thinking": True}}):
        assert not open_model(MAIN_MODEL, **other).recordings
    assert open_model(MAIN_MODEL, device="cuda").options.dtype == "bfloat16"
    assert open_model(f"hf:{CHAT}").options.dtype == "float32"
    with pytest.raises(HerdError, match="only on the CPU"):
        open_model(MAIN_MODEL, device="cuda", dtype="int8")
