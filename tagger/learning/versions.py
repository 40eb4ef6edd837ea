"""A bank's model versions: which one is live, what serves when it cannot, and which are kept."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from mlcore import suggestions as ml
from mlcore.errors import ModelError
from mlcore.model import Model
from questionbank.models import Bank, Question
from tagger.learning import files
from tagger.learning.models import GUESSING_RECIPE, Doubt, Learning, ModelVersion
from tagger.learning.reasons import reason_of
from tagger.learning.signals import went_live

logger = logging.getLogger(__name__)

MOST_DOUBTS = 100
KEPT = 5  # the newest trainings keep their files, and so do as many that were last live
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


def learning_of(bank: Bank) -> Learning:
    return Learning.objects.select_related("live").get_or_create(bank=bank)[0]


def locked(bank: Bank) -> Learning:
    """The bank's row, held until the transaction ends, so that changes of model happen in turn."""
    return Learning.objects.select_for_update().get_or_create(bank=bank)[0]


def live_version(bank: Bank) -> ModelVersion | None:
    return learning_of(bank).live


def only_guesses(bank: Bank) -> bool:
    """Whether the bank has never had a trained model."""
    return not bank.versions.exclude(recipe=GUESSING_RECIPE).exists()


def serving(bank: Bank) -> tuple[ModelVersion, Model] | None:
    """The live version and its model. If that cannot be loaded, the last good one goes live in its place."""
    while live := live_version(bank):
        try:
            return live, files.load(live.folder)
        except ModelError as error:
            if live_version(bank) == live and not _fall_back(live, reason_of(error)):
                raise
    return None


def _fall_back(broken: ModelVersion, fault: str) -> bool:
    bank = broken.bank
    logger.warning("Model %s of %s cannot be loaded: %s", broken, bank, fault)
    if bank.versions.filter(pk=broken.pk, fault="").update(fault=fault) and not broken.refresh:
        Learning.objects.filter(bank=bank).update(training_due=True, last_training=LONG_AGO)
    for earlier in _once_live(bank).filter(fault=""):
        try:
            files.load(earlier.folder)
        except ModelError as error:
            bank.versions.filter(pk=earlier.pk).update(fault=reason_of(error))
            continue
        with transaction.atomic():
            if locked(bank).live == broken:
                put_live(earlier, refresh_due=True)
        return True
    return False


def _once_live(bank: Bank) -> QuerySet[ModelVersion]:
    """The stored trainings that have been live and were not rolled back, the latest first."""
    return (
        bank.versions.filter(refresh=0, went_live__isnull=False, rolled_back=False)
        .exclude(folder="")
        .order_by("-went_live")
    )


@transaction.atomic
def record(version: ModelVersion, doubts: Sequence[ml.Doubt] = ()) -> None:
    """Give a new version the next number, or a refresh the next under its parent's, and keep the training's doubts."""
    locked(version.bank)
    versions = version.bank.versions
    if version.number:
        version.refresh = versions.filter(number=version.number).aggregate(last=Max("refresh"))["last"] + 1
    else:
        version.number = versions.aggregate(last=Max("number", default=0))["last"] + 1
    version.save()
    doubts = [doubt for doubt in doubts if doubt.question > 0][:MOST_DOUBTS]
    present = set(Question.objects.filter(pk__in=[doubt.question for doubt in doubts]).values_list("pk", flat=True))
    Doubt.objects.bulk_create(
        Doubt(version=version, question_id=question, point=point, rival=rival, strength=strength)
        for question, point, rival, strength in doubts
        if question in present
    )


@transaction.atomic
def put_live(version: ModelVersion, **state: Any) -> None:
    bank = version.bank
    locked(bank)
    Learning.objects.filter(bank=bank).update(live=version, **state)
    bank.versions.filter(pk=version.pk).update(went_live=timezone.now(), rolled_back=False, fault="")
    prune(bank)
    went_live.send(Bank, bank=bank, version=version)


@transaction.atomic
def prune(bank: Bank, kept: int = KEPT) -> int:
    """Delete the files of outdated refreshes and old trainings. Their rows stay, because decisions cite them."""
    live, stored = locked(bank).live, bank.versions.exclude(folder="")
    newest = stored.filter(refresh=0).order_by("-number")
    keep = Q(pk__in=[one.pk for versions in (newest, _once_live(bank)) for one in versions.only("bank")[:kept]])
    if live:
        # The refresh before the live one stays too, because a command or a backup may be about to read it.
        keep |= Q(number=live.number, refresh__in=[0, live.refresh - 1, live.refresh])
    transaction.on_commit(lambda: files.delete_unused(bank), robust=True)
    return stored.exclude(keep).update(folder="")


def find_version(bank: Bank, name: str) -> ModelVersion:
    """The stored version called "3" or "3.1". Raises `LookupError` with the reason."""
    stored = {str(version): version for version in bank.versions.exclude(folder="").order_by("number", "refresh")}
    if name not in stored:
        message = _("There is no model %(name)s. This bank has: %(names)s.")
        raise LookupError(message % {"name": name, "names": ", ".join(stored) or "–"})
    return stored[name]
