"""What a row changes in a question that is already in the bank."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Cast
from orjson import loads

from questionbank.formats.cells import cell_text
from questionbank.formats.record import UNCONVERTED, Path, Record
from questionbank.models import Origin, Question, Revision, Status, Tag
from questionbank.revisions import TextRow, text_row


class Entry(NamedTuple):
    """A sound record, with its identity and the paths of its tags settled."""

    record: Record
    source: str
    external_id: str
    fingerprint: str
    tags: list[Path]
    machine_tags: list[Path]

    @property
    def complete(self) -> bool:
        return bool(self.tags) if self.record.complete is None else self.record.complete

    def origins(self) -> list[tuple[Path, str]]:
        return [(path, Origin.IMPORTED.value) for path in self.tags] + [
            (path, Origin.MACHINE.value) for path in self.machine_tags
        ]


@dataclass(slots=True)
class Existing:
    id: int
    fingerprint: str
    stem: str
    answer: str
    solution: str
    status: str
    reviewed: bool
    options: list[str]
    extra: dict[str, Any]
    tags: set[int] = field(default_factory=set)  # from people
    machine_tags: set[int] = field(default_factory=set)
    # The texts that someone has corrected by hand.
    corrected: list[Revision] = field(default_factory=list)

    def once_said(self, record: Record) -> bool:
        """Whether the row says what the question did before a correction, which the same file must not undo."""
        return any(not differs(record, earlier) for earlier in self.corrected)


class Change(NamedTuple):
    question_id: int
    entry: Entry
    text: TextRow | None
    extra: dict[str, tuple[Any, Any]]  # before and after
    tags: bool
    tags_withheld: bool


def existing_questions(ids: list[int]) -> dict[int, Existing]:
    if not ids:
        return {}
    rows = (
        Question.objects.filter(id__in=ids)
        .values_list("id", "fingerprint", "stem", "answer", "solution", "status", "reviewed")
        .annotate(options_text=Cast("options", TextField()), extra_text=Cast("extra", TextField()))
    )
    found = {
        pk: Existing(pk, mark, stem, answer, solution, status, reviewed, loads(options), loads(extra))
        for pk, mark, stem, answer, solution, status, reviewed, options, extra in rows
    }
    for pk, point_id, origin in Tag.objects.filter(question__in=ids).values_list("question_id", "point_id", "origin"):
        (found[pk].machine_tags if origin == Origin.MACHINE else found[pk].tags).add(point_id)
    for earlier in Revision.objects.filter(question__in=ids, by_hand=True).defer("original"):
        found[earlier.question_id].corrected.append(earlier)
    return found


def differs(record: Record, text: Existing | Revision) -> bool:
    """What a row leaves empty, it does not erase: the file may lack that column."""
    return (
        (record.stem, record.options) != (text.stem, text.options)
        or record.answer not in ("", text.answer)
        or record.solution not in ("", text.solution)
    )


def change_for(entry: Entry, existing: Existing, point_ids: Mapping[Path, int]) -> Change:
    record = entry.record
    text = None
    if differs(record, existing) and not existing.once_said(record):
        record.answer, record.solution = record.answer or existing.answer, record.solution or existing.solution
        record.needs_formula |= UNCONVERTED in record.answer + record.solution
        text = text_row(record)
    # A spreadsheet gives back the number 3 as the text "3", which is no change.
    extra = {
        name: (existing.extra.get(name), value)
        for name, value in record.extra.items()
        if cell_text(value) != cell_text(existing.extra.get(name))
    }
    tags = False
    if entry.tags or record.complete:
        tags = {point_ids.get(path) for path in entry.tags} != existing.tags
        tags |= record.complete is not None and record.complete != (existing.status == Status.COMPLETE)
    if entry.machine_tags and not (existing.tags and not entry.tags):
        tags |= not {point_ids.get(path) for path in entry.machine_tags} <= existing.machine_tags
    return Change(
        existing.id,
        entry,
        text,
        extra,
        tags=tags and not existing.reviewed,
        tags_withheld=tags and existing.reviewed,
    )
