"""Loading other families, on miniatures. These also run on the oldest transformers allowed."""

import json
import math

import pytest
import safetensors.torch
import torch
import transformers

from herdlib import HerdError
from herdlib.models import open_model
from herdlib.models.plan import result_key
from herdlib.models.recordings import all_recordings
from herdlib.models.store import Store, key_for
from herdlib.prompts import Exchange, Request, wording
from herdlib.sampling import Decoding, Draw
from tests.helpers import question, reading
from tests.models.miniatures import GROUPED, SMALL, miniature, real_template

SIZES = {**GROUPED, "head_dim": 8, "initializer_range": 0.5}
ALONE = Request(question())
CHATTED = Request(question(), history=(Exchange("B"),), step="see")


def assert_it_answers_as(model, folder):
    local = open_model(f"hf:{folder}").backend
    tokens = local.network.tokens
    for position, found in local.read([ALONE, CHATTED]):
        request = [ALONE, CHATTED][position]
        with torch.no_grad():
            logits = model(torch.tensor([tokens.encode(request)])).logits[0, -1]
        expected = logits.log_softmax(-1)[[token for _, token in tokens.of_labels(request)]]
        assert [value for _, value in found.tokens] == pytest.approx(expected.tolist(), abs=2e-4)
    prompt = torch.tensor([tokens.encode(CHATTED, "write")])
    written = model.generate(prompt, max_new_tokens=4, do_sample=False)[0, prompt.shape[1] :]
    [(_, reply)] = local.write([CHATTED], [Draw(0, "q")], Decoding(0), 4)
    assert reply == tokens.tokenizer.decode(written, skip_special_tokens=True) != ""
    return local.network


@pytest.mark.parametrize("cap", [1.0, 50.0])
def test_gemma_2_keeps_its_soft_cap(tmp_path, capsys, cap):
    config = transformers.Gemma2Config(**SIZES, attn_logit_softcapping=cap, query_pre_attn_scalar=8)
    assert_it_answers_as(miniature(tmp_path, config, "gemma"), tmp_path)
    assert "soft cap" in capsys.readouterr().err


@pytest.mark.parametrize("text_model", ["mistral", "ministral3"])
def test_mistral_3_takes_the_fast_route_with_its_processors_template(tmp_path, text_model):
    config = transformers.Mistral3Config(
        text_config={**SIZES, "model_type": text_model, "sliding_window": None},
        vision_config={**SMALL, "model_type": "pixtral", "intermediate_size": 8, "image_size": 32},
    )
    model = miniature(tmp_path, config, "mistral_nemo", transformers.AutoModelForImageTextToText)
    (tmp_path / "chat_template.jinja").unlink()
    template = json.dumps({"chat_template": real_template("mistral_nemo")})
    (tmp_path / "chat_template.json").write_text(template, "utf-8")
    network = assert_it_answers_as(model, tmp_path)
    assert network.tokens.tokenizer.decode(network.tokens.encode(ALONE)).endswith("[/INST]")
    assert network.shortcut


def test_gpt_oss_loads_from_four_bits_and_is_read_in_its_final_channel(tmp_path):
    config = transformers.GptOssConfig(**SIZES, num_local_experts=2, num_experts_per_tok=1)
    model = miniature(tmp_path, config, "gptoss")
    weights = safetensors.torch.load_file(tmp_path / "model.safetensors")
    for name in [name for name in weights if name.endswith("_proj")]:
        experts, inputs, outputs = weights.pop(name).shape
        blocks = (experts, outputs, inputs // 32)
        # In MXFP4, 0x22 is two ones, and the scale 121 is 2 ** -6.
        weights[f"{name}_blocks"] = torch.full((*blocks, 16), 0x22, dtype=torch.uint8)
        weights[f"{name}_scales"] = torch.full(blocks, 121, dtype=torch.uint8)
        model.get_parameter(name).data.fill_(2**-6)
    safetensors.torch.save_file(weights, tmp_path / "model.safetensors")
    edit_config(tmp_path, quantization_config={"quant_method": "mxfp4"})
    tokens = assert_it_answers_as(model, tmp_path).tokens
    assert tokens.tokenizer.decode(tokens.encode(ALONE)).endswith("<|channel|>final<|message|>")


def edit_config(folder, **settings):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_bytes()) | settings), "utf-8")


@pytest.mark.parametrize(
    ("kind", "template", "kept"),
    [("mistral", "mistral_nemo", [True, False]), ("gemma2", "gemma", [False, False])],
)
def test_what_an_earlier_release_may_have_stored_wrong_is_read_afresh(
    tmp_path, kind, template, kept
):
    miniature(tmp_path / "mini", transformers.AutoConfig.for_model(kind, **SIZES), template)
    model = open_model(f"hf:{tmp_path / 'mini'}")
    fields = ("kind", "model", "revision", "dtype", "template_args")
    then, old = {name: model.backend.identity[name] for name in fields}, reading(0.5, 0.3, 0.2)
    for request in (ALONE, CHATTED):
        Store().put(key_for(then, "read", wording(request, "read"), request.labels), old.to_json())
    found = model.read([ALONE, CHATTED])
    assert [math.isclose(one.label_mass, 1) for one in found] == kept


def test_so_is_a_chat_that_smollm3s_template_edits():
    backend = open_model("hf:HuggingFaceTB/SmolLM3-3B").backend

    def is_kept(**chat):
        request = Request(question(), **chat)
        old = key_for(backend.identity, "read", wording(request, "read"), request.labels)
        return result_key(backend, "read", request) == old

    assert is_kept() and is_kept(system="Be brief.", history=(Exchange("B"),))
    assert not any(is_kept(system=text) for text in ("Be brief.\n", "/think Be brief."))
    assert not is_kept(history=(Exchange("\nB"),))


@pytest.fixture
def llama(tmp_path):
    miniature(tmp_path / "mini", transformers.LlamaConfig(**SIZES), "llama3")
    return tmp_path / "mini"


def test_a_gpu_gets_the_checkpoints_own_precision(llama, monkeypatch):
    def dtype(**options):
        model = open_model(f"hf:{llama}", **options)
        assert model.options.dtype == model.backend.options.dtype
        return model.options.dtype

    assert dtype(device="cuda") == "float32"
    edit_config(llama, dtype="bfloat16")
    assert [dtype(device=d) for d in ("cpu", "cuda:1", "mps")] == ["float32", *["bfloat16"] * 2]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert (dtype(), dtype(dtype="float32")) == ("bfloat16", "float32")
    assert open_model(f"hf:{llama}").backend.identity["dtype"] == "bfloat16"
    assert open_model(f"hf:{llama}").name == "mini in bfloat16"
    for manifest in (recording.manifest for recording in all_recordings()):
        if manifest["identity"]["kind"] == "hf":  # a recorded model stays as it was recorded
            assert open_model(manifest["model"]).backend.identity == manifest["identity"]


def test_in_half_precision_the_fast_route_stays_near_float32(llama):
    half, whole = (open_model(f"hf:{llama}", dtype=dtype) for dtype in ("bfloat16", "float32"))
    assert half.backend.network.model.dtype == torch.bfloat16 and half.backend.network.shortcut
    [rounded], [exact] = half.read([CHATTED]), whole.read([CHATTED])
    assert rounded.probabilities() == pytest.approx(exact.probabilities(), abs=0.1)


def fail_as(device):
    if device == "cpu":
        torch.empty(2**60, dtype=torch.uint8)
    raise {
        "cuda": torch.OutOfMemoryError("Tried to allocate 2.00 GiB"),
        "mps": RuntimeError("MPS backend out of memory (MPS allocated: 5.56 GB)"),
        "mps, at once": RuntimeError("Invalid buffer size: 19.38 GiB"),
    }[device]


@pytest.mark.parametrize("device", ["cpu", "cuda", "mps", "mps, at once"])
@pytest.mark.parametrize("step", ["from_pretrained", "forward"])
def test_a_lack_of_memory_is_called_that(llama, monkeypatch, device, step):
    monkeypatch.setattr(transformers.LlamaForCausalLM, step, lambda *_, **__: fail_as(device))
    with pytest.raises(HerdError, match=r"in float32 ran out of memory.*dtype=bfloat16"):
        open_model(f"hf:{llama}").read([ALONE])


def test_a_model_larger_than_the_machine_is_refused_before_its_weights_are_sought(llama):
    edit_config(llama, hidden_size=2**20, intermediate_size=2**20)
    (llama / "model.safetensors").unlink()
    with pytest.raises(HerdError, match=r"needs 26,\d{3} GB of memory, and this machine has \d"):
        open_model(f"hf:{llama}", device="cpu").read([ALONE])
