import base64
import csv
import io

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from questionbank.models import Bank
from questionbank.tags import add_machine_tags, settle_point
from tests.banks import contents, export, point, question, row, tags

TABLES = [".jsonl", ".csv", ".xlsx"]
AWKWARD = [
    *"=+-@'\"\\,;，；、|>/$[]{}()\t\n\r a1数😀\x01\x1a\x7f\x85\u2028\ufeff",
    "->",
    "::",
    "_x000D_",
    "<r>",
    "</r>",
    "007",
    "```",
]
AWKWARD += ["1e5", "TRUE", "null", "stem", "id", "extra", "extra.", "option_A", "<b>", "</b>", "&amp;", "sep=", "Total"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
names = texts.filter(str.strip)
rows = st.fixed_dictionaries(
    {
        "id": texts,
        "stem": names,
        "options": st.lists(texts, max_size=3),
        "answer": texts,
        "solution": texts,
        "knowledge_points": st.lists(st.lists(names, min_size=1, max_size=3), max_size=3),
        "extra": st.dictionaries(names, names, max_size=2),
    },
    optional={
        "machine_knowledge_points": st.lists(st.lists(names, min_size=1, max_size=2), max_size=1),
        "tags_complete": st.booleans(),
    },
)


@pytest.mark.parametrize("extension", TABLES)
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=st.lists(rows, min_size=1, max_size=4))
def test_an_export_imports_again_to_the_same_questions_and_tags(bring, extension, rows):
    first, second = (Bank.objects.create(name=str(Bank.objects.count())) for _ in range(2))
    bring([*rows, row("last", "The last")], into=first)
    file = export(first, extension)
    bring(file, f"export{extension}", into=second)
    assert contents(second) == contents(first)
    back = bring(file, f"bank{extension}", into=first).report
    assert (back["added"], back["updated"], back["points"]) == (0, 0, 0)


def test_what_looks_like_a_formula_stays_text_in_a_spreadsheet(bank, bring):
    answers = ["=-(-3)", "+5", "-x", "@a", "-3", "007"]
    bring([row(n, f"Q{n}", answer=answer) for n, answer in enumerate(answers)])
    column = list(openpyxl.load_workbook(io.BytesIO(export(bank, ".xlsx"))).active["C"])[1:]
    assert [(cell.data_type, cell.value) for cell in column] == [("s", answer) for answer in answers]
    table = csv.DictReader(io.StringIO(export(bank, ".csv").decode("utf-8-sig")))
    assert [cells["answer"] for cells in table] == ["'=-(-3)", "'+5", "'-x", "'@a", "-3", "007"]


@pytest.fixture
def other(db):
    return Bank.objects.create(name="Other")


@pytest.mark.parametrize("extension", [*TABLES, ".xml", ".docx"])
def test_pictures_and_whose_tags_they_are_survive_every_format(bank, other, bring, extension):
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "PNG")
    source = f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
    bring([row(1, f'See <img src="{source}">', "Shapes/Area"), row(2, "Guess")])
    add_machine_tags(bank=bank, points_by_question={question(bank, "Guess").pk: [point(bank, "Shapes/Area")]})
    bring(export(bank, extension), f"a{extension}", into=other)
    assert tags(other) == tags(bank)
    assert contents(other)[1]["machine_knowledge_points"] == [["Shapes", "Area"]]
    assert question(other, "Guess").status == "automatic"
    assert other.images.get().file.read() == picture.getvalue()


@pytest.mark.parametrize("extension", TABLES)
def test_partial_tags_come_back_partial(bank, other, bring, teacher, extension):
    bring([row(1, "One", "A"), row(2, "Two")])
    settle_point(
        bank=bank, point_id=point(bank, "A"), confirmed=[question(bank, "Two").pk], rejected=[], author=teacher
    )
    bring(export(bank, extension), f"a{extension}", into=other)
    assert [question(other, stem).status for stem in ("One", "Two")] == ["complete", "partial"]


@pytest.mark.parametrize("extension", TABLES)
def test_two_sources_questions_with_one_id_keep_it(bank, other, bring, extension):
    bring([row(1, "Spring's")], "spring.jsonl")
    bring([row(1, "Autumn's")], "autumn.jsonl")
    bring(export(bank, extension), f"a{extension}", into=other)
    assert [(one["import_source"], one["id"]) for one in contents(other)] == [
        ("spring.jsonl", "1"),
        ("autumn.jsonl", "1"),
    ]


def test_an_edited_spreadsheet_updates_its_questions_under_any_name(bank, bring):
    bring([row(1, "Solve $2x=6$.")])
    bring(export(bank, ".csv").replace(b"=6", b"=8"), "edited at home.csv")
    assert list(tags(bank)) == ["Solve $2x=8$."]
