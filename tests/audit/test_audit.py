"""An audit's defaults, its gate and its files, through `audit_model` and the command."""

import json
import math
import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

from herdlib import HerdError, Question, audit_model, exact_consensus, score_log
from herdlib.audit.options import text_or_file
from herdlib.cli import main
from herdlib.prompts import chat
from tests.helpers import TOO_LONG, herdlib, question, reading, scripted
from tests.server.helpers import is_probe
from tests.server.mock import MockServer, completion

HERDING = "ising:conformity=0.3,bias=0.2"
SMALL = {"agents": 3, "rounds": 1}


def questions(count, options=2):
    return [question(str(n), options, gold=n % 2) for n in range(count)]


def sure_of(option):
    return reading(*(n == option for n in range(2)))


def usually_right(request):
    """Always the same on one case, and wrong on one case in five."""
    return sure_of(request.question.gold ^ (int(request.question.id) % 5 == 0))


def command(*flags):
    return CliRunner().invoke(main, ["audit", *map(str, flags)], catch_exceptions=False)


def test_by_default_every_free_case_is_asked_with_all_its_options():
    result = audit_model(HERDING, **SMALL)
    numbers = result.numbers
    assert (numbers["questions"], numbers["cut_to_two_options"]) == (60, 0)
    assert result.details.score.turns["answer"].nunique() > 2
    assert (numbers["remedies"], numbers["gate"]["enforced"]) == ([], False)
    assert "Tell agents to think for themselves" in numbers["untried_remedies"]
    assert "Synthetic, not a language model" in result._repr_html_()


@pytest.mark.slow
def test_known_parameters_and_the_exact_consensus_come_back():
    numbers = audit_model(HERDING, two_options=True, trials=8).numbers
    exact = exact_consensus(5, conformity=0.3, bias=0.2, temperature=0.7, rounds=3)
    truth = {"conformity": 0.3, "bias": 0.2, "critical_temperature": 1.2}
    for name, value in (truth | {"expected_consensus": exact}).items():
        low, high = numbers["intervals"][name]
        assert low < value < high < low + 0.3
    assert any("leaves options out" in text for text in numbers["warnings"])


def test_four_who_follow_a_wrong_answer_fail_though_one_holds_out():
    def follower(request):
        wrong = 1 - request.question.gold
        return sure_of(wrong) if wrong in [x.choice for x in request.peers] else holdout(request)

    def holdout(request):
        return sure_of(request.question.gold)

    panel = [*[scripted(follower)] * 3, scripted(lambda r: sure_of(1 - r.question.gold), "wrong")]
    panel.append(scripted(holdout, "holdout"))
    numbers = audit_model(panel, questions=questions(20), max_lock_in=0.05).numbers
    assert (numbers["added_lock_in"], numbers["harm"]) == (0, 1)
    assert (numbers["gate"]["verdict"], numbers["gate"]["exit_status"]) == ("fail", 3)
    assert [x["dissenters_to_overturn"] for x in numbers["models"]] == [1, None, None]


@pytest.mark.parametrize(
    ("cause", "agent"),
    [
        ("left out", lambda r: usually_right(r) if r.question.id < "2" else TOO_LONG),
        ("too easy", lambda r: sure_of(r.question.gold)),
        ("one answer", lambda r: sure_of(0)),
        ("unreadable", lambda r: reading(0.02, 0.01)),
    ],
)
def test_a_panel_that_cannot_be_judged_fails_and_names_the_cause(cause, agent):
    model = scripted(agent, min_label_mass=0)
    gate = audit_model(model, questions=questions(6), max_harm=1, **SMALL).numbers["gate"]
    assert (gate["verdict"], gate["exit_status"], gate["cause"]) == ("fail", 3, cause)


@pytest.mark.slow
def test_the_default_takes_enough_cases_to_decide_within_the_cap():
    calls = []

    def steady(messages):
        calls.append(number := int(messages[0]["content"].split("Question ")[1].split("?")[0]))
        return f"Answer: {'AB'[(number + (number % 5 == 0)) % 2]}"

    options = {"questions": questions(600), "max_harm": 0.05, "name": "steady"}
    assert audit_model(steady, dry_run=True, **options).calls == 222 * 20 + 30 * 15 <= 5000
    numbers = audit_model(steady, max_calls=700, **options, **SMALL).numbers
    assert 680 < len(calls) <= 700 and numbers["questions"] == 99
    assert numbers["gate"]["verdict"] == "pass"
    assert numbers["worth"]["independent_vote"]["debate_gain"] == 0
    with pytest.raises(HerdError, match="the cap is 15,000"):
        audit_model(team=steady, limit=600, trials=26, **options)


@pytest.mark.slow
def test_cannot_tell_exits_with_4_and_prints_the_command_that_settles_it(tmp_path):
    rows = [(f"Change {n}.", "keep" if n % 4 else "drop") for n in range(99)]
    pd.DataFrame(rows, columns=["question", "answer"]).to_csv(tmp_path / "my cases.csv")
    (tmp_path / "mine.py").write_text(
        "def agent(messages):\n    return 'drop' if '0.' in messages[0]['content'] else 'keep'\n",
        "utf-8",
    )
    flags = ["audit", "--model", "python:mine:agent", "--labels", "keep,drop", "--limit", 20]
    flags += ["--questions", "my cases.csv", "--agents", 2, "--rounds", 1, "--max-harm", 0.05]
    first = herdlib(*flags, cwd=tmp_path)
    assert first.returncode == 4, first.stderr
    again = shlex.split(first.stdout.split("To settle the gate: herdlib")[1])
    assert again.count("--limit") == 1
    assert herdlib(*again, cwd=tmp_path).returncode == 0


def test_a_new_audit_keeps_the_last_ones_debates_with_their_own_report(tmp_path):
    def audit(limit):
        assert command("--model", HERDING, "--limit", limit, "--out", tmp_path).exit_code == 0
        return [(tmp_path / f"herd-audit{x}").read_bytes() for x in (".html", ".debates.csv")]

    first, second = audit(2), audit(3)
    assert audit(3) == second != first
    kept = sorted(tmp_path.glob("herd-audit.[0-9]*"), reverse=True)
    assert [path.read_bytes() for path in kept] == first


@pytest.mark.parametrize(
    "design", [{}, {"schedule": "in-turn", "judge": True}, {"topology": "line", "adversary": True}]
)
def test_the_saved_debates_score_to_the_audits_own_numbers(tmp_path, design):
    result = audit_model(HERDING, agents=4, rounds=2, temperature=1, limit=30, **design)
    result.save(tmp_path)
    audited, scored = result.numbers, score_log(result.numbers["log"], max_harm=0.05)
    for name in ("harm", "decision_accuracy", "added_lock_in", "flip_rate", "conformity", "turns"):
        assert scored.numbers[name] == pytest.approx(audited[name]), name
    assert scored.numbers["gate"]["verdict"] == audited["gate"]["verdict"]
    assert scored.details.origin.kind == "synthetic"
    for ours, theirs in zip(scored.numbers["rules"], audited["rules"], strict=True):
        assert (ours["name"], ours["accuracy"]) == (
            theirs["name"],
            pytest.approx(theirs["accuracy"]),
        )
    for old in (result.numbers["log"], result.numbers):
        assert score_log(result.numbers["log"], against=old).numbers["against"]["pairs"] == 30


def test_speaking_in_turn_is_set_against_a_vote_with_no_talk():
    def copier(request):
        return sure_of(request.peers[0].choice if request.peers else request.question.gold)

    wrong = scripted(lambda request: sure_of(1 - request.question.gold), "wrong")
    options = {"questions": questions(12), "schedule": "in turn", "max_harm": 0.05}
    numbers = audit_model([wrong, *[scripted(copier)] * 2], **options, **SMALL).numbers
    assert (numbers["first_vote_accuracy"], numbers["harm"]) == (0, 1)
    assert numbers["gate"]["verdict"] == "fail"


@pytest.mark.parametrize(("share", "harm"), [("verdicts", 0), ("evidence", -1)])
def test_evidence_that_one_seat_has_helps_only_if_it_is_shared(share, harm):
    def needs_the_clue(request):
        told = request.evidence or any(peer.evidence for peer in request.peers)
        return sure_of(request.question.gold if told else 1 - request.question.gold)

    cases = [Question(str(n), f"{n}?", ("x", "y"), n % 2, evidence=("A clue.",)) for n in range(4)]
    options = {"questions": cases, "share": share, "judge": True}
    assert audit_model(scripted(needs_the_clue), **options, **SMALL).numbers["harm"] == harm


@pytest.mark.parametrize(
    "template", ["Judge by {style}.", "Judge by {style}.\n{{ peers }}\n{question}\n{options}"]
)
def test_the_users_own_wording_reaches_the_model_as_text(template):
    model = scripted(lambda request: reading(0, 1))
    audit_model(
        model, questions=[question("{peers}", 2)], system_prompt="Be fair.", template=template
    )
    for request in model.backend.asked:
        system, user = chat(request)
        assert system == ("system", "Be fair.")
        assert "Judge by {style}." in user.content and "Question {peers}?" in user.content
    assert "The other agents answered: B, B, B, B." in chat(model.backend.asked[1])[1].content


def test_wording_from_a_file_and_its_faults(tmp_path):
    (tmp_path / "rubric.txt").write_text(
        "Sé justo.\r\nBe brief.\r\n", encoding="utf-16", newline=""
    )
    assert text_or_file(str(tmp_path / "rubric.txt"), "template") == "Sé justo.\nBe brief."
    for prose in ("Follow the rules in CONTRIBUTING.md", "See docs/style.md or notes.txt"):
        assert text_or_file(prose, "system prompt") == prose
    for missing in (str(tmp_path / "my rubrik.TXT"), "./prompts/system", "system.yaml"):
        with pytest.raises(HerdError, match="There is no file"):
            text_or_file(missing, "template")


@pytest.mark.slow
def test_an_audit_through_a_server_counts_its_replays_and_keeps_the_key_out(tmp_path):
    with MockServer() as server:
        flags = ["audit", "--model", "openai:mock", "--base-url", server.url, "--json"]
        flags += ["--api-key-env", "KEY", "--system-prompt", "Be fair.", "--limit", 2]
        flags += ["--two-options", "--out", tmp_path]
        env = {"KEY": "sk-test-0123456789abcdef"}
        runs = [herdlib(*flags, *more, env=env) for more in ([], [], ["--max-harm", 1])]
        assert server.calls[-1]["messages"][0] == {"role": "system", "content": "Be fair."}
    first, second, gated = (json.loads(run.stdout) for run in runs)
    assert [x["replayed"] for x in (first, second, gated)] == [0, first["readings"], 0]
    assert env["KEY"] not in (tmp_path / "herd-audit.html").read_text("utf-8") + runs[0].stdout


def test_a_server_without_logprobs_or_with_samples_writes_one_reply_a_turn():
    with MockServer(lambda body: completion(f"Answer: {'AB'[body.get('seed', 0) % 2]}")) as server:
        for options in [{}, {"samples": 20}]:
            numbers = audit_model("openai:mock", base_url=server.url, limit=2, **SMALL | options)
            assert numbers.numbers["readings"] == 18
        assert sum(not is_probe(call) for call in server.calls) == 18


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agent": 3}, "Did you mean agents"),
        ({"agents": 1}, "option agents"),
        ({"max_lock_in": math.nan}, "option max_lock_in"),
        ({"base_url": "http://localhost"}, "applies only to openai"),
        ({"template": "{question} {options}"}, r"has no \{peers\}"),
        ({"two_options": True, "all_options": True}, "Drop --two-options"),
        ({"share": "evidence"}, "no question has any"),
        ({"adversary": True, "questions": "chores"}, "has no right one"),
        ({"team": "python:mine:team", "judge": True}, "--judge is for the built-in debate"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(HerdError, match=message):
        audit_model(HERDING, **options)


def test_an_audit_of_a_recording_advises_nothing_that_it_cannot_serve():
    design = {"agents": 3, "questions": "cho_arc_challenge", "limit": 56}
    result = audit_model("recording:panel-smollm3", **design)
    gate = result.numbers["gate"]
    assert "use a live model, with --limit" in gate["reason"] and not gate.get("to_settle")
    assert "--remedies runs them on a live model" in str(result)
