"""Putting a plan's steps into the database."""

from collections import defaultdict
from itertools import groupby

from django.db.models import Max
from orjson import dumps

from questionbank import signals
from questionbank.batches import insert_rows, update_rows
from questionbank.formats.record import Path
from questionbank.importing.changes import Change, Entry
from questionbank.models import Bank, Import, ImportChange, Point, Question, Tag
from questionbank.revisions import replace_texts
from questionbank.tags import status_for

_QUESTION_COLUMNS = (
    *("bank_id", "added_by_id", "source", "external_id", "fingerprint", "status"),
    *("stem", "options", "answer", "solution", "original", "needs_formula", "extra"),
    *("revision", "tags_version", "reviewed", "archived"),
)
_TAG_COLUMNS = ("question_id", "point_id", "origin")


def add_points(bank: Bank, paths: list[Path], ids: dict[Path, int], batch: Import | None = None) -> None:
    """Make points after their siblings, in the order given, and enter them in `ids`."""
    if not paths:
        return
    last = Point.objects.filter(bank=bank).aggregate(last=Max("position"))["last"] or 0
    positions = {path: position for position, path in enumerate(paths, last + 1)}
    for _depth, group in groupby(sorted(paths, key=len), key=len):
        level = list(group)
        made = Point.objects.bulk_create(
            Point(bank=bank, parent_id=ids.get(path[:-1]), name=path[-1], position=positions[path], added_by=batch)
            for path in level
        )
        ids.update((path, point.pk) for path, point in zip(level, made, strict=True))


def question_rows(batch: Import, entries: list[Entry]) -> list[tuple[object, ...]]:
    """Made before the transaction, to keep it short."""
    rows: list[tuple[object, ...]] = []
    for entry in entries:
        record = entry.record
        status = status_for((origin for _path, origin in entry.origins()), complete=entry.complete).value
        identity = (batch.bank_id, batch.pk, entry.source, entry.external_id, entry.fingerprint, status)
        text = (record.stem, dumps(record.options).decode(), record.answer, record.solution, record.original)
        rows.append((*identity, *text, record.needs_formula, dumps(record.extra).decode(), 1, 0, False, False))
    return rows


def add_questions(batch: Import, entries: list[Entry], rows: list[tuple[object, ...]], ids: dict[Path, int]) -> None:
    insert_rows(Question, _QUESTION_COLUMNS, rows)
    # Only one process writes an import, and ids rise, so its newest questions are these.
    newest = list(batch.questions.order_by("-id").values_list("id", flat=True)[: len(rows)])
    _add_tags(list(zip(reversed(newest), entries, strict=True)), ids)


def apply_changes(batch: Import, changes: list[Change], ids: dict[Path, int]) -> None:
    """Update existing questions, noting how they were. Call it in the transaction that ends the import."""
    questions = Question.objects.select_for_update().in_bulk([change.question_id for change in changes])
    # A teacher may have decided since the plan was made.
    retagged = {one.question_id: one.entry for one in changes if one.tags and not questions[one.question_id].reviewed}
    old_tags = Tag.objects.filter(question__in=list(retagged))
    tags_before = defaultdict(list)
    for pk, point_id, origin in old_tags.order_by("id").values_list("question_id", "point_id", "origin"):
        tags_before[pk].append((point_id, origin))
    old_tags.delete()
    _add_tags(list(retagged.items()), ids)

    undo, texts = [], []
    for change in changes:
        question, entry = questions[change.question_id], change.entry
        before = ImportChange(
            batch=batch,
            question=question,
            revision_before=question.revision,
            revision_after=question.revision + change.text,
            extra_before=question.extra,
            status_before=question.status,
        )
        if change.extra is not None:
            question.extra = change.extra
        if question.pk in retagged:
            before.tags_before = tags_before[question.pk]
            question.status = status_for((origin for _path, origin in entry.origins()), complete=entry.complete)
            question.tags_version += 1
        if change.text:
            entry.record.answer = entry.record.answer or question.answer
            entry.record.solution = entry.record.solution or question.solution
            texts.append((question, entry.record))
        undo.append(before)
    ImportChange.objects.bulk_create(undo)
    replace_texts(texts, author=batch.author, by_hand=False)
    update_rows(
        Question,
        ("extra", "status", "tags_version"),
        [(dumps(one.extra).decode(), str(one.status), one.tags_version, one.pk) for one in questions.values()],
    )
    if texts:
        edited = Question.objects.filter(id__in=[question.pk for question, _record in texts])
        signals.questions_edited.send(Bank, bank=batch.bank, questions=edited)
    if retagged:
        changed = Question.objects.filter(id__in=list(retagged))
        signals.tags_changed.send(Bank, bank=batch.bank, questions=changed, author=batch.author)


def _add_tags(entries: list[tuple[int, Entry]], ids: dict[Path, int]) -> None:
    insert_rows(
        Tag, _TAG_COLUMNS, [(pk, ids[path], origin) for pk, entry in entries for path, origin in entry.origins()]
    )
