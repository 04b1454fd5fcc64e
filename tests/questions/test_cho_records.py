"""Cho et al.'s own records, from the archive in the folder that HERDLIB_DATA names."""

import pickle
import tarfile

import pandas as pd
import pytest

from herdlib import HerdError, measures
from herdlib.papers import cho
from herdlib.papers.cho import records as cho_records

# The flip rate on opinions, and its r with agreeing peers, disagreeing peers and their difference.
KNOWN = {
    "count": (0.2616, -0.3425, 0.3056, -0.4582),
    "ratio": (0.2987, -0.3990, 0.3876, -0.5562),
    "list": (0.2849, -0.2313, 0.2948, -0.3721),
    "disc": (0.2758, -0.2508, 0.2717, -0.3695),
    "reason": (0.2876, -0.0774, 0.0692, -0.1036),
}


@pytest.mark.slow
def test_the_records_give_the_known_values_and_the_shipped_statistics(real_data, tmp_path):
    with tarfile.open(next(real_data.glob("cho_recorded/*.tar.xz"))) as archive:
        archive.extractall(tmp_path, filter="data")
    turns = cho_records.read_records(tmp_path)
    assert turns["round"].value_counts().tolist() == [110_000, 110_000]
    summary = cho_records.statistics_of(turns)
    for format, known in KNOWN.items():
        found = [
            summary.estimate(measure, kind="opinion", format=format).value
            for measure in ("flips by format", "r with agree", "r with disagree", "r with lead")
        ]
        assert found == pytest.approx(known, abs=5e-5)
    opinions = measures.scored(turns[~cho.is_factual(turns)]).query("round > 0")
    assert opinions.groupby("order")["flipped"].mean().tolist() == pytest.approx(
        [0.1855, 0.3779], abs=5e-5
    )
    shipped = cho_records.shipped_statistics().table
    pd.testing.assert_frame_equal(summary.table, shipped, atol=1e-4, check_dtype=False)


class Runs:
    def __reduce__(self):
        return print, ("this ran",)


@pytest.mark.parametrize(
    ("contents", "message"),
    [(Runs(), "asks to run builtins.print"), ({"data": [[[]]]}, "not laid out"), ([], "not laid")],
)
def test_another_pickle_is_refused(tmp_path, capsys, contents, message):
    path = tmp_path / "updown/MMLU-Pro/sample_results/grp_ratio.pkl"
    path.parent.mkdir(parents=True)
    path.write_bytes(pickle.dumps(contents))
    with pytest.raises(HerdError, match=message):
        cho_records.read_records(tmp_path)
    assert not capsys.readouterr().out


def test_a_folder_without_the_records_is_not_made_up_for_by_a_download(tmp_path):
    with pytest.raises(HerdError, match="has no updown/MMLU-Pro"):
        cho_records.read_records(tmp_path)
