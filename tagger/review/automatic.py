"""Tagging without a teacher where the model is sure, checking a sample, and taking it all back."""

import random
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from questionbank import tags
from questionbank.models import Bank, Question, Status
from questionbank.tree import tree_of
from tagger.learning.models import ModelVersion
from tagger.review import entries
from tagger.review.models import AutomaticRun, AutomaticTagging, Candidate, Entry, Reason

SAMPLE_ONE_IN = 20
LEAST_SAMPLE = 5


def sure_candidates(version: ModelVersion, confidence: float) -> QuerySet[Candidate]:
    """Only suggestions by the model that was measured count."""
    return version.bank.candidates.filter(
        confidence__gte=confidence,
        guess=False,
        question__entry__reason=Reason.FIRST,
        question__entry__model_number=version.number,
    )


@transaction.atomic
def tag(run: AutomaticRun, question_ids: Sequence[int]) -> None:
    points = defaultdict(list)
    sure = sure_candidates(run.version, run.confidence).filter(question__in=question_ids)
    for candidate in sure.exclude(question__entry__held_until__gt=timezone.now()):  # a teacher has those open
        points[candidate.question_id].append(candidate.point)
    tagged = tags.add_machine_tags(bank=run.bank, points_by_question=points)
    wanted = max(round(len(tagged) / SAMPLE_ONE_IN), 0 if run.taggings.exists() else LEAST_SAMPLE)
    sample = set(random.sample(tagged, min(wanted, len(tagged))))
    AutomaticTagging.objects.bulk_create(
        AutomaticTagging(run=run, question_id=pk, points=points[pk], sampled=pk in sample) for pk in tagged
    )
    Entry.objects.filter(question__in=sample).update(reason=Reason.CHECK)
    Entry.objects.filter(question__in=set(tagged) - sample).delete()
    Candidate.objects.filter(question__in=tagged).delete()


@transaction.atomic
def take_back(bank: Bank, question_ids: Sequence[int]) -> None:
    """Tags that a teacher has confirmed since are the teacher's, and stay."""
    questions = Question.objects.filter(bank=bank, pk__in=question_ids)
    tags.remove_machine_tags(questions=questions)
    entries.requeue(bank=bank, questions=questions)


def running_check(run: AutomaticRun) -> tuple[int, float | None]:
    """How many sampled questions teachers have reviewed, and the share of the automatic tags that they kept."""
    tree, kept, given = tree_of(run.bank), 0, 0
    checked = run.taggings.filter(sampled=True, question__status=Status.COMPLETE)
    final = set(checked.values_list("question", "question__tags__point"))
    rows = checked.values_list("question", "points")
    for question, points in rows:
        given += len(points)
        kept += sum((question, node.id) in final for point in points if (node := tree.get(point)))
    return len(rows), kept / given if given else None
