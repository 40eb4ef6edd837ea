"""The questions that a bank's models learn from: its own, and any that it inherited."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Exists, Max, OuterRef, QuerySet

from mlcore import recipes
from mlcore.questions import Example, Point
from questionbank.examples import model_examples, model_points
from questionbank.models import Bank, Question, Status, Tag
from questionbank.tree import current_tree
from tagger.learning.models import Inheritance, Learning


def inherit(*, bank: Bank, original: Bank, point_ids: Mapping[int, int], **signal: Any) -> None:
    """The new bank learns as the original does, and from all that the original learns from."""
    last = Question.objects.of(original).aggregate(last=Max("pk", default=0))["last"]
    Inheritance.objects.filter(bank=bank).delete()
    Inheritance.objects.create(bank=bank, original=original, last_question=last, points=point_ids)
    for older in Inheritance.objects.filter(bank=original).exclude(original=bank):
        points = {there: point_ids[between] for there, between in older.points.items() if between in point_ids}
        Inheritance.objects.create(bank=bank, original=older.original, last_question=older.last_question, points=points)
    recipe = Learning.objects.filter(bank=original).values("recipe", "settings").first()
    Learning.objects.update_or_create(bank=bank, defaults=recipe)


def material(bank: Bank) -> tuple[list[Point], list[Example]]:
    """The points and the examples, read again if the tree changed in between."""
    while True:
        points, tree_version = model_points(bank), bank.tree_version
        examples = [*model_examples(bank), *_inherited_examples(bank)]
        if bank.tree_version == tree_version:
            return points, examples


def _inherited_examples(bank: Bank) -> Iterator[Example]:
    """They have negative ids, so they are never shown, doubted or counted in the bank's figures."""
    tree = current_tree(bank)
    for inheritance in Inheritance.objects.filter(bank=bank):
        for example in model_examples(inheritance.original, _inherited(inheritance)):
            here = (tree.in_use(inheritance.points.get(str(point), 0)) for point in example.points)
            if points := frozenset(node.id for node in here if node):
                yield replace(example, id=-example.id, points=points)


def tagged_count(bank: Bank, most: int | None = None) -> int:
    """How many completely tagged questions there are to learn from, counting no further than `most`."""
    sources = [Question.objects.of(bank), *map(_inherited, Inheritance.objects.filter(bank=bank))]
    tagged = Exists(Tag.objects.filter(question=OuterRef("pk")))
    return sum(questions.filter(tagged, status=Status.COMPLETE)[:most].count() for questions in sources)


def still_needed(bank: Bank, recipe: str = recipes.DEFAULT) -> int:
    least = recipes.find(recipe).minimum
    return max(0, least - tagged_count(bank, least))


def _inherited(inheritance: Inheritance) -> QuerySet[Question]:
    return Question.objects.of(inheritance.original_id).filter(pk__lte=inheritance.last_question)
