import pytest

from questionbank.editing import edit_question
from questionbank.formats.record import Record
from questionbank.importing.undo import undo_import
from questionbank.models import Point, Question
from questionbank.tags import set_tags
from questionbank.tree import current_tree
from questionbank.tree_editing import merge_point
from tests.banks import contents, paths, point, question, row, tags

FIRST = [row(1, "Solve $2x=6$.", "Algebra/Linear", grade=7), row(2, "Count the sides.")]
SECOND = [row(1, "Solve $2x=8$.", "Sums", grade=8, term=1), row(2, "Count the sides.", "Sums"), row(3, "New", "New")]


def test_undo_leaves_the_bank_as_it_was_and_the_file_can_come_again(bank, bring):
    bring(FIRST)
    before = contents(bank), paths(bank)
    batch = bring(SECOND)
    after = contents(bank)
    assert undo_import(batch) == undo_import(batch) == (1, 0, 2)
    assert (contents(bank), paths(bank)) == before
    assert question(bank, "Count the sides.").status == "untagged"
    bring(SECOND)
    assert contents(bank) == after


def test_undoing_the_only_import_leaves_nothing(bring):
    undo_import(bring(FIRST))
    assert not Question.objects.exists() and not Point.objects.exists()


def test_what_people_have_worked_on_since_is_kept(bank, bring, teacher):
    batch = bring([*FIRST, row(3, "Typo", "Spelling"), row(4, "Untouched", "Other")])
    set_tags(question=question(bank, "Count the sides."), point_ids=[point(bank, "Algebra/Linear")], author=teacher)
    edit_question(question=question(bank, "Typo"), record=Record("Mended"), author=teacher, seen_revision=1)
    assert undo_import(batch) == (2, 2, 0)
    assert tags(bank) == {"Count the sides.": ["Algebra/Linear"], "Mended": ["Spelling"]}
    assert paths(bank) == ["Algebra", "Algebra/Linear", "Spelling"]


def test_a_change_is_not_put_back_over_a_person_s(bank, bring, teacher):
    bring(FIRST)
    batch = bring(SECOND)
    mended = Record("Solve $2x=10$.", extra={"grade": 9, "term": 1})
    edit_question(question=question(bank, "Solve $2x=8$."), record=mended, author=teacher, seen_revision=2)
    set_tags(question=question(bank, "Count the sides."), point_ids=[point(bank, "Sums")], author=teacher)
    undo_import(batch)
    assert tags(bank) == {"Solve $2x=10$.": ["Algebra/Linear"], "Count the sides.": ["Sums"]}
    assert contents(bank)[0]["extra"] == {"grade": 9}


@pytest.mark.parametrize("order", [(1, 0), (0,)])
def test_a_later_import_s_changes_stay_until_it_is_undone_too(bank, bring, order):
    bring([row(1, "Version 0")])
    batches = [bring([row(1, f"Version {n}")]) for n in (1, 2)]
    for number in order:
        undo_import(batches[number])
    assert list(tags(bank)) == ["Version 0" if len(order) == 2 else "Version 2"]


def test_tags_are_put_back_on_the_point_that_theirs_was_merged_into(bank, bring):
    bring([row(1, "One", "A", "B")])
    batch = bring([row(1, "One", "C")])
    merge_point(bank=bank, author=None, point_id=point(bank, "A"), into_id=point(bank, "B"))
    undo_import(batch)
    assert tags(bank) == {"One": ["B"]}


def test_undoing_a_tree_puts_back_its_details(bank, bring):
    bring("path,code\nA,1\n", "a.csv", of_tree=True)
    undo_import(bring("path,code\nA,2\nA > B,3\n", "a.csv", of_tree=True))
    assert [(node.name, node.code) for node in current_tree(bank)] == [("A", "1")]
