from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tagger.jobs.kinds import KINDS


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=40)
    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="jobs", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    arguments = models.JSONField(default=dict)
    language = models.CharField(max_length=10)
    # Done by a command in its own process. Its arguments may name files that no worker can see.
    by_command = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    share_done = models.FloatField(null=True)
    note = models.TextField(default="")
    result = models.JSONField(null=True)
    error = models.TextField(default="")
    cancel_requested = models.BooleanField(default=False)

    owner = models.UUIDField(null=True)
    attempts_left = models.PositiveSmallIntegerField(default=3)
    # A running job's lease ends at this time. A queued job is sent to the broker again at this time.
    deadline = models.DateTimeField(default=timezone.now)

    created = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["bank", "kind", "id"], name="job_by_kind")]

    @property
    def retriable(self) -> bool:
        return self.state in (self.State.FAILED, self.State.CANCELLED) and not self.by_command

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def label(self) -> str:
        return str(KINDS[self.kind].label)

    @property
    def seconds(self) -> float | None:
        return (self.finished - self.started).total_seconds() if self.finished and self.started else None

    @property
    def seconds_left(self) -> float | None:
        """At the pace so far, once there is enough of it to go by."""
        if self.state != self.State.RUNNING or not self.started or not self.share_done or self.share_done < 0.03:
            return None
        return (timezone.now() - self.started).total_seconds() * (1 - self.share_done) / self.share_done


class Presence(models.Model):
    """When a worker of a queue, or beat, last said that it was running."""

    queue = models.CharField(max_length=20, primary_key=True)
    seen = models.DateTimeField()
