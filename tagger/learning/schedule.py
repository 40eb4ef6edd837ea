"""When a bank learns by itself: a quick refresh soon after any change, and a training when one is due."""

import calendar
from datetime import datetime, time, timedelta

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from mlcore import recipes
from questionbank.models import Bank
from questionbank.tree import current_tree
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning import versions
from tagger.learning.examples import still_needed
from tagger.learning.models import GUESSING_RECIPE, Learning

NIGHTLY_AT = time(2)
WEEKLY_ON = calendar.SATURDAY
PERIODS = {"hourly": timedelta(hours=1), "nightly": timedelta(days=1), "weekly": timedelta(weeks=1)}
TRAIN_AGAIN_AFTER = timedelta(hours=1)
REFRESH_AGAIN_AFTER = timedelta(minutes=5)
# Refreshes rest this many times as long as they work, so that they leave the processor to the pages.
REST = 3
LEAST_REST = timedelta(seconds=10)


def note_change(bank: Bank) -> None:
    """Tags or the tree have changed. Noted after the commit, so a job that clears the note sees the change."""
    behind = Learning.objects.filter(Q(refresh_due=False) | Q(training_due=False), bank=bank)
    transaction.on_commit(lambda: behind.exists() and behind.update(refresh_due=True, training_due=True), robust=True)


def follow_changes() -> None:
    """Start what is due. Any number of processes may do this at once."""
    for bank in Bank.objects.all():
        if not _due(versions.learning_of(bank)):  # the usual case, which takes no lock
            continue
        with transaction.atomic():
            learning = versions.locked(bank)
            due = _due(learning)
            if "refresh" in due:
                enqueue("refresh", bank=bank)
            if "train" in due:
                enqueue("train", bank=bank, recipe=learning.recipe, settings=learning.settings)


def last_slot(schedule: str, now: datetime) -> datetime:
    """The latest scheduled time. A training is due if none has begun since, so a machine that was off catches up."""
    local = timezone.localtime(now)
    if schedule == Learning.Schedule.HOURLY:
        return local.replace(minute=0, second=0, microsecond=0)
    slot = datetime.combine(local.date(), NIGHTLY_AT, local.tzinfo)
    while slot > local or (schedule == Learning.Schedule.WEEKLY and slot.weekday() != WEEKLY_ON):
        slot -= timedelta(days=1)
    return slot


def next_slot(schedule: str) -> datetime | None:
    period = PERIODS.get(schedule)
    return last_slot(schedule, timezone.now()) + period if period else None


def _due(learning: Learning) -> list[str]:
    kinds = ["refresh"] if learning.refresh_due and _may_refresh(learning) else []
    kinds += ["train"] if learning.training_due and _should_train(learning) else []
    return kinds if kinds and not all(node.retired for node in current_tree(learning.bank)) else []


def _latest(bank: Bank, kind: str) -> Job | None:
    return bank.jobs.filter(kind=kind).order_by("pk").last()


def _may_refresh(learning: Learning) -> bool:
    if learning.live and not recipes.RECIPES[learning.live.recipe].refreshes:
        return False
    last = _latest(learning.bank, "refresh")
    if last is None:
        return True
    rest = max(LEAST_REST, timedelta(seconds=REST * (last.seconds or 0)))
    if last.state == Job.State.FAILED:
        rest = max(rest, REFRESH_AGAIN_AFTER)
    return last.finished is not None and timezone.now() >= last.finished + rest


def _should_train(learning: Learning) -> bool:
    bank, live, now = learning.bank, learning.live, timezone.now()
    if learning.schedule == Learning.Schedule.NEVER or bank.jobs.filter(kind="train", state__in=Job.ACTIVE).exists():
        return False
    if still_needed(bank, learning.recipe):
        return False
    last, overdue = _latest(bank, "train"), learning.last_training < last_slot(learning.schedule, now)
    if last and last.finished and last.state != Job.State.DONE and not last.user and not last.by_command:
        # A scheduled training that failed is tried again, and one that was cancelled waits for the next time.
        if last.state == Job.State.FAILED:
            return now >= last.finished + TRAIN_AGAIN_AFTER
        return last.finished < last_slot(learning.schedule, now)
    if live is None or (learning.recipe != GUESSING_RECIPE and versions.only_guesses(bank)):
        return True
    # A model from a few dozen questions should not wait for the night once there are twice as many.
    most = bank.versions.filter(refresh=0).aggregate(most=Max("examples"))["most"]
    return overdue or live.examples >= 2 * max(most, 10)
