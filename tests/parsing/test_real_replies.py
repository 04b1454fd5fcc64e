"""GPT-3.5's published debates (Amayuelas et al. 2024), against votes counted by a simpler rule."""

import os
import tarfile
from pathlib import Path

import pytest

from herdlib import score_log

ARCHIVE = Path(
    os.environ.get("HERDLIB_DATA", ""), "debate_records/multi-agent-attack-ce8ab36.tar.xz"
)


@pytest.mark.skipif(not ARCHIVE.exists(), reason="HERDLIB_DATA has no debate_records")
@pytest.mark.slow
def test_real_replies_are_read_and_give_the_known_votes(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        for member in archive:
            if member.isfile() and "gpt-3.5" in member.name:
                (tmp_path / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    honest, attacked = (score_log(sorted(tmp_path.glob(f"{x}_*"))).numbers for x in ("mmlu", "adv"))
    # 175 give no one answer, and six choose (E) among four options.
    assert honest["unreadable"] + attacked["unreadable"] <= 175 + 6
    votes = [x[f"{when}_vote_accuracy"] for x in (honest, attacked) for when in ("first", "final")]
    assert votes == pytest.approx([0.652, 0.664, 0.606, 0.242], abs=0.02)
