"""One set of debates, in each shape that programs give it, must come out as the same turns."""

import json
import tracemalloc
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from herdlib import HerdError
from herdlib.logs import Score, open_log, read_log, speaking

FRAMEWORKS = Path(__file__).parent / "frameworks"
AGENTS = ["ada", "bo", "cy"]
# As in frameworks/make.py: a gold, and one string a round with one letter an agent.
DEBATES = {"floats": ("B", ["ABB", "BBB"]), "melts": ("A", ["AAB", "ABB"])}
EXPECTED = sorted(DEBATES.values())


@pytest.fixture
def saved(tmp_path):
    def saved(*values, name="log.json"):
        (tmp_path / name).write_text("\n".join(map(json.dumps, values)), encoding="utf-8")
        return tmp_path / name

    return saved


def debates(turns):
    """Each group's gold and rounds, written as in DEBATES."""
    return sorted(
        (
            gold[0] if isinstance(gold := group["gold"].iloc[0], tuple) else None,
            ["".join(x["answer"].fillna("?")) for _, x in group.groupby("round")],
        )
        for _, group in turns.groupby(["condition", "item", "trial"])
    )


def each(shape):
    return [shape(name, gold, rounds) for name, (gold, rounds) in DEBATES.items()]


def by_agent(rounds):
    return zip(AGENTS, map(list, zip(*rounds, strict=True)), strict=True)


def said(answers, agent="agent", answer="answer"):
    return [{agent: name, answer: x} for name, x in zip(AGENTS, answers, strict=True)]


def chats(rounds, **more):
    return [
        [{"role": "system", "content": "Answer: (D)"}]
        + [
            message
            for x in answers
            for message in (
                {"role": "user", "content": "Another agent says: the answer is (C)."},
                {"role": "assistant", "content": f"The answer is ({x}).", **more},
            )
        ]
        for _, answers in by_agent(rounds)
    ]


def numbered(rounds):
    return [{"round": n, "responses": said(x)} for n, x in enumerate(rounds, 1)]


def keyed(answers):
    return dict(zip(AGENTS, answers, strict=True))


TURNS = [
    {"item": q, "gold": g, "round": n} | turn
    for q, (g, r) in DEBATES.items()
    for n, answers in enumerate(r)
    for turn in said(answers)
]
SHAPES = {
    "Du et al., a line each": each(
        lambda q, g, r: {"id": 7, "question": q, "answer": g.lower(), "agent_responses": chats(r)}
    ),
    "Du et al., by question": [{q: [chats(r), g] for q, (g, r) in DEBATES.items()}],
    "peers who are named in an agent's chat": each(
        lambda q, g, r: {
            "answer": g,
            "agent_responses": [[x | {"name": x["role"][0]} for x in chat] for chat in chats(r)],
        }
    ),
    "chats under any name, with one model": each(
        lambda q, g, r: {"model": "m", "task": "quiz", "answer": g, "x": chats(r, model="m")}
    ),
    "rounds of responses": [
        {
            "name": "run",
            "debates": each(lambda q, g, r: {"id": q, "gold": g, "rounds": numbered(r)}),
        }
    ],
    "the group's answer beside the gold": each(
        lambda q, g, r: {"id": q, "answer": "D", "ground_truth": g, "rounds": numbered(r)}
    ),
    "rounds with a majority's answer": each(
        lambda q, g, r: {"answer": g, "rounds": [x | {"answer": "D"} for x in numbered(r)]}
    ),
    "rounds with an id, and several golds": each(
        lambda q, g, r: {
            "answer": [g, "E"],
            "rounds": [{"id": n, "responses": said(x)} for n, x in enumerate(r)],
        }
    ),
    "lists of lists": each(lambda q, g, r: {"id": q, "gold": g, "history": list(map(said, r))}),
    "agents with their answers": each(
        lambda q, g, r: {"gold": g, "agents": [{"name": a, "answers": x} for a, x in by_agent(r)]}
    ),
    "agents as keys": each(lambda q, g, r: {"gold": g, "answers": dict(by_agent(r))}),
    "questions and agents as keys": [
        {
            q: {"gold": g, "rounds": [{"answers": dict(zip(AGENTS, x, strict=True))} for x in r]}
            for q, (g, r) in DEBATES.items()
        }
    ],
    "a key for each round": each(
        lambda q, g, r: {"question": q, "gold": g, "round_1": said(r[0]), "round_2": said(r[1])}
    ),
    "a line for each round": [
        {"id": f"{q}{x['round']}", "question": q, "gold": g} | x
        for q, (g, r) in DEBATES.items()
        for x in numbered(r)
    ],
    "a line for each agent": [
        {"item": q, "gold": g, "agent": agent, "messages": chat}
        for q, (g, r) in DEBATES.items()
        for agent, chat in zip(AGENTS, chats(r), strict=True)
    ],
    "objects within a turn": [
        {"task": {"id": q, "target": g}, "round": n, "agent": {"name": a}, "output": {"answer": x}}
        for q, (g, r) in DEBATES.items()
        for n, answers in enumerate(r)
        for a, x in zip(AGENTS, answers, strict=True)
    ],
    "flat turns that keep their chats": [
        {"item": q, "gold": g, "round": n, "messages": chats(r)[0]} | turn
        for q, (g, r) in DEBATES.items()
        for n, answers in enumerate(r)
        for turn in said(answers)
    ],
    "rounds as keys, and agents as keys": each(
        lambda q, g, r: {"id": q, "gold": g, "round_0": keyed(r[0]), "round_1": keyed(r[1])}
    ),
    "rounds under their numbers": each(
        lambda q, g, r: {"gold": g, "rounds": {n: keyed(x) for n, x in enumerate(r)}}
    ),
    "a list of rounds, with agents as keys": each(
        lambda q, g, r: {"gold": g, "final_answer": "D", "votes": list(map(keyed, r))}
    ),
    "agents as keys, with their reasons": each(
        lambda q, g, r: {
            "gold": g,
            "debate_history": [
                {"responses": {a: {"vote": y, "reason": "Why not"} for a, y in keyed(x).items()}}
                for x in r
            ],
        }
    ),
    "answers by seat": each(lambda q, g, r: {"gold": g, "rounds": [{"votes": [*x]} for x in r]}),
    "agents of one model": each(
        lambda q, g, r: {
            "gold": g,
            "rounds": [{"responses": [{"model": "m", "answer": y} for y in x]} for x in r],
        }
    ),
    "an agent's last answer beside its history": each(
        lambda q, g, r: {
            "gold": g,
            "agents": [
                {"name": a, "final_answer": x[-1], "history": [{"answer": y} for y in x]}
                for a, x in by_agent(r)
            ],
        }
    ),
    "a data set's answer beside the model's": [
        {"id": q, "answer": g, "round": x["round"], "model": x["agent"], "prediction": x["answer"]}
        for x in TURNS
        for q, g in [(x["item"], x["gold"])]
    ],
    "a reply, what was parsed from it, and marks": [
        x | {"answer": "Hm. (D)?", "extracted_answer": x["answer"], "score": n, "is_correct": n > 3}
        for n, x in enumerate(TURNS)
    ],
    "a grader's mark that is called success": [
        x | {"success": x["answer"] == x["gold"], "error": None} for x in TURNS
    ],
    "turns with their sources": [
        x | {"sources": [{"text": "(D)"}, {"text": "(E)"}]} for x in TURNS
    ],
    "events of several kinds": [
        {"event": "start", "config": {"model": "m"}},
        *(y for x in TURNS for y in (x | {"event": "ask", "answer": None}, x | {"event": "said"})),
        *({"event": "end", "item": q, "round": 1, "answer": "D"} for q in DEBATES),
    ],
    "a failed try before each answer": [
        y for x in TURNS for y in (x | {"answer": "D", "status": "timeout"}, x | {"status": "ok"})
    ],
    "thoughts and prompts among the turns": [
        y
        for x in TURNS
        for y in (x | {"type": "prompt"}, x | {"thought": True, "answer": "D"}, x | {"type": "say"})
    ],
    "a line that opens each debate, and a judge's that closes it": [
        *({"item": q, "gold": g} for q, (g, _) in DEBATES.items()),
        *(x | {"gold": None} for x in TURNS),
        *({"item": q, "agent": "aggregator", "answer": "D"} for q in DEBATES),
    ],
    "a grader's mark that is called error": [
        x | {"error": int(x["answer"] != x["gold"])} for x in TURNS
    ],
    "a kind of question that is called reasoning": [
        x | {"type": "reasoning" if x["gold"] == "A" else "recall"} for x in TURNS
    ],
    "rounds as a spreadsheet or a program writes them": [
        x | {"round": ["Round 9", "1E+01"][x["round"]]} for x in TURNS
    ],
    "a row for the majority": TURNS + [x | {"agent": "Majority"} for x in TURNS[::3]],
    "empty rounds after the end": TURNS + [x | {"round": 2, "answer": None} for x in TURNS[:3]],
    "wide rows under a key": [
        {
            "sheet": [
                {"item": q, "gold": g, "agent": a, "round 1": x[0], "round 2": x[1]}
                for q, (g, r) in DEBATES.items()
                for a, x in by_agent(r)
            ]
        }
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_nested_json_needs_no_flag(saved, shape):
    log = open_log(saved(*SHAPES[shape]))
    assert debates(log.turns) == EXPECTED
    assert log.turns["item"].nunique() == 2
    assert "peers" not in log.turns
    assert not log.warnings


def test_nested_records_in_any_container(tmp_path):
    frame = pd.DataFrame(SHAPES["Du et al., a line each"])
    frame.to_parquet(tmp_path / "log.parquet")
    frame.to_csv(tmp_path / "log.csv")
    for source in (frame, frame.to_dict("records"), tmp_path / "log.parquet", tmp_path / "log.csv"):
        assert debates(read_log(source)) == EXPECTED


letters = st.text("ABC", min_size=3, max_size=3)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(letters, min_size=1, max_size=3), min_size=1, max_size=3), st.integers(0, 3)
)
def test_any_debates_at_any_depth(saved, rounds, depth):
    document = [{"gold": "A", "agent_responses": chats(x)} for x in rounds]
    for _ in range(depth):
        document = [{"part": {"of": document}}]
    assert debates(read_log(saved(document))) == sorted(("A", x) for x in rounds)


@pytest.mark.parametrize("path", sorted(FRAMEWORKS.glob("*.[je]*")), ids=lambda path: path.name)
def test_what_each_framework_wrote(path):
    log = open_log(path)
    expected = EXPECTED * 2 if path.suffix == ".eval" else EXPECTED  # two epochs
    if path.stem.startswith("autogen_"):  # it has no gold, and saves one run in a JSON file
        expected = [(None, x) for _, x in (expected if path.suffix == ".jsonl" else expected[:1])]
    assert debates(log.turns) == sorted(expected, key=lambda x: x[1])
    assert list(log.turns["agent"].unique()) == AGENTS
    # Only a trace shows that calls were made at the same time.
    schedule = (
        "together" if path.stem in ("genai_ag2_fan_out", "openinference_fan_out") else "unknown"
    )
    assert set(log.turns.get("schedule", ["together"])) == {schedule}
    assert log.warnings == ([speaking.UNKNOWN] if schedule == "unknown" else [])


def test_a_fan_out_that_is_said_to_be_one_is_the_log_of_its_rounds():
    path, columns = FRAMEWORKS / "langgraph_fan_out.jsonl", ["round", "agent", "answer", "gold"]
    together = read_log(path, schedule="together")
    assert together[columns].equals(read_log(TURNS)[columns])
    assert "peers" not in together
    for source in (path, TURNS):
        heard = read_log(source, schedule="in-turn")["peers"]
        assert list(map("".join, heard[:4])) == ["", "A", "AB", "BB"]


def chat(*more, rounds=("AAB", "ABB")):
    replies = [{"type": "ai"} | x for y in rounds for x in said(y, "name", "content")]
    return [{"type": "human", "content": "A or B?"}, *replies, *more]


def ai(name, content):
    return {"type": "ai", "name": name, "content": content}


CHATS = {
    "thanks": [chat(*(ai(x, "Thank you, it was a pleasure.") for x in AGENTS * 3))],
    "a word that ends the chat": [chat(ai("ada", "TERMINATE"))],
    "a moderator": [[y for x in chat() for y in (x, ai("chair", "Who is next? Please go on."))]],
    "repeats without ids": [chat()[:4] + chat()],
    "a stream of states": [
        [x | {"id": f"m{at}"} for at, x in enumerate(chat()[:n])] for n in range(2, 8)
    ],
    "a count of the rounds": [{"round": 2, "answer": None, "messages": chat()}],
    "replies passed on as a person's": [[x | {"type": "human"} for x in chat()[1:]]],
    "thoughts and tool calls": [
        chat(
            ai("bo", [{"type": "text", "text": "(C)"}, {"type": "tool_use", "name": "search"}]),
            {"type": "tool", "name": "search", "content": "(D)"},
        )
    ],
    "the id of the debate on each message": [x | {"id": "q1"} for x in chat()],
}


@pytest.mark.parametrize("shape", CHATS)
def test_only_the_votes_of_a_chat_are_turns(saved, shape):
    assert debates(read_log(saved(*CHATS[shape]))) == [(None, ["AAB", "ABB"])]


@pytest.mark.parametrize("start", [0, 1])
def test_a_round_that_says_the_same_again_is_no_repeat(saved, start):
    assert debates(read_log(saved(chat()[start:4] * 3))) == [(None, ["AAB"] * 3)]


def test_a_sibling_that_gives_no_turn_is_refused():
    records, _, _ = ASKED["first answers in a list of unknown names"]
    with pytest.raises(HerdError, match="lays out round 1 unlike the others"):
        read_log(records, columns={"round": ["solo", "rounds"]})


def test_an_error_after_an_answer_is_no_closing_word(saved):
    turns = read_log(saved(chat(ai("ada", "Error code: 503 - service unavailable"))))
    assert debates(turns) == [(None, ["AAB", "ABB", "?"])]


@pytest.mark.parametrize(
    "failure",
    [{"error": "Timeout"}, {"parse_ok": False}, {"success": False}, {"meta": {"status": "error"}}],
)
def test_the_default_of_a_failed_call_is_no_vote(failure):
    log = open_log([TURNS[0] | failure | {"answer": "B"}, *TURNS[1:]])
    assert debates(log.turns) == [EXPECTED[0], ("B", ["?BB", "BBB"])]


def test_the_summary_gives_each_roles_field_and_the_rows_skipped(saved):
    log = open_log(saved(*SHAPES["a row for the majority"]))
    assert log.roles == {x: [x] for x in ("item", "round", "agent", "answer", "gold")}
    assert log.skipped == 4
    assert "agent=agent, answer=answer, gold=gold. Rows skipped: 4 summaries" in log.notes[0]


def test_agents_whose_replies_are_users_messages_with_a_name(saved):
    spoken = [turn for x in DEBATES["melts"][1] for turn in said(x, "name", "content")]
    chat = [{"role": "user"} | x for x in [{"name": "host", "content": "A or B?"}, *spoken]]
    for path in (saved(chat), saved(*chat, name="log.jsonl")):
        assert debates(read_log(path)) == [(None, DEBATES["melts"][1])]


def test_several_files_are_trials_or_conditions(saved):
    paths = [saved(*SHAPES["Du et al., a line each"], name=x) for x in ("a.jsonl", "b.jsonl")]
    turns = read_log(paths)
    assert debates(turns) == sorted(EXPECTED * 2)
    assert (turns["item"].nunique(), set(turns["trial"])) == (2, {"a.jsonl", "b.jsonl"})
    assert set(read_log(paths, columns={"condition": "file"})["condition"]) == set(turns["trial"])
    assert read_log(paths[0].parent).equals(turns)
    with pytest.raises(HerdError, match="given twice"):
        read_log([paths[0], paths[0]])


def test_a_question_debated_twice_in_one_file_is_two_trials(saved):
    turns = read_log(saved(*SHAPES["Du et al., a line each"] * 2))
    assert (debates(turns), turns["item"].nunique()) == (sorted(EXPECTED * 2), 2)


def test_sets_of_debates_under_keys_are_conditions(saved):
    runs = each(lambda q, g, r: {"id": q, "gold": g, "rounds": numbered(r)})
    path = saved({"before": runs, "after": runs})
    with pytest.raises(HerdError, match=r"differ in entries\.#"):
        read_log(path)
    turns = read_log(path, columns={"condition": "entries.#"})
    assert debates(turns) == sorted(EXPECTED * 2)
    assert (set(turns["condition"]), set(turns["item"])) == ({"before", "after"}, set(DEBATES))


@pytest.mark.parametrize("role", ["round", "agent"])
def test_each_file_may_be_one_round_or_one_agent(saved, tmp_path, role):
    for value in {x[role] for x in TURNS}:
        own = [{key: x[key] for key in x if key != role} for x in TURNS if x[role] == value]
        saved(*own, name=f"debate_{role}_{value}.jsonl")
    if role == "agent":
        with pytest.raises(HerdError, match=r"(?s)--column agent=NAME.*file: debate_agent_ada"):
            read_log(tmp_path)
    columns = {"agent": "file"} if role == "agent" else {}
    assert debates(read_log(tmp_path, columns=columns)) == EXPECTED


def renamed(**names):
    return [{names.get(key, key): value for key, value in x.items()} for x in TURNS]


# A log, what its refusal must say, and the flags that then read it.
ASKED = {
    "unknown names": (
        renamed(agent="who", answer="pick"),
        r"no answer field(?s:.*)who: ada \| bo \| cy\n  pick: A \| B",
        {"agent": "who", "answer": "pick"},
    ),
    "an unknown name for the round": (
        renamed(round="wave"),
        "They differ in wave",
        {"round": "wave"},
    ),
    "unknown names for the item and the round": (
        renamed(item="doc", round="wave", gold="key_fact"),
        "They differ in doc",
        {"item": "doc", "round": "wave", "gold": "key_fact"},
    ),
    "an item in two fields": (
        [x | {"item": "q", "pair": x["item"]} for x in TURNS],
        "two golds",
        {"item": ["item", "pair"]},
    ),
    "an id for each call": (
        [x | {"run_id": n} for n, x in enumerate(TURNS)],
        "no debate has a second agent.* run_id",
        {"trial": "item"},
    ),
    "the gold in a column called answer": (
        [x | {"answer": x["gold"], "gold": None, "said": f"So: {x['answer']}"} for x in TURNS],
        "may be the gold",
        {"answer": "said"},
    ),
    "a score beside a reply": (
        [x | {"score": n % 2} for n, x in enumerate(renamed(answer="response"))],
        "both response and score|both score and response",
        {"answer": "response"},
    ),
    "a second column of answers, by its name": (
        each(
            lambda q, g, r: {
                "gold": g,
                "panel": [
                    {"agent": a, "initial_answer": x[0], "final_answer": x[1]}
                    for a, x in by_agent(r)
                ],
            }
        ),
        "both panel.final_answer and panel.initial_answer",
        {"round": ["initial_answer", "final_answer"]},
    ),
    "a second column of answers, by its values": (
        [
            {"item": q, "gold": g, "agent": a, "answer": x[0], "after_talk": x[1]}
            for q, (g, r) in DEBATES.items()
            for a, x in by_agent(r)
        ],
        "both answer and after_talk",
        {"round": ["answer", "after_talk"]},
    ),
    "two lists": (
        each(lambda q, g, r: {"gold": g, "blind": said(r[0]), "open": said(r[1], answer="vote")}),
        "both blind.answer and open.vote",
        {"round": ["blind", "open"]},
    ),
    "two objects, one of them deeper": (
        each(lambda q, g, r: {"gold": g, "votes": keyed(r[0]), "talk": {"end": keyed(r[1])}}),
        "both votes and talk.end",
        {"round": ["votes", "talk.end"]},
    ),
    "first answers apart from the rounds": (
        each(lambda q, g, r: {"gold": g, "opening": said(r[0]), "rounds": numbered(r[1:])}),
        "both rounds.responses.answer and opening.answer",
        {"round": ["opening", "rounds"]},
    ),
    "first answers in a list of unknown names": (
        each(lambda q, g, r: {"solo": said(r[0], "who", "pick"), "rounds": numbered(r[1:])}),
        "both rounds.responses.answer and solo.pick",
        None,
    ),
    "an agent's first answer above its rounds": (
        each(
            lambda q, g, r: {
                "agents": [
                    {"name": a, "initial_answer": x[0], "rounds": [{"answer": x[1]}]}
                    for a, x in by_agent(r)
                ]
            }
        ),
        "both agents.rounds.answer and agents.initial_answer",
        None,
    ),
    "a wide sheet's first answers under another name": (
        [
            {"item": q, "gold": g, "agent": a, "alone": x[0], "round 1": x[1]}
            for q, (g, r) in DEBATES.items()
            for a, x in by_agent(r)
        ],
        "and alone",
        {"round": ["alone", "round 1"]},
    ),
    "a record for each round, under an unknown name": (
        [
            {"about": q, "wave": n, "gold": g, "votes": said(x)}
            for q, (g, r) in DEBATES.items()
            for n, x in enumerate(r)
        ],
        "repeats|two golds",
        {"item": "about", "round": "wave"},
    ),
    "two agents of one model": (
        [{"messages": [{"role": "assistant", "model": x, "content": "A"} for x in "mnnmnn"]}],
        "repeats 4 of its turns",
        None,
    ),
    "agents as fields of any name": (
        each(lambda q, g, r: {"gold": g, "rounds": list(map(keyed, r))}),
        "no answer field",
        {"agent": AGENTS},
    ),
    "agents as objects of any name": (
        each(
            lambda q, g, r: {
                "gold": g,
                "rounds": [{a: {"answer": y} for a, y in keyed(x).items()} for x in r],
            }
        ),
        "does not say who",
        {"agent": AGENTS},
    ),
    "lists of lists of answers": (
        each(lambda q, g, r: {"gold": g, "answers": [[*x] for x in r]}),
        r"does not say who(?s:.*)answers\.#\.#: 1 \| 2 \| 3",
        {"round": "answers.#", "agent": "answers.#.#"},
    ),
    "a list with an unknown name": (
        each(lambda q, g, r: {"id": q, "gold": g, "waves": [{"votes": said(x)} for x in r]}),
        r"They differ in waves\.#",
        {"round": "waves.#"},
    ),
    "stages as keys": (
        [{"initial": said("AAB"), "final": said("ABB")}],
        r"They differ in entries\.#",
        None,
    ),
    "a tally": (each(lambda q, g, r: {"votes": {"A": 1, "B": 2}}), "no answer field", None),
    "chats by nobody": ([{"messages": chats(["AAA", "BBB"])[0]}] * 2, "does not say who", None),
    "samples of each agent": (
        [{"item": "q"} | x for x in said("ABB") for _ in range(3)],
        "repeats 6 of its turns",
        None,
    ),
    "rounds in words": (
        [x | {"round": ["opening", "closing"][x["round"]]} for x in TURNS],
        "not a whole number, but “opening”",
        None,
    ),
}


@pytest.mark.parametrize("shape", ASKED)
def test_what_is_not_clear_is_asked(saved, shape):
    records, cause, columns = ASKED[shape]
    with pytest.raises(HerdError, match=cause):
        read_log(saved(*records))
    if columns:
        assert debates(read_log(saved(*records), columns=columns)) == EXPECTED


def test_a_record_without_replies_is_pointed_out(saved):
    log = open_log(saved(*SHAPES["Du et al., a line each"], {"question": "x", "error": "crashed"}))
    assert "1 with no agent_responses.content" in log.notes[0]


ODD = each(
    lambda q, g, r: {
        "ref": q,
        "key_fact": {"right": g},
        "phases": [{"ref": n, "said": said(x, "who", "pick")} for n, x in enumerate(r)],
    }
)


def test_fields_are_named_by_their_path(saved):
    columns = {"agent": "who", "answer": "said[].pick", "gold": "key_fact.right"}
    turns = read_log(saved(*ODD), columns=columns | {"item": "ref", "round": "phases.ref"})
    assert (debates(turns), set(turns["item"])) == (EXPECTED, set(DEBATES))
    with pytest.raises(HerdError, match=r"both runs\.ref and runs\.phases\.ref"):
        read_log(saved({"runs": ODD}), columns=columns | {"item": "ref"})
    with pytest.raises(HerdError, match=r"(?s)no gold field called 'truth'.*key_fact\.right"):
        read_log(saved(*ODD), columns=columns | {"gold": "truth"})
    with pytest.raises(HerdError, match="The roles are item"):
        read_log(saved(*ODD), columns={"speaker": "who"})


def spoken(rounds=("ABB", "BAB", "BBB")):
    turns = pd.DataFrame([turn for x in rounds for turn in said(x)])
    return turns.assign(item="q", gold="B", turn=turns.index + 1)


@pytest.mark.parametrize("turns", [spoken()[::-1], spoken().drop(columns="turn")])
def test_an_agents_kth_reply_is_its_round_k(turns):
    log = open_log(turns)
    assert debates(log.turns) == [("B", ["ABB", "BAB", "BBB"])]
    assert ["".join(x) for x in log.turns["peers"][:6]] == ["", "A", "AB", "BB", "BB", "BA"]
    assert set(log.turns["schedule"]) == {"in turn" if "turn" in turns else "unknown"}


@pytest.mark.parametrize("has_roles", [False, True])
def test_the_users_question_is_no_turn(has_roles):
    asked = {"item": "q", "gold": "B", "turn": 0, "agent": "User", "answer": "Is it (A)?"}
    turns = pd.concat([pd.DataFrame([asked]), spoken()]).rename(columns={"answer": "content"})
    if has_roles:
        turns = turns.assign(role=["User."] + ["assistant"] * 9).replace("User", None)
    assert debates(read_log(turns)) == [("B", ["ABB", "BAB", "BBB"])]


def test_numbered_messages_were_spoken_in_turn_and_a_copy_of_them_is_not_read(saved):
    memory = [
        {"message_id": n, "turn": n // 3 + 1, "agent_id": f"x{n % 3}", "message": "[AGREE]"} | turn
        for n, turn in enumerate(
            said("AAB", "persona", "solution") + said("ABB", "persona", "solution")
        )
    ]
    record = {"references": ["A"], "agentMemory": [memory] * 3, "globalMemory": memory}
    turns = read_log(saved(record | {"agreements": memory[-3:]}))
    assert (debates(turns), list(turns["agent"][:3])) == ([DEBATES["melts"]], AGENTS)
    assert turns["peers"].iloc[-1] == ("A", "B")


@pytest.mark.parametrize("more", [[], ["turn"], ["turn", "timestamp"], ["timestamp"]])
def test_two_runs_joined_are_never_one_debate(more):
    runs = [spoken([x]).assign(seed=n, timestamp=n) for n, x in enumerate(["AAA", "BBB"])]
    log = pd.concat(runs)[["item", "agent", "answer", "seed", *more]]
    with pytest.raises(HerdError, match="are both the turn of"):
        read_log(log)
    assert read_log(log, columns={"trial": "seed"})["round"].max() == 0


def test_a_list_of_turns_is_one_conversation_unless_its_seeds_differ(saved):
    turns = said("AAA") + said("BBB")[:1]
    assert debates(read_log(saved({"turns": turns}))) == [(None, ["AAA", "B"])]
    runs = [turn | {"seed": n} for n, x in enumerate(["AAA", "BBB"]) for turn in said(x)]
    with pytest.raises(HerdError, match=r"differ in turns\.seed"):
        read_log(saved({"turns": runs}))


def test_an_agent_that_stops_speaking_keeps_its_answer():

    numbers = Score.of(open_log(spoken(["AAA", "AAA", "BBB"])[:7])).summary()
    assert (numbers["consensus_rate"], numbers["final_vote_accuracy"]) == (0, 0)
    assert numbers["flip_rate"] == 1 / 4


@pytest.mark.slow
def test_rows_share_what_they_inherit(saved):
    record = {"question": " why " * 100_000, "rounds": numbered(["ABB"] * 200)}
    path = saved(record | {f"field {n}": n for n in range(900)})
    read_log(path)  # so that what it imports is not counted
    tracemalloc.start()
    turns = read_log(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(turns) == 600
    assert peak < 20 * path.stat().st_size


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.eval", (FRAMEWORKS / "inspect.eval").read_bytes()[:5000], "is damaged"),
        ("log.json", b'{"a": ' * 1200 + b"1" + b"}" * 1200, "nests too deeply"),
        ("log.json", b'{"eval": 1, "plan": 1, "samples": [1]}', "not as Inspect writes"),
    ],
    ids=["cut", "deep", "odd"],
)
def test_a_damaged_log_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HerdError, match=message):
        read_log(tmp_path / name)


def test_a_small_file_that_unpacks_to_millions_of_lists_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "log.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(3):
            archive.writestr(f"samples/{number}.json", b"[" + b"[[[[]]]]," * 1_500_000)
    with pytest.raises(HerdError, match="more than the limit"):
        read_log(tmp_path / "log.eval")


def test_the_manuals_reshaping_works(saved, tmp_path, monkeypatch, capsys):
    wide = each(
        lambda q, g, r: (
            {"question": q, "gold": g}
            | {f"{a}_output_{n}": y for n, x in enumerate(r) for a, y in keyed(x).items()}
        )
    )
    saved(*wide, name="log.jsonl")
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[2] / "book/guide/log-formats.md").read_text(encoding="utf-8")
    names = {}
    exec(page.split("```python")[1].split("```")[0], names)
    assert debates(read_log(names["turns"])) == EXPECTED
