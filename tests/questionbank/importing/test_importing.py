import csv
import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from questionbank.editing import edit_question
from questionbank.errors import Refused
from questionbank.exporting import export_rejected
from questionbank.formats.record import Record
from questionbank.importing.run import new_import, preview_import, run_import
from questionbank.models import Point, Question
from questionbank.tags import set_tags
from tests.banks import contents, lines, notes, paths, point, question, row, tags

ROWS = [row(1, "Solve $2x=6$.", "Algebra/Linear"), row(2, "Name the shape with three sides.", "Shapes"), row(3, "Add.")]


def counts(batch, *names):
    return tuple(batch.report[name] for name in names)


def test_the_same_file_twice_adds_nothing(bank, bring):
    bring(ROWS)
    before = contents(bank)
    assert counts(bring(ROWS), "added", "updated", "unchanged", "points") == (0, 0, 3, 0)
    again = bring(ROWS[::-1], "copy.jsonl")
    assert notes(again, "duplicate")[0] == "line 1: Not added, being the same as question 3 of “bank.jsonl”."
    assert contents(bank) == before


def test_rows_without_ids_are_known_by_what_they_ask(bank, bring):
    bring("stem,answer\nOne?,1\nTwo?,2\n", "a.csv")
    batch = bring("stem,answer\nZero?,0\nTwo?,two\nOne?,1\n", "a.csv")
    assert counts(batch, "added", "updated", "unchanged") == (1, 1, 1)
    assert question(bank, "Two?").answer == "two"


def test_a_changed_row_updates_its_question_and_the_old_text_is_kept(bank, bring):
    bring([row(1, "Solve $2x=6$.", "A", answer="3", grade=7, term=1)])
    assert bring([row(1, "Solve $2x=8$.", "B", grade=8)]).report["updated"] == 1
    changed = Question.objects.get()
    assert (changed.stem, changed.answer, changed.extra) == ("Solve $2x=8$.", "3", {"grade": 8, "term": 1})
    assert (changed.revision, changed.earlier.get(number=1).stem) == (2, "Solve $2x=6$.")
    assert tags(bank) == {"Solve $2x=8$.": ["B"]}


def test_a_row_without_tags_leaves_the_question_s(bank, bring):
    bring([row(1, "Add.", "A")])
    bring([row(1, "Add up.")])
    assert tags(bank) == {"Add up.": ["A"]}


def test_a_file_never_overwrites_a_teacher_s_decision(bank, bring, teacher):
    bring(ROWS)
    set_tags(question=question(bank, "Add."), point_ids=[point(bank, "Shapes")], author=teacher)
    batch = bring([row(3, "Add up.", "Sums")])
    assert tags(bank)["Add up."] == ["Shapes"]
    assert "A teacher has decided" in notes(batch, "warning")[0]
    assert "Sums" not in paths(bank)


def test_nor_one_made_while_it_is_being_imported(bank, bring, teacher, tmp_path):
    bring(ROWS)
    (path := tmp_path / "bank.jsonl").write_text(lines(row(3, "Add.", "Algebra")))

    def decide(_share, note):
        if note == "Finishing":
            set_tags(question=question(bank, "Add."), point_ids=[point(bank, "Shapes")], author=teacher)

    run_import(new_import(bank=bank, name=path.name), path=path, progress=decide)
    assert tags(bank)["Add."] == ["Shapes"]


def test_the_same_file_does_not_undo_a_correction_by_hand(bank, bring, teacher):
    bring(ROWS)
    edit_question(question=question(bank, "Add."), record=Record("Add 1 and 2."), author=teacher, seen_revision=1)
    assert counts(bring(ROWS), "added", "updated") == (0, 0)
    assert "Add 1 and 2." in tags(bank)


def paper(*stems):
    return "".join(rf"\question {stem} " for stem in stems)


@pytest.mark.parametrize("second", ["spring.tex", "exam.tex"])
def test_two_papers_questions_numbered_1_stay_two(bank, bring, second):
    bring(paper("Solve the equation $x+1=2$."), "exam.tex")
    bring(paper("Which angle is acute?"), second)
    bring(paper("Which angle is acute?"), second)
    assert list(tags(bank)) == ["Solve the equation $x+1=2$.", "Which angle is acute?"]


def test_a_question_put_into_a_paper_does_not_replace_those_after_it(bank, bring):
    bring(paper("Expand $(x+1)^2$.", "Expand $(x+2)^2$."), "exam.tex")
    bring(paper("Expand $(x+3)^2$.", "Expand $(x+1)^2$.", "Expand $(x+2)^2$."), "exam.tex")
    assert sorted(tags(bank)) == [f"Expand $(x+{n})^2$." for n in (1, 2, 3)]


def test_an_id_that_comes_twice_in_a_file_is_two_questions(bank, bring):
    rows = [row(1, "First part"), row(1, "What is left?")]
    assert "kept as “1 (2)”" in notes(bring(rows), "warning")[0]
    assert counts(bring(rows), "added", "unchanged") == (0, 2)


def test_another_table_of_the_same_name_does_not_replace_the_first(bank, bring):
    bring([row(n, f"Solve equation number {n}") for n in range(4)])
    before, other = contents(bank), [row(n, f"第{n}个三角形") for n in range(4)]
    with pytest.raises(Refused, match="give it a source of its own"):
        bring(other)
    assert contents(bank) == before
    assert bring(other, source="bank.jsonl").report["updated"] == 4


def test_variants_stay_two_and_are_pointed_out(bank, bring):
    batch = bring([row(1, "Differentiate $y=x^2$ by $x$."), row(2, "Differentiate $y=x^3$ by $x$.")])
    assert batch.report["added"] == 2
    assert notes(batch, "similar") == ["line 2: Added, but much like line 1."]


def test_one_stem_with_other_options_or_another_answer_is_another_question(bring):
    rows = [row(1, "Which?", options=["a", "b"]), row(2, "Which?", options=["a", "c"])]
    rows += [row(3, "Area?", answer="4"), row(4, "Area?", answer="5"), row(5, " Area? ")]
    assert counts(bring(rows), "added", "duplicate") == (4, 1)


def test_a_tag_given_by_its_name_code_or_the_end_of_its_path(bank, bring):
    bring("- Conics\n  - Ellipse [C1]\n    - Area\n  - Circle\n    - Area\n", "tree.txt", of_tree=True)
    batch = bring("stem,tags\nname,ellipse\ncode,C1\nend,Circle > Area\nboth,Area\n", "a.csv")
    assert tags(bank) == {"name": ["Conics/Ellipse"], "code": ["Conics/Ellipse"], "end": ["Conics/Circle/Area"]}
    assert notes(batch, "rejected") == [
        "line 5: “Area” could be any of: Conics > Ellipse > Area; Conics > Circle > Area. Write its whole path."
    ]


def test_what_a_name_means_does_not_depend_on_the_order_of_rows(bank, bring):
    bring("stem,tags\nfirst,Ellipse\nsecond,Conics > Ellipse\n", "a.csv")
    assert paths(bank) == ["Conics", "Conics/Ellipse"]


def test_a_preview_says_what_the_import_does_and_changes_nothing(bank, tmp_path):
    (path := tmp_path / "a.jsonl").write_text(lines(*ROWS, ROWS[0] | {"id": "9"}, row(5, "")))
    batch = new_import(bank=bank, name=path.name)
    previewed = preview_import(batch, path=path)
    assert (previewed.added, previewed.tagged, previewed.duplicate, previewed.rejected) == (3, 2, 1, 1)
    assert previewed.new_points == [("Algebra",), ("Algebra", "Linear"), ("Shapes",)]
    assert not Question.objects.exists() and not Point.objects.exists()
    assert run_import(batch, path=path) == previewed
    assert batch.notes.count() == 2


def test_a_corrected_column_is_remembered(bank, bring, tmp_path):
    (path := tmp_path / "a.csv").write_text("wording,grade\nOne?,7\n")
    run_import(new_import(bank=bank, name=path.name, column_roles={"wording": "stem"}), path=path)
    bring("wording,grade\nTwo?,8\n", "b.csv")
    assert list(tags(bank)) == ["One?", "Two?"]
    bank.refresh_from_db()
    assert bank.columns == {"grade": ["7", "8"]}


def test_rejected_rows_can_be_mended_and_sent_again(bank, bring):
    batch = bring("id,stem,answer\n1,One?,1\n2,,=1+1\n", "school.csv")
    out = io.BytesIO()
    assert export_rejected(batch, out) == ".csv"
    [_header, cells] = csv.reader(io.StringIO(text := out.getvalue().decode("utf-8-sig")))
    assert cells == ["2", "", "'=1+1", "school.csv", "line 3: The question has no stem."]
    bring(text.replace("2,,", "2,Two?,"), "mended.csv")
    mended = question(bank, "Two?")
    assert (mended.source, mended.answer, mended.extra) == ("school.csv", "=1+1", {})


def test_html_is_converted_once_and_its_original_kept(bank, bring):
    html = r'<p>若 $0<a<b$，化简 <img src="https://example.invalid/a.png" data-latex="\frac{2}{4}"></p>'
    bring([row(1, html)])
    assert question(bank, r"若 $0<a<b$，化简 $\frac{2}{4}$").original == html
    assert bring([row(1, html)]).report["unchanged"] == 1


def test_duplicates_cost_no_query_each_and_an_untagged_original_is_pointed_out(bank, bring):
    def copy(count, name):
        with CaptureQueriesContext(connection) as queries:
            batch = bring([row(n, f"Solve ${n}x=6$.", "Algebra") for n in range(count)], name)
        return len(queries), notes(batch, "duplicate")

    bring([row(n, f"Solve ${n}x=6$.", *["Algebra"] * (n > 0)) for n in range(40)])
    copy(1, "first.jsonl")  # which reads the tree
    (few, _), (many, said) = copy(2, "few.jsonl"), copy(40, "many.jsonl")
    assert few == many
    assert ["To give that question this row's tags" in one for one in said] == [True] + [False] * 39
