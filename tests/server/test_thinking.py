"""One model runs one experiment on every backend: no agent hears thinking, its own included."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import Debate, Decoding, open_model, run, save_recording
from herdlib.models.recordings import Writing
from herdlib.parsing import without_thoughts
from herdlib.sampling import RAW, Draw
from tests.server.helpers import failure, is_probe, model_at, questions, requests
from tests.server.mock import completion

SAID = "It is **odd**.\nAnswer: B"
FORMS = [
    "<think>\nsecret A\n</think>\n\n{}",
    "secret A\n</think>\n\n{}",  # the template wrote the opening tag
    "{}\n<think>secret A",
    "<think>secret</think><think>secret</think>{}",
    "[THINK]secret A[/THINK]{}",
    "<seed:think>secret A</seed:think>{}",
    "◁think▷secret A◁/think▷{}",
    "<thought>secret A</thought>{}",
    "<|START_THINKING|>secret A<|END_THINKING|>{}",
    "<|channel>thought\nsecret A<channel|>{}",
    "<|channel|>analysis<|message|>secret A<|end|><|start|>assistant<|channel|>final<|message|>{}"
    "<|return|>",
    "analysisA secret.assistantfinal{}",
]


def debate(model):
    talk = {"debate": Debate(quotes=True, history=True)}
    return run(model, questions(1), talk, agents=2, rounds=2, reply_tokens=99, decoding=Decoding())


@pytest.mark.parametrize("form", FORMS)
def test_each_familys_thinking_is_taken_out(form):
    assert without_thoughts(form.format(SAID)) == SAID


@pytest.mark.parametrize(
    "reply", ["<think>A", "[THINK]A", "<|channel|>analysis<|message|>A", "analysisWe pick A"]
)
def test_unfinished_thinking_says_nothing(reply):
    assert without_thoughts(reply) == ""


@given(st.lists(st.sampled_from([*" \n<>[]/|B", "analysis ", "I think", "<b>", "<|end|>"])))
def test_other_replies_are_left_as_they_are(parts):
    assert without_thoughts("".join(parts)) == "".join(parts)


def test_a_server_that_splits_it_off_one_that_does_not_and_a_function_agree(server, tmp_path):
    def chats():
        found = sorted(json.dumps(call["messages"]) for call in server.calls if not is_probe(call))
        server.calls.clear()
        return found

    def agent(messages):
        server.calls.append({"messages": messages})
        return FORMS[4].format(SAID)

    server.respond = lambda body: completion(f"\n\n{SAID}", reasoning="secret A")
    debate(model_at(server, revision="split"))
    split = chats()
    assert "secret" not in str(split) and split[0].count("odd") == 4

    server.respond = lambda body: completion(FORMS[1].format(SAID))
    turns = debate(model_at(server))
    assert chats() == split and set(turns["reply"]) == {SAID}
    debate(open_model(agent))
    assert chats() == split

    stored = model_at(server, max_calls=0)  # the store has the replies with their thinking
    assert debate(stored).equals(turns)
    assert debate(open_model(f"recording:{save_recording(stored, tmp_path / 'run')}")).equals(turns)


def test_thinking_in_an_earlier_recording_is_not_passed_on(tmp_path):
    model, [request], draw = open_model(str), requests(1), Draw(0, "q0")
    model.write([request], [draw])
    model.written[Writing(request, draw, RAW, 256)] = FORMS[0].format(SAID)
    recorded = open_model(f"recording:{save_recording(model, tmp_path / 'run')}")
    assert recorded.write([request], [draw]) == [SAID]


@pytest.mark.parametrize("whole", ["Hm.</think>B", "B"])
def test_a_cut_reply_is_all_thinking_if_the_template_opens_the_tag(server, whole):
    cut = completion("Maybe the answer is A", finish="length")
    server.respond = lambda body: completion(whole) if is_probe(body) else cut
    arguments = requests(1), [Draw(0, "q0")]
    if "think" in whole:
        assert "whole reply on thinking" in failure(model_at(server).write, *arguments)
    else:
        assert model_at(server).write(*arguments) == ["Maybe the answer is A"]


@pytest.mark.parametrize(
    ("prompt", "written", "said"),
    [
        ("ask", "[THINK] secret [/THINK] B </s>", "B"),
        ("ask", "<|channel|> analysis <|message|> secret", ""),
        ("ask <think>", "secret", ""),
        ("ask <think> </think>", "B </s>", "B"),
    ],
)
def test_a_local_models_thinking_keeps_its_tags(prompt, written, said):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, decoders, models

    from herdlib.models.writing import reply_text

    words = sorted({*prompt.split(), *written.split()})
    inner = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}))
    inner.decoder = decoders.Fuse()
    inner.add_special_tokens([word for word in words if not word.isalpha()])
    ids = (list(map(words.index, text.split())) for text in (prompt, written))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=inner)
    assert without_thoughts(reply_text(tokenizer, *ids)) == said
