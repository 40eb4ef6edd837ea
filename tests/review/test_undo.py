from questionbank.models import Origin, Status
from tagger.accounts.models import Role
from tagger.review.models import Decision, Entry, Reason


def test_undo_steps_back_through_saves_flags_and_skips(office, teacher):
    ann = teacher()
    screen = ann.save(ann.open(), "Circles")
    screen = ann.do(screen, "flag", comment="Odd")
    screen = ann.do(screen, "skip")
    for question in reversed(office.waiting[:3]):
        screen = ann.do(screen, "undo")
        assert screen.question == question.pk
    assert screen.ticked == {"Circles"}
    assert (office.fresh(screen.question).status, office.tags(screen.question)) == (Status.UNTAGGED, set())
    assert Entry.objects.filter(reason=Reason.FIRST).count() == 6
    assert list(Entry.objects.exclude(holder=None).values_list("pk", flat=True)) == [screen.question]
    assert Decision.objects.count() == 4
    assert "nothing to undo" in ann.do(screen, "undo").warning


def test_a_question_can_be_saved_and_undone_again_and_again(office, teacher):
    ann = teacher()
    screen = ann.open()
    for name in ("Circles", "Quadratics"):
        screen = ann.do(ann.save(screen, name), "undo")
        assert (screen.ticked, screen.warning) == ({name}, "")
    ann.save(screen)
    assert office.tags(screen.question) == {"Quadratics"}


def test_a_repeated_undo_takes_back_one_decision(office, teacher):
    ann = teacher()
    screen = ann.save(ann.save(ann.open()))
    assert ann.do(screen, "undo").question == ann.do(screen, "undo").question
    assert office.tags(office.waiting[0]) == {"Linear equations"}


def test_undo_never_removes_a_colleagues_later_work(office, teacher):
    ann, bob, question = teacher(), teacher(), office.waiting[0]
    following = ann.save(ann.open())
    bob.send(bob.open("question", question.pk), "save", "Circles")
    assert "cannot be undone" in ann.do(following, "undo").warning
    assert office.tags(question) == {"Circles"}


def revert(office, who, decision, version=None):
    seen = office.fresh(decision.question_id).tags_version if version is None else version
    return who.client.post(office.url("revert", decision.pk), {"tags_version": seen}, follow=True)


def test_history_lists_decisions_and_revert_restores_the_imported_tags(office, teacher):
    ann, question = teacher(), office.tagged[0]
    ann.send(ann.open("question", question.pk), "save", "Circles")
    history = ann.open("history", question.pk).text
    assert f"{ann.user} Saved Circles" in history

    assert "Reverted" in revert(office, ann, Decision.objects.get()).text
    assert list(question.tags.values_list("point__name", "origin")) == [("Linear equations", Origin.IMPORTED)]
    assert Decision.objects.count() == 2


def test_only_a_lead_reverts_a_colleagues_work_and_the_question_waits_again(office, teacher):
    ann, lead = teacher(), teacher(Role.LEAD)
    ann.save(ann.open())
    decision, bob = Decision.objects.get(), teacher()
    assert "Revert" not in bob.open("history", decision.question_id).text
    assert revert(office, bob, decision).status_code == 403
    revert(office, lead, decision)
    assert lead.open().question == decision.question_id


def test_a_revert_from_an_old_page_changes_nothing(office, teacher):
    ann = teacher()
    ann.save(ann.open())
    assert "Someone else" in revert(office, ann, Decision.objects.get(), version=0).text
    assert office.tags(office.waiting[0]) == {"Linear equations"}
