"""When a bank learns by itself: a quick refresh soon after any change, and a training when one is due."""

from datetime import datetime, time, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from mlcore import recipes
from questionbank.models import Bank
from questionbank.tree import tree_of
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning import versions
from tagger.learning.examples import still_needed
from tagger.learning.models import GUESSING_RECIPE, Learning

NIGHTLY_AT = time(2)
RETRY_AFTER = timedelta(hours=1)
# Refreshes rest this many times as long as they work, so that they leave the processor to the pages.
REST = 3
LEAST_REST_SECONDS = 15


def note_change(bank: Bank) -> None:
    """Tags or the tree have changed. Noted after the commit, so a job that clears the note sees the change."""
    behind = Learning.objects.filter(Q(refresh_due=False) | Q(training_due=False), bank=bank)
    transaction.on_commit(lambda: behind.exists() and behind.update(refresh_due=True, training_due=True))


def follow_changes() -> None:
    for bank in Bank.objects.all():
        learning = versions.learning_of(bank)
        if learning.refresh_due or learning.training_due:
            with transaction.atomic():
                _start_what_is_due(versions.locked(bank))


def last_slot(schedule: str, now: datetime) -> datetime:
    """The latest scheduled time. A training is due if none has begun since, so a machine that was off catches up."""
    local = timezone.localtime(now)
    if schedule == Learning.Schedule.HOURLY:
        return local.replace(minute=0, second=0, microsecond=0)
    tonight = datetime.combine(local.date(), NIGHTLY_AT, local.tzinfo)
    return tonight if tonight <= local else tonight - timedelta(days=1)


def _start_what_is_due(learning: Learning) -> None:
    bank, live = learning.bank, learning.live
    if all(node.retired for node in tree_of(bank)):
        return
    if learning.refresh_due and _may_refresh(learning):
        enqueue("refresh", bank=bank)
    if learning.training_due and _should_train(learning):
        if live is None or versions.only_guesses(bank):
            enqueue("train", bank=bank, recipe=recipes.DEFAULT, settings={})
        else:
            enqueue("train", bank=bank, recipe=live.recipe, settings=live.settings, seed=live.seed, live=True)


def _latest(bank: Bank, kind: str) -> Job | None:
    return bank.jobs.filter(kind=kind).order_by("pk").last()


def _may_refresh(learning: Learning) -> bool:
    if learning.live and not recipes.RECIPES[learning.live.recipe].refreshes:
        return False
    last = _latest(learning.bank, "refresh")
    if last is None:
        return True
    rest = timedelta(seconds=max(LEAST_REST_SECONDS, REST * (last.seconds or 0)))
    return last.finished is not None and timezone.now() >= last.finished + rest


def _should_train(learning: Learning) -> bool:
    bank, now = learning.bank, timezone.now()
    if learning.schedule == Learning.Schedule.NEVER or bank.jobs.filter(kind="train", state__in=Job.ACTIVE).exists():
        return False
    last = _latest(bank, "train")
    if last and last.finished and last.state != Job.State.DONE and last.created > now - RETRY_AFTER and not last.user:
        return False
    if learning.live is None or (learning.live.recipe == GUESSING_RECIPE and versions.only_guesses(bank)):
        return still_needed(bank) == 0
    # A model from a few dozen questions should not wait for the night once there are twice as many.
    outgrown = learning.live.examples >= 2 * max(learning.live.trained().examples, 10)
    return outgrown or learning.last_training < last_slot(learning.schedule, now)
