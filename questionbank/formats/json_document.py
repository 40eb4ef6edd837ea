"""JSON: a list of questions, alone or inside an object. It is decoded a question at a time, to know each one's line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.files import open_text
from questionbank.formats.headings import Role, role_of
from questionbank.formats.rows import Row, row_too_long

DECODER = json.JSONDecoder(
    parse_constant=lambda name: None,  # NaN is how pandas writes an empty cell
    parse_int=lambda digits: int(digits) if len(digits) < 19 else digits,
    strict=False,
)
_SPACE = re.compile(r"(?:[\s\x1a]|```(?:json)?)*+")  # with the fence that a chat program puts around JSON


def rows(path: Path) -> Iterator[Row]:
    with open_text(path) as file:
        scanner = _Scanner(file)
        try:
            while scanner.peek():
                yield from _questions(scanner, depth=0)
        except (json.JSONDecodeError, RecursionError) as error:
            line = scanner.line
            if isinstance(error, json.JSONDecodeError):
                if len(error.doc) - scanner.at >= limits.ROW_CHARS and error.pos > len(error.doc) - 20:
                    raise row_too_long(line) from None
                line += error.doc.count("\n", scanner.at, error.pos)
            raise UnreadableFile(_("Line %(line)d: %(cause)s") % {"line": line, "cause": not_json(error)}) from None


def row_from(value: Any, line: int) -> Row:
    if not isinstance(value, dict):
        problem = _("A question must be a JSON object, in braces.")
        return Row({}, line, problem=problem, text=json.dumps(value, ensure_ascii=False))
    return Row(value, line)


def not_json(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return _("This is not valid JSON (%(cause)s, column %(column)d).") % {"cause": error.msg, "column": error.colno}
    return too_deep()


def too_deep() -> str:
    return _("Lists and objects are nested more than %(limit)d deep.") % {"limit": limits.NESTING}


class _Scanner:
    """Keeps at least one row's worth of the file ahead of its position."""

    def __init__(self, file: TextIO) -> None:
        self.file, self.text, self.at, self.line, self.ended = file, "", 0, 1, False

    def peek(self) -> str:
        while True:
            if not self.ended and len(self.text) - self.at < limits.ROW_CHARS:
                more = self.file.read(limits.ROW_CHARS)
                self.text, self.at, self.ended = self.text[self.at :] + more, 0, not more
            elif (space := _SPACE.match(self.text, self.at)) and space.end() > self.at:
                self.advance(space.end())
            else:
                return self.text[self.at : self.at + 1]

    def advance(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self.at += found
        return found

    def expect(self, mark: str) -> None:
        if not self.take(mark):
            raise json.JSONDecodeError(f"Expecting '{mark}'", self.text, self.at)

    def value(self) -> Any:
        self.peek()
        value, end = DECODER.raw_decode(self.text, self.at)
        self.advance(end)
        return value

    def members(self, closer: str) -> Iterator[None]:
        """Stop before each member of the list or object that has just been opened."""
        while not self.take(closer):
            yield
            if not self.take(","):
                self.expect(closer)
                return


def _questions(scanner: _Scanner, depth: int) -> Iterator[Row]:
    if depth > limits.NESTING:
        raise RecursionError
    if scanner.take("["):
        for _member in scanner.members("]"):
            line = scanner.line
            value = scanner.value()
            if not depth or isinstance(value, dict):  # a wrapper's own lists, of authors say, are not questions
                yield row_from(value, line)
    elif scanner.peek() == "{" and _wraps_questions(scanner):
        scanner.expect("{")
        for _member in scanner.members("}"):
            scanner.value()
            scanner.expect(":")
            yield from _questions(scanner, depth + 1)
    else:
        line = scanner.line
        value = scanner.value()
        if not depth or (isinstance(value, dict) and _is_question(value)):
            yield row_from(value, line)


def _wraps_questions(scanner: _Scanner) -> bool:
    try:
        value, _end = DECODER.raw_decode(scanner.text, scanner.at)
    except json.JSONDecodeError:
        return True  # too large for one question, or broken: going through it finds out which
    return not _is_question(value) and _holds_questions(value)


def _is_question(value: dict[str, Any]) -> bool:
    return any(isinstance(cell, str) and role_of(key) == Role.STEM for key, cell in value.items())


def _holds_questions(value: dict[str, Any]) -> bool:
    return any(
        (isinstance(cell, list) and any(isinstance(item, dict) for item in cell))
        or (isinstance(cell, dict) and (_is_question(cell) or _holds_questions(cell)))
        for key, cell in value.items()
        if role_of(key) in (Role.EXTRA, Role.STEM) and key != "children"
    )
