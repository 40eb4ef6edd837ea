"""Taking an import back, without losing anything that people have done since."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from questionbank import signals
from questionbank.batches import batched
from questionbank.errors import Refused
from questionbank.importing import turns
from questionbank.importing.rewriting import take_back
from questionbank.models import Bank, Import, ImportChange, Point, Question, Rejection, Tag
from questionbank.tree import current_tree, mark_changed


class Undone(NamedTuple):
    removed: int
    kept: int
    restored: int


def undo_import(batch: Import) -> Undone:
    """Remove the questions and points that it added, and put back what it changed. Safe to call again after a crash."""
    turns.clear_abandoned(batch.bank, also=batch)
    bank = batch.bank
    with transaction.atomic():
        turns.lock_bank(bank)
        batch.refresh_from_db(fields=["state", "report"])
        if batch.state == Import.State.UNDONE:
            return Undone(**batch.report["undone"])
        if batch.state != Import.State.DONE:
            raise Refused(_("Only a finished import can be undone."))
        restored = take_back(batch)
        changed_since = Exists(ImportChange.objects.filter(question=OuterRef("pk")))
        in_use = Q(reviewed=True) | Q(earlier__by_hand=True) | changed_since | turns.cited(Question)
        kept = batch.questions.filter(in_use).update(added_by=None)
        _keep_points_in_use(batch)
        undone = Undone(batch.questions.count(), kept, restored)
        batch.report["undone"] = undone._asdict()
        batch.save(update_fields=["report"])
        signals.questions_withdrawn.send(Bank, bank=bank, questions=batch.questions.all())
        point_ids = list(batch.points.values_list("id", flat=True))
        turns.take_turn(batch, Import.State.UNDOING)
        for pk, details in batch.report["details_before"].items():
            bank.points.filter(pk=pk).update(**details)
        if point_ids:
            signals.points_withdrawn.send(Bank, bank=bank, point_ids=point_ids)
        mark_changed(bank)
    turns.discard(batch)
    return undone


def _keep_points_in_use(batch: Import) -> None:
    """Points that anything else has come to rely on, and those above them, no longer count as the import's."""
    here = OuterRef("pk")
    needed = batch.points.filter(
        Exists(Tag.objects.filter(point=here).exclude(question__added_by=batch))
        | Exists(Rejection.objects.filter(point=here))
        | Exists(Point.objects.filter(parent=here).exclude(added_by=batch))
        | Exists(Point.objects.filter(merged_into=here))
        | Q(merged_into__isnull=False)
        | turns.cited(Point)
    )
    tree, keep = current_tree(batch.bank), set(needed.values_list("id", flat=True))
    for node in reversed(list(tree)):
        if node.id in keep and node.parent_id:
            keep.add(node.parent_id)
    for ids in batched(keep):
        batch.points.filter(id__in=ids).update(added_by=None)
