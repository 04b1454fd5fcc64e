"""Loading takes time and memory in proportion to the number of questions.

    .venv/bin/python bench/questions.py

Loads 120,000 made-up questions, and a quarter as many, from each format. Linear growth gives a
ratio of 4 and quadratic growth 16. Exits with 1 above 6. Run it on an idle machine.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import click
import pandas as pd

from herdlib.questions import load_questions

GROWTH = 4
MAX_RATIO = 6
WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def made_up_questions(count: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "id": f"q{n}",
            "question": f"Which shelf of the long store room holds crate number {n}?",
            **{letter: f"Shelf {letter}{n}" for letter in "ABCD"},
            "answer": "ABCD"[n % 4],
        }
        for n in range(count)
    )


def cost(kind: str, count: int, folder: Path) -> tuple[float, float]:
    """Seconds, and Python's peak memory in MB. Tracing is slow, so it has its own run."""
    frame, path = made_up_questions(count), folder / f"crates.{kind}"
    if kind in WRITERS:
        WRITERS[kind](frame, path)
    source = path if kind in WRITERS else frame
    start = time.perf_counter()
    loaded = len(load_questions(source))
    seconds = time.perf_counter() - start
    if loaded != count:
        sys.exit(f"{kind}: loaded {loaded} of {count} questions")
    tracemalloc.start()
    load_questions(source)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


@click.command(help=__doc__)
@click.option("--count", default=120_000, type=click.IntRange(GROWTH), show_default=True)
def main(count: int) -> None:
    print(f"{count:,} questions, against {count // GROWTH:,}")
    print(f"{'format':10} {'seconds':>8} {'ratio':>6} {'peak MB':>8} {'ratio':>6}")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for kind in (*WRITERS, "DataFrame"):
            cost(kind, GROWTH, Path(folder))  # pays for the imports
            small, large = (cost(kind, size, Path(folder)) for size in (count // GROWTH, count))
            slower, larger = large[0] / small[0], large[1] / small[1]
            print(f"{kind:10} {large[0]:8.2f} {slower:6.1f} {large[1]:8.1f} {larger:6.1f}")
            worst = max(worst, slower, larger)
    sys.exit(worst > MAX_RATIO)


if __name__ == "__main__":
    main()
