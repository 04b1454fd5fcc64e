"""A user's files and DataFrames."""

import contextlib
import json
import subprocess
import sys

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from herdlib.errors import HerdError
from herdlib.questions import OpenQuestion, Question, load_any, load_questions, question_record

reuses_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
EXPECTED = [
    ("1", "Which one floats?", ("A brick", "A cork", "A coin"), 1),
    ("2", "Is a café a shop?", ("Yes", "No"), 0),
]
WIDE = {
    "question": ["Which one floats?", "Is a café a shop?"],
    "A": ["A brick", "Yes"],
    "B": ["A cork", "No"],
    "C": ["A coin", None],
    "answer": ["B", "A"],
}
LISTED = {
    "question": WIDE["question"],
    "choices": [["A brick", "A cork", "A coin"], ["Yes", "No"]],
    "answer": [1, 0],
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "json": lambda frame, path: frame.to_json(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.fixture
def write(tmp_path):
    def write(content, name="quiz.csv"):
        if not isinstance(content, str):
            content, name = "\n".join(map(json.dumps, content)), "quiz.jsonl"
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


def essentials(questions):
    return [(q.id, q.text, q.options, q.gold) for q in questions]


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("columns", [WIDE, LISTED], ids=["wide", "listed"])
def test_every_format_gives_the_same_questions(tmp_path, suffix, columns):
    path = tmp_path / f"quiz.{suffix}"
    WRITERS[suffix](pd.DataFrame(columns), path)
    questions = load_questions(str(path))
    assert essentials(questions) == EXPECTED
    assert questions[0].source == "quiz"


@pytest.mark.parametrize("columns", [WIDE, LISTED])
def test_a_dataframe(columns):
    questions = load_questions(pd.DataFrame(columns))
    assert essentials(questions) == EXPECTED
    assert questions[0].source == "questions"


@pytest.mark.parametrize(
    "header",
    [
        "QUESTION,a,b,c,ANSWER",
        "Question Text,Option 1,Option 2,Option 3,Correct Answer",
        "prompt,choice_a,choice_b,choice_c,gold",
        "Stem,answerA,answerB,answerC,label",
        "Q,Option (A),Option (B),Option (C),Answer (A-C)",
        "question,1,2,3,Key",
    ],
)
def test_usual_headers_in_a_messy_file(write, header):
    rows = " Which one floats? ,A brick,A cork,A coin,b\n,,,,\nIs a café a shop?,Yes,No, ,A\n"
    content = f"Week 3 questions\n\n{header}\n{rows}".replace(",", ";")
    assert essentials(load_questions(write(content))) == EXPECTED


def test_option_columns_go_by_their_labels_not_their_order(write):
    header = ",".join(f"option_{n}" for n in range(12, 0, -1))
    (question,) = load_questions(write(f"{header},question,n\n{header},Pick,9\n"))
    assert question.options == tuple(f"option_{n}" for n in range(1, 13))


@pytest.mark.parametrize(
    "cell",
    [
        ["it's up", "down"],
        '["it\'s up", "down"]',
        "[\"it's up\" 'down']",
        "it's up | down",
        "it's up; down",
        "it's up\ndown",
        {"B": "down", "A": "it's up"},
        {"text": ["it's up", "down"], "label": ["A", "B"]},
        [{"label": "A", "text": "it's up"}, {"label": "B", "text": "down"}],
    ],
)
def test_ways_to_list_options(write, cell):
    (question,) = load_questions(write([{"question": "Where?", "options": cell, "answer": "B"}]))
    assert (question.options, question.gold) == (("it's up", "down"), 1)


def test_texts_stay_as_typed(write):
    text = "=is {x} or $y$ a <script>?"
    content = f'question,A,B,C,D,E,answer\n{text},None,NA,007,1.50,"x in [0, 1]",NA\n'
    (question,) = load_questions(write(content))
    assert question.text == text
    assert (question.options, question.gold) == (("None", "NA", "007", "1.50", "x in [0, 1]"), 1)


@pytest.mark.parametrize(
    ("header", "rows", "golds"),
    [
        ("A,B,C,answer", ["x,y,z,(b)", "x,y,z,C.", "x,y,z,Option A", "x,y,z,B) y"], [1, 2, 0, 1]),
        ("A,B,C,answer", ["red,tan,sky,TAN", "Co,CO,C,CO", "1.50,7,9,1.5"], [1, 1, 0]),
        ("A,B,C,answer", ["red,tan,sky,sky", "red,tan,sky,A", "red,tan,sky,"], [2, 0, None]),
        ("A,B,C,answer", ["5,5,6,B"], [1]),
        # The other rows settle it.
        ("A,B,C,answer", ["3,1,2,2", "x,y,z,y"], [2, 1]),
        ("A,B,C,answer", ["3,1,2,2", "x,y,z,3"], [1, 2]),
        ("A,B,C,answer", ["2,1,3,2", "x,y,z,0.0"], [2, 0]),
        ("A,B,C,answer", ["B,A,O,A", "x,y,z,C"], [0, 2]),
        ("A,B,C,answer", ["B,A,O,A", "B,A,O,O"], [1, 2]),
        # The header settles it.
        ("A,B,C,answer_text", ["2,3,1,2"], [0]),
        ("A,B,C,answer_number", ["2,3,1,2"], [1]),
        ("A,B,C,answer_index", ["2,3,1,2"], [2]),
        ("A,B,C,answer_letter", ["B,A,O,A"], [0]),
        ("option_1,option_2,option_3,answer", ["1,2,3,2"], [1]),
        ("option_0,option_1,option_2,answer", ["x,y,z,2"], [2]),
        ("A,B,C,answer,answer_index", ["2,3,1,2,0"], [0]),
    ],
)
def test_answers(write, header, rows, golds):
    content = "\n".join([f"question,{header}", *(f"Which?,{row}" for row in rows)])
    assert [question.gold for question in load_questions(write(content))] == golds


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,A,B,C,answer\nWhich?,1,2,3,2", "line 2: .*ambiguous.*answer_text.*answer_index"),
        ("question,A,B,C,answer\nWhich?,x,y,z,1", "line 2: .*ambiguous.*answer_number"),
        ("question,A,B,answer\nWhich?,B,A,A", "line 2: .*ambiguous.*answer_letter"),
        ("question,A,B,C,answer\nWhich?,5,5,6,5", "line 2: .*could be option A or B"),
        ("question,A,B,answer\nQ,x,y,A\nQ,x,y,C", "line 3: the answer 'C' names none"),
        ("question,A,B,answer\nQ,x,y,A) y", "line 2: the answer .* names none"),
        ("question,A,B,answer\nQ,x,y,2\nQ,x,y,7\nQ,x,y,1", "line 3: .*counted from 1"),
        ("question,A,B,answer,answer_index\nQ,x,y,A,0\nQ,x,y,A,1", "line 3: .*disagree"),
        ("question,A,B,C,answer\nQ,x,y,A", "line 2: the line ends before"),
        ("question,A,B,C\nQ,x,,z", "line 2: option B is empty"),
        ("question,A,B\nQ,x,", "line 2: there is 1 option"),
        ("question,options\nQ," + "|".join("x" * 27), "line 2: there are 27 options"),
        ('question,options\nQ,"1,000, 2,000"', "line 2: it is not clear"),
        ("question,A,B\n,x,y", "line 2: the question is empty"),
        ("id,question,A,B\n7,Q,x,y\n7,Q,x,y", "line 3: the id '7' is also on line 2"),
        ("id,question,A,B\n7,Q,x,y\n,Q,x,y", "line 3: the id is empty"),
        ("question,A,B,D\nQ,x,y,z", "none for option C"),
        ("question,A,B,B\nQ,x,y,z", "option B in both"),
        ("question,Question,A,B\nQ,Q,x,y", "question in both"),
        ("frage,A,B\nQ,x,y", "no question column among 'frage', 'A', 'B'"),
        ("question,first,second,answer\nQ,x,y,x", "no options column"),
        ("question,A,B\n", "no rows"),
        ("\n", "is empty"),
        ('{"question": "\\ud83d", "options": ["x", "y"]}', "half of a Unicode character"),
        ('{"question": "Q", "options": [["x"], "y"]}', "holds a list"),
    ],
)
def test_faults_name_the_file_the_row_and_the_cause(write, content, message):
    with pytest.raises(HerdError, match=f"quiz.csv.*{message}"):
        load_any(write(content))


def test_what_was_passed_over_is_said(write, capsys):
    (question,) = load_questions(write("question,A,B,anwser\nQ,x,y,A"))
    assert question.gold is None
    assert "not read: anwser. With no answer column" in capsys.readouterr().err
    load_questions(write("question,A,B,answer\nQ,x,y,A\nQ,x,y,"))
    assert "1 of 2 questions have no answer" in capsys.readouterr().err


def test_id_domain_and_context(write):
    row = {"ID": 4.0, "context": "It rains.", "question": "Coat?", "A": 1, "B": 2, "Topic": "sky"}
    expected = Question("4", "It rains. Coat?", ("1", "2"), None, "sky", "quiz")
    assert load_questions(write([row])) == [expected]


def test_a_file_cannot_pass_for_a_shipped_source(write):
    assert load_questions(write("question,A,B\nQ,x,y", "starter.csv"))[0].source == "starter_file"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("mmlu_rpo", "Did you mean mmlu_pro"),
        ("GPQA", "Did you mean gpqa_diamond"),
        ("ARC-Challenge", "Did you mean arc_challenge"),
        ("nowhere/quiz.csv", "There is no file"),
        ("", "Choose from: starter"),
        (7, "Give a name, a path or a DataFrame"),
    ],
)
def test_sources_that_do_not_exist(source, message):
    with pytest.raises(HerdError, match=message):
        load_questions(source)


text = st.text("012AB e\u0301\u00a0|'\"\r\n", min_size=1, max_size=3).map(str.strip).filter(bool)


@st.composite
def question_lists(draw):
    questions = []
    for id in range(draw(st.integers(1, 3))):
        options = draw(st.lists(st.sampled_from("0123") | text, min_size=2, max_size=4))
        gold = draw(st.none() | st.integers(0, len(options) - 1))
        domain = draw(st.none() | text)
        questions.append(Question(f"0{id}", draw(text), options, gold, domain, "quiz"))
    return questions


@settings(reuses_folder, max_examples=200)
@given(question_lists())
def test_printed_questions_load_back(write, questions):
    assert load_questions(write(map(question_record, questions))) == questions


def test_printed_open_questions_load_back_but_not_for_experiments(write):
    question = OpenQuestion("0", "Name an even prime.", ("2", "two"), None, "quiz")
    path = write([question_record(question)])
    assert load_any(path) == [question]
    with pytest.raises(HerdError, match="open questions"):
        load_questions(path)


def test_a_record_made_by_hand_counts_from_0_unless_it_could_be_a_text(write):
    record = {"id": "a", "question": "Which?", "options": ["x", "y", "z"], "answer": 2}
    assert load_questions(write([record]))[0].gold == 2
    with pytest.raises(HerdError, match="ambiguous"):
        load_questions(write([record | {"options": ["1", "2", "3"]}]))


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats() | st.text("AB1|[]{}'", max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["A", "B", "text", "label"]), inner, max_size=2)
    ),
    max_leaves=4,
)
any_row = st.fixed_dictionaries(
    {"question": st.just("Q") | json_values, "options": st.just(["A", "1"]) | json_values},
    optional=dict.fromkeys(["id", "answer", "answer_index", "domain"], json_values),
)


@settings(reuses_folder, max_examples=200)
@given(st.lists(any_row, min_size=2, max_size=3))
def test_any_rows_all_load_or_get_a_message(write, rows):
    rows = [row | {"note": "never an empty row"} for row in rows]
    with contextlib.suppress(HerdError):
        assert len({question.id for question in load_any(write(rows))}) == len(rows)


def test_importing_loads_no_heavy_library():
    heavy = "{'pandas', 'pyarrow', 'openpyxl', 'huggingface_hub'}"
    # A bare parent package, so that this measures herdlib.questions alone.
    code = (
        "import importlib.util as u, sys;"
        "sys.modules['herdlib'] = u.module_from_spec(u.find_spec('herdlib'));"
        f"import herdlib.questions; assert not {heavy} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_bare_comma_never_moves_half_a_clue_to_the_next_seat(write):
    lines = ["question,A,B,answer,evidence_1,evidence_2", "One?,x,y,A,,a hint", "Two?,x,y,B,a, b,"]
    with pytest.raises(HerdError, match="line 3: there is a separator too many"):
        load_questions(write("\n".join(lines)))
    padded = write(f"{lines[0]},\n{lines[1]},\n")
    assert load_questions(padded)[0].evidence == (None, "a hint")
