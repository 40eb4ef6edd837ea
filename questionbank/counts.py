"""How much each point of a tree is used."""

from collections import Counter

from django.db.models import Count, QuerySet

from questionbank.models import Bank, Import, Question, Tag
from questionbank.tree import tree_of


def tag_counts(bank: Bank) -> tuple[Counter[int], Counter[int]]:
    """For each point's id: the tags on it, and those on it or below it. Archived questions do not count."""
    # Counting all and taking away the few is far quicker than joining every tag to its question.
    own = _by_point(Tag.objects.filter(point__in=bank.points.values("id")))
    own -= _by_point(Tag.objects.filter(question__in=Question.objects.of(bank, archived=True).values("id")))
    for batch in bank.imports.filter(state__in=Import.HIDDEN):
        own -= _by_point(Tag.objects.filter(question__in=batch.questions.values("id")))
    total = own.copy()
    for node in reversed(tree_of(bank).nodes.values()):
        if node.parent_id and node.id in total:
            total[node.parent_id] += total[node.id]
    return own, total


def _by_point(tags: QuerySet[Tag]) -> Counter[int]:
    return Counter(dict(tags.values_list("point").annotate(count=Count("*")).order_by()))
