"""A class's answers, in the sheets that forms export."""

import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from herdlib import HerdError
from herdlib.logs import open_log

RIVERS = "Which is longer, the Danube or the Zambezi?"
CLASS = {"Blue Fox": "DDD", "owl": "ZDD", "s3": "ZZD", "s4": "ZZZ"}
NAME = {"D": "Danube", "Z": "Zambezi"}
LONG = [(who, n + 1, NAME[x[n]]) for n in range(3) for who, x in CLASS.items()]
WIDE = [(who, *(NAME[letter] for letter in x)) for who, x in CLASS.items()]
GRID = [f"{RIVERS} [Round {n}]" for n in (1, 2, 3)]


def google(rows, columns):
    sheet = pd.DataFrame(rows, columns=columns)
    sheet.insert(0, "Timestamp", [f"2026/03/04 9:{n + 10}:00 AM GMT+1" for n in sheet.index])
    return sheet


def microsoft(rows, columns):
    sheet = pd.DataFrame(rows, columns=columns)
    times = [datetime.datetime(2026, 3, 4, 9, n) for n in sheet.index]
    own = {"ID": sheet.index + 1, "Start time": times, "Completion time": times}
    return pd.DataFrame(own | {"Email": "anonymous", "Name": None}).join(sheet)


def answers(log, item=None):
    turns = log.turns if item is None else log.turns[log.turns["item"] == item]
    return {who: "".join(x["answer"].str[0]).upper() for who, x in turns.groupby("agent")}


@pytest.mark.parametrize(("form", "suffix"), [(google, ".csv"), (microsoft, ".xlsx")])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        (LONG, ["Nickname", "Round", "Answer"]),
        (LONG, ["Nickname", "Round", RIVERS]),
        (LONG, ["Name2", "Round", "Pick the longer river"]),
        (
            [(*x, "0 / 1", "fun", 3) for x in LONG],
            [
                "Pick a nickname (and keep it)",
                "What round is this?",
                RIVERS,
                "Score",
                "Any comments?",
                "How sure are you?",
            ],
        ),
        (WIDE, ["What is your nickname?", *GRID]),
        (WIDE, ["Your name", "Round 1", "Round 2", "Round 3"]),
        (
            [(who, *(x if n == at else None for at in (1, 2, 3))) for who, n, x in LONG],
            ["Nickname", *GRID],
        ),
    ],
)
def test_an_export_needs_no_flag(tmp_path, form, suffix, rows, columns):
    sheet, path = form(rows, columns), tmp_path / f"responses{suffix}"
    (sheet.to_csv if suffix == ".csv" else sheet.to_excel)(path, index=False)
    log = open_log(path)
    assert (answers(log), log.warnings) == (CLASS, [])


@pytest.mark.parametrize("separator", ";\t")
def test_a_comma_in_a_question_is_not_the_separator(tmp_path, separator):
    google(WIDE, ["Nickname", *GRID]).to_csv(tmp_path / "grid.csv", sep=separator, index=False)
    assert answers(open_log(tmp_path / "grid.csv")) == CLASS


@pytest.mark.parametrize("extra", ["timestamp", "Correct?"])
def test_a_judges_score_is_not_a_quizzes_mark(extra):
    log = pd.DataFrame({"judge": ["a", "b"], "Score": [4, 5], extra: "x", "note": "y"})
    assert answers(open_log(log)) == {"a": "4", "b": "5"}


def test_each_question_of_a_form_is_an_item():
    grids = google(
        [(*x, "Yes", "No", "No") for x in WIDE],
        ["Nickname", *GRID, *(f"Tea? [Round {n}]" for n in (1, 2, 3))],
    )
    columns = google(
        [(*x, "Yes" if x[1] == 1 else "No") for x in LONG], ["Nickname", "Round", RIVERS, "Tea?"]
    )
    for log in map(open_log, (grids, columns)):
        assert answers(log, RIVERS) == CLASS
        assert answers(log, "Tea?") == dict.fromkeys(CLASS, "YNN")


def test_retyped_nicknames_are_merged_and_near_ones_listed():
    rows = list(LONG)
    for at, name in [(4, "bluefox"), (8, "BLUE  FOX"), (9, "owll"), (11, "s5")]:
        rows[at] = (name, *rows[at][1:])
    log = open_log(google(rows, ["Nickname", "Round", RIVERS]))
    assert sorted(answers(log).values()) == ["D", "DDD", "Z", "ZD", "ZZ", "ZZD"]
    assert "“BLUE  FOX” and “Blue Fox” and “bluefox”" in log.notes[-1]
    assert "may be one: “owl” and “owll”. If so" in log.warnings[0]


@pytest.mark.parametrize("form", [google, microsoft])
@pytest.mark.parametrize("order", [1, -1])
def test_a_second_answer_replaces_the_first(form, order):
    sheet = form([("OWL", 1, "Danube"), *LONG], ["Nickname", "Round", RIVERS])
    log = open_log(sheet[::order])
    assert answers(log)["OWL"] == CLASS["owl"]
    [warning] = log.warnings
    assert "for a later answer in the same round" in warning and "OWL" in warning


def test_the_later_answer_is_found_by_the_clock_and_not_by_the_alphabet():
    times = ["13/03/2026 00:01:00", "12/03/2026 23:59:00", *["12/03/2026 9:00:00"] * 2]
    sheet = {"Timestamp": times, "name": list("aabc"), "round": 1, "answer": list("BAAA")}
    assert answers(open_log(pd.DataFrame(sheet)))["a"] == "B"


def test_without_timestamps_a_second_answer_is_refused():
    with pytest.raises(HerdError, match="row 0 and row 2 are both the turn"):
        open_log(pd.DataFrame([("owl", 1, "Danube"), *LONG], columns=["name", "round", "answer"]))


def test_a_wide_sheet_without_names_has_an_agent_in_each_row(tmp_path):
    text = (
        "trial_id,question,response_1,response_2,correctAnswer\n1,q,NA,B,B\n1,q,A,B,\n2,q,A,A,B\n"
    )
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    log = open_log(tmp_path / "sheet.csv")
    assert answers(log) == {"1": "B", "2": "AB", "3": "AA"}
    assert set(log.turns["gold"]) == {("B",)}


def game(rounds=2, students=20):
    """Everyone answers Danube in even rounds, and Zambezi in odd ones."""
    return [
        [f"s{who}", number, NAME["DZ"[number % 2]]]
        for number in range(1, rounds + 1)
        for who in range(students)
    ]


def read_game(rows, columns=("Nickname", "Round", RIVERS)):
    sheet = pd.DataFrame(rows, columns=list(columns))
    times = pd.date_range("2026-03-04 09:00", periods=len(rows), freq="7s")
    return open_log(sheet.assign(Aikaleima=times.strftime("%d.%m.%Y klo %H.%M.%S")))


@given(st.sets(st.integers(21, 39), min_size=1, max_size=4), st.sampled_from([1, 3, 22, "", "x"]))
@settings(max_examples=15, deadline=None, derandomize=True)
def test_a_wrong_tap_on_the_round_is_set_aside_and_replaces_nothing(slips, tapped):
    rows = game()
    for at in slips:
        rows[at][1] = tapped
    log = read_game(rows)
    assert answers(log) == {f"s{n}": "Z" if n + 20 in slips else "ZD" for n in range(20)}
    assert all(f"row {at} s{at - 20}" in log.warnings[0] for at in slips)


def test_an_answer_to_the_wrong_question_is_set_aside():
    rows = [[*x, ""] for x in game()] + [[who, n, "", "Yes"] for who, n, _ in game()]
    rows[10][2:], rows[70][2:] = ["", "No"], ["Zambezi", ""]
    log = read_game(rows, ["Nickname", "Round", RIVERS, "Tea?"])
    assert (answers(log, RIVERS)["s10"], answers(log, "Tea?")["s10"]) == ("D", "Y")


def test_people_who_each_play_all_their_rounds_at_once_are_no_strays():
    log = read_game(sorted(game(rounds=4)))
    assert (set(answers(log).values()), log.warnings) == ({"ZDZD"}, [])


@pytest.mark.parametrize(
    "spelt", ["2nd", "Round 2", "two", "Second", "2.0", "2.00E+00", "R2", "第2轮", "2 of 4"]
)
def test_a_round_as_people_write_it(spelt):
    rows = game()
    rows[25][1] = spelt
    assert set(answers(read_game(rows)).values()) == {"ZD"}


def test_a_blank_nickname_is_set_aside_and_a_blank_half_is_the_students_own():
    rows = [[*x, "Tally" if at % 2 else "Control"] for at, x in enumerate(game())]
    rows[3][0], rows[25][3] = "", ""
    log = read_game(rows, ["Nickname", "Round", RIVERS, "Which half of the room are you in?"])
    assert log.warnings == ["Set aside, with no agent: row 3."]
    assert log.turns["condition"].value_counts().to_dict() == {"Control": 20, "Tally": 19}


@pytest.mark.parametrize(
    ("given_", "read"),
    [
        (["It is the Nile."] * 5 + ["It is the Amazon."], ["it is the nile", "it is the amazon"]),
        (["Yes, because it floats", "Yes, because it is light"] * 2, None),
        (["None", "Two"] * 2, None),
        (["Danube", "Zambezi"] * 2 + ["Danbue", "I think Zambezi"], ["danube", "zambezi"]),
        (["desert"] * 5 + ["dessert"], None),
        (["Iraq", "Oman"] * 2 + ["Iran"], None),
    ],
)
def test_a_forms_options_are_what_people_repeat(given_, read):
    turns = read_game([(f"s{n}", 1, x) for n, x in enumerate(given_)]).turns
    assert set(turns["answer"]) == set(read or map(str.lower, given_))


def test_a_header_in_an_unknown_language_is_asked_for():
    with pytest.raises(HerdError, match="“Kierros” may"):
        read_game(game(), ["Nickname", "Kierros", RIVERS])
    with pytest.raises(HerdError, match="--column agent=NAME"):
        read_game(game(), ["Nimimerkki", "Round", RIVERS])


def test_qualtrics_questions_are_known_by_their_texts():
    headers = [["Start Date", "Response Type", "Response ID", "Nickname", "Round", RIVERS]]
    headers += [['{"ImportId":"x"}'] * 6]
    rows = [["2026-03-02 10:00:00", "IP Address", f"R_{n}", *x] for n, x in enumerate(LONG)]
    columns = ["StartDate", "Status", "ResponseId", "Q1", "Q2", "Q3"]
    for top in (headers, headers[:1]):
        assert answers(open_log(pd.DataFrame(top + rows, columns=columns))) == CLASS
