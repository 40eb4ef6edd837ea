"""Flags, doubtful tags, blind second reviews and disagreements."""

from uuid import uuid4

import pytest

from tagger.accounts.models import Role
from tagger.learning.models import Doubt
from tagger.review import entries, queue
from tagger.review.models import Entry, Policy


def test_a_flagged_question_waits_for_a_second_look_with_its_comment_as_text(office, teacher):
    ann, bob = teacher(), teacher()
    ann.do(ann.open(), "flag", comment="<b>Is the figure missing?</b>")
    assert bob.open().question != office.waiting[0].pk
    look = bob.open("second_look")
    assert f"Flagged by {ann.user}. <b>Is the figure missing?</b>" in look.text
    assert not bob.save(look, "Circles").question
    assert office.tags(look.question) == {"Circles"}


def test_too_long_a_comment_is_refused(teacher):
    ann = teacher()
    assert "at most 2000" in ann.do(ann.open(), "flag", comment="x" * 2001).warning


def test_a_doubtful_tag_is_looked_at_once(office, teacher):
    question, ann = office.tagged[0], teacher()
    points = {"point": office.points["Linear equations"], "rival": office.points["Circles"]}
    Doubt.objects.create(version=office.version, question=question, strength=0.9, **points)
    entries.follow_model(bank=office.bank, version=office.version)
    look = ann.open("second_look")
    assert (look.question, look.ticked) == (question.pk, {"Linear equations"})
    assert look.values("point") == [str(point) for point in points.values()]

    ann.save(look)
    entries.follow_model(bank=office.bank, version=office.version)
    assert not ann.open("second_look").question


@pytest.fixture
def first(office, teacher, monkeypatch):
    """The teacher whose choice of Circles for the first question waits for a second review."""
    monkeypatch.setattr(queue, "CHECKING_SHARE", 1)
    teacher(Role.LEAD).client.post(office.url("policy"), {"second_review": 100})
    ann = teacher()
    ann.leave(ann.save(ann.open(), "Circles"))
    return ann


def test_only_a_lead_sets_the_share(office, teacher):
    assert teacher().client.post(office.url("policy"), {"second_review": 100}).status_code == 403
    assert not Policy.objects.exists()


def test_the_second_review_is_blind_and_by_someone_else(office, teacher, first):
    own = first.open()
    assert own.question != office.waiting[0].pk
    assert "Waiting: 5 " in own.text
    bob = teacher()
    second = bob.open()
    assert (second.question, second.ticked) == (office.waiting[0].pk, {"Linear equations"})
    assert "Circles" not in second.text
    assert "Circles" not in bob.do(second, "save").text  # nor after a refusal


def test_agreement_ends_the_matter(office, teacher, first):
    bob = teacher()
    bob.save(bob.open(), "Circles")
    assert not Entry.objects.filter(question=office.waiting[0]).exists()
    assert "the same points 100%" in bob.open("dashboard").text


def test_a_lead_settles_a_disagreement(office, teacher, first):
    bob, lead, question = teacher(), teacher(Role.LEAD), office.waiting[0]
    bob.save(bob.open(), "Circles", "Quadratics")
    assert office.tags(question) == {"Circles"}
    assert "the same points 0%" in bob.open("dashboard").text
    assert bob.client.get(office.url("disagreements")).status_code == 403
    refused = bob.save(bob.open("question", question.pk), "Quadratics")
    assert "a lead has to settle" in refused.warning
    bob.leave(refused)

    dispute = lead.open("disagreements")
    assert f"{first.user} and {bob.user} chose differently" in dispute.text
    assert dispute.ticked == {"Circles"}
    assert not lead.save(dispute, "Quadratics").question
    assert office.tags(question) == {"Quadratics"}


def test_an_undone_second_review_is_still_blind(office, teacher, first):
    bob = teacher()
    again = bob.do(bob.save(bob.open(), "Quadratics"), "undo")
    assert again.ticked == {"Quadratics"}
    assert "Circles" not in again.text
    bob.save(again, "Circles")
    assert "the same points 100%" in bob.open("dashboard").text


def test_second_reviews_and_checks_of_automatic_tags_take_turns(office, teacher, monkeypatch):
    monkeypatch.setattr(queue, "CHECKING_SHARE", 1)
    for question, reason in zip(office.waiting, ("second", "check"), strict=False):
        entries.place(question, reason)
    line = queue.Queue(office.bank, teacher().user)
    assert {line.take(uuid4(), own=True).reason for _ in range(40)} == {"second", "check"}
