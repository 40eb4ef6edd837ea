"""JSON Lines: one question, as an object, on each line."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import orjson

from questionbank import limits
from questionbank.formats import json_document
from questionbank.formats.cells import as_object
from questionbank.formats.files import open_text
from questionbank.formats.json_document import DECODER, not_json, row_from
from questionbank.formats.record import Record
from questionbank.formats.rows import Row, row_too_long

_WHOLE_DOCUMENT = re.compile(r"\s*(?:\[\s*\{|\{ *\n\s*\")")


def rows(path: Path) -> Iterator[Row]:
    with open_text(path) as file:
        if _WHOLE_DOCUMENT.match(file.read(1000)):
            yield from json_document.rows(path)
            return
        file.seek(0)
        for line, whole in enumerate(iter(lambda: file.readline(limits.ROW_CHARS + 1), ""), 1):
            if len(whole) > limits.ROW_CHARS:
                raise row_too_long(line)
            # Files joined end to end have a byte-order mark at each join.
            if (text := whole.strip().lstrip("\ufeff").rstrip(",\x1a")) and not text.startswith("```"):
                try:
                    yield row_from(DECODER.decode(text), line)
                except (json.JSONDecodeError, RecursionError) as error:
                    yield Row({}, line, problem=not_json(error), text=text)


def write(records: Iterable[Record], out: BinaryIO) -> None:
    for record in records:
        out.write(orjson.dumps(as_object(record), option=orjson.OPT_APPEND_NEWLINE))
