"""Workbooks, Parquet files and DataFrames."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from herdlib.audit.cases import labelled_cases
from herdlib.errors import HerdError
from herdlib.questions import load_questions
from herdlib.tables import cell_text, limits, read_frame, read_table


def is_header(names):
    return "fruit" in names


def workbook(path, number_format="General", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = number_format
    book.save(path / "basket.xlsx")
    return path / "basket.xlsx"


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in parts.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content.replace(old, new))


def fruits(path):
    return [cell_text(row.cells["fruit"]) for row in read_table(path, is_header).rows]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (3.0, "General", "3"),
        (1.5, "0.00", "1.50"),
        (7, "000", "007"),
        (0.07, "0%", "7%"),
        (0.125, "0%", "12.5%"),
        (-1200, '"$"#,##0_);[Red]("$"#,##0)', "-$1,200"),
        (4.5, "#,##0.00\\ [$€-407]", "4.50 €"),
        (True, "General", "TRUE"),
        (datetime.date(1999, 3, 4), "yyyy-mm-dd", "1999-03-04"),
        ("=x + 1, so what is x?", "General", "=x + 1, so what is x?"),
    ],
)
def test_a_cell_reads_as_it_is_shown(tmp_path, value, number_format, shown):
    assert fruits(workbook(tmp_path, number_format, data=[["fruit"], [value]])) == [shown]


@pytest.mark.parametrize(
    ("value", "number_format", "cause"),
    [(46024, "d-mmm", "into a date"), (0.5, "# ?/?", "fraction"), ("#NAME?", "General", "error")],
)
def test_a_cell_that_excel_spoilt_is_refused_when_used(tmp_path, value, number_format, cause):
    path = workbook(tmp_path, number_format, data=[["fruit"], [value]])
    assert len(read_table(path, is_header).rows) == 1
    with pytest.raises(HerdError, match=cause):
        fruits(path)


def merged(path, rows, *ranges):
    book = openpyxl.load_workbook(path := workbook(path, data=rows))
    for cells in ranges:
        book["data"].merge_cells(cells)
    book.save(path)
    return path


def test_a_merged_cell_counts_for_each_of_its_rows_and_its_first_column(tmp_path):
    rows = [["Title"], ["fruit", "size", "taste"], ["pear", "any"], [None, "big", "sour"], ["fig"]]
    table = read_table(merged(tmp_path, rows, "A1:C1", "A3:A4", "B3:C3", "C4:C5"), is_header)
    assert [table.column(name) for name in table.columns] == [
        ["pear", "pear", "fig"],
        ["any", "big", None],
        [None, "sour", "sour"],
    ]


def test_a_merged_cell_gives_a_question_its_answer_or_is_refused_if_ambiguous(tmp_path):
    header = ["question", "A", "B", "C", "answer", "evidence_1", "evidence_2"]
    rows = [header, ["One?", "x", "y", None, "B", "a clue"], ["Two?", "x", "y"]]
    found = load_questions(merged(tmp_path, rows, "C2:D2", "E2:E3", "F2:F3"))
    assert [(q.options, q.gold, q.evidence) for q in found] == [(("x", "y"), 1, ("a clue",))] * 2
    for cells, column in [("F2:G2", "evidence_2"), ("A2:A3", "question")]:
        with pytest.raises(HerdError, match=f"'{column}' is part of a merged cell"):
            load_questions(merged(tmp_path, rows, cells))


def test_a_case_merged_over_two_rows_is_not_audited_twice(tmp_path):
    path = merged(tmp_path, [["case", "notes"], ["One", "a"], [None, "b"]], "A2:A3")
    with pytest.raises(HerdError, match="part of a merged cell"):
        labelled_cases([path], ["keep", "drop"])


def test_a_formula_gives_its_stored_result(tmp_path):
    path = workbook(tmp_path, data=[["fruit"], ["=1+1"]])
    with zipfile.ZipFile(path) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    formula = sheet[sheet.index(b"<f>") : sheet.rindex(b"</c>")]
    rewrite(path, formula, b"<f>1+1</f><v>2</v>")
    assert fruits(path) == ["2"]


def test_a_wrong_stated_size_cuts_off_no_row(tmp_path):
    path = workbook(tmp_path, data=[["fruit"], ["pear"], ["fig"]])
    rewrite(path, b'ref="A1:A3"', b'ref="A1:A2"')
    assert fruits(path) == ["pear", "fig"]


def test_the_table_is_found_among_sheets_and_titles(tmp_path):
    data = [["Spring"], [], [None, "fruit"], [None, "pear"]]
    path = workbook(tmp_path, notes=[["Read me"]], hidden=[["fruit"], ["old"]], data=data)
    assert fruits(path) == ["pear"]
    assert read_table(path, is_header).rows[0].place == "row 4"


def test_two_sheets_with_tables_are_ambiguous(tmp_path):
    with pytest.raises(HerdError, match="several sheets: one, two"):
        fruits(workbook(tmp_path, one=[["fruit"], ["pear"]], two=[["fruit"], ["fig"]]))


def test_small_files_that_unpack_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    book = workbook(tmp_path, data=[["fruit"], ["pear"]])
    rewrite(book, b"pear", b"p" * 200_000)
    parquet = tmp_path / "basket.parquet"
    pd.DataFrame({"fruit": ["p" * 1000] * 1000}, dtype="category").to_parquet(parquet)
    for path in (book, parquet):
        assert path.stat().st_size < 20_000
        with pytest.raises(HerdError, match="unpacks to more than"):
            fruits(path)


def test_a_dataframe_gives_plain_values():
    frame = pd.DataFrame(
        {
            "fruit": ["pear", None],
            "count": pd.array([2, None], dtype="Int64"),
            "weight": np.array([0.1, 2], dtype="float32"),
            "tags": [np.array(["a", "b"]), ("c",)],
        },
        index=pd.Index(["p", "q"], name="code"),
    )
    assert [row.cells for row in read_frame(frame, is_header).rows] == [
        {"code": "p", "fruit": "pear", "count": 2, "weight": 0.1, "tags": ["a", "b"]},
        {"code": "q", "fruit": None, "count": None, "weight": 2.0, "tags": ["c"]},
    ]
