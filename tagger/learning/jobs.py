"""Training and quick refreshes, as jobs."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy, gettext_noop

from mlcore import recipes
from tagger.jobs.kinds import job_kind
from tagger.jobs.models import Job
from tagger.jobs.running import JobStopped, Run
from tagger.learning import files, training, versions
from tagger.learning.models import GUESSING_RECIPE, Learning, ModelVersion, Verdict
from tagger.learning.reasons import reasons_shown


def _training_failed(job: Job) -> None:
    Learning.objects.filter(bank=job.bank).update(training_due=True)
    files.delete_unused(job.bank)


def _refresh_failed(job: Job) -> None:
    if job.state == Job.State.FAILED:
        Learning.objects.filter(bank=job.bank).update(refresh_due=True)
    files.delete_unused(job.bank)


@job_kind("train", queue="train", label=gettext_lazy("Training"), clean_up=_training_failed)
@reasons_shown()
def train(run: Run, *, recipe: str, settings: dict[str, Any], seed: int = 0, live: bool = False) -> dict[str, Any]:
    """With `live`, the model goes live unchecked, as a bank's first does."""
    job, bank = run.job, run.job.bank
    if version := bank.versions.filter(job=job).first():  # an earlier attempt died just before it could say so
        return _outcome(version)
    version = ModelVersion(
        bank=bank, job=job, author=job.user, recipe=recipe, settings=settings, seed=seed, folder=files.folder_of(job)
    )
    if live or versions.only_guesses(bank):
        version.verdict = Verdict.FORCED if live else Verdict.FIRST
    with transaction.atomic():
        before = versions.locked(bank)
        Learning.objects.filter(bank=bank).update(training_due=False, last_training=timezone.now())
    run.progress(0, gettext_noop("Learning from the tagged questions"))
    doubts = training.train(version, run.progress)

    with transaction.atomic():
        run.check()
        learning = versions.locked(bank)
        if version.passed and _overtaken(version, before, learning):
            version.verdict = Verdict.OVERTAKEN
        versions.record(version, doubts)
        if version.passed:
            # Whatever changed during the training is taken in by a refresh.
            versions.put_live(version, refresh_due=learning.training_due)
        else:
            versions.prune(bank)
            if before.training_due and (recipe, settings) != (learning.recipe, learning.settings):
                Learning.objects.filter(bank=bank).update(training_due=True)  # a trial is not the bank's retraining
    return _outcome(version)


def _overtaken(version: ModelVersion, before: Learning, now: Learning) -> bool:
    """Whether another model than the one that this had to match has been put live meanwhile."""
    if version.verdict in (Verdict.FORCED, Verdict.NO_RIVAL) or now.live is None:
        return False
    if version.verdict == Verdict.FIRST:
        asked_for = version.job and (version.job.user or version.job.by_command)
        return not asked_for and not versions.only_guesses(version.bank)
    fell_back = before.live and version.bank.versions.filter(number=before.live.number).exclude(fault="").exists()
    return not fell_back and (before.live is None or now.live.number != before.live.number)


def _outcome(version: ModelVersion) -> dict[str, Any]:
    return {"version": str(version), "live": version.passed, "reason": version.get_verdict_display()}


@job_kind(
    "refresh", queue="suggest", label=gettext_lazy("Taking in new decisions"), clean_up=_refresh_failed, routine=True
)
@reasons_shown()
def refresh(run: Run) -> dict[str, Any]:
    """Bring the live model up to date in seconds. A bank with no model gets one that guesses from points' names."""
    bank, folder = run.job.bank, files.folder_of(run.job)
    parent, model = versions.serving(bank) or (None, None)
    Learning.objects.filter(bank=bank).update(refresh_due=False)
    if parent is None or model is None:
        version = ModelVersion(bank=bank, recipe=GUESSING_RECIPE, verdict=Verdict.GUESSES, folder=folder)
        training.train(version, run.progress)
    elif recipes.find(parent.recipe).refreshes:
        version = training.refresh(parent, model, folder)
    else:
        return {"version": str(parent)}
    with transaction.atomic():
        run.check()
        if versions.locked(bank).live != parent:
            raise JobStopped
        versions.record(version)
        versions.put_live(version)
    return {"version": str(version)}
