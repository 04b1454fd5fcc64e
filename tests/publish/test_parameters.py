import ast
from itertools import pairwise

import papermill
import pytest

from herdlib import HerdError
from herdlib.publish.chapters import Book, Typed, tags_of
from herdlib.publish.settings import read_parameters_file, settings_for
from tests.helpers import ROOT

BOOK = Book(ROOT)


@pytest.mark.parametrize(
    ("chapter", "name", "typed", "expected"),
    [
        ("cooling", "temperatures", "[0.5, 1.0]", [0.5, 1.0]),
        ("cooling", "temperatures", "0.5,1e-3", [0.5, 0.001]),
        ("cooling", "bias", "-1e-3", -0.001),
        ("cooling", "room_conformity", "None", None),
        ("preliminaries", "replay", "false", False),
        ("preliminaries", "example", "007", "007"),
        ("confidence", "questions", "starter", ["starter"]),
        ("confidence", "questions", "[starter, 007]", ["starter", "007"]),
        ("confidence", "model_options", '{"max_calls": 5}', {"max_calls": 5}),
    ],
)
def test_typed_values_take_their_parameters_type(chapter, name, typed, expected):
    value = BOOK.chapters[chapter].checked({name: Typed(typed)})[name]
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("name", "value"),
    [("rounds", Typed("2.5")), ("rounds", True), ("hot", Typed("nan")), ("cold", -1),
     ("temperatures", Typed("[]")), ("temperatures", Typed("[1,")), ("schedule", "random")],
)  # fmt: skip
def test_bad_values_are_refused_by_name(name, value):
    with pytest.raises(HerdError, match=f"parameter {name}"):
        BOOK.chapters["cooling"].checked({name: value})


@pytest.mark.parametrize("chapter", BOOK.chapters.values(), ids=lambda chapter: chapter.name)
def test_every_notebook_is_stripped_and_its_defaults_are_valid_and_explained(chapter):
    defaults = {name: parameter.default for name, parameter in chapter.parameters.items()}
    assert chapter.checked(defaults) == defaults
    assert all(parameter.meaning for parameter in chapter.parameters.values())
    assert not any(cell.get("outputs") for cell in chapter.read().cells)


@pytest.mark.parametrize("chapter", BOOK.chapters.values(), ids=lambda chapter: chapter.name)
def test_papermill_sees_every_parameter_and_the_next_cell_resolves_them(chapter):
    assert list(papermill.inspect_notebook(chapter.path)) == list(chapter.parameters)
    cells = chapter.read().cells
    after = [b.source for a, b in pairwise(cells) if "parameters" in tags_of(a)]
    assert not chapter.parameters or after == ["resolve_parameters(globals())"]


def test_a_recorded_model_brings_the_settings_that_it_was_recorded_with():
    others = [
        (chapter, values)
        for chapter in BOOK.chapters.values()
        for values in chapter.also.values()
        if values.get("model") == "hf:google/flan-t5-base" and "n_questions" in values
    ]
    chapter, values = others[0]
    flags = {"model": values["model"], "size": "recorded"}
    assert values.items() <= settings_for([chapter], {}, flags, {})[chapter.name].items()
    own = settings_for([chapter], {}, flags, {"n_questions": Typed("3")})
    assert own[chapter.name]["n_questions"] == 3


def test_a_name_that_is_not_text_is_unknown_too():
    with pytest.raises(HerdError, match="no parameter '1'"):
        BOOK.chapters["cooling"].checked({1: 2})


def test_naming_a_model_means_a_quick_live_run():
    chapters = [BOOK.chapters["confidence"], BOOK.chapters["cooling"]]
    assert settings_for(chapters, {}, {"model": "ising:"}, {}) == {
        "confidence": {"model": "ising:", "replay": False, "size": "quick"},
        "cooling": {},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_parameters_file_is_layered_under_flags_and_pairs(tmp_path, encoding):
    path = tmp_path / "params.yml"
    text = "# café\r\nseed: 1\r\nsize: paper\r\nn_questions: 9\r\nconfidence:\r\n\tseed: 2\r\n"
    path.write_bytes(text.encode(encoding))
    settings = settings_for(
        [BOOK.chapters["confidence"]],
        read_parameters_file(path, BOOK),
        {"size": "quick"},
        {"n_questions": Typed("3")},
    )
    assert settings["confidence"] == {"seed": 2, "size": "quick", "n_questions": 3}


@pytest.mark.parametrize(
    ("text", "message"),
    [("sed: 1", "Did you mean seed"), ("seed: 1\nseed: 2", "line 2: seed is given twice"),
     ("- 1", "must hold"), ("seed: [", "Cannot read"), ("cooling: 3", "indented")],
)  # fmt: skip
def test_a_bad_parameters_file_gets_advice(tmp_path, text, message):
    (tmp_path / "p.yml").write_text(text, encoding="utf-8")
    with pytest.raises(HerdError, match=message):
        read_parameters_file(tmp_path / "p.yml", BOOK)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("models: [hf:a]", {"models": ["hf:a"]}), ("models: {seed: 3}", {"seed": 3})],
)
def test_a_name_may_be_a_notebook_and_its_parameter(tmp_path, text, expected):
    (tmp_path / "p.yml").write_text(text, encoding="utf-8")
    book = Book(ROOT)
    from_file = read_parameters_file(tmp_path / "p.yml", book)
    assert settings_for([book.chapters["models"]], from_file, {}, {}) == {"models": expected}


@pytest.mark.parametrize("chapter", BOOK.chapters.values(), ids=lambda chapter: chapter.name)
def test_a_chapter_tells_show_settings_of_each_parameter_that_it_changes(chapter):
    cells = [cell for cell in chapter.read().cells if cell.cell_type == "code"]
    code = "\n".join(c.source for c in cells if "parameters" not in c.metadata.get("tags", []))
    statements = [s for s in ast.parse(code).body if not isinstance(s, ast.FunctionDef)]
    changed, noted = set(), set()
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Assign):
            names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
            changed |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "show.settings":
            noted |= {keyword.arg for keyword in node.keywords}
    assert noted - {None} <= set(chapter.parameters)
    assert None in noted or changed & set(chapter.parameters) <= noted  # None is a **mapping


def test_a_pair_goes_to_each_chapter_that_has_it():
    chapters = [BOOK.chapters[name] for name in ("cooling", "confidence")]
    pairs = {"seed": Typed("3"), "rounds": Typed("2")}
    assert settings_for(chapters, {}, {}, pairs) == {
        "cooling": {"rounds": 2, "seed": 3},
        "confidence": {"seed": 3},
    }
    with pytest.raises(HerdError, match="Did you mean rounds"):
        settings_for(chapters, {}, {}, {"ronds": Typed("2")})
