"""Putting a plan's steps into the database."""

from itertools import groupby

from django.db.models import Max
from orjson import dumps

from questionbank.batches import insert_rows
from questionbank.formats.record import Path
from questionbank.importing.changes import Change, Entry
from questionbank.importing.rewriting import TAG_COLUMNS, Rewrite
from questionbank.models import Bank, Import, Point, Question, Tag
from questionbank.revisions import TEXT_FIELDS, text_row
from questionbank.tags import status_for

_QUESTION_COLUMNS = (
    *("bank_id", "added_by_id", "source", "external_id", "status", "extra"),
    *(*TEXT_FIELDS, "fingerprint"),
    *("revision", "tags_version", "reviewed", "archived"),
)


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
        status = status_for((origin for _path, origin in entry.origins()), complete=entry.complete).value
        row = (batch.bank_id, batch.pk, entry.source, entry.external_id, status, dumps(entry.record.extra).decode())
        rows.append((*row, *text_row(entry.record, entry.fingerprint), 1, 0, False, False))
    return rows


def add_questions(batch: Import, entries: list[Entry], rows: list[tuple[object, ...]], ids: dict[Path, int]) -> None:
    insert_rows(Question, _QUESTION_COLUMNS, rows)
    # Only one process writes an import, and ids rise, so its newest questions are these.
    newest = list(batch.questions.order_by("-id").values_list("id", flat=True)[: len(rows)])
    numbered = zip(reversed(newest), entries, strict=True)
    insert_rows(Tag, TAG_COLUMNS, [(pk, ids[path], origin) for pk, one in numbered for path, origin in one.origins()])


def rewrite_for(change: Change, ids: dict[Path, int]) -> Rewrite:
    entry = change.entry
    tags = [(ids[path], origin) for path, origin in entry.origins()] if change.tags else None
    return Rewrite(change.question_id, change.text, change.extra, tags, entry.complete)
