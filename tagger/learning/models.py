from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from mlcore import recipes
from mlcore import suggestions as ml

GUESSING_RECIPE = "names"


class Verdict(models.TextChoices):
    """Why a training's model did or did not go live."""

    GUESSES = "guesses", _("The bank had no model, so it guesses from the points' names.")
    FIRST = "first", _("It was the bank's first trained model.")
    FORCED = "forced", _("It was asked to go live without the check.")
    NO_RIVAL = "no_rival", _("The live model could not be read, so there was none to compare it with.")
    NO_WORSE = "no_worse", _("It was no worse than the live model on questions that neither had seen.")
    SAME_RECIPE = (
        "same_recipe",
        _("It has the live model's recipe and today's tags, and showed no sign of being worse."),
    )
    WORSE = "worse", _("It was worse than the live model on questions that neither had seen.")
    UNPROVEN = "unproven", _("Its recipe or settings are new, and there were too few new decisions to compare it on.")
    FELL = "fell", _("Its figures are well below the live model's. Check the tags that were changed lately.")
    OVERTAKEN = "overtaken", _("Another model was put live while it was training.")


REFUSALS = (Verdict.WORSE, Verdict.UNPROVEN, Verdict.FELL, Verdict.OVERTAKEN)


class ModelVersion(models.Model):
    """A saved model, never changed. A training makes version 3, and its quick refreshes 3.1, 3.2 and so on."""

    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    refresh = models.PositiveIntegerField(default=0)
    created = models.DateTimeField(default=timezone.now)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.OneToOneField("jobs.Job", models.SET_NULL, null=True, related_name="+")
    recipe = models.CharField(max_length=40)
    settings = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=0)
    examples = models.PositiveIntegerField()
    points = models.PositiveIntegerField()
    seconds = models.FloatField()
    # In the site's storage. Empty once the files are pruned; decisions still cite the row.
    folder = models.CharField(max_length=100)
    # What training measured on held-out questions: see `tagger.learning.figures`. A refresh has none.
    figures = models.JSONField(default=dict)
    verdict = models.CharField(max_length=20, choices=Verdict, default="")
    comparison = models.JSONField(default=dict)  # a `tagger.learning.check.Comparison`, and the rival's name
    went_live = models.DateTimeField(null=True)
    rolled_back = models.BooleanField(default=False)
    fault = models.TextField(default="")  # why it could not be loaded

    class Meta:
        constraints = [models.UniqueConstraint(fields=["bank", "number", "refresh"], name="version_name")]

    def __str__(self) -> str:
        return f"{self.number}.{self.refresh}" if self.refresh else str(self.number)

    @property
    def passed(self) -> bool:
        return self.verdict not in REFUSALS

    def trained(self) -> "ModelVersion":
        """The training that this version is, or is a refresh of."""
        return ModelVersion.objects.get(bank=self.bank_id, number=self.number, refresh=0) if self.refresh else self


class Learning(models.Model):
    """How one bank learns, and how far it has got."""

    class Schedule(models.TextChoices):
        NIGHTLY = "nightly", _("Every night")
        HOURLY = "hourly", _("Every hour")
        WEEKLY = "weekly", _("Every week")
        NEVER = "never", _("Only when asked")

    bank = models.OneToOneField("questionbank.Bank", models.CASCADE, primary_key=True, related_name="+")
    live = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")
    schedule = models.CharField(_("Retrain"), max_length=10, choices=Schedule, default=Schedule.NIGHTLY)
    recipe = models.CharField(max_length=40, default=recipes.DEFAULT)
    settings = models.JSONField(default=dict)
    # Tags or the tree have changed since the last refresh began, and since the last training began.
    refresh_due = models.BooleanField(default=True)
    training_due = models.BooleanField(default=True)
    last_training = models.DateTimeField(default=timezone.now)


class Inheritance(models.Model):
    """A bank that was started from another's tree also learns from the questions that the other had then."""

    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="+")
    original = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="+")
    last_question = models.BigIntegerField()
    points = models.JSONField()  # {id there: id here}


class Prediction(models.Model):
    """The suggestions and heat stored for a question, so that no page has to run a model."""

    question = models.OneToOneField("questionbank.Question", models.CASCADE, primary_key=True, related_name="+")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+", db_index=False)
    revision = models.PositiveIntegerField()
    content = models.JSONField()  # an `mlcore.suggestions.Prediction`, whose tuples JSON keeps as lists

    def read(self) -> ml.Prediction:
        suggestions, chapter = self.content
        return ml.Prediction(
            tuple(
                ml.Suggestion(point, confidence, ticked, guess, tuple(map(ml.Evidence._make, evidence)), tuple(similar))
                for point, confidence, ticked, guess, evidence, similar in suggestions
            ),
            chapter and ml.Chapter(*chapter),
        )


class Doubt(models.Model):
    """A tag that a training found likely to be wrong."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="doubts")
    question = models.ForeignKey("questionbank.Question", models.CASCADE, related_name="+")
    point = models.BigIntegerField()
    rival = models.BigIntegerField()
    strength = models.FloatField()
