import json
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from questionbank import limits
from questionbank.models.bank import Bank
from questionbank.models.imports import Import
from questionbank.models.tree import Point


class Origin(models.TextChoices):
    IMPORTED = "imported", _("Imported")
    TEACHER = "teacher", _("Teacher")
    MACHINE = "machine", _("Machine")


class Status(models.TextChoices):
    """How much is known of a question's tags. `questionbank.tags` keeps it up to date."""

    UNTAGGED = "untagged", _("Untagged")
    PARTIAL = "partial", _("Partly tagged")
    AUTOMATIC = "automatic", _("Tagged by the machine")
    COMPLETE = "complete", _("Tagged")


class ReadableJSON(json.JSONEncoder):
    """Stores Chinese as itself, so that a text search finds it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.ensure_ascii = False


class Text(models.Model):
    """What a question says."""

    stem = models.TextField(_("stem"))
    options = models.JSONField(_("options"), default=list, blank=True, encoder=ReadableJSON)
    answer = models.TextField(_("answer"), blank=True)
    solution = models.TextField(_("solution"), blank=True)
    # The HTML, MathML or Word markup that the text was converted from, if it was.
    original = models.TextField(blank=True)
    # A formula could not be converted, and someone has to type it in.
    needs_formula = models.BooleanField(default=False)

    class Meta:
        abstract = True


class QuestionSet(models.QuerySet["Question"]):
    def of(self, bank: Bank | int, *, archived: bool | None = False) -> "QuestionSet":
        """The questions that a bank's members see: none from an unfinished import, and by default none archived."""
        unfinished = Import.objects.filter(bank=bank, state__in=Import.HIDDEN).order_by().values("id")
        shown = self.filter(bank=bank).exclude(added_by__in=unfinished)
        return shown if archived is None else shown.filter(archived=archived)


class Question(Text):
    """A question with its current text. List them with `Question.objects.of(bank)`."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="+", db_index=False)
    source = models.CharField(_("source"), max_length=limits.NAME_CHARS)
    external_id = models.CharField(_("id"), max_length=limits.NAME_CHARS)
    added_by = models.ForeignKey(Import, models.SET_NULL, null=True, blank=True, related_name="questions")
    revision = models.PositiveIntegerField(default=1)
    extra = models.JSONField(default=dict, blank=True)
    # See `questionbank.duplicates`.
    fingerprint = models.CharField(max_length=32, editable=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.UNTAGGED)
    # Goes up at every change of the tags, so that a stale save can be refused. A tag that follows a merge is no change.
    tags_version = models.PositiveIntegerField(default=0)
    # A teacher has decided something about the tags, so no import may change them.
    reviewed = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)

    objects = QuestionSet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bank", "source", "external_id"], name="question_identity")]
        indexes = [
            # Rows are wide, so counting and paging read these and not the table.
            models.Index(fields=["bank", "archived", "id", "added_by", "status"], name="question_in_order"),
            models.Index(fields=["bank", "archived", "status", "id", "added_by"], name="question_by_status"),
        ]

    def __str__(self) -> str:
        return f"{self.source}: {self.external_id}"

    @property
    def complete(self) -> bool:
        """Whether every point that is not a tag is known to be wrong."""
        return self.status == Status.COMPLETE

    @property
    def untouched(self) -> bool:
        """It has no tag and no rejection. That is usual in the queue, and knowing it saves queries."""
        return self.status == Status.UNTAGGED and not self.reviewed


class Revision(Text):
    """A text that a question has had and no longer has."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="earlier", db_index=False)
    number = models.PositiveIntegerField()
    replaced_at = models.DateTimeField(default=timezone.now)
    replaced_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    by_hand = models.BooleanField(default=False)  # and not by an import

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["question", "number"], name="revision_number")]


class Tag(models.Model):
    """A point that a question carries now."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="tags", db_index=False)
    point = models.ForeignKey(Point, models.CASCADE, related_name="tags", db_index=False)
    origin = models.CharField(max_length=10, choices=Origin)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "point"], name="tag_once")]
        indexes = [models.Index(fields=["point", "question", "origin"], name="tag_by_point")]


class Rejection(models.Model):
    """A point that a teacher has said a question does not carry."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="rejections", db_index=False)
    point = models.ForeignKey(Point, models.CASCADE, related_name="rejections")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "point"], name="rejection_once")]


class Image(models.Model):
    """A picture that questions' texts refer to by name. The name is made from the content."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="images", db_index=False)
    name = models.CharField(max_length=80)
    file = models.FileField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bank", "name"], name="image_once")]
