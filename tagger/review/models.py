from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

UNSCORED_LESSON = 9.0  # after every question that has suggestions


class Reason(models.TextChoices):
    """Why a question is waiting for someone."""

    FIRST = "first", _("Not reviewed yet")
    SECOND = "second", _("Second review")
    CHECK = "check", _("Check of automatic tags")
    FLAGGED = "flagged", _("Flagged")
    DOUBTFUL = "doubtful", _("Doubtful tag")
    DISPUTED = "disputed", _("Disagreement")


class Entry(models.Model):
    """A question's place in the queue, and its lease. Narrow, so that finding the next one reads only an index."""

    question = models.OneToOneField("questionbank.Question", models.CASCADE, primary_key=True, related_name="entry")
    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="entries", db_index=False)
    reason = models.CharField(max_length=10, choices=Reason, db_default=Reason.FIRST)
    # What the screen says about the reason: who flagged it and why, the doubted point, or the two teachers' choices.
    detail = models.JSONField(null=True)
    first_reviewer = models.BigIntegerField(null=True)  # never given the second review

    # Copied from the question and its stored suggestions, to filter and order by.
    batch = models.BigIntegerField(null=True)
    point = models.BigIntegerField(null=True)
    confidence = models.FloatField(db_default=0)
    lesson = models.FloatField(db_default=UNSCORED_LESSON)
    model_number = models.PositiveIntegerField(db_default=0)  # 0 until a model has seen the question as it is now
    model_refresh = models.PositiveIntegerField(db_default=0)

    holder = models.BigIntegerField(null=True)
    lease = models.UUIDField(null=True)
    held_until = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["bank", "reason", "lesson", "question", "point", "batch"], name="entry_by_lesson"),
            models.Index(fields=["bank", "reason", "-confidence", "question", "point", "batch"], name="entry_by_trust"),
            models.Index(fields=["bank", "reason", "question", "point", "batch"], name="entry_as_imported"),
            models.Index(fields=["holder"], condition=models.Q(holder__isnull=False), name="entry_held"),
        ]


class Candidate(models.Model):
    """A likely point of a waiting question that nobody has confirmed or rejected."""

    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="candidates", db_index=False)
    question = models.ForeignKey("questionbank.Question", models.CASCADE, related_name="candidates")
    point = models.BigIntegerField()
    confidence = models.FloatField()
    guess = models.BooleanField()

    class Meta:
        indexes = [models.Index(fields=["bank", "point", "-confidence", "question"], name="candidate_by_point")]


class Skip(models.Model):
    question = models.ForeignKey("questionbank.Question", models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "user"], name="skip_once")]


class Decision(models.Model):
    """One thing that someone did to one question. Rows are only ever added: taking one back adds another."""

    class Action(models.TextChoices):
        SAVE = "save", _("Saved")
        SECOND = "second", _("Second review")
        CONFIRM = "confirm", _("Confirmed a point")
        REJECT = "reject", _("Rejected a point")
        FLAG = "flag", _("Flagged")
        UNDO = "undo", _("Undone")
        REVERT = "revert", _("Reverted")

    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="decisions")
    question = models.ForeignKey("questionbank.Question", models.PROTECT, related_name="decisions")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    action = models.CharField(max_length=10, choices=Action)
    # Of the screen that it was made on, so that a repeated request counts once.
    token = models.UUIDField()
    takes_back = models.OneToOneField("self", models.CASCADE, null=True, related_name="taken_back_by")

    revision = models.PositiveIntegerField()
    version = models.ForeignKey("learning.ModelVersion", models.RESTRICT, null=True, related_name="+", db_index=False)
    shown = models.JSONField(default=list)  # [[point, confidence, ticked], ...], best first
    chosen = models.JSONField(default=list)
    comment = models.TextField(default="")
    reason = models.CharField(max_length=10, choices=Reason, default="")
    # In a second review: whether the two teachers chose the same points.
    agreed = models.BooleanField(null=True)

    # What taking it back needs: a `questionbank.tags.TagState`, the entry's own fields, and the version that it left.
    tags_before = models.JSONField()
    entry_before = models.JSONField(null=True)
    tags_version = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["token", "question"], name="decision_once")]
        indexes = [models.Index(fields=["bank", "user", "action", "agreed"], name="decision_by_user")]


class Policy(models.Model):
    """How a department checks its own work."""

    bank = models.OneToOneField("questionbank.Bank", models.CASCADE, primary_key=True, related_name="+")
    second_review = models.PositiveSmallIntegerField(
        _("Questions given a blind second review"),
        choices=[(0, _("None")), *((share, f"{share}%") for share in (5, 10, 20, 50, 100))],
        default=0,
    )


class AutomaticRun(models.Model):
    """One application of automatic tagging."""

    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="automatic_runs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    version = models.ForeignKey("learning.ModelVersion", models.RESTRICT, related_name="+")
    precision = models.PositiveSmallIntegerField()
    confidence = models.FloatField()
    taken_back = models.BooleanField(default=False)


class AutomaticTagging(models.Model):
    run = models.ForeignKey(AutomaticRun, models.CASCADE, related_name="taggings")
    question = models.ForeignKey("questionbank.Question", models.CASCADE, related_name="automatic_taggings")
    points = models.JSONField()
    sampled = models.BooleanField()
