import csv

import pandas as pd
import pytest

from herdlib import show
from herdlib.origin import THEORY
from herdlib.show import export, markup
from herdlib.show.latex import write_latex
from tests.helpers import compile_tables, page_of


def test_text_never_becomes_a_formula_in_a_csv_file(tmp_path):
    table = pd.DataFrame(
        {"=name": ["=1+1", "@x", "plain"], "value": [-1.5, 0, 2], "peers": [(1, None), (), (0,)]}
    )
    export.write_csv(tmp_path / "t.csv", table)
    assert list(csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines())) == [
        ["'=name", "value", "peers"],
        ["'=1+1", "-1.5", "[1, null]"],
        ["'@x", "0.0", "[]"],
        ["plain", "2.0", "[0]"],
    ]


def test_text_stays_text_in_latex_and_html(tmp_path):
    cells = pd.DataFrame({"a_b": [r"\input{x} 5% & $y$ <b>"]}, index=["<i>"])
    write_latex(tmp_path / "t.tex", cells, "#1")
    latex = (tmp_path / "t.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{x\} 5\% \& \$y\$" in latex
    assert r"a\_b" in latex
    assert "&lt;b&gt;" in markup.table(cells)
    assert "<i>" not in markup.table(cells)


def test_a_table_of_any_characters_compiles(tmp_path):
    text = "".join(map(chr, [*range(0x500), *range(0x2000, 0x2030), 0x2713, 0x4E2D, 0x1F600]))
    cells = pd.DataFrame({"*": [text[n : n + 40] for n in range(0, len(text), 40)]})
    write_latex(tmp_path / "t.tex", cells.set_axis(cells["*"]), "Two\n\nparagraphs on λ ≥ 2 ✓")
    compile_tables([tmp_path / "t.tex"], tmp_path)
    assert r"paragraphs on $\lambda$ $\ge$ 2 $\surd$" in (tmp_path / "t.tex").read_text("utf-8")


def test_a_plain_data_frame_is_shown_and_saved(tmp_path):
    rows = pd.DataFrame({"who": ["a", "a", "b"], "x": [0.1, 0.2, None]})
    with page_of(results=tmp_path) as shown:
        show.table("plain", rows, [THEORY], caption="Plain.")
        show.table(
            "grouped", rows.groupby("who").agg({"x": ["mean", "size"]}), [THEORY], caption=""
        )
    assert "<td>0.150</td><td>2</td>" in shown[1] and "<td>–</td><td>1</td>" in shown[1]
    assert pd.read_csv(tmp_path / "tables/plain.csv").drop(columns="origin").equals(rows)
    grouped = pd.read_csv(tmp_path / "tables/grouped.csv")
    assert list(grouped) == ["who", "x, mean", "x, size", "origin"]


@pytest.mark.filterwarnings("error")
def test_a_figure_in_another_script_keeps_its_text_and_warns_once(tmp_path, capfd):
    rates = pd.DataFrame({"condition": ["数学", "गणित"], "value": [0.1, 0.2]})
    with page_of(results=tmp_path):
        show.dots("flips", rates, THEORY, title="Flips", x="Rate")
    assert ">数学</text>" in (tmp_path / "figures/flips.svg").read_text("utf-8")
    assert capfd.readouterr().err.count("\n") == 1
