"""Choosing questions, to list, change or export them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import BooleanField, Q, QuerySet, TextField, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, StrIndex
from django.db.models.lookups import GreaterThan, IContains

from questionbank import limits
from questionbank.formats.cells import cell_text
from questionbank.models import Bank, Question, Tag
from questionbank.tree import tree_of

MOST_CHOICES = 40  # a column with more values than this is filtered by typing one

# Django's own lookup misses keys that are numbers or, on SQLite, Chinese.
_COLUMN_IS = {
    "sqlite": "EXISTS (SELECT 1 FROM json_each(extra) WHERE key = %s"
    " AND CASE WHEN type IN ('true', 'false') THEN type ELSE CAST(value AS TEXT) END = %s)",
    "postgresql": "extra ->> %s = %s",
}
_SUBTREE = (
    "WITH RECURSIVE below(id) AS (SELECT id FROM questionbank_point WHERE id = %s"
    " UNION ALL SELECT p.id FROM questionbank_point p JOIN below ON p.parent_id = below.id) SELECT id FROM below"
)


@dataclass(frozen=True)
class Selection:
    """Every condition that is given must hold."""

    text: str = ""
    in_solutions: bool = False
    point: int | None = None  # or any point below it
    status: str = ""
    origin: str = ""
    teacher: int | None = None
    added_by: int | None = None
    needs_formula: bool = False
    archived: bool = False
    columns: Mapping[str, str] = field(default_factory=dict)
    ids: list[int] | None = None

    def questions(self, bank: Bank) -> QuerySet[Question]:
        found: QuerySet[Question] = Question.objects.of(bank, archived=self.archived)
        plain = {"status": self.status, "added_by": self.added_by, "needs_formula": self.needs_formula}
        found = found.filter(**{name: value for name, value in plain.items() if value})
        if self.ids is not None:
            found = found.filter(id__in=self.ids)
        tags: dict[str, Any] = {
            name: value for name, value in (("origin", self.origin), ("author", self.teacher)) if value
        }
        if self.point:
            node = tree_of(bank).get(self.point)
            tags["point__in"] = subtree_ids(node.id) if node else []
        if tags:
            found = found.filter(id__in=Tag.objects.filter(**tags).values("question"))
        for word in self.text.split()[:8]:
            found = found.filter(self._has(word))
        for name, value in self.columns.items():
            found = found.filter(RawSQL(_COLUMN_IS[connection.vendor], (name, value), output_field=BooleanField()))
        return found.order_by("id")

    def _has(self, word: str) -> Q:
        fields = [(Cast("stem", TextField()), word), (Cast("options", TextField()), cell_text([word])[2:-2])]
        if self.in_solutions:
            fields += [(Cast(name, TextField()), word) for name in ("answer", "solution")]
        found = Q(external_id=word)
        for text, wanted in fields:
            # A word without case needs no pattern matching, which is slow on Chinese.
            caseless = word.lower() == word.upper()
            found |= Q(GreaterThan(StrIndex(text, Value(wanted)), 0) if caseless else IContains(text, wanted))
        return found


def subtree_ids(point_id: int) -> RawSQL:
    """For `point__in`, where a list might be longer than a query can hold."""
    return RawSQL(_SUBTREE, (point_id,))


def note_columns(columns: dict[str, list[str] | None], extra: Mapping[str, Any]) -> None:
    """Add a question's ordinary columns to `Bank.columns`. A value of None stands for too many to list."""
    for name, value in extra.items():
        if name not in columns and (isinstance(value, list | dict) or len(columns) >= limits.COLUMNS):
            continue
        if (values := columns.setdefault(name, [])) is not None and (text := cell_text(value)) not in values:
            columns[name] = [*values, text] if 0 < len(text) <= 80 and len(values) < MOST_CHOICES else None
