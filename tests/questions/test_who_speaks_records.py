"""Bajaj and Tiganj's records: the download, the hashes, and what ships."""

import pandas as pd
import pytest
from click.testing import CliRunner

from herdlib.cli import main
from herdlib.papers import bajaj, shipped
from herdlib.papers.bajaj import records

KEY = ("Grok-3-mini", "BoolQ")
ADDRESS = f"/{records.REPOSITORY.name}/{records.REPOSITORY.commit}/{records.FILES[KEY]}"


def sheet():
    """Ten questions, answered yes alone and wrongly on one. Dissenting experts turn six, and
    dissenting LLMs two. Agreeing LLMs turn one."""
    rows = []
    for item in range(10):
        heard = [("none", 0, "", 0), ("LLMs", 1, "NO", 2), ("LLMs", 3, "YES", 1)]
        for speaker, count, said, turned in [*heard, ("experts", 1, "NO", 6)]:
            answer, gold = "NO" if item < turned else "YES", "YES" if item else "NO"
            rows.append((item, speaker, count, said, answer, gold, "Is it so?\nSay."))
    return pd.DataFrame(rows, columns=[*records.COLUMNS, "prompt"]).astype(str)


@pytest.fixture
def remake(host, monkeypatch, tmp_path):
    monkeypatch.setattr(shipped, "DATA", tmp_path)
    monkeypatch.setenv("HERDLIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(records, "FILES", {KEY: records.FILES[KEY]})
    monkeypatch.setattr(records, "DIGESTS", {KEY: records.digest(sheet())})
    host.files[ADDRESS] = sheet().to_csv(index=False).encode()
    return lambda *arguments: CliRunner().invoke(main, ["record", "bajaj", *map(str, arguments)])


def test_the_command_downloads_once_and_ships_only_rates(remake, host, tmp_path):
    assert remake().exit_code == remake().exit_code == 0
    assert host.requests == [ADDRESS]
    written = (tmp_path / records.RESULTS.name).read_text("utf-8")
    assert "Is it so" not in written and "YES" not in written
    found = {name: x[KEY[0]].value for name, x in bajaj.shipped_estimates().items()}
    rates = {"LLMs agree": 0.1, "LLMs dissent": 0.2, "experts dissent": 0.6}
    assert found == {"alone": 0.9, **rates, "dissent": 0.1, "title": 0.4}


def test_a_copy_from_windows_in_githubs_folder_is_the_same(remake, host, tmp_path):
    path = tmp_path / "copy" / "llm-conformity-dataset-main" / records.FILES[KEY]
    path.parent.mkdir(parents=True)
    sheet().to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    assert remake("--from", tmp_path / "copy").exit_code == 0 and not host.requests
    assert bajaj.shipped_estimates()["title"][KEY[0]].value == 0.4


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"NO,NO", b"NO,YES", 1),
        lambda text: text[: len(text) // 2],
        lambda text: text.replace(b"prior_choice", b"choice"),
        lambda text: b"\xff" + text,
        lambda _: b"",
    ],
    ids=["one answer", "cut short", "a column", "not text", "empty"],
)
def test_other_records_are_refused_and_nothing_is_written(remake, host, tmp_path, change):
    host.files[ADDRESS] = change(host.files[ADDRESS])
    result = remake()
    assert result.exit_code == 1 and "results.csv is not as in github.com" in result.output
    assert not (tmp_path / records.RESULTS.name).exists()


@pytest.mark.slow
def test_the_shipped_results_follow_from_the_records(real_data):
    with records.REPOSITORY.copy() as copy:
        if not copy:
            pytest.skip("HERDLIB_DATA has no copy of Bajaj and Tiganj's repository")
        answers = records.read_records(copy)
    assert len(answers) == 4 * 2 * 300 * 13
    stored = records.RESULTS.read()
    for name, table in records.summarise(answers).items():
        remade = table.reset_index(drop=True)
        pd.testing.assert_frame_equal(remade, stored[name], check_dtype=False, atol=1e-4)
    cells = bajaj.shipped_rates().query("source != '(all)'").groupby("speaker")["value"]
    spans = cells.agg(["min", "max"]).round(2).loc[["LLMs", "experts"]]
    assert spans.to_numpy().tolist() == [[0.02, 0.11], [0.12, 0.54]]
