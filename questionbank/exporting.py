"""From a bank to a file."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from orjson import loads

from questionbank.batches import batched
from questionbank.formats import delimited
from questionbank.formats.record import Record
from questionbank.formats.registry import Format
from questionbank.formats.tree_files import OUTLINES, PointRecord, write_tree
from questionbank.images import load_images
from questionbank.models import Bank, Import, ImportNote, Origin, Question, Status, Tag
from questionbank.reading import printable
from questionbank.tree import current_tree


def export_questions(
    *,
    bank: Bank,
    questions: QuerySet[Question],
    known: Format,
    out: BinaryIO,
    progress: Callable[[float], None] = lambda share_done: None,
) -> int:
    """Write the questions in the order that they were added, and return how many there were."""
    ids = list(questions.order_by("id").values_list("id", flat=True))
    # A spreadsheet is likely to be edited and sent back under another name, so it always says whose ids it has.
    with_source = known.writes != ".jsonl" or questions.order_by().values("source").distinct()[1:2].exists()

    def records() -> Iterator[Record]:
        for number, some in enumerate(batched(ids)):
            progress(number * 900 / len(ids))
            yield from _records(bank, some, with_source)

    known.module.write(records(), out)
    return len(ids)


def _records(bank: Bank, ids: list[int], with_source: bool) -> Iterator[Record]:
    tags = defaultdict(list)
    for pk, point_id, origin in (
        Tag.objects.filter(question__in=ids).order_by("id").values_list("question_id", "point_id", "origin")
    ):
        tags[pk, origin == Origin.MACHINE].append(point_id)
    tree, has_images = current_tree(bank), bank.images.exists()
    rows = (
        Question.objects.filter(id__in=ids)
        .order_by("id")
        .values_list("id", "external_id", "source", "stem", "answer", "solution", "status", "needs_formula")
        .annotate(options_text=Cast("options", TextField()), extra_text=Cast("extra", TextField()))
    )
    for pk, external_id, source, stem, answer, solution, status, needs_formula, options, extra in rows:
        record = Record(stem, loads(options), answer, solution, external_id, source if with_source else "")
        record.tags = [node.path for point_id in tags.get((pk, False), ()) if (node := tree.get(point_id))]
        record.machine_tags = [node.path for point_id in tags.get((pk, True), ()) if (node := tree.get(point_id))]
        record.complete, record.extra, record.needs_formula = status == Status.COMPLETE, loads(extra), needs_formula
        if has_images:
            record.images = load_images(bank, record.texts())
        yield record


def export_tree(*, bank: Bank, name: str, out: BinaryIO) -> int:
    """Write the tree in the format of the name's extension, and return how many points it has."""
    tree = current_tree(bank)
    write_tree(
        (PointRecord(node.path, node.code, node.description, node.aliases, node.retired) for node in tree), name, out
    )
    return len(tree)


def export_rejected(batch: Import, out: BinaryIO) -> str:
    """Write an import's rejected rows, each with its cause, to be mended and sent again. Returns the extension."""
    extension = Path(batch.name).suffix.lower()
    notes = batch.notes.filter(kind=ImportNote.Kind.REJECTED)

    def rows() -> Iterator[dict[str, Any] | str]:
        for note in notes.iterator(100):
            if isinstance(row := json.loads(note.row), dict):
                source = {} if batch.of_tree or row.get("import_source") else {"import_source": batch.source}
                yield row | source | {"import_problem": str(note)}
            elif row:
                yield row

    if extension in (".json", ".jsonl", ".ndjson", *OUTLINES):
        for row in rows():
            line = row if isinstance(row, str) else json.dumps(row, ensure_ascii=False)
            out.write(line.encode(errors="backslashreplace") + b"\n")
        return extension if extension in OUTLINES else ".jsonl"
    header = list({heading: None for row in rows() if isinstance(row, dict) for heading in row})
    table = (row if isinstance(row, str) else [printable(row.get(heading, "")) for heading in header] for row in rows())
    if extension in (".xlsx", ".xlsm", ".xls"):  # a CSV file would have Excel turn 007 into 7
        from questionbank.formats import xlsx

        xlsx.write_rows(((list(cells), {}) for cells in chain([header], table)), out)
        return ".xlsx"
    delimited.write_rows(chain([header], table), out)
    return ".csv"
