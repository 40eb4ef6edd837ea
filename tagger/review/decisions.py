"""What a teacher can decide. Each is recorded once, and none overwrites work that the teacher has not seen."""

import random
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from questionbank import tags
from questionbank.errors import Refused
from questionbank.models import Bank, Question
from questionbank.tree import tree_of
from tagger.accounts.access import leads
from tagger.learning.schedule import note_change
from tagger.review import entries, queue
from tagger.review.models import Candidate, Decision, Entry, Policy, Reason, Skip
from tagger.review.tickets import Ticket

Action = Decision.Action
MOST_COMMENT = 2000


class Stale(Refused):
    """The question is no longer as the screen showed it."""


class Gone(Refused):
    """The question has been archived or deleted."""


@transaction.atomic
def save(*, bank: Bank, user: User, ticket: Ticket, points: Collection[int]) -> Decision:
    """The question has these points and no others."""
    question, tree = locked_question(bank, ticket.question), tree_of(bank)
    if not all(map(tree.get, points)):
        raise Refused(_("That knowledge point is not in this bank's tree."))
    chosen = list(dict.fromkeys(tree[point].id for point in points))
    action = Action.SECOND if ticket.blind else Action.SAVE
    if repeat := _check(question, ticket, action, chosen=chosen):
        return repeat
    _leave_disputes_to_leads(bank, user, ticket)
    decision = begin(question, user, action, chosen=chosen, **_seen(ticket))
    if ticket.blind:
        first = {point for point, _origin, _author in decision.tags_before["tags"]}
        decision.agreed = first == set(chosen)
        detail = {"first": (question.entry.detail or {}).get("first"), "second": str(user), "chosen": chosen}
        entries.place(question, None if decision.agreed else Reason.DISPUTED, detail=detail)
    else:
        tags.set_tags(question=question, point_ids=chosen, author=user, seen_version=ticket.tags_version)
        note_change(bank)
        if ticket.reason == Reason.FIRST and _drawn_for_second_review(bank):
            fields = {"first_reviewer": user.pk, "detail": {"first": str(user)}, "point": question.entry.point}
            entries.place(question, Reason.SECOND, **fields)
        else:
            entries.place(question, None)
    return finish(decision)


@transaction.atomic
def flag(*, bank: Bank, user: User, ticket: Ticket, comment: str) -> Decision:
    """Send the question for a second look, with its tags as they are."""
    comment = comment.replace("\0", "").strip()
    if len(comment) > MOST_COMMENT:
        raise Refused(_("A comment may have at most %(most)d characters.") % {"most": MOST_COMMENT})
    question = locked_question(bank, ticket.question)
    if repeat := _check(question, ticket, Action.FLAG, comment=comment):
        return repeat
    _leave_disputes_to_leads(bank, user, ticket)
    decision = begin(question, user, Action.FLAG, comment=comment, **_seen(ticket))
    entries.place(question, Reason.FLAGGED, detail={"by": str(user), "comment": comment})
    return finish(decision)


@transaction.atomic
def skip(*, bank: Bank, user: User, ticket: Ticket) -> None:
    """Leave the question to others, until the teacher asks for the skipped ones again."""
    Skip.objects.get_or_create(question=locked_question(bank, ticket.question), user=user)
    queue.release(user, ticket.token)


@transaction.atomic
def settle_point(
    *, bank: Bank, user: User, point: int, tickets: Sequence[Ticket], confirmed: Collection[int]
) -> tuple[int, int]:
    """Confirm or reject one point for each question. Returns how many were settled, and how many had changed."""
    by_question = {ticket.question: ticket for ticket in tickets}
    questions = Question.objects.of(bank).filter(pk__in=by_question).order_by("pk").select_for_update(no_key=True)
    made, repeats = [], 0
    for question in questions:
        ticket, carries = by_question[question.pk], question.pk in confirmed
        action, chosen = (Action.CONFIRM, [point]) if carries else (Action.REJECT, [])
        try:
            if _check(question, ticket, action, chosen=chosen):
                repeats += 1
            else:
                made.append(begin(question, user, action, chosen=chosen, **_seen(ticket)))
        except Stale:
            continue
    ids = {decision.question_id for decision in made}
    tags.settle_point(bank=bank, point_id=point, confirmed=ids & {*confirmed}, rejected=ids - {*confirmed}, author=user)
    Candidate.objects.filter(question__in=ids, point=point).delete()
    for decision in made:
        decision.question.refresh_from_db(fields=["tags_version"])
        finish(decision)
    queue.release(user, *{ticket.token for ticket in tickets})
    note_change(bank)
    return len(made) + repeats, len(by_question) - len(made) - repeats


def locked_question(bank: Bank, question_id: int) -> Question:
    """The question with its entry. Whatever changes either of them takes this lock first."""
    question = Question.objects.of(bank).select_for_update(no_key=True).filter(pk=question_id).first()
    if question is None:
        raise Gone(_("That question has been taken out of the bank, so nothing was saved."))
    question.bank = bank
    return question


def entry_of(question: Question) -> Entry | None:
    return getattr(question, "entry", None)


def begin(question: Question, user: User, action: str, **fields: Any) -> Decision:
    """An unsaved decision that remembers the question as it is now."""
    entry = entry_of(question)
    kept = ("reason", "detail", "first_reviewer", "point", "confidence")
    return Decision(
        bank=question.bank,
        question=question,
        user=user,
        action=action,
        revision=question.revision,
        tags_before=asdict(tags.tag_state(question)),
        entry_before={name: getattr(entry, name) for name in kept} if entry else None,
        **fields,
    )


def finish(decision: Decision) -> Decision:
    decision.tags_version = decision.question.tags_version
    decision.save()
    return decision


def _seen(ticket: Ticket) -> dict[str, Any]:
    return {"token": ticket.token, "version_id": ticket.version, "shown": ticket.shown, "reason": ticket.reason}


def _check(question: Question, ticket: Ticket, action: str, **content: Any) -> Decision | None:
    """The decision already made on this screen, if this request repeats it. Raises `Stale` if the screen is old."""
    if earlier := Decision.objects.filter(token=ticket.token, question=question).first():
        if earlier.action == action and all(getattr(earlier, name) == value for name, value in content.items()):
            return earlier
        raise Stale(_("Your first attempt was saved after all."))
    if question.revision != ticket.revision:
        raise Stale(_("The question's text was edited while you had it open."))
    entry = entry_of(question)
    if question.tags_version != ticket.tags_version or (entry.reason if entry else "") != ticket.reason:
        raise Stale(_("Someone else worked on this question while you had it open."))
    return None


def _leave_disputes_to_leads(bank: Bank, user: User, ticket: Ticket) -> None:
    if ticket.reason == Reason.DISPUTED and not leads(user, bank):
        raise Refused(_("Two teachers disagree about this question, and a lead has to settle it."))


def _drawn_for_second_review(bank: Bank) -> bool:
    share = Policy.objects.filter(bank=bank).values_list("second_review", flat=True).first()
    return random.random() * 100 < (share or 0)
