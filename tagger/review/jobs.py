from django.utils.translation import gettext_lazy, gettext_noop

from questionbank.batches import batched
from tagger.jobs.kinds import job_kind
from tagger.jobs.running import Run
from tagger.review import automatic, scoring

CHUNK = 100


@job_kind("suggest", queue="suggest", label=gettext_lazy("Suggesting"), routine=True)
def suggest(run: Run) -> None:
    scoring.score_head(run)


@job_kind("suggest_more", queue="suggest", label=gettext_lazy("Suggesting"), routine=True)
def suggest_more(run: Run, *, after: int) -> None:
    scoring.score_chunk(run, after)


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
