"""Making model versions, and choosing the live one."""

import time
from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from mlcore import recipes
from mlcore.model import Model, Progress
from questionbank.examples import model_points
from questionbank.models import Bank, Question
from tagger.learning import figures, files
from tagger.learning.examples import examples_of
from tagger.learning.models import GUESSING_RECIPE, Doubt, Learning, ModelVersion
from tagger.learning.signals import went_live

MOST_DOUBTS = 100


def learning_of(bank: Bank) -> Learning:
    return Learning.objects.select_related("live").get_or_create(bank=bank)[0]


def live_version(bank: Bank) -> ModelVersion | None:
    return learning_of(bank).live


def train(
    *, bank: Bank, recipe: str, settings: Mapping[str, object], seed: int, author: User | None, progress: Progress
) -> tuple[ModelVersion, Model]:
    """Train and store a model. The version is not yet saved: see `record`."""
    started = time.monotonic()
    points, examples = model_points(bank), examples_of(bank)
    model = recipes.train(recipe, points, examples, seed=seed, settings=settings, progress=progress)
    version = ModelVersion(
        bank=bank,
        author=author,
        recipe=recipe,
        settings=dict(settings),
        seed=seed,
        examples=len(examples),
        points=len(points),
        figures=figures.measure([one for one in model.findings.held_out if one.question > 0]),
        folder=files.save(model),
        seconds=time.monotonic() - started,
    )
    return version, model


def refreshed(version: ModelVersion) -> ModelVersion:
    """Store a child of the version that knows today's tree and tags. It is not yet saved: see `record`."""
    started = time.monotonic()
    points, examples = model_points(version.bank), examples_of(version.bank)
    model = files.load(version.folder).refresh(points, examples)
    return ModelVersion(
        bank=version.bank,
        number=version.number,
        recipe=version.recipe,
        settings=version.settings,
        seed=version.seed,
        examples=len(examples),
        points=len(points),
        folder=files.save(model),
        seconds=time.monotonic() - started,
    )


@transaction.atomic
def record(version: ModelVersion, model: Model | None = None) -> None:
    """Give a new version the next number, or a refresh the next under its parent's, and keep the training's doubts."""
    locked(version.bank)
    versions = version.bank.versions
    if version.number:
        version.refresh = versions.filter(number=version.number).aggregate(last=Max("refresh"))["last"] + 1
    else:
        version.number = versions.aggregate(last=Max("number", default=0))["last"] + 1
    version.save()
    doubts = model.findings.doubts[:MOST_DOUBTS] if model else []
    present = set(Question.objects.filter(pk__in=[doubt.question for doubt in doubts]).values_list("pk", flat=True))
    Doubt.objects.bulk_create(
        Doubt(version=version, question_id=question, point=point, rival=rival, strength=strength)
        for question, point, rival, strength in doubts
        if question in present
    )


def locked(bank: Bank) -> Learning:
    """The bank's row, held until the transaction ends, so that changes of model happen in turn."""
    return Learning.objects.select_for_update().get_or_create(bank=bank)[0]


@transaction.atomic
def put_live(version: ModelVersion, **state: Any) -> None:
    earlier = locked(version.bank).live
    Learning.objects.filter(bank=version.bank).update(live=version, **state)
    # The refresh that is being replaced stays for now, because a command may be about to load it.
    kept = [one.pk for one in (version, earlier) if one]
    outdated = version.bank.versions.filter(refresh__gt=0).exclude(folder="").exclude(pk__in=kept)
    for folder in outdated.values_list("folder", flat=True):
        transaction.on_commit(lambda folder=folder: files.delete(folder), robust=True)  # type: ignore[misc]
    outdated.update(folder="")
    went_live.send(Bank, bank=version.bank, version=version)


def find_version(bank: Bank, name: str | None) -> ModelVersion:
    """The version called "3" or "3.1", or with no name the live one. Raises `LookupError` with the reason."""
    if not name:
        if live := live_version(bank):
            return live
        raise LookupError(_("This bank has no model yet. Train one first."))
    stored = {str(version): version for version in bank.versions.exclude(folder="").order_by("number", "refresh")}
    if name not in stored:
        message = _("There is no model %(name)s. This bank has: %(names)s.")
        raise LookupError(message % {"name": name, "names": ", ".join(stored) or "–"})
    return stored[name]


def only_guesses(bank: Bank) -> bool:
    """Whether the bank has never had a trained model."""
    return not bank.versions.exclude(recipe=GUESSING_RECIPE).exists()
