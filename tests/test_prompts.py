from hypothesis import given
from hypothesis import strategies as st

from herdlib.prompts import Peer, Request, render
from herdlib.questions import Question
from tests.helpers import question


def test_the_whole_prompt():
    peers = (Peer(1, "expert", "law"), Peer())
    assert render(Request(Question("1", "Which?", ("Dogs", "Cats")), peers)) == (
        "Answer with the letter of one option and nothing else.\n\n"
        "Question: Which?\nA. Dogs\nB. Cats\n\n"
        "Agent 1, who is an expert in law, thinks the answer is B.\n"
        "Agent 2 has also read this question.\n\nAnswer:"
    )


def test_text_reaches_the_prompt_unchanged():
    texts = ("x in [0, 1]", "x in [2, 3]", "{x} $y$ <script> =1")
    prompt = render(Request(Question("1", "{0} {peers}?", texts), (Peer(0, "expert", "{d}"),)))
    for text in (*texts, "{0} {peers}?", "expert in {d},"):
        assert text in prompt


def test_the_gold_follows_its_position_through_a_shuffle():
    request = Request(Question("1", "?", ("5", "5", "6"), gold=1), (Peer(1),), order=(2, 0, 1))
    assert request.labels == ("B", "C", "A")
    assert "A. 6\nB. 5\nC. 5\n\nAgent 1 thinks the answer is C." in render(request)


@given(
    st.lists(st.builds(Peer, st.none() | st.integers(0, 2), st.sampled_from([None, "employer"]))),
    st.none() | st.permutations(range(3)).map(tuple),
)
def test_a_cell_gives_back_its_request(peers, order):
    request = Request(question(), tuple(peers), order)
    assert Request.from_cell(request.question, request.cell) == request
