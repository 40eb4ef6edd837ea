"""The text in a workbook's XML, streamed, so that memory depends on the longest row and not on the file.

The spreadsheet libraries that stream leave out number formats, raised and lowered text, or formulas without a value.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import IO
from xml.parsers import expat

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.rows import GridRow, row_too_long, too_many_columns
from questionbank.formats.sheets import displayed, scripted

_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")  # how Excel writes a character that XML cannot hold


@cache
def column_number(letters: str) -> int:
    """Counted from 0."""
    if len(letters) > 3:
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


class CellReader:
    """Reads the shared strings into `strings`, or a sheet into rows."""

    def __init__(self, strings: list[str], formats: list[str], date1904: bool) -> None:
        self.strings, self._formats, self._date1904 = strings, formats, date1904
        self._rows: list[GridRow] = []
        self._row = GridRow([], 0)
        self._cell: dict[str, str] = {}
        self._text: list[str] = []
        self._value = self._formula = self._position = ""
        self._column = self._depth = self._size = 0
        self._phonetic = False

    def read(self, part: IO[bytes]) -> Iterator[GridRow]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        parser.StartDoctypeDeclHandler = _refuse_doctype
        while chunk := part.read(65536):
            parser.Parse(chunk)
            self._size += len(chunk)
            if self._size > 4 * limits.ROW_CHARS:
                raise row_too_long(self._row.line)
            yield from self._rows
            self._rows.clear()
        parser.Parse(b"", True)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._text.clear()
        if ":" in name:
            name = name.partition(":")[2]
        if name == "c" or name == "si":
            self._cell, self._value, self._formula = attributes, "", ""
        elif name == "row":
            self._row, self._column = GridRow([], int(attributes.get("r", self._row.line + 1))), -1
        elif name == "vertAlign":
            self._position = attributes.get("val", "")
        elif name == "rPh":
            self._phonetic = True
        if self._depth > limits.NESTING:
            raise ValueError("nested too deep")

    def _end(self, name: str) -> None:
        self._depth -= 1
        if ":" in name:
            name = name.partition(":")[2]
        if name == "t" or name == "v":
            if not self._phonetic:
                text = "".join(self._text)
                self._value += scripted(text, self._position) if self._position else text
            self._position = ""
        elif name == "c":
            self._end_cell()
        elif name == "f":
            self._formula = "".join(self._text)
        elif name == "rPh":
            self._phonetic = False
        elif name == "si":
            self.strings.append(_unescaped(self._value))
            if len(self.strings) > 10 * limits.ROWS:
                raise UnreadableFile(_("The workbook has too many cells. Split it into several."))
        elif name == "row":
            self._rows.append(self._row)
        if self._depth <= 1 or name == "row" or name == "mergeCell":
            self._size = 0

    def _end_cell(self) -> None:
        reference, kind, value = self._cell.get("r"), self._cell.get("t", "n"), self._value
        self._column = column_number(reference.rstrip("0123456789")) if reference else self._column + 1
        if not value or (kind == "e" and self._formula):
            text = f"={self._formula}" if self._formula else ""
        elif kind == "s":
            text = self.strings[int(value)]
        elif kind == "n":
            style = int(self._cell.get("s", 0))
            text = displayed(float(value), self._formats[style] if self._formats else "General", self._date1904)
        elif kind == "b":
            text = "TRUE" if value == "1" else "FALSE"
        else:
            text = _unescaped(value)
        if kind == "e":
            self._row.warnings.append(
                _("Cell %(cell)s shows the error %(error)s.") % {"cell": reference or "", "error": value}
            )
        if text:
            put(self._row, self._column, text)


def put(row: GridRow, column: int, text: str) -> None:
    if not 0 <= column < limits.COLUMNS:
        raise too_many_columns()
    if (missing := column - len(row.cells)) >= 0:
        row.cells += [""] * missing
        row.cells.append(text)
    else:
        row.cells[column] += text


def _unescaped(text: str) -> str:
    return (_ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text).strip()


def _refuse_doctype(*declaration: object) -> None:
    raise ValueError("a document type")
