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
    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    arguments = models.JSONField(default=dict)
    language = models.CharField(max_length=10)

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

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def label(self) -> str:
        return str(KINDS[self.kind].label)

    @property
    def seconds(self) -> float | None:
        return (self.finished - self.started).total_seconds() if self.finished and self.started else None
