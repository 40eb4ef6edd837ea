import time

from django.utils.translation import gettext_lazy, gettext_noop

from questionbank.batches import batched
from tagger.jobs.kinds import job_kind
from tagger.jobs.running import Run
from tagger.learning import versions
from tagger.learning.jobs import reasons_shown
from tagger.review import automatic, entries, scoring
from tagger.review.models import Reason

CHUNK = 100
TURN_SECONDS = 60  # then other banks' suggestions, and quick refreshes, get the worker


@job_kind("suggest", queue="suggest", label=gettext_lazy("Suggesting"))
def suggest(run: Run) -> None:
    bank, started = run.job.bank, time.monotonic()
    version = versions.live_version(bank)
    if version is None:
        return
    ids = scoring.outdated(version)
    for number, chunk in enumerate(batched(ids, CHUNK)):
        run.progress(number * CHUNK / len(ids))
        if versions.live_version(bank) != version or time.monotonic() - started > TURN_SECONDS:
            break
        with reasons_shown():
            scoring.store_suggestions(version, chunk)
    if bank.entries.filter(reason=Reason.FIRST).exclude(model_number=version.number).exists():
        entries.request_scoring(bank)


@job_kind("tag_automatically", queue="io", label=gettext_lazy("Automatic tagging"))
def tag_automatically(run: Run, *, run_id: int) -> None:
    tagging = run.job.bank.automatic_runs.get(pk=run_id)
    sure = automatic.sure_candidates(tagging.version, tagging.confidence)
    ids = sorted(set(sure.values_list("question", flat=True)))
    for number, chunk in enumerate(batched(ids, 2 * CHUNK)):
        run.progress(number * 2 * CHUNK / len(ids), gettext_noop("Tagging the questions that the model is sure of"))
        automatic.tag(tagging, chunk)


@job_kind("take_back", queue="io", label=gettext_lazy("Taking back automatic tags"))
def take_back(run: Run, *, run_id: int) -> None:
    tagging = run.job.bank.automatic_runs.get(pk=run_id)
    ids = list(tagging.taggings.values_list("question", flat=True))
    for number, chunk in enumerate(batched(ids, 2 * CHUNK)):
        run.progress(number * 2 * CHUNK / len(ids))
        automatic.take_back(run.job.bank, chunk)
    tagging.taken_back = True
    tagging.save()
