import re

from hypothesis import given
from hypothesis import strategies as st

from herdlib.claims import EFFECT_RULE
from herdlib.origin import LOOKS, MODEL_COLOURS, Origin
from herdlib.publish import ledger
from herdlib.show.verdicts import SYMBOLS

RECORDS = "Re-analysed from the authors' records: gpt-4o-mini"


def claim(id, basis, verdict="reproduced", also=None, figure="pull"):
    return {
        **{"id": id, "basis": basis, "verdict": verdict, "statement": f"<b>{id}</b>", "also": also},
        **{"model": Origin.parse(basis).model, "figure": figure, "chapter": "one", "paper": "P"},
        **{"published": "0.5", "ours": "0.4", "note": "", "rule": EFFECT_RULE, "smallest": 0.05},
    }


def grid(claims):
    return ledger.page(claims, {"one": "One"}, "../").split("</table>")[0].split("<table")[1]


CLAIMS = [
    claim("a", "Run on flan-t5-base, answers-only", "inconclusive", also="flan-t5-base"),
    claim("a", "Run on SmolLM3-3B in int8", "not reproduced"),
    claim("a", RECORDS, "real but small"),
    claim("b", "Run on mine", figure=None),
]


def test_each_model_has_a_column_and_each_mark_opens_its_own_run():
    rows = [
        [re.sub("<.*?>", "", cell) for cell in re.findall("<t[dh][ >].*?</t[dh]>", row)]
        for row in re.findall("<tr>(.*?)</tr>", grid(CLAIMS))
    ]
    assert rows == [
        ["", "mine", "SmolLM3", "flan-t5-base", "Others&#x27; records"],
        ["&lt;b&gt;a&lt;/b&gt; P", "", "✗", "?", "≈"],
        ["&lt;b&gt;b&lt;/b&gt; P", "✓", "", "", ""],
    ]
    assert re.findall('href="(.*?)"', grid(CLAIMS)) == [
        "../notebooks/one.html#figure-pull",
        "../also/one-flan-t5-base.html#figure-pull",
        "../notebooks/one.html#figure-pull",
        "../notebooks/one.html#b",
    ]


ORIGINS = st.builds(Origin, st.sampled_from([*LOOKS]), st.sampled_from([*MODEL_COLOURS, "Theory"]))
ANY_CLAIM = st.builds(claim, st.sampled_from("abc"), ORIGINS.map(str), st.sampled_from([*SYMBOLS]))


@given(st.lists(ANY_CLAIM, min_size=1, max_size=30))
def test_the_grid_hides_no_verdict(claims):
    marks = re.findall(">(.)</a>", grid(claims))
    assert sorted(marks) == sorted(SYMBOLS[claim["verdict"]] for claim in claims)


def test_the_text_states_each_threshold_and_counts_the_kinds_apart():
    everything, counts = (part.splitlines() for part in ledger.text(CLAIMS).split("\n\n"))
    assert everything[:2] == ["<b>a</b> [a]", "    P: 0.5"]
    assert sum("that matters is 0.05" in line for line in everything) == len(CLAIMS)
    assert counts[1:] == [
        "Our own runs: 1 reproduced, 1 not reproduced, 1 inconclusive",
        "Re-analyses of published records: 1 real but small",
    ]


def test_runs_side_by_side_are_counted_apart():
    both = ledger.side_by_side({"x": CLAIMS[:1], "y": CLAIMS[:2]}, ["one"])
    assert ledger.text(both).splitlines()[-2:] == [
        "Our own runs in x: 1 inconclusive",
        "Our own runs in y: 1 not reproduced, 1 inconclusive",
    ]
