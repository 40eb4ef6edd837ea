"""Taking an import back, without losing anything that people have done since."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _

from questionbank import signals
from questionbank.errors import Refused
from questionbank.importing import turns
from questionbank.importing.rewriting import take_back
from questionbank.models import Bank, Import, ImportChange, Question


class Undone(NamedTuple):
    removed: int
    kept: int
    restored: int


def undo_import(batch: Import) -> Undone:
    """Remove the questions and points that it added, and put back what it changed. Safe to call again after a crash."""
    turns.clear_abandoned(batch.bank, also=batch)
    restored = 0
    while True:
        with transaction.atomic():
            turns.lock_bank(batch.bank)
            batch.refresh_from_db(fields=["state", "report"])
            if batch.state == Import.State.UNDONE:
                return Undone(**batch.report["undone"])
            if batch.state != Import.State.DONE:
                raise Refused(_("Only a finished import can be undone."))
            turns.require_no_import(batch.bank)
            restored += take_back(batch)
            if not batch.changes.exists():
                undone = _hide(batch, restored)
                break
        turns.give_way()
    turns.discard(batch)
    return undone


def _hide(batch: Import, restored: int) -> Undone:
    bank, changed_since = batch.bank, Exists(ImportChange.objects.filter(question=OuterRef("pk")))
    in_use = Q(reviewed=True) | Q(earlier__by_hand=True) | changed_since | turns.cited(Question)
    kept = batch.questions.filter(in_use).update(added_by=None)
    undone = Undone(batch.questions.count(), kept, restored)
    batch.report["undone"] = undone._asdict()
    batch.save(update_fields=["report"])
    signals.questions_withdrawn.send(Bank, bank=bank, questions=batch.questions.all())
    turns.take_turn(batch, Import.State.UNDOING)
    for pk, details in batch.report["details_before"].items():
        bank.points.filter(pk=pk).update(**details)
    turns.withdraw_points(batch)
    return undone
