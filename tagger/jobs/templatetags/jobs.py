"""A job's state in words."""

from math import ceil

from django import template
from django.utils import timezone
from django.utils.translation import gettext as _

from tagger.jobs.kinds import KINDS
from tagger.jobs.models import Job
from tagger.jobs.workers import missing_queues

register = template.Library()

STARTING_SECONDS = 5  # that a worker may take to start along with the site


@register.filter
def doing(job: Job) -> str:
    if job.cancel_requested:
        return _("Stopping…")
    now = timezone.now()
    if job.state == Job.State.QUEUED:
        if (now - job.created).total_seconds() > STARTING_SECONDS and KINDS[job.kind].queue in missing_queues():
            return _("No worker is running for this job. It will start when one is.")
        return _("Waiting for its turn…")
    if job.deadline < now:
        return _("The worker has stopped answering.")
    parts = [_(job.note)] if job.note else []
    if left := job.seconds_left:
        parts.append(_("about %(time)s left") % {"time": duration(5 * ceil(left / 5))})
    return " · ".join(parts)


@register.filter
def failure(job: Job) -> str:
    """Line by line, so that a scheduled job's reason is in the reader's language whatever detail follows it."""
    return " ".join(_(line) for line in job.error.splitlines() if line)


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    if seconds < 100:
        return _("%(seconds)d s") % {"seconds": ceil(seconds)}
    return _("%(minutes)d min") % {"minutes": round(seconds / 60)}
