"""Changing questions that are already in the bank, for an import or to take one back.

A transaction holds up other writers, so the values are made ready beforehand, and no model instances are built.
Up to AT_ONCE changes are made together. More would keep teachers waiting, and are made a PIECE at a time.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast
from orjson import dumps, loads

from questionbank import signals
from questionbank.batches import any_of, batched, batched_by_size, insert_rows, update_rows
from questionbank.models import Bank, Import, ImportChange, Question, Revision, Status, Tag
from questionbank.revisions import TextRow, replace_texts, text_row
from questionbank.tags import status_for
from questionbank.tree import current_tree

AT_ONCE = 10_000
PIECE = 2000
TAG_COLUMNS = ("question_id", "point_id", "origin")
_NOTED = ("batch_id", "question_id", "revision_before", "text_changed", "extra", "tags_before", "status_before")


class Rewrite(NamedTuple):
    question_id: int
    text: TextRow | None
    extra: dict[str, tuple[Any, Any]]  # for each column, its value as it was seen and its new one; None is absent
    tags: list[tuple[int, str]] | None  # point and origin
    complete: bool

    def size(self) -> int:
        return sum(len(part) for part in self.text or () if isinstance(part, str))


def rewrite(batch: Import, rewrites: Iterable[Rewrite]) -> None:
    """Make some of an import's changes, noting how things were. Call it in a transaction."""
    earlier = batch.changes.order_by("id").values_list("id", flat=True).last() or 0
    for some in batched_by_size(rewrites, Rewrite.size):
        insert_rows(ImportChange, _NOTED, _apply(batch, some))
    _announce(batch, batch.changes.filter(id__gt=earlier))


def take_back(batch: Import) -> int:
    """Put back and forget an import's changes, or the next piece of them. Returns how many questions were restored.

    Those that a person or a later import has changed since stay as they are. Call it in a transaction.
    """
    tree, count = current_tree(batch.bank), 0
    left = list(batch.changes.order_by("id").values_list("id", flat=True)[: AT_ONCE + 1])
    taken = left if len(left) <= AT_ONCE else left[:PIECE]
    later = ImportChange.objects.filter(question=OuterRef("question"), batch__gt=batch.pk)
    for ids in batched(taken, 500):
        changes = list(ImportChange.objects.filter(~Exists(later), id__in=ids))
        before = {change.question_id: change.revision_before for change in changes if change.text_changed}
        texts: dict[int, TextRow | None] = {}
        for earlier in Revision.objects.filter(question__in=list(before)):
            if earlier.number == before[earlier.question_id]:
                texts[earlier.question_id] = text_row(earlier)
            elif earlier.number > before[earlier.question_id] and earlier.by_hand:
                texts[earlier.question_id] = None
        rewrites = []
        for change in changes:
            tags = change.tags_before and [
                *{tree[pk].id: kind for pk, kind in change.tags_before if tree.get(pk)}.items()
            ]
            extra = {name: (new, old) for name, (old, new) in change.extra.items()}
            complete = change.status_before == Status.COMPLETE
            rewrites.append(Rewrite(change.question_id, texts.get(change.question_id), extra, tags, complete))
        count += len(_apply(batch, rewrites))
    _announce(batch, done := ImportChange.objects.filter(id__in=any_of(taken)))
    done.delete()
    return count


def _apply(batch: Import, rewrites: list[Rewrite]) -> list[tuple[object, ...]]:
    """Gives a row of `_NOTED` for each."""
    rows = Question.objects.filter(id__in=[one.question_id for one in rewrites]).select_for_update()
    now = {
        pk: rest for pk, *rest in rows.values_list("id", "revision", "reviewed", "status", Cast("extra", TextField()))
    }
    # A teacher may have decided since the plan was made.
    retagged = {one.question_id for one in rewrites if one.tags is not None and not now[one.question_id][1]}
    old_tags = Tag.objects.filter(question__in=retagged)
    tags_before = defaultdict(list)
    for pk, point_id, origin in old_tags.order_by("id").values_list(*TAG_COLUMNS):
        tags_before[pk].append((point_id, origin))
    old_tags.delete()

    noted: list[tuple[object, ...]] = []
    extras, new_tags, by_status = [], [], defaultdict(list)
    for pk, text, extra, tags, complete in rewrites:
        revision, _reviewed, status, stored = now[pk]
        if extra:
            values = loads(stored)
            extra = {name: (seen, new) for name, (seen, new) in extra.items() if values.get(name) == seen}
            values |= {name: new for name, (_seen, new) in extra.items()}
            extras.append((dumps({name: value for name, value in values.items() if value is not None}).decode(), pk))
        if tags is not None and pk in retagged:
            new_tags += [(pk, *tag) for tag in tags]
            by_status[status_for((origin for _point, origin in tags), complete=complete)].append(pk)
        before = dumps(tags_before[pk]).decode() if pk in retagged else None
        noted.append((batch.pk, pk, revision, text is not None, dumps(extra).decode(), before, status))
    insert_rows(Tag, TAG_COLUMNS, new_tags)
    update_rows(Question, ["extra"], extras)
    for status, ids in by_status.items():
        Question.objects.filter(id__in=ids).update(status=status, tags_version=F("tags_version") + 1)
    replace_texts({one.question_id: one.text for one in rewrites if one.text}, author=batch.author, by_hand=False)
    return noted


def _announce(batch: Import, made: QuerySet[ImportChange]) -> None:
    for signal, changes in (
        (signals.questions_edited, made.filter(text_changed=True)),
        (signals.tags_changed, made.filter(tags_before__isnull=False)),
    ):
        if changes.exists():
            questions = Question.objects.filter(id__in=changes.values("question"))
            signal.send(Bank, bank=batch.bank, questions=questions, author=batch.author)
