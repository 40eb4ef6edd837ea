"""Choosing, adding, correcting and changing many."""

import pytest

from questionbank.browsing import Selection
from questionbank.editing import BulkAction, add_question, change_questions, edit_question
from questionbank.errors import Refused
from questionbank.formats.record import Record
from questionbank.models import Bank, Question
from questionbank.tags import add_machine_tags, set_tags
from tests.banks import point, question, row, tags


@pytest.fixture
def chosen(bank, bring, teacher):
    """The ids of the questions that some filters choose."""
    bring([row(1, "解方程 Quadratic")], into=Bank.objects.create(name="Other"))
    first = row(1, "解方程 Quadratic", "代数/方程", 年级="高一", difficulty=0.5)
    bring([first, row(2, "50% of a_b", "代数", options=[r"$\pi$", "圆"], hard=True)])
    bring([row(3, "Guess", solution="用方程"), row(4, r"Type \unconverted{}", 年级="高二")], "more.jsonl")
    add_machine_tags(bank=bank, points_by_question={question(bank, "Guess").pk: [point(bank, "代数/方程")]})
    set_tags(question=question(bank, "50% of a_b"), point_ids=[point(bank, "代数")], author=teacher)
    return lambda **filters: "".join(Selection(**filters).questions(bank).values_list("external_id", flat=True))


def test_filters(bank, chosen, teacher):
    assert (chosen(), chosen(text="方程"), chosen(text="方程", in_solutions=True)) == ("1234", "1", "13")
    assert (chosen(text="quadratic 解"), chosen(text="quadratic 圆"), chosen(text="3")) == ("1", "", "3")
    assert [chosen(text=text) for text in ("%", "_", r"\pi", "圆")] == ["2"] * 4
    assert (chosen(point=point(bank, "代数")), chosen(point=point(bank, "代数/方程"))) == ("123", "13")
    assert chosen(point=point(bank, "代数/方程"), origin="machine") == chosen(status="automatic") == "3"
    assert (chosen(teacher=teacher.pk), chosen(added_by=bank.imports.first().pk)) == ("2", "34")
    assert chosen(needs_formula=True) == chosen(columns={"年级": "高二"}) == "4"
    assert (chosen(columns={"difficulty": "0.5"}), chosen(columns={"hard": "true"})) == ("1", "2")


def test_changing_many(bank, chosen, teacher):
    def change(action, path=None, **filters):
        questions, point_id = Selection(**filters).questions(bank), path and point(bank, path)
        return change_questions(bank=bank, questions=questions, action=action, author=teacher, point_id=point_id)

    assert change(BulkAction.TAG, "代数") == 4
    assert (chosen(teacher=teacher.pk), chosen(status="partial")) == ("1234", "4")
    change(BulkAction.UNTAG, "代数", text="50%")
    assert (tags(bank)["50% of a_b"], chosen(status="untagged")) == ([], "2")
    change(BulkAction.REQUEUE, text="方程")
    assert (tags(bank)["解方程 Quadratic"], chosen(status="partial")) == (["代数", "代数/方程"], "14")
    change(BulkAction.ARCHIVE, status="partial")
    assert (chosen(), chosen(archived=True)) == ("23", "14")
    change(BulkAction.UNARCHIVE, archived=True)
    assert chosen() == "1234"


def test_a_typed_question_is_added_once(bank):
    add_question(bank=bank, record=Record("One?", ["a", "b", ""]))
    add_question(bank=bank, record=Record("Two?"))
    for record, cause in ((Record(" One? ", ["a", "b"]), "already has"), (Record(" "), "no stem")):
        with pytest.raises(Refused, match=cause):
            add_question(bank=bank, record=record)
    assert list(Question.objects.order_by("id").values_list("external_id", "options")) == [("1", ["a", "b"]), ("2", [])]


def test_typing_a_formula_in_clears_the_flag_and_a_stale_edit_is_refused(bank, bring, teacher):
    bring([row(1, r"Solve \unconverted{}", "A")])
    edit_question(question=Question.objects.get(), record=Record("Solve $x=1$"), author=teacher, seen_revision=1)
    with pytest.raises(Refused, match="Someone else"):
        edit_question(question=Question.objects.get(), record=Record("Solve it"), author=teacher, seen_revision=1)
    edited = Question.objects.get()
    assert (edited.needs_formula, edited.earlier.get().needs_formula, tags(bank)) == (
        False,
        True,
        {"Solve $x=1$": ["A"]},
    )
