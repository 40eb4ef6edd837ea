"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, TextIO

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.formats.cells import as_table
from questionbank.formats.files import open_text
from questionbank.formats.record import Record
from questionbank.formats.rows import HEADER_WITHIN, GridRow, Row, header_score, row_too_long, under_header

csv.field_size_limit(limits.ROW_CHARS)

# A spreadsheet would run such a cell as a formula. An apostrophe in front keeps it text, and is taken off on reading.
_FORMULA = re.compile(r"(?!-\d+(?:\.\d+)?\Z)'*[=+\-@\t\r＝＋－＠]")
_FENCE = re.compile("```(?:csv|tsv)?")  # which a chat program puts around a table
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n')


def rows(path: Path) -> Iterator[Row]:
    with open_text(path) as file:
        head = file.read(100_000)
        file.seek(0)
        if stated := _SEPARATOR_LINE.match(head):
            grid = islice(_grid(file, stated[1]), 1, None)
            yield from under_header(grid, fixed_width=True)
        else:
            yield from under_header(_grid(file, _separator(head)), fixed_width=True)


def write(records: Iterable[Record], out: BinaryIO) -> None:
    write_rows((cells for cells, _images in as_table(records, inline_images=True)), out)


def write_rows(table: Iterable[list[str] | str], out: BinaryIO) -> None:
    """A row that is a string is written as it is."""
    text = io.TextIOWrapper(out, encoding="utf-8-sig", newline="")  # Excel needs the mark to know UTF-8
    writer = csv.writer(text)
    for row in table:
        if isinstance(row, str):
            text.write(row + "\r\n")
        else:
            writer.writerow(["'" + cell if _FORMULA.match(cell) else cell for cell in row])
    text.detach()


def _separator(head: str) -> str:
    """The one that gives the best header or, where no heading is known, the most rows of one width."""

    def merit(separator: str) -> tuple[int, int]:
        top = [row.cells for row in islice(_grid(io.StringIO(head), separator), HEADER_WITHIN)]
        score = max(map(header_score, top), default=0)
        widths = [len(cells) for cells in top if len(cells) > 1]
        alone = any(len(cells) == 1 and header_score(cells) == score for cells in top)
        if score > 1 and alone:  # a list of stems: any separator that splits them is wrong
            return score, -len(widths)
        return score if score > 1 else 0, max(map(widths.count, widths), default=0)

    return max(",\t;|", key=merit)


def _grid(file: TextIO, separator: str) -> Iterator[GridRow]:
    pending: list[str] = []  # the lines of the row being read
    first = 1

    def lines() -> Iterator[str]:
        size = 0
        while line := file.readline(limits.ROW_CHARS + 1):
            size = len(line) + (size if pending else 0)
            if size > limits.ROW_CHARS:
                raise row_too_long(first)
            pending.append(line)
            yield line

    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        first = reader.line_num + 1
        pending.clear()
        try:
            cells = [_cell(cell) for cell in next(reader)]
            if len(cells) != 1 or not _FENCE.fullmatch(cells[0]):
                yield GridRow(cells, first)
        except StopIteration:
            return
        except csv.Error:
            problem = _("A quotation mark is unclosed or out of place, so lines %(first)d to %(last)d cannot be read.")
            text = "".join(pending).rstrip("\n")
            yield GridRow([], first, problem % {"first": first, "last": reader.line_num}, text)


def _cell(text: str) -> str:
    text = text.strip()
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text
