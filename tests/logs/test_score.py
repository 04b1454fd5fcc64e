"""Logs as people write them, against numbers worked out by hand."""

import json
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdlib import HerdError
from herdlib.experiments import Debate, run
from herdlib.logs import Score, open_log, read_log
from herdlib.models import open_model
from herdlib.origin import Origin
from herdlib.sampling import Decoding
from tests.helpers import herdlib, question

# One string a round and one letter an agent. "?" is unreadable, and "-" a missed round.
DEBATES = {
    "q1": ("B", ["BBA", "BBB", "BBB"]),
    "q2": ("A", ["AAB", "A-B", "BBB"]),
    "q3": ("A", ["ABC", "A?A", "AAB"]),
}
ROWS = [
    (item, round_, f"agent {agent}", "" if answer == "?" else answer, gold)
    for item, (gold, rounds) in DEBATES.items()
    for round_, answers in enumerate(rounds)
    for agent, answer in enumerate(answers)
    if answer != "-"
]
LOG = pd.DataFrame(ROWS, columns=["item", "round", "agent", "answer", "gold"])
EXPECTED = {
    "flip_rate": 4 / 14,
    "helpful_flip_rate": 2 / 14,
    "harmful_flip_rate": 2 / 14,
    "toward_majority_rate": 1 / 14,
    "consensus_rate": 2 / 3,
    "entropy_bits": 0.918296 / 3,
    "first_vote_accuracy": 2 / 3,
    "final_vote_accuracy": 2 / 3,
    "unreadable": 1,
}


def numbers(source):
    summary = Score(read_log(source), Origin("log", "test")).summary()
    return {name: summary[name] for name in EXPECTED}


@pytest.mark.slow
def test_the_command_gives_the_numbers_and_a_report(tmp_path):
    LOG.to_csv(tmp_path / "log.csv", index=False)
    result = herdlib("score", "log.csv", "--json", cwd=tmp_path)
    summary = json.loads(result.stdout)
    assert {name: summary[name] for name in EXPECTED} == pytest.approx(EXPECTED)
    report = (tmp_path / "herd-score.html").read_text("utf-8")
    assert "Item q2. The final vote is B. The right answer is A." in report
    refused = herdlib("score", "log.csv", "--out", "log.csv", cwd=tmp_path)
    assert (refused.returncode, len(pd.read_csv(tmp_path / "log.csv"))) == (1, len(LOG))


@pytest.mark.slow
@settings(max_examples=15)
@given(st.randoms(use_true_random=False), st.integers(0, 1))
def test_order_case_and_the_first_rounds_number_do_not_matter(draws, start):
    spellings = ["{}", "({})", " {}.", "Option {}", "I weighed A and C.\nFinal answer: {}"]
    log = LOG.sample(frac=1, random_state=draws.randrange(1000))
    spelt = [
        x and draws.choice(spellings).format(draws.choice([x, x.lower()])) for x in log["answer"]
    ]
    assert numbers(log.assign(round=log["round"] + start, answer=spelt)) == pytest.approx(EXPECTED)


@pytest.mark.parametrize("suffix", [".jsonl", ".xlsx", ".parquet", ".tsv"])
@pytest.mark.parametrize("labels", [(1, 2.5, 3), ("Yes", "NO", "Not sure")])
def test_any_format_and_any_labels(tmp_path, suffix, labels):
    spelt = dict(zip("ABC", labels, strict=True))
    log = LOG.assign(answer=LOG["answer"].map(spelt), gold=LOG["gold"].map(spelt))
    log.columns = ["Question ID", "Round", "Agent name", "Vote", "Correct answer"]
    path = tmp_path / f"log{suffix}"
    {
        ".jsonl": lambda: log.to_json(path, orient="records", lines=True),
        ".xlsx": lambda: log.to_excel(path, index=False, startrow=2),
        ".parquet": lambda: log.to_parquet(path),
        ".tsv": lambda: log.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    }[suffix]()
    assert numbers(path) == pytest.approx(EXPECTED)


def test_a_wide_sheet_and_a_gold_written_once():
    log = LOG.assign(answer=LOG["answer"].replace("", "n/a"), round=LOG["round"] + 1)
    wide = log.pivot(index=["item", "agent", "gold"], columns="round", values="answer")
    wide = wide.add_prefix("Round ").reset_index()
    wide.loc[wide["item"].duplicated(), "gold"] = None
    assert numbers(wide) == pytest.approx(EXPECTED)


def test_a_forms_sheet_has_one_question_and_names_typed_twice():
    rows = [
        ("9:00", "S1", "Round 1", "Left"),
        ("9:00", "S2", "Round 1", "Right"),
        ("9:05", "s1 ", "Round 2", "right"),
        ("9:05", "S2", "Round 2", "Right"),
    ]
    found = numbers(
        pd.DataFrame(rows, columns=["Timestamp", "Your nickname", "Which round?", "Your answer"])
    )
    assert (found["flip_rate"], found["consensus_rate"]) == (0.5, 1)


@pytest.mark.slow
def test_a_one_round_log_gets_what_exists(tmp_path):
    LOG.query("round == 0").drop(columns="round").to_csv(tmp_path / "log.csv", index=False)
    summary = json.loads(herdlib("score", "log.csv", "--json", cwd=tmp_path).stdout)
    assert summary["flip_rate"] is summary["conformity"] is None
    assert (summary["consensus_rate"], summary["final_vote_accuracy"]) == (0, pytest.approx(2 / 3))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [
                "\x1b[1m4\x1b[0m",
                "4e+00",
                "8/2",
                "Score: 4",
                r"So \boxed{\frac{8}{2}}",
                "4,5",
                "#DIV/0!",
            ],
            ["4"] * 5 + ["4.5", None],
        ),
        (
            [
                "a",
                "B) Paris",
                "Answer: c",
                "B is the final answer.",
                "cannot tell",
                "A firm choice is impossible.",
            ],
            [*"ABCB", None, None],
        ),
        (
            [
                "Yes",
                "no",
                "Well, it holds. Final answer: YES.",
                "No, it fails. Sorry.",
                "I would say yes",
                "I cannot say yes",
            ],
            ["yes", "no", "yes", "no", "yes", None],
        ),
        (
            ["None", "Some", "St. Louis", "Option: none of them"],
            ["none", "some", "st. louis", "option: none of them"],
        ),
    ],
)
def test_labels_scores_and_whole_replies(texts, expected):
    turns = read_log(pd.DataFrame({"agent": range(len(texts)), "answer": texts}))
    assert [None if pd.isna(x) else x for x in turns["answer"]] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "item,round,agent,answer\nq,0,a,A\nq,1,a,B\nq,0,a,B\n",
            "line 2 and line 4 are both the turn of item q, round 0, agent a",
        ),
        ("item,round,agent,answer\nq,first,a,A\n", "line 2: its round is not a whole number"),
        ("item,round,agent,answer\nq,0,,A\nq,0,b,A\n", "line 2: it has no agent"),
        ("item,round,agent,answer\nq,0,a,A\nq,1,a", "line 3: it ends before the answer"),
        (
            "item,round,agent,answer,gold\nq,0,a,A,A\nq,0,b,A,B\n",
            "line 2 and line 3 give one item two golds",
        ),
        ("item,round,answer\nq,0,A\n", "does not say who gave each answer"),
        ("item,round,agent\nq,0,a\n", "has no answer field"),
        ("item,round,agent,answer,Answer\nq,0,a,A,B\n", "answers in both answer and Answer"),
        ("item,round,agent,answer\n", "no answers"),
        ("", "is empty"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    with pytest.raises(HerdError, match=message):
        read_log(tmp_path / "log.csv")


@pytest.mark.parametrize(("conformity", "options"), [(0.3, 2), (0.2, 4), (0, 3)])
def test_the_fit_recovers_a_known_conformity(conformity, options):
    agent, items = (
        open_model(f"ising:conformity={conformity},bias=0.5"),
        [question(str(n), options) for n in range(150)],
    )
    turns = run(agent, items, {"debate": Debate()}, agents=5, rounds=4, decoding=Decoding(1))
    found = Score(
        read_log(turns[["item", "round", "agent", "answer"]]), Origin("log", "")
    ).estimates["conformity"]
    assert found.low < conformity < found.high < found.low + 0.09


def test_agents_who_always_follow_or_never_move_have_no_finite_conformity():
    draws = random.Random(0)
    for later in (lambda first: first, lambda first: max(first, key=first.count) * 5):
        starts = ["".join(draws.sample("AAAAB" if n % 2 else "BBBBA", 5)) for n in range(20)]
        rows = [
            (n, r, a, x)
            for n, first in enumerate(starts)
            for r, xs in enumerate([first, later(first)])
            for a, x in enumerate(xs)
        ]
        log = read_log(pd.DataFrame(rows, columns=["item", "round", "agent", "answer"]))
        assert pd.isna(Score(log, Origin("log", "")).estimates["conformity"].value)


def test_each_item_may_have_its_own_kind_of_answer():
    said = {
        "1": "AAB",
        "2": "CCC",
        "3": "ABB",
        "4": ["yes"] * 3,
        "5": ["tea", "tea", "milk"],
        "6": ["unsure"] * 3,
    }
    rows = [(item, agent, x) for item, answers in said.items() for agent, x in enumerate(answers)]
    rows += [("7", agent, "D") for agent in range(3)]
    turns = read_log(pd.DataFrame(rows, columns=["item", "agent", "answer"]))
    assert turns.loc[turns["answer"].isna(), "item"].tolist() == ["6"] * 3


def test_a_gold_may_list_several_right_answers(tmp_path):
    rows = [
        {"agent": n, "answer": x, "gold": ["f3", "H3"]}
        for n, x in enumerate(["Answer: Nh3", "h3", "a1"])
    ]
    (tmp_path / "log.json").write_text(json.dumps(rows), encoding="utf-8")
    assert Score.of(open_log(tmp_path / "log.json")).moves["correct"].tolist() == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [
                "**Score:** 4",
                "Score: 4 out of 5",
                "Rating: [[4]]",
                "Score: 4/5",
                "Score: 4\nThe answer is 12, wrongly.",
                '{"score": 4}',
            ],
            ["4"] * 6,
        ),
        (
            [
                '{"answer":"B"}',
                "B",
                "429 Too Many Requests",
                "RateLimitError: slow down",
                "Verdict: [[B]]",
            ],
            ["B", "B", None, None, "B"],
        ),
        (
            [
                "yes",
                "no",
                "Error: timeout",
                "[ERROR]",
                "As an AI, I have no view. Next",
                "Answer: no",
            ],
            ["yes", "no", None, None, None, "no"],
        ),
        (
            ["J. K. Rowling", "J. R. R. Tolkien", "E. coli", "Error bars"],
            ["j. k. rowling", "j. r. r. tolkien", "e. coli", "error bars"],
        ),
        (["Answer: 5 million", "Answer: 5 billion"], ["5 million", "5 billion"]),
    ],
)
def test_judges_formats_failed_calls_and_near_misses(texts, expected):
    test_labels_scores_and_whole_replies(texts, expected)


@pytest.mark.parametrize(
    ("gold", "answer"), [("B) Paris", "b"), (r"\boxed{18}", "18.0"), ("[4, 5]", "5")]
)
def test_a_gold_is_read_as_an_answer_is(gold, answer):
    assert (
        numbers(pd.DataFrame({"agent": [1], "answer": answer, "gold": gold}))["final_vote_accuracy"]
        == 1
    )


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("agent,round,answer\na,0,A\nb,0,B\na,1,A", "some agents missed the last round"),
        ("item,agent,round,answer\n1,a,0,A\n1,a,5,B\n2,a,0,A\n2,a,3,A", "1 groups skip a round"),
    ],
)
def test_what_may_mislead_is_pointed_out(tmp_path, text, warning):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    assert warning in " ".join(Score.of(open_log(tmp_path / "log.csv")).warnings)
