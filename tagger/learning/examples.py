"""The questions that a bank's models learn from: its own, and any that it inherited."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Exists, Max, OuterRef, QuerySet

from mlcore import recipes
from mlcore.questions import Example
from questionbank.examples import model_examples
from questionbank.models import Bank, Question, Status, Tag
from questionbank.tree import current_tree
from tagger.learning.models import Inheritance


def inherit(*, bank: Bank, original: Bank, point_ids: Mapping[int, int], **signal: Any) -> None:
    last = Question.objects.of(original).aggregate(last=Max("pk", default=0))["last"]
    fields = {"original": original, "last_question": last, "points": point_ids}
    Inheritance.objects.update_or_create(bank=bank, defaults=fields)


def examples_of(bank: Bank) -> list[Example]:
    """Inherited ones have negative ids, so they are never shown, doubted or counted in the bank's figures."""
    examples, tree = list(model_examples(bank)), current_tree(bank)
    if inheritance := Inheritance.objects.filter(bank=bank).first():
        for example in model_examples(inheritance.original, _inherited(inheritance)):
            here = (tree.in_use(inheritance.points.get(str(point), 0)) for point in example.points)
            if points := frozenset(node.id for node in here if node):
                examples.append(replace(example, id=-example.id, points=points))
    return examples


def tagged_count(bank: Bank, most: int | None = None) -> int:
    """How many completely tagged questions there are to learn from, counting no further than `most`."""
    sources = [Question.objects.of(bank), *map(_inherited, Inheritance.objects.filter(bank=bank))]
    tagged = Exists(Tag.objects.filter(question=OuterRef("pk")))
    return sum(questions.filter(tagged, status=Status.COMPLETE)[:most].count() for questions in sources)


def still_needed(bank: Bank) -> int:
    least = recipes.RECIPES[recipes.DEFAULT].minimum
    return max(0, least - tagged_count(bank, least))


def _inherited(inheritance: Inheritance) -> QuerySet[Question]:
    return Question.objects.of(inheritance.original_id).filter(pk__lte=inheritance.last_question)
