"""A bank in the terms that models learn from."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from mlcore import questions as ml
from questionbank.batches import batched
from questionbank.formats.record import Record
from questionbank.models import Bank, Origin, Question, Status, Tag
from questionbank.models.questions import Text
from questionbank.tree import current_tree


def model_points(bank: Bank) -> list[ml.Point]:
    """Every point that may be suggested, parents first."""
    return [
        ml.Point(node.id, node.parent_id, node.name, node.description, tuple(node.aliases))
        for node in current_tree(bank)
        if not node.retired
    ]


def model_question(text: Text | Record) -> ml.Question:
    return ml.Question(text.stem, tuple(text.options), text.solution)


def model_examples(bank: Bank, questions: QuerySet[Question] | None = None) -> Iterator[ml.Example]:
    """The questions that people have tagged with a point still in use, by id. Machine tags are left out."""
    tree = current_tree(bank)
    chosen = Question.objects.of(bank) if questions is None else questions
    ids = list(chosen.exclude(status=Status.UNTAGGED).order_by("id").values_list("id", flat=True))
    for batch in batched(ids):
        points = defaultdict(set)
        tags = Tag.objects.filter(question__in=batch).exclude(origin=Origin.MACHINE)
        for question_id, point_id in tags.values_list("question_id", "point_id"):
            if node := tree.in_use(point_id):
                points[question_id].add(node.id)
        rows = Question.objects.filter(id__in=list(points)).order_by("id")
        for pk, stem, options, solution, status in rows.values_list("id", "stem", "options", "solution", "status"):
            question = ml.Question(stem, tuple(options), solution)
            yield ml.Example(pk, question, frozenset(points[pk]), complete=status == Status.COMPLETE)
