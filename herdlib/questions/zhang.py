"""Zhang et al.'s own 50 questions of each task, found in the benchmark by their hashes.

mmlu_extra is 50 more of our own drawing, with as many from each subject as theirs.
"""

from dataclasses import replace
from typing import Any

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.questions.benchmarks import load_benchmark
from herdlib.questions.shipped import shipped_from

ZHANG_SAMPLES = {
    "zhang_mmlu": "mmlu",
    "zhang_math": "math",
    "zhang_chess": "chess",
    "mmlu_extra": "mmlu",
}
ZHANG_CREDIT = "Sampled by Zhang et al. (2024), github.com/zjunlp/MachineSoM, MIT licence."


def load_zhang_sample(name: str) -> list[Any]:
    benchmark = ZHANG_SAMPLES[name]
    by_digest = {question.digest: question for question in load_benchmark(benchmark, seed=0)}
    stubs = shipped_from(name)
    found = [
        replace(by_digest[stub.digest], id=stub.id, source=name, domain=stub.domain)
        for stub in stubs
        if stub.digest in by_digest
    ]
    if not found:
        raise HerdError(
            f"Your copy of {benchmark} has none of the questions of {name}. "
            "Replace it with the published files."
        )
    if len(found) < len(stubs):
        notice(f"{name}: your copy of {benchmark} has {len(found)} of its {len(stubs)} questions.")
    return found
