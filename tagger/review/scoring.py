"""Storing the live model's suggestions for the waiting questions, those next in the queue first."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from mlcore.model import Model
from questionbank.batches import batched
from questionbank.models import Bank, Question
from tagger.jobs.models import Job
from tagger.jobs.running import JobStopped, Run
from tagger.jobs.service import enqueue
from tagger.learning import versions
from tagger.learning.models import ModelVersion, Prediction
from tagger.learning.predictions import predict
from tagger.learning.reasons import reasons_shown
from tagger.review import entries
from tagger.review.models import Entry, Reason
from tagger.review.queue import SORTING

HEAD = 60  # of each order of the queue
ROUNDS = 3  # new scores reorder the queue, and bring other questions to its head
ROTATION = 200  # after a quick refresh, this many of the longest unrefreshed are scored too
CHUNK = 500  # questions in one job. Other banks, and quick refreshes, get the worker between two
BATCH = 100  # questions in one transaction


@reasons_shown()
def score_head(run: Run) -> None:
    """Enough to stay ahead of the teachers. What no refresh of the live model has seen is left to `score_chunk`."""
    bank = run.job.bank
    if not (serving := versions.serving(bank)):
        return
    version, waiting = serving[0], _waiting(bank)
    for _round in range(ROUNDS):
        ids = []
        for sorting in SORTING.values():
            head = waiting.order_by(*sorting).values_list("pk", "model_number", "model_refresh")[:HEAD]
            ids += [pk for pk, *scored_by in head if scored_by != [version.number, version.refresh]]
        _score(run, *serving, list(dict.fromkeys(ids)))
    behind = waiting.filter(model_number=version.number).exclude(model_refresh=version.refresh)
    _score(run, *serving, list(behind.order_by("model_refresh", "lesson").values_list("pk", flat=True)[:ROTATION]))
    if waiting.exclude(model_number=version.number).exists():
        _hand_on(bank, after=0)


@reasons_shown()
def score_chunk(run: Run, after: int) -> None:
    """The next questions by id. The rest are handed on first, so that every idle worker can take a chunk."""
    bank = run.job.bank
    if not (serving := versions.serving(bank)):
        return
    outdated = _waiting(bank).filter(pk__gt=after).exclude(model_number=serving[0].number)
    ids = list(outdated.order_by("pk").values_list("pk", flat=True)[:CHUNK])
    if len(ids) == CHUNK:
        _hand_on(bank, after=ids[-1])
    _score(run, *serving, ids)


def _waiting(bank: Bank) -> QuerySet[Entry]:
    return bank.entries.filter(reason=Reason.FIRST)


@transaction.atomic
def _hand_on(bank: Bank, after: int) -> None:
    """A bank has one such job waiting at most, which starts from the earliest place that was asked for."""
    versions.locked(bank)
    queued = bank.jobs.filter(kind="suggest_more", state=Job.State.QUEUED).select_for_update().first()
    if queued is None:
        enqueue("suggest_more", bank=bank, after=after)
    elif after < queued.arguments["after"]:
        queued.arguments = {"after": after}
        queued.save(update_fields=["arguments"])


def _score(run: Run, version: ModelVersion, model: Model, question_ids: Sequence[int]) -> None:
    for number, batch in enumerate(batched(question_ids, BATCH)):
        run.progress(number * BATCH / len(question_ids))
        _store_suggestions(version, model, batch)


def _store_suggestions(version: ModelVersion, model: Model, question_ids: Sequence[int]) -> None:
    waiting = Question.objects.filter(pk__in=question_ids, entry__reason=Reason.FIRST)
    predictions = predict(version, model, list(waiting.only("stem", "options", "solution", "revision")))
    with transaction.atomic():
        live = versions.live_version(version.bank)
        if live is None or live.number != version.number:
            raise JobStopped  # the new model's own jobs follow
        # The model ran without a lock, so some may have been decided or edited meanwhile.
        still = waiting.order_by("pk").select_for_update(no_key=True, skip_locked=True, of=["self"])
        current = set(still.values_list("pk", "revision"))
        kept = {one.question_id: one for one in predictions if (one.question_id, one.revision) in current}
        Prediction.objects.bulk_create(
            kept.values(),
            update_conflicts=True,
            unique_fields=["question"],
            update_fields=["version", "revision", "content"],
        )
        entries.score(version.bank, kept)
