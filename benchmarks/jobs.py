"""Jobs done in the benchmark's own process, with no worker."""

from tagger.jobs import running
from tagger.jobs.models import Job


def do_queued(*kinds: str) -> None:
    """The jobs of these kinds, or else of all, and those that they queue. A failure ends the benchmark."""
    waiting = Job.objects.filter(state=Job.State.QUEUED, **({"kind__in": kinds} if kinds else {}))
    while queued := waiting.order_by("pk").first():
        running.perform(job := running.claim(queued.pk))
        if job.state == Job.State.FAILED:
            raise SystemExit(f"{job.kind} failed: {job.error}")
