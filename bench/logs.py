"""`herdlib score` against plain pandas, and on large logs against a quarter of their rows.

python bench/logs.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

GROWTH = 6  # linear growth gives 4
TIMES_PANDAS = {100: 3, 1_000_000: 10}
SCORE = ["-m", "herdlib", "score", "log"]
# The least that a user would write: read the file, and count flips and votes.
PANDAS = """
import pandas as pd
log = pd.read_csv("log").sort_values("round")
run = ["condition", "item", "trial"]
before = log.groupby([*run, "agent"])["answer"].shift()
votes = log.groupby([*run, "round", "gold", "answer"]).size().sort_values().reset_index()
votes = votes.drop_duplicates([*run, "round"], keep="last")
print((log["answer"] != before)[before.notna()].mean())
print((votes["answer"] == votes["gold"]).groupby(votes["round"]).mean())
"""


def debates(rows: int) -> pd.DataFrame:
    """Five agents over four rounds, in five trials of two conditions."""
    place = np.arange(rows)
    return pd.DataFrame(
        {
            "item": place // 200,
            "condition": place // 100 % 2,
            "trial": place // 20 % 5,
            "round": place // 5 % 4,
            "agent": place % 5,
            "answer": np.random.default_rng(0).choice(list("AABCD"), rows),
        }
    )


def relay(rows: int) -> pd.DataFrame:
    """One debate in which each agent stays for two rounds, so agents times rounds is huge."""
    agent, later = np.divmod(np.arange(rows), 2)
    return pd.DataFrame(
        {"round": agent + later, "agent": agent, "answer": np.where(later, "B", "A")}
    )


def chats(rows: int) -> pd.DataFrame:
    """Du et al.'s layout, with three agents in three rounds. 36,000 replies take 100 MB."""
    told = {"role": "user", "content": "The others have answered as follows. " * 55}

    def chat(number: int) -> list[dict[str, str]]:
        texts = (f"{'I weighed the options. ' * 30}{number}. Answer: ({x})" for x in "ABA")
        return [x for text in texts for x in (told, {"role": "assistant", "content": text})]

    debates = [[chat(3 * item + agent) for agent in range(3)] for item in range(rows // 9)]
    return pd.DataFrame({"id": range(len(debates)), "agent_responses": debates})


LOGS: dict[Callable[[int], pd.DataFrame], int] = {debates: 1_000_000, relay: 100_000, chats: 36_000}


def measure(log: pd.DataFrame, *commands: list[str]) -> list[tuple[float, float]]:
    """Each command's CPU seconds and peak megabytes. A small log gets the best of three runs."""
    with tempfile.TemporaryDirectory() as folder:
        log, path = log.assign(gold="A"), Path(folder) / "log"
        if "agent_responses" in log:
            log.to_json(path, orient="records", lines=True)
        else:
            log.to_csv(path, index=False)
        runs = range(3 if len(log) < 1000 else 1)
        return [min(cost(command, folder) for _ in runs) for command in commands]


def cost(arguments: list[str], folder: str) -> tuple[float, float]:
    seconds, peak = 0.0, 0
    command = [sys.executable, *arguments]
    with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
                seconds = sum(process.cpu_times()[:2])
            time.sleep(0.01)
    if process.returncode:
        sys.exit("A command failed.")
    return seconds, peak / 1e6


def main() -> int:
    missed = False
    for rows, target in TIMES_PANDAS.items():
        (ours, memory), (theirs, _) = measure(debates(rows), SCORE, ["-c", PANDAS])
        print(
            f"{rows:,} rows: {ours:.1f} CPU s and {memory:.0f} MB. That is {ours / theirs:.1f} "
            f"times pandas' {theirs:.1f} s, and the target is {target}."
        )
        missed |= ours / theirs > target
    for make, rows in LOGS.items():
        [quarter], [whole] = (measure(make(n), SCORE) for n in (rows // 4, rows))
        ratios = [large / small for large, small in zip(whole, quarter, strict=True)]
        print(
            f"{make.__name__}, {rows:,} rows: {whole[0]:.0f} CPU s, ratio {ratios[0]:.1f}. "
            f"{whole[1]:.0f} MB, ratio {ratios[1]:.1f}."
        )
        missed |= max(ratios) > GROWTH
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
