"""Taking decisions back. History only grows: the taking back is itself a decision."""

from collections.abc import Sequence
from itertools import takewhile
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from questionbank import tags
from questionbank.errors import Refused
from questionbank.models import Bank, Question
from tagger.accounts.access import leads
from tagger.learning.schedule import note_change
from tagger.review import entries
from tagger.review.decisions import Action, Stale, begin, finish, locked_question
from tagger.review.models import Decision, Reason, Skip


@transaction.atomic
def undo_last(*, bank: Bank, user: User, token: UUID) -> tuple[int, list[int] | None]:
    """Take back the teacher's latest save, flag or skip. Returns its question, and the points that were saved."""
    if repeat := Decision.objects.filter(token=token, user=user, action=Action.UNDO).first():
        return repeat.question_id, None
    standing = bank.decisions.filter(user=user, taken_back_by=None)
    last = standing.filter(action__in=[Action.SAVE, Action.SECOND, Action.FLAG]).order_by("pk").last()
    skip = Skip.objects.filter(user=user, question__bank=bank).order_by("pk").last()
    if skip and (last is None or skip.created > last.created):
        skip.delete()
        return skip.question_id, None
    if last is None:
        raise Refused(_("There is nothing to undo."))
    _undo(last, token)
    return last.question_id, None if last.action == Action.FLAG else last.chosen


@transaction.atomic
def undo_page(*, bank: Bank, user: User, page: UUID, token: UUID) -> int:
    """Take back a page of review by point, but for questions that others have worked on. Returns how many."""
    count = 0
    made = bank.decisions.filter(user=user, token=page, action__in=[Action.CONFIRM, Action.REJECT], taken_back_by=None)
    for decision in made.order_by("question"):
        try:
            _undo(decision, token)
        except Refused:
            continue
        count += 1
    return count


def revertible(history: Sequence[Decision], user: User, *, is_lead: bool) -> list[Decision]:
    """Of a question's decisions, oldest first: a lead may revert any, and a teacher those that undo only their own."""
    allowed = history if is_lead else takewhile(lambda one: one.user_id == user.pk, reversed(history))
    return [one for one in allowed if one.action not in (Action.FLAG, Action.SECOND)]  # these change no tag


@transaction.atomic
def revert(*, decision: Decision, user: User, seen_version: int, token: UUID) -> None:
    """Give the question the tags that it had before the decision, whatever has happened since."""
    question = locked_question(decision.bank, decision.question_id)
    if decision not in revertible(list(question.decisions.order_by("pk")), user, is_lead=leads(user, decision.bank)):
        raise PermissionDenied(_("Only a lead can revert a colleague's work."))
    if question.tags_version != seen_version:
        raise Stale(_("Someone else worked on this question while you had it open."))
    taken_back = Decision.objects.filter(takes_back=decision).exists()
    reverting = begin(question, user, Action.REVERT, token=token, takes_back=None if taken_back else decision)
    _restore(question, decision, reverting)
    if (reverting.entry_before or {}).get("reason") != Reason.FLAGGED:
        entries.place(question, Reason.FIRST if question.status in entries.OPEN else None)
    finish(reverting)


def _undo(decision: Decision, token: UUID) -> None:
    question = locked_question(decision.bank, decision.question_id)
    # The teacher's own later decisions, once undone, do not stand in the way.
    later = question.decisions.filter(pk__gt=decision.pk)
    undone = all(
        one.user_id == decision.user_id and one.action == Action.UNDO for one in later.filter(taken_back_by=None)
    )
    latest = later.order_by("pk").last() or decision
    if not undone or question.tags_version != latest.tags_version or later.filter(takes_back=decision).exists():
        raise Refused(_("That question has changed since, so it cannot be undone. Its history page can revert it."))
    undoing = begin(question, decision.user, Action.UNDO, token=token, takes_back=decision)
    _restore(question, decision, undoing)
    entries.place(question, **(decision.entry_before or {"reason": None}))
    finish(undoing)


def _restore(question: Question, decision: Decision, record: Decision) -> None:
    state = tags.TagState(**decision.tags_before)
    tags.restore_tags(question=question, state=state, seen_version=question.tags_version)
    record.chosen = [point for point, _origin, _author in state.tags]
    note_change(question.bank)
