"""Logs in shapes that people save, each with its right result. They are model-written."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from herdlib.cli import main

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
# Where a case may be refused and is: the cause that the refusal must name.
REFUSED = {
    "agents_as_sibling_keys.jsonl": "debater_a.answer and debate_rounds.debater_b.answer",
    "stages_keyed_by_model.json": "both stage1_responses and stage2_data.deliberation_responses",
    "stages_as_two_lists.jsonl": "both initial_solutions.final_answer and refinements.refined",
    "judges_score_two_candidates.json": "12 of 12 answers are unreadable",
    "gold_counts_from_zero.csv": "counts from 0",
    "gold_is_option_text.csv": "no answer can match the gold",
}


@pytest.mark.parametrize("name", CASES)
def test_a_log_gives_its_right_result_or_the_true_cause(name, tmp_path):
    case = CASES[name]
    command = ["score", str(FOLDER / name), *case["args"], "--json", "--out", str(tmp_path)]
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    if name in REFUSED:
        assert (case["may_refuse"], result.exit_code) == (True, 1)
        assert REFUSED[name] in result.stderr
        return
    assert result.exit_code in case.get("exit", [0]), result.stderr
    numbers = json.loads(result.stdout)
    assert {key: numbers[key] for key in case["expect"]} == pytest.approx(case["expect"], abs=1e-5)
