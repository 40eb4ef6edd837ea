from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from questionbank import limits
from questionbank.models.bank import Bank


def place(sheet: str, line: int) -> str:
    """Where in a file something is."""
    where = gettext("line %(line)d") % {"line": line}
    return f"{sheet}, {where}" if sheet else where


class Import(models.Model):
    """One file brought into a bank."""

    class State(models.TextChoices):
        NEW = "new", _("Not imported yet")
        WRITING = "writing", _("Importing")
        DONE = "done", _("Imported")
        FAILED = "failed", _("Failed")
        UNDOING = "undoing", _("Being undone")
        UNDONE = "undone", _("Undone")

    # While an import is in one of these states, nobody sees the questions that it added, nor as a rule the points.
    HIDDEN = (State.WRITING, State.UNDOING)
    UNFINISHED = (State.NEW, State.FAILED)

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="imports")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(max_length=limits.NAME_CHARS)
    source = models.CharField(_("source"), max_length=limits.ID_CHARS)
    # A person named the source, which otherwise is only the file's name.
    source_chosen = models.BooleanField(default=False)
    of_tree = models.BooleanField(default=False)  # the file holds points, and no questions
    file = models.FileField(upload_to="imports/%Y/%m", max_length=200, blank=True)
    column_roles = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.NEW)
    # The process that is writing, and when it last showed signs of life.
    writer = models.UUIDField(null=True)
    touched_at = models.DateTimeField(default=timezone.now)
    # What the import did, or for a new one what it would do: `questionbank.importing.plan.Report`.
    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["bank"], condition=models.Q(state__in=["writing", "undoing"]), name="one_import_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return self.name


class ImportNote(models.Model):
    """Something to say about one row of a file."""

    class Kind(models.TextChoices):
        REJECTED = "rejected", _("Rejected")
        WARNING = "warning", _("Needs a look")
        DUPLICATE = "duplicate", _("Duplicate")
        SIMILAR = "similar", _("Near-duplicate")

    batch = models.ForeignKey(Import, models.CASCADE, related_name="notes")
    kind = models.CharField(max_length=10, choices=Kind)
    sheet = models.TextField(blank=True)
    line = models.PositiveIntegerField()
    message = models.TextField()
    # A rejected row as it was read, to be downloaded and mended. It is JSON, kept as text to keep its order.
    row = models.TextField(blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{place(self.sheet, self.line)}: {self.message}"


class ImportChange(models.Model):
    """What an import changed in a question that was already there, so that it can be undone."""

    batch = models.ForeignKey(Import, models.CASCADE, related_name="changes")
    question = models.ForeignKey("Question", models.CASCADE, related_name="+")
    revision_before = models.PositiveIntegerField()
    text_changed = models.BooleanField()
    # {column: [its value before, its value after]}
    extra = models.JSONField()
    # [[point id, origin], ...], or null where the import left the tags alone.
    tags_before = models.JSONField(null=True)
    status_before = models.CharField(max_length=10)
