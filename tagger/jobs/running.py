"""One attempt at a job: the claim, the heartbeat that keeps it, progress, and the ending."""

import errno
import logging
import time
import uuid
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from tagger.jobs.kinds import KINDS
from tagger.jobs.models import Job
from tagger.jobs.workers import heartbeat

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=45)
PROGRESS_SECONDS = 0.5

Watcher = Callable[[float | None, str], None]


class JobFailed(Exception):
    """The work cannot be done, for a reason that the user is shown."""


class JobStopped(Exception):
    """The job was cancelled, or has passed to another worker."""


class Run:
    """What a job's work is given: its row, and a way to report progress."""

    def __init__(self, job: Job, watcher: Watcher | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._reported = 0.0

    @property
    def owned(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, owner=self.job.owner, state=Job.State.RUNNING)

    def progress(self, share_done: float | None, note: str = "") -> None:
        """Record the share done (None if unknown). Cheap enough to call often; raises `JobStopped`."""
        note = note or self.job.note
        if note == self.job.note and time.monotonic() - self._reported < PROGRESS_SECONDS:
            return
        self.job.share_done, self.job.note, self._reported = share_done, note, time.monotonic()
        self.check()
        if self._watcher:
            self._watcher(share_done, note)

    def check(self) -> None:
        """Raise `JobStopped` unless this attempt may go on. Call it in the transaction that publishes the work."""
        if not self.owned.filter(cancel_requested=False).update(share_done=self.job.share_done, note=self.job.note):
            raise JobStopped


def claim(job_id: int) -> Job | None:
    """Take a queued job. Of several workers that were sent the same one, exactly one gets it."""
    now, owner = timezone.now(), uuid.uuid4()
    Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING,
        owner=owner,
        attempts_left=F("attempts_left") - 1,
        deadline=now + LEASE,
        started=now,
        share_done=None,
    )
    return Job.objects.select_related("bank").filter(pk=job_id, owner=owner).first()


def perform(job: Job, watcher: Watcher | None = None) -> None:
    run = Run(job, watcher)
    ended = heartbeat(lambda: run.owned.update(deadline=timezone.now() + LEASE))
    with translation.override(job.language):
        try:
            result = KINDS[job.kind].work(run, **job.arguments)
        except JobStopped:
            end(run.owned, job, Job.State.CANCELLED)
        except KeyboardInterrupt:
            end(run.owned, job, Job.State.CANCELLED)
            raise
        except JobFailed as error:
            end(run.owned, job, Job.State.FAILED, error=str(error))
        except Exception as error:
            logger.exception("Job %s (%s) failed", job.pk, job.kind)
            end(run.owned, job, Job.State.FAILED, error=_reason(error))
        else:
            end(run.owned, job, Job.State.DONE, result=result, share_done=1)
        finally:
            ended.set()


def end(condition: QuerySet[Job], job: Job, state: str, **fields: Any) -> None:
    """End the job if its row still meets the condition, so that it ends once however many try."""
    if condition.update(state=state, finished=timezone.now(), **fields):
        job.refresh_from_db()
        if state != Job.State.DONE and (clean_up := KINDS[job.kind].clean_up):
            clean_up(job)


def _reason(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return _("The computer ran out of memory.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return _("The disk is full. Make room on it, and try again.")
    if isinstance(error, ObjectDoesNotExist):
        return _("What this job was to work on has been deleted.")
    return _("Something unexpected went wrong.") + f"\n{type(error).__name__}: {error}"
