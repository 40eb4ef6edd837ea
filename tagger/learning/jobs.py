"""Training and quick refreshes, as jobs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy, gettext_noop, ngettext

from mlcore.errors import ModelError, TooFewExamples
from tagger.jobs.kinds import job_kind
from tagger.jobs.models import Job
from tagger.jobs.running import JobFailed, JobStopped, Run
from tagger.learning import files, versions
from tagger.learning.models import GUESSING_RECIPE, Learning, ModelVersion


def too_few_message(missing: int) -> str:
    return ngettext(
        "Training needs %(count)d more tagged question.", "Training needs %(count)d more tagged questions.", missing
    ) % {"count": missing}


@contextmanager
def reasons_shown() -> Iterator[None]:
    try:
        yield
    except TooFewExamples as error:
        raise JobFailed(too_few_message(error.missing)) from error
    except ModelError as error:
        raise JobFailed(str(error)) from error


@contextmanager
def _publishing(run: Run, version: ModelVersion) -> Iterator[Learning]:
    """A transaction for a version whose files are written, and which are deleted if it does not commit."""
    try:
        with transaction.atomic():
            run.check()
            yield versions.locked(version.bank)
    except Exception:
        files.delete(version.folder)
        raise


def _still_due(job: Job) -> None:
    Learning.objects.filter(bank=job.bank).update(training_due=True)


@job_kind("train", queue="train", label=gettext_lazy("Training"), clean_up=_still_due)
def train(run: Run, *, recipe: str, settings: dict[str, Any], seed: int = 0, live: bool = False) -> dict[str, Any]:
    """With `live`, the model goes live unless someone chooses another meanwhile. A bank's first always does."""
    bank = run.job.bank
    before, first = versions.live_version(bank), versions.only_guesses(bank)
    if live or first:
        Learning.objects.filter(bank=bank).update(training_due=False, last_training=timezone.now())
    run.progress(0, gettext_noop("Learning from the tagged questions"))
    with reasons_shown():
        version, model = versions.train(
            bank=bank, recipe=recipe, settings=settings, seed=seed, author=run.job.user, progress=run.progress
        )
    with _publishing(run, version) as learning:
        versions.record(version, model)
        unchanged = learning.live is None or (before is not None and learning.live.number == before.number)
        if live := (live and unchanged) or first:
            # Decisions made during the training are taken in by a refresh.
            versions.put_live(version, refresh_due=learning.training_due)
    return {"version": str(version), "live": live}


@job_kind("refresh", queue="suggest", label=gettext_lazy("Taking in new decisions"))
def refresh(run: Run) -> dict[str, Any]:
    """Bring the live model up to date in seconds. A bank with no model gets one that guesses from points' names."""
    bank = run.job.bank
    parent = versions.live_version(bank)
    Learning.objects.filter(bank=bank).update(refresh_due=False)
    with reasons_shown():
        if parent:
            version = versions.refreshed(parent)
        else:
            version, _model = versions.train(
                bank=bank, recipe=GUESSING_RECIPE, settings={}, seed=0, author=None, progress=run.progress
            )
    with _publishing(run, version) as learning:
        if learning.live != parent:
            raise JobStopped
        versions.record(version)
        versions.put_live(version)
    return {"version": str(version)}
