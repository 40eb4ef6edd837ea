"""Records as the objects and rows that are exported."""

import base64
from collections.abc import Iterable, Iterator
from string import ascii_uppercase
from typing import Any

import orjson

from questionbank.formats.headings import stays_ordinary
from questionbank.formats.paths import write_tags
from questionbank.formats.record import Record
from questionbank.spool import Spool

EXTRA_PREFIX = "extra."  # marks an ordinary column whose name would be taken for something else


def cell_text(value: Any) -> str:
    """Any JSON value as one piece of text."""
    if isinstance(value, str):
        return value
    return "" if value is None else orjson.dumps(value).decode()


def as_object(record: Record) -> dict[str, Any]:
    """The JSONL form. What few questions need is written only for them."""
    fields: dict[str, Any] = {
        "id": record.id,
        "stem": record.stem,
        "options": record.options,
        "answer": record.answer,
        "solution": record.solution,
        "knowledge_points": record.tags,
        "extra": record.extra,
    }
    if record.machine_tags:
        fields["machine_knowledge_points"] = record.machine_tags
    if record.complete is not None and record.complete != bool(record.tags):
        fields["tags_complete"] = record.complete
    if record.source:
        fields["import_source"] = record.source
    if record.images:
        fields["import_images"] = {name: base64.b64encode(data).decode() for name, data in record.images.items()}
    return fields


def as_cells(record: Record, *, inline_images: bool) -> dict[str, str]:
    fields = as_object(record)
    cells = {"id": record.id, "stem": record.stem}
    cells.update(zip(_OPTIONS, record.options, strict=False))
    cells.update(answer=record.answer, solution=record.solution, knowledge_points=write_tags(record.tags))
    if record.machine_tags:
        cells["machine_knowledge_points"] = write_tags(record.machine_tags)
    for name, value in record.extra.items():
        cells[_extra_heading(name)] = cell_text(value)
    for name in _LAST:
        if name in fields:
            cells[name] = cell_text(fields[name]) if inline_images or name != "import_images" else ""
    return cells


def as_table(records: Iterable[Record], *, inline_images: bool) -> Iterator[tuple[list[str], dict[str, bytes]]]:
    """The header and then each row, with its images. Rows wait on disk until every column is known."""
    seen = dict.fromkeys(("id", "stem", "answer", "solution", "knowledge_points"), "")
    with Spool[tuple[dict[str, str], dict[str, bytes]]]() as waiting:
        for record in records:
            cells = as_cells(record, inline_images=inline_images)
            seen.update(cells)
            waiting.append((cells, {} if inline_images else record.images))
        extras = [name for name in seen if name not in _FIRST and name not in _LAST]
        header = [name for name in (*_FIRST, *extras, *_LAST) if name in seen]
        yield header, {}
        for cells, images in waiting:
            yield [cells.get(name, "") for name in header], images


_OPTIONS = [f"option_{letter}" for letter in ascii_uppercase]
_FIRST = ("id", "stem", *_OPTIONS, "answer", "solution", "knowledge_points", "machine_knowledge_points")
_LAST = ("tags_complete", "import_source", "import_images")


def _extra_heading(name: str) -> str:
    return name if stays_ordinary(name) and not name.startswith("extra") else EXTRA_PREFIX + name
