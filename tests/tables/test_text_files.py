"""CSV, TSV and JSON as people and programs save them."""

import csv
import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from herdlib.errors import HerdError
from herdlib.tables import cell_text, limits, read_table, tidy_text

CLEAN = "fruit,note\npear,crème brûlée\nfig,“ripe”\n"
ROWS = [{"fruit": "pear", "note": "crème brûlée"}, {"fruit": "fig", "note": "“ripe”"}]
reuses_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def read(tmp_path):
    def read(content, name="basket.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, lambda names: {"fruit", "note"} <= set(names))

    return read


def texts(table):
    return [{key: tidy_text(cell) for key, cell in row.cells.items()} for row in table.rows]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(read, encoding):
    assert texts(read(CLEAN.encode(encoding))) == ROWS


@pytest.mark.parametrize(
    ("encoding", "note"),
    [
        ("cp1250", "příliš měkká a žlutá"),
        ("cp1251", "спелая груша"),
        ("cp932", "甘くておいしい梨①"),
    ],
)
def test_a_windows_code_page_is_read_and_named(read, capsys, encoding, note):
    assert texts(read(f"fruit,note\npear,{note}\n".encode(encoding)))[0]["note"] == note
    assert "was read as" in capsys.readouterr().err


@pytest.mark.parametrize(
    "note", ["\x1b[1mripe\x1b[0m", "x+AGE-y", "~{ab~}", "x" * 300_000 + "é"], ids=len
)
def test_utf_8_is_never_taken_for_another_encoding(read, capsys, note):
    assert texts(read(f"fruit,note\npear,{note}\n"))[0]["note"] == note
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    "messy",
    [
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", " \n", ",\n", "\n,\n\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        'Our 12" basket, spring\n\n' + CLEAN.replace(",", ";"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("fig", "\ufefffruit,note\nfig"),
        CLEAN.replace("pear,crème brûlée", '"pear" , "cre\u0300me\u00a0brûlée" '),
    ],
)
def test_messy_files_give_the_clean_rows(read, messy):
    assert texts(read(messy)) == ROWS


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ROWS, indent=2),
        "\n\n".join(map(json.dumps, ROWS)),
        json.dumps({"tags": ["x"], "basket": ROWS}),
        json.dumps({key: {str(n): row[key] for n, row in enumerate(ROWS)} for key in ROWS[0]}),
    ],
)
def test_json_layouts(read, content):
    assert texts(read(content, "basket.JSON")) == ROWS


def test_a_place_is_the_line_where_the_row_starts(read):
    table = read('Title\n\nfruit,note\npear,"two\nlines"\n\nfig,x\n')
    assert [row.place for row in table.rows] == ["line 4", "line 7"]


def test_a_quote_can_be_plain_text_between_tabs(read):
    assert texts(read('fruit\tnote\npear\t"Ripe" she said\n'))[0]["note"] == '"Ripe" she said'


def test_a_full_row_above_the_header_is_reported(read, capsys):
    read("plum,sour,3\nfruit,note,count\npear,x,1\n")
    assert "line 1 is above the header" in capsys.readouterr().err


def test_columns_with_one_name_are_both_kept(read):
    assert list(read("fruit,note,note\npear,x,y\n").rows[0].cells.values()) == ["pear", "x", "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('fruit,note\npear,x\nfig,"open\nplum,y\n', "line 3: a quote opens"),
        ('fruit,note\nfig,"open\nplum,"y"\n', "line 2: a quote opens"),
        ("fruit,note\npear,soft, sweet\n", "line 2: there are more cells"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00", "is not text"),
        ('{"fruit": "pear"}\n{"fruit": }\n', "line 2, column 11: this is not valid JSON"),
        ('{"fruit": "pear"}\n{"fruit": 1, "fruit": 2}\n', "line 2: .* 'fruit' twice"),
        ('[{"fruit": "pear"}, 3]', "record 2: this is not an object"),
        ('{"fruit": ' + "[" * 200_000, "nests too deeply"),
        (json.dumps({"old": ROWS, "new": ROWS}), "several tables: old, new"),
        (b"\xd0\xcf\x11\xe0....", "old .xls"),
        (b"\x80\x04....", "a pickle"),
        (b"PK\x03\x04....", "damaged"),
        (b"PAR1....", "damaged Parquet"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_faults_name_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(HerdError, match=f"basket.csv.*{message}"):
        read(content)


def test_missing_files_and_folders(read, tmp_path):
    read(CLEAN)
    with pytest.raises(HerdError, match=r"Did you mean .*basket\.csv"):
        read_table(tmp_path / "baskets.csv", bool)
    with pytest.raises(HerdError, match="is a folder"):
        read_table(tmp_path, bool)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
@pytest.mark.parametrize("content", [CLEAN, json.dumps(ROWS)])
def test_limits(read, monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(HerdError, match="more than the limit"):
        read(content)


@pytest.mark.parametrize(
    ("value", "text"),
    [(3.0, "3"), (0.1 + 0.2, "0.3"), (1e-5, "0.00001"), (float("nan"), ""), ("\u200b NA ", "NA")],
)
def test_cell_text(value, text):
    assert cell_text(value) == text


cell = st.text('ab é,;|\t"\n', min_size=1).map(lambda text: f"x{text}x")


@reuses_folder
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_writes_is_read_back(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("fruit", "note"), *rows])
    assert [tuple(row.values()) for row in texts(read(text.getvalue()))] == rows


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def test_a_zip_of_one_table_is_that_table(read):
    extras = {"__MACOSX/._a.csv": "x", "README.txt": "Fruit"}
    assert texts(read(zipped({"form/a.csv": CLEAN} | extras), "a.csv.zip")) == ROWS
    with pytest.raises(HerdError, match="a zip of 2 tables"):
        read(zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "a.zip")


def test_blank_headers_over_full_columns_are_kept(read):
    assert read("fruit,note,\na,b,c\nd,e,f\n").columns == ["fruit", "note", "Unnamed: 2"]
    with pytest.raises(HerdError, match="more cells than"):
        read("fruit,note,\na,b,c\nd,e,\n")
