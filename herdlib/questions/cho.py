"""Cho et al.'s own samples: the very questions of their experiments, and of our recordings."""

from dataclasses import replace
from pathlib import Path

from herdlib.errors import HerdError
from herdlib.questions import native
from herdlib.questions.benchmarks import CHO_SAMPLE_FILE, benchmark_table, usable_questions
from herdlib.questions.catalogue import BENCHMARKS
from herdlib.questions.downloads import Remote, data_folder, downloaded
from herdlib.questions.pickles import read_pickle
from herdlib.questions.question import Question
from herdlib.tables import Table
from herdlib.tables.table import table_from_records

REPOSITORY = "JeffreyCh0/crowd_psych"
COMMIT = "3ec25571b6da2eb3387a45e1ae5ae9ad44b57829"
CHO_CREDIT = f"Sampled by Cho, Guntuku and Ungar (2025), github.com/{REPOSITORY}, MIT licence."

# Each sample's folder in their repository.
CHO_FOLDERS = {
    "cho_mmlu_pro": "MMLU-Pro",
    "cho_arc_challenge": "ARC",
    "cho_opinionqa": "OpinionQA",
    "cho_global_opinion_qa": "GlobalOpinionQA",
    "cho_social_iqa": "SIQA",
    "cho_gpqa_diamond": "GPQA-Diamond",
}
# Those that ship as stubs and have recordings.
CHO_SAMPLES = tuple(name for name in CHO_FOLDERS if name != "cho_gpqa_diamond")


def load_cho_sample(name: str) -> list[Question]:
    benchmark = name.removeprefix("cho_")
    data = data_folder()
    if data and (path := data / benchmark / CHO_SAMPLE_FILE).is_file():
        table = benchmark_table(path, ("question_id", "question", "options"))
    else:
        table = _pickled_table(cho_file(name, "org.pkl"))
    questions = usable_questions(name, [(table, row) for row in table.rows], native.cho_sample)
    return [replace(question, private=BENCHMARKS[benchmark].private) for question in questions]


def cho_file(name: str, file: str, folder: Path | None = None) -> Path:
    """One of a sample's result files: from a copy of their repository, or downloaded."""
    inside = f"updown/{CHO_FOLDERS[name]}/sample_results/{file}"
    if data := folder or data_folder():
        for depth in ("", "*/", "*/*/"):
            if copies := sorted(data.glob(depth + inside)):
                return copies[0]
    if folder:
        raise HerdError(f"{folder} has no {inside}. Give a copy of github.com/{REPOSITORY}.")
    remote = Remote("github", f"{REPOSITORY}/{COMMIT}", (inside,))
    return downloaded(name, remote, f"crowd_psych-{COMMIT[:7]}")[0]


def _pickled_table(path: Path) -> Table:
    rows = read_pickle(path)
    if not isinstance(rows, list):
        raise HerdError(f"{path} is not a list of questions. Delete it, and fetch it again.")
    return table_from_records(str(path), ((f"record {n}", row) for n, row in enumerate(rows, 1)))
