"""One import at a time writes to a bank, out of sight. What a killed one left is cleared by the next."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import PROTECT, Exists, Model, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from questionbank import signals
from questionbank.batches import any_of, batched
from questionbank.errors import Conflict, Refused
from questionbank.importing.rewriting import take_back
from questionbank.models import Bank, Import, Point, Question, Rejection, Tag
from questionbank.tree import mark_changed

SILENCE = timedelta(seconds=30)  # after which an import that was writing is taken for dead


class Busy(Conflict):
    """Another import is writing to the bank."""


class Overtaken(Refused):
    """This process was silent so long that another has cleared its work."""


def lock_bank(bank: Bank) -> None:
    """Wait for other changes to the bank's tree. It does not hold up saves, whose rows only refer to the bank."""
    row = Bank.objects.filter(pk=bank.pk)
    if connection.features.has_select_for_no_key_update:
        row = row.select_for_update(no_key=True)
    bank.tree_version = row.values_list("tree_version", flat=True).get()


def require_no_import(bank: Bank) -> None:
    if bank.imports.filter(state__in=Import.HIDDEN).exists():
        raise Busy(_("An import into this bank is under way. Try again when it has finished."))


def take_turn(batch: Import, state: Import.State) -> None:
    """Become the bank's one writer, or raise `Busy`. Call it in a transaction."""
    lock_bank(batch.bank)
    require_no_import(batch.bank)
    batch.state, batch.writer, batch.touched_at = state, uuid.uuid4(), timezone.now()
    batch.save(update_fields=["state", "writer", "touched_at"])


@contextmanager
def while_writing(batch: Import) -> Iterator[None]:
    """A transaction that goes ahead only while it is still this process's turn."""
    with transaction.atomic():
        mine = Import.objects.filter(pk=batch.pk, writer=batch.writer, state__in=Import.HIDDEN)
        if not mine.update(touched_at=timezone.now()):
            raise Overtaken(_("The import was stopped, because it had made no progress for too long."))
        yield


def give_way() -> None:
    """After a long transaction. SQLite has no queue for its one writer: a save that waits asks again every 0.1 s."""
    time.sleep(0.11)


def clear_abandoned(bank: Bank, also: Import | None = None) -> None:
    """Clear away an import that has died, or `also`, whose process is known to have."""
    dead = Q(touched_at__lt=timezone.now() - SILENCE) | Q(pk=also.pk if also else None)
    for batch in bank.imports.filter(dead, state__in=Import.HIDDEN):
        same = Import.objects.filter(pk=batch.pk, writer=batch.writer, touched_at=batch.touched_at)
        batch.writer = uuid.uuid4()
        if same.update(writer=batch.writer, touched_at=timezone.now()):
            discard(batch, gettext_noop("The import was interrupted, and nothing was changed."))


def discard(batch: Import, error: str = "") -> None:
    """Put back what a hidden import changed and delete what it added, a little at a time, and give up the turn."""
    while batch.changes.exists():
        with while_writing(batch):
            take_back(batch)
            if not batch.changes.exists():
                withdraw_points(batch)
        give_way()
    for ids in batched(list(batch.questions.values_list("id", flat=True))):
        with while_writing(batch):
            Question.objects.filter(id__in=ids).only("id").delete()
        time.sleep(0.01)  # a gap for teachers' saves
    for ids in batched(list(batch.points.order_by("-id").values_list("id", flat=True))):
        with while_writing(batch):
            Point.objects.filter(id__in=ids).only("id").delete()
    with while_writing(batch):
        batch.state = Import.State.UNDONE if batch.state == Import.State.UNDOING else Import.State.FAILED
        batch.writer, batch.error = None, error if batch.state == Import.State.FAILED else ""
        batch.save(update_fields=["state", "writer", "error"])


def withdraw_points(batch: Import) -> None:
    """Those that anything else has come to rely on stay, with those above them, and no longer count as the import's."""
    here = OuterRef("pk")
    needed = batch.points.filter(
        Exists(Tag.objects.filter(point=here).exclude(question__added_by=batch))
        | Exists(Rejection.objects.filter(point=here))
        | Exists(Point.objects.filter(parent=here).exclude(added_by=batch))
        | Exists(Point.objects.filter(merged_into=here))
        | Q(merged_into__isnull=False)
        | cited(Point)
    )
    keep, parents = set(), dict(batch.points.values_list("id", "parent"))
    for pk in needed.values_list("id", flat=True):
        while pk in parents and pk not in keep:
            keep.add(pk)
            pk = parents[pk]
    batch.points.filter(id__in=any_of(keep)).update(added_by=None)
    if leaving := list(parents.keys() - keep):
        signals.points_withdrawn.send(Bank, bank=batch.bank, point_ids=leaving)
    mark_changed(batch.bank)


def cited(model: type[Model]) -> Q:
    """The rows that something, such as a teacher's decision, protects from being deleted."""
    found = Q(pk=None)
    for relation in model._meta.get_fields(include_hidden=True):
        if relation.auto_created and getattr(relation, "on_delete", None) is PROTECT:
            citing: QuerySet[Model] = relation.related_model._base_manager.all()  # type: ignore[union-attr]
            found |= Q(Exists(citing.filter(**{relation.field.name: OuterRef("pk")})))  # type: ignore[union-attr]
    return found
