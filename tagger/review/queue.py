"""Choosing a teacher's next question, and leasing it so that nobody else is given it."""

import random
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from questionbank.models import Bank
from questionbank.tree import tree_of
from tagger.review.models import Entry, Reason, Skip

# An open page renews its lease every half minute, but a tab in the background only once a minute.
LEASE = timedelta(seconds=150)
# How often a teacher is given a second review or a check of automatic tags, while there are any.
CHECKING_SHARE = 0.3


class Order(models.TextChoices):
    LESSON = "lesson", _("Teach the model most")
    CONFIDENCE = "confidence", _("Most confident first")
    IMPORTED = "imported", _("As imported")


SORTING = {Order.LESSON: ("lesson", "pk"), Order.CONFIDENCE: ("-confidence", "pk"), Order.IMPORTED: ("pk",)}


class Lane(models.TextChoices):
    REVIEW = "review", _("One at a time")
    SECOND_LOOK = "second-look", _("Second look")
    DISAGREEMENTS = "disagreements", _("Disagreements")


REASONS = {
    Lane.REVIEW: (Reason.FIRST, Reason.SECOND, Reason.CHECK),
    Lane.SECOND_LOOK: (Reason.FLAGGED, Reason.DOUBTFUL),
    Lane.DISAGREEMENTS: (Reason.DISPUTED,),
}


@dataclass(frozen=True)
class Queue:
    """The part of a bank's queue that one teacher is working through."""

    bank: Bank
    user: User
    lane: Lane = Lane.REVIEW
    order: Order = Order.LESSON
    chapter: int | None = None
    batch: int | None = None

    def entries(self, *reasons: str) -> QuerySet[Entry]:
        entries = Entry.objects.filter(bank=self.bank, reason__in=reasons or REASONS[self.lane])
        if self.chapter is not None:
            node = tree_of(self.bank).get(self.chapter)
            entries = entries.filter(point__in=[below.id for below in node.subtree()] if node else [])
        return entries if self.batch is None else entries.filter(batch=self.batch)

    def skips(self) -> QuerySet[Skip]:
        return Skip.objects.filter(user=self.user, question__in=self.entries().values("pk"))

    def waiting(self) -> int:
        """How many questions are left, but for the second reviews of the teacher's own work."""
        own = self.entries(Reason.SECOND).filter(first_reviewer=self.user.pk)
        return self.entries().count() - (own.count() if self.lane == Lane.REVIEW else 0)

    @transaction.atomic(savepoint=False)
    def take(self, lease: UUID, *, own: bool = False) -> Entry | None:
        reasons, order = REASONS[self.lane], self.order
        if self.lane != Lane.REVIEW:
            order = Order.CONFIDENCE  # the strongest doubt first
        elif random.random() < CHECKING_SHARE:
            reasons = (*random.sample([Reason.SECOND, Reason.CHECK], 2), Reason.FIRST)  # neither waits for the other
        skipped = Skip.objects.filter(question=OuterRef("pk"), user=self.user)
        for reason in reasons:
            entries = self.entries(reason).filter(~Exists(skipped))
            if reason == Reason.SECOND:
                entries = entries.exclude(first_reviewer=self.user.pk)
            for entry in hold(entries.order_by(*SORTING[order]), self.user, lease, count=1, own=own):
                return entry
        return None


def lane_counts(bank: Bank) -> dict[str, int]:
    others = bank.entries.filter(reason__in=[*REASONS[Lane.SECOND_LOOK], Reason.DISPUTED])
    counts = dict(others.values_list("reason").annotate(Count("pk")))
    return {"disagreements": counts.pop(Reason.DISPUTED, 0), "second_look": sum(counts.values())}


def hold(entries: QuerySet[Entry], user: User, lease: UUID, *, count: int, own: bool) -> list[Entry]:
    """Lease the first few that are free. On SQLite the caller's transaction already has the only write lock.

    With `own`, the teacher's own leases count as free: a reloaded page asks before its last self has let go.
    """
    now = timezone.now()
    free = entries.filter(Q(held_until=None) | Q(held_until__lt=now) | (Q(holder=user.pk) if own else Q()))
    taken = list(free.select_for_update(skip_locked=True, of=["self"])[:count])
    if taken:
        held = Entry.objects.filter(pk__in=[entry.pk for entry in taken])
        held.update(holder=user.pk, lease=lease, held_until=now + LEASE)
    return taken


def renew(user: User, *leases: UUID) -> None:
    Entry.objects.filter(holder=user.pk, lease__in=leases).update(held_until=timezone.now() + LEASE)


def release(user: User, *leases: UUID) -> None:
    Entry.objects.filter(holder=user.pk, lease__in=leases).update(holder=None, lease=None, held_until=None)
