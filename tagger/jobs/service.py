"""Starting, cancelling and recovering jobs."""

import logging
import sys
import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext_noop

from questionbank.importing.turns import lock_bank
from questionbank.models import Bank
from tagger.accounts.models import Role
from tagger.jobs.kinds import KINDS, routine_kinds
from tagger.jobs.models import Job
from tagger.jobs.running import LEASE, end, perform

logger = logging.getLogger(__name__)

RESEND_AFTER = timedelta(minutes=1)
ROUTINE_KEPT = timedelta(hours=6)


def enqueue(kind: str, /, *, bank: Bank, user: User | None = None, **arguments: Any) -> Job:
    """Record a job, and wake a worker when the transaction commits. The arguments are JSON."""
    job = Job.objects.create(kind=kind, bank=bank, user=user, arguments=arguments, language=_language())
    transaction.on_commit(lambda: _send(job))
    return job


@transaction.atomic
def enqueue_once(kind: str, /, *, bank: Bank, user: User | None = None, **arguments: Any) -> Job:
    """Like `enqueue`, unless the same job is waiting or running: a button pressed twice acts once."""
    lock_bank(bank)
    active = bank.jobs.filter(kind=kind, state__in=Job.ACTIVE, cancel_requested=False)
    same = next((job for job in active if job.arguments == arguments), None)
    return same or enqueue(kind, bank=bank, user=user, **arguments)


def run_now(kind: str, /, *, bank: Bank, **arguments: Any) -> Any:
    """Do a job in this process, for a command: progress goes to standard error, and failure is a `CommandError`."""
    now = timezone.now()
    job = Job.objects.create(
        kind=kind,
        bank=bank,
        arguments=arguments,
        language=_language(),
        by_command=True,
        state=Job.State.RUNNING,
        owner=uuid.uuid4(),
        attempts_left=0,  # no worker should take up a command that was killed
        started=now,
        deadline=now + LEASE,
    )
    printed = set()

    def print_progress(share_done: float | None, note: str) -> None:
        line = note if share_done is None else f"{note} {int(share_done * 10) * 10}%"
        if line not in printed:
            printed.add(line)
            print(line, file=sys.stderr, flush=True)

    perform(job, print_progress)
    if job.state != Job.State.DONE:
        raise CommandError(job.error or "The job was cancelled.")
    return job.result


def cancel(job: Job) -> None:
    """A waiting job ends now, and a running one when it next reports progress."""
    row = Job.objects.filter(pk=job.pk)
    row.filter(state__in=Job.ACTIVE).update(cancel_requested=True)
    end(row.filter(state=Job.State.QUEUED), job, Job.State.CANCELLED)


def retry(job: Job, user: User | None = None) -> Job:
    """Do a failed or cancelled job again, as a new job. Any other is returned as it is."""
    return enqueue_once(job.kind, bank=job.bank, user=user or job.user, **job.arguments) if job.retriable else job


def visible_jobs(bank: Bank, user: User, role: Role) -> QuerySet[Job]:
    return bank.jobs.all() if role >= Role.ADMIN else bank.jobs.filter(user=user)


def forget_routine() -> None:
    old = Job.objects.filter(kind__in=routine_kinds(), finished__lt=timezone.now() - ROUTINE_KEPT)
    if old.exists():  # on SQLite, even a delete of nothing waits for the write lock
        old.delete()


def recover() -> None:
    """Send again the jobs whose worker died or whose message was lost."""
    now = timezone.now()
    overdue = Job.objects.filter(state__in=Job.ACTIVE, deadline__lte=now)
    for job in list(overdue):
        unchanged = overdue.filter(pk=job.pk, state=job.state, owner=job.owner)
        if job.cancel_requested:
            end(unchanged, job, Job.State.CANCELLED)
        elif not job.attempts_left:
            reason = gettext_noop("The process doing this job was stopped, or ran out of memory.")
            end(unchanged, job, Job.State.FAILED, error=reason)
        elif unchanged.update(state=Job.State.QUEUED, owner=None):
            _send(job)


def _language() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE


def _send(job: Job) -> None:
    from tagger.celery import app  # slow to import, and most requests and commands never need it

    try:
        app.send_task("tagger.jobs.tasks.work", [job.pk], queue=KINDS[job.kind].queue, retry=False, ignore_result=True)
    except Exception as error:  # each broker has errors of its own; `recover` tries again
        logger.warning("Job %s waits for the broker: %s", job.pk, error)
    else:
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(deadline=timezone.now() + RESEND_AFTER)
