"""Storing the live model's suggestions for the waiting questions, those next in the queue first."""

from collections.abc import Sequence

from django.db import transaction

from questionbank.models import Question
from tagger.learning.models import ModelVersion, Prediction
from tagger.learning.predictions import predict
from tagger.review import entries
from tagger.review.models import Reason
from tagger.review.queue import SORTING

HEAD = 60  # of each order of the queue
ROTATION = 200  # after a quick refresh, this many of the longest unrefreshed are scored too


def outdated(version: ModelVersion) -> list[int]:
    """After a training, every waiting question. After a quick refresh, only enough to stay ahead of the teachers."""
    waiting = version.bank.entries.filter(reason=Reason.FIRST)
    ids = []
    for sorting in SORTING.values():
        head = waiting.order_by(*sorting).values_list("pk", "model_number", "model_refresh")[:HEAD]
        ids += [pk for pk, *scored_by in head if scored_by != [version.number, version.refresh]]
    ids += waiting.exclude(model_number=version.number).order_by("lesson", "pk").values_list("pk", flat=True)
    behind = waiting.filter(model_number=version.number).exclude(model_refresh=version.refresh)
    ids += behind.order_by("model_refresh", "lesson").values_list("pk", flat=True)[:ROTATION]
    return list(dict.fromkeys(ids))


def store_suggestions(version: ModelVersion, question_ids: Sequence[int]) -> None:
    waiting = Question.objects.filter(pk__in=question_ids, entry__reason=Reason.FIRST)
    predictions = predict(version, list(waiting.only("stem", "options", "solution", "revision")))
    with transaction.atomic():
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
