import pytest

from questionbank.editing import BulkAction, change_questions, edit_question
from questionbank.formats.record import Record
from questionbank.models import Bank, Origin, Point, Question, Status
from questionbank.tree_editing import merge_point, retire_point
from tagger.review.models import Decision


def test_saving_tags_the_question_and_records_what_was_shown(office, teacher):
    ann = teacher()
    first = ann.open()
    assert first.ticked == {"Linear equations"}
    assert ann.save(first, "Quadratics", "Circles").question == office.waiting[1].pk

    question, decision = office.fresh(first.question), Decision.objects.get()
    assert (question.status, office.tags(question)) == (Status.COMPLETE, {"Quadratics", "Circles"})
    assert set(question.tags.values_list("origin", "author")) == {(Origin.TEACHER, ann.user.pk)}
    assert (decision.user, decision.version, decision.revision) == (ann.user, office.version, 1)
    assert decision.shown == [
        [office.points["Linear equations"], 0.99, True],
        [office.points["Quadratics"], 0.3, False],
    ]


def test_the_decision_cites_the_screen_even_if_the_model_has_spoken_again(office, teacher):
    ann = teacher()
    screen = ann.open()
    office.suggest(office.waiting[0], {"Circles": 0.9})
    ann.save(screen)
    assert Decision.objects.get().shown[0][0] == office.points["Linear equations"]


def test_a_repeated_save_counts_once(teacher):
    ann = teacher()
    screen = ann.open()
    ann.save(screen)
    assert not ann.save(screen).warning
    assert Decision.objects.count() == 1


def test_a_retry_with_other_ticks_says_that_the_first_attempt_arrived(office, teacher):
    ann = teacher()
    screen = ann.open()
    ann.save(screen)
    again = ann.save(screen, "Circles")
    assert "first attempt was saved" in again.warning
    assert (again.ticked, office.tags(screen.question)) == ({"Circles"}, {"Linear equations"})


def test_a_stale_save_keeps_the_colleagues_work_and_the_teachers_ticks(office, teacher):
    ann, bob = teacher(), teacher()
    old = ann.open()
    ann.leave(old)
    bob.save(bob.open(), "Circles")

    refused = ann.save(old, "Quadratics")
    assert "Someone else" in refused.warning
    assert "current tag" in refused.text
    assert (refused.question, refused.ticked, office.tags(old.question)) == (old.question, {"Quadratics"}, {"Circles"})
    ann.save(refused)
    assert office.tags(old.question) == {"Quadratics"}


def test_a_save_of_text_that_was_edited_meanwhile_shows_the_new_text_without_the_old_heat(office, teacher):
    ann = teacher()
    screen = ann.open()
    edit_question(question=office.waiting[0], record=Record(stem="Draw a circle"), author=ann.user, seen_revision=1)
    refused = ann.save(screen)
    assert "was edited" in refused.warning
    assert "Draw a circle" in refused.text
    assert set(refused.page.xpath("//@data-evidence")) == {"[]"}
    assert not Decision.objects.exists()


def test_a_question_archived_meanwhile_is_passed_over(office, teacher):
    ann = teacher()
    screen = ann.open()
    archived = Question.objects.filter(pk=screen.question)
    change_questions(bank=office.bank, questions=archived, action=BulkAction.ARCHIVE, author=ann.user)
    following = ann.save(screen)
    assert "taken out of the bank" in following.warning
    assert (following.question, Decision.objects.count()) == (office.waiting[1].pk, 0)


def test_saving_no_point_must_be_asked_for(office, teacher):
    ann = teacher()
    refused = ann.do(ann.open(), "save")
    assert "Tick a point" in refused.warning
    assert office.fresh(refused.question).status == Status.UNTAGGED
    ann.do(refused, "save-empty")
    assert (office.fresh(refused.question).status, office.tags(refused.question)) == (Status.COMPLETE, set())


def test_a_point_merged_meanwhile_is_saved_as_its_successor(office, teacher):
    ann, points = teacher(), office.points
    screen = ann.open()
    merge_point(bank=office.bank, author=ann.user, point_id=points["Linear equations"], into_id=points["Circles"])
    ann.save(screen)
    assert office.tags(screen.question) == {"Circles"}


def test_a_retired_point_is_not_suggested(office, teacher):
    ann = teacher()
    retire_point(bank=office.bank, author=ann.user, point_id=office.points["Linear equations"])
    assert ann.open().values("point") == [str(office.points["Quadratics"])]


def test_a_point_of_another_bank_is_refused(teacher):
    foreign = Point.objects.create(bank=Bank.objects.create(name="Other"), name="Foreign")
    ann = teacher()
    assert "not in this bank's tree" in ann.save(ann.open(), foreign.pk).warning
    assert not Decision.objects.exists()


def test_a_ticket_works_only_for_the_teacher_who_was_given_it(teacher):
    assert teacher().send(teacher().open(), "save", "Circles").status_code == 400


def test_a_save_after_the_sign_in_has_expired_is_not_redirected(teacher):
    ann = teacher()
    screen = ann.open()
    ann.client.logout()
    assert ann.send(screen, "save", "Circles").status_code == 401


def test_guesses_are_marked_and_given_no_percentage(office, teacher):
    office.suggest(office.waiting[0], {"Circles": 0.37}, guess=True)
    text = teacher().open().text
    assert "guess" in text
    assert "37%" not in text


def test_no_suggestion_is_shown_as_certain_or_impossible(office, teacher):
    office.suggest(office.waiting[0], {"Circles": 0.999, "Quadratics": 0.5, "Linear equations": 0.002})
    assert [word for word in teacher().open().text.split() if word.endswith("%")] == [">99%", "50%", "<1%"]


def test_similar_questions_are_those_that_still_carry_the_point(office, teacher):
    ann = teacher()
    url = ann.open().page.xpath("//@data-url")[1]
    text = ann.client.get(url).text
    assert "Known question 1" in text
    assert "Known question 0" not in text


@pytest.mark.parametrize("more", [0, 60])
def test_a_save_takes_a_fixed_number_of_queries(office, teacher, more, django_assert_max_num_queries):
    office.add("more", [{"stem": f"Filler {n}"} for n in range(more + 1)])
    ann = teacher()
    screen = ann.open()
    with django_assert_max_num_queries(32):
        ann.save(screen)
