"""Keeping the queue in step with the bank: which questions wait, and in what order."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from questionbank.models import Bank, Question, Rejection, Status, Tag
from questionbank.tree import current_tree
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning.models import Learning, ModelVersion, Prediction
from tagger.learning.predictions import in_use
from tagger.review.lessons import lesson
from tagger.review.models import Candidate, Decision, Entry, Reason

OPEN = (Status.UNTAGGED, Status.PARTIAL)
LIKELY = 0.2  # a suggestion this confident is offered for review by point, as is each question's first
SCORES = ("point", "confidence", "lesson", "model_number", "model_refresh")


def requeue(*, bank: Bank, questions: QuerySet[Question], **signal: Any) -> None:
    """These questions are new, or their text or tags have changed. Any number of them takes a few statements."""
    ids = questions.order_by().values("pk")
    entries = Entry.objects.filter(question__in=ids)
    entries.exclude(
        Q(reason=Reason.FIRST, question__status__in=OPEN)
        | Q(reason=Reason.CHECK, question__status=Status.AUTOMATIC)
        | Q(reason__in=[Reason.SECOND, Reason.DISPUTED], question__status=Status.COMPLETE)
        | Q(reason=Reason.FLAGGED)
    ).delete()
    entries.update(model_number=0)
    Candidate.objects.filter(question__in=ids).delete()

    missing = Question.objects.filter(pk__in=ids, status__in=OPEN, archived=False, entry=None)
    select, parameters = missing.values_list("pk", "bank", "added_by").query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Entry._meta.db_table} (question_id, bank_id, batch) {select} ON CONFLICT DO NOTHING",
            parameters,
        )
    request_scoring(bank)


def withdraw(*, questions: QuerySet[Question], **signal: Any) -> None:
    for table in (Entry, Candidate):
        table.objects.filter(question__in=questions.order_by().values("pk")).delete()


def forget_points(*, bank: Bank, point_ids: Sequence[int] = (), merged: Sequence[int] = (), **signal: Any) -> None:
    """These points may no longer be suggested, so the questions that had them need new suggestions."""
    outdated = bank.candidates.filter(point__in=[*point_ids, *merged])
    bank.entries.filter(question__in=outdated.values("question")).update(model_number=0)
    outdated.delete()
    request_scoring(bank)


def follow_model(*, bank: Bank, version: ModelVersion, **signal: Any) -> None:
    if not version.refresh:
        _queue_doubts(version)
    request_scoring(bank)


@transaction.atomic
def request_scoring(bank: Bank) -> None:
    # Locking the waiting job keeps it from starting before the caller's changes can be seen.
    waiting = bank.jobs.filter(kind="suggest", state=Job.State.QUEUED).select_for_update()
    if Learning.objects.filter(bank=bank, live__isnull=False).exists() and not waiting.first():
        enqueue("suggest", bank=bank)


def place(question: Question, reason: str | None, **fields: Any) -> None:
    """Give one question a reason to wait, or with None take it out of the queue. Its lease ends."""
    Entry.objects.filter(question=question).delete()
    Candidate.objects.filter(question=question).delete()
    if reason is None:
        return
    Entry.objects.create(
        question=question, bank_id=question.bank_id, batch=question.added_by_id, reason=reason, **fields
    )
    if reason == Reason.FIRST:
        stored = Prediction.objects.filter(question=question, revision=question.revision).select_related("version")
        score(question.bank, {prediction.question_id: prediction for prediction in stored})
        request_scoring(question.bank)


def score(bank: Bank, predictions: Mapping[int, Prediction]) -> None:
    """Copy what the queue needs from these questions' predictions. The caller has locked the questions."""
    tree, ids = current_tree(bank), list(predictions)
    settled = {
        pair
        for table in (Tag, Rejection)
        for pair in table.objects.filter(question__in=ids).values_list("question", "point")
    }
    entries, candidates = list(Entry.objects.filter(question__in=ids, reason=Reason.FIRST)), []
    for entry in entries:
        prediction = predictions[entry.pk]
        suggestions = in_use(prediction.read().suggestions, tree)
        entry.point, entry.confidence = next(
            ((node.id, one.confidence) for node, one in suggestions.items()), (None, 0)
        )
        entry.lesson = lesson(entry.pk, entry.confidence)
        entry.model_number, entry.model_refresh = prediction.version.number, prediction.version.refresh
        candidates += [
            Candidate(bank=bank, question_id=entry.pk, point=node.id, confidence=one.confidence, guess=one.guess)
            for node, one in suggestions.items()
            if (node.id == entry.point or one.confidence >= LIKELY) and (entry.pk, node.id) not in settled
        ]
    # An upsert, because `bulk_update` takes several times as long, and the write lock is held.
    Entry.objects.bulk_create(entries, update_conflicts=True, unique_fields=["question"], update_fields=SCORES)
    Candidate.objects.filter(question__in=ids).delete()
    Candidate.objects.bulk_create(candidates)


def _queue_doubts(version: ModelVersion) -> None:
    """Replace the last model's doubts. A question that has had its second look is not doubted again."""
    bank = version.bank
    bank.entries.filter(reason=Reason.DOUBTFUL).delete()
    looked = Decision.objects.filter(
        question=OuterRef("question"), reason__in=[Reason.DOUBTFUL, Reason.DISPUTED], taken_back_by=None
    )
    doubts = version.doubts.filter(
        ~Exists(looked),
        Exists(Tag.objects.filter(question=OuterRef("question"), point=OuterRef("point"))),
        question__status=Status.COMPLETE,
        question__archived=False,
    )
    Entry.objects.bulk_create(
        (
            Entry(
                question_id=doubt.question_id,
                bank=bank,
                reason=Reason.DOUBTFUL,
                detail={"point": doubt.point, "rival": doubt.rival},
                confidence=doubt.strength,
            )
            for doubt in doubts.order_by("-strength")
        ),
        ignore_conflicts=True,
    )
