"""Turning a table's rows into records, by the role of each column."""

import base64
import binascii
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.formats.cells import EXTRA_PREFIX, cell_text
from questionbank.formats.headings import Role, guess_roles, in_order
from questionbank.formats.json_document import DECODER, too_deep
from questionbank.formats.paths import split_levels, split_tags
from questionbank.formats.record import Path, Record, mention
from questionbank.formats.rows import Row

_OPTION_LETTER = re.compile(r"(?:^|(?<=[\s;；,，|]))[(（]?([A-ZＡ-Ｚa-h])\s?[.．、:：)）]")
_IMAGE_NAME = re.compile(r"[0-9a-f]{32}\.([a-z0-9]{1,8})")
_YES = {"true", "yes", "y", "1", "是"}


class BadCell(Exception):
    """A cell's value is not of a kind that its column can hold."""


class Layout:
    """The roles of one set of headings."""

    def __init__(self, headings: tuple[str, ...], chosen: Mapping[str, str]) -> None:
        self.roles = guess_roles(headings, chosen)
        self.has_stem = Role.STEM in self.roles.values()
        by_role: dict[str, list[str]] = {}
        for heading, role in self.roles.items():
            by_role.setdefault(role.value, []).append(heading)
        self._levels = in_order(by_role.pop(Role.LEVEL, []))
        by_role[Role.OPTION] = in_order(by_role.get(Role.OPTION, []))
        by_role.pop(Role.IGNORE, None)
        self._columns = [(heading, role) for role, names in by_role.items() for heading in names]

    def record(self, row: Row) -> Record:
        record = Record(line=row.line, sheet=row.sheet, images=row.images, warnings=row.warnings)
        record.row = row.cells if row.text is None else row.text
        if row.problem:
            record.problems.append(row.problem)
            return record
        heading = ""
        try:
            for heading, role in self._columns:
                _fill(record, heading, role, row.cells[heading])
            if self._levels:
                heading = self._levels[0]
                self._add_levels(record, row)
        except BadCell as error:
            record.problems.append(_("Column “%(heading)s”: %(cause)s") % {"heading": heading, "cause": error})
        for name in record.images:
            if not any(name in text for text in record.texts()):
                record.stem += mention(name)
        return record

    def _add_levels(self, record: Record, row: Row) -> None:
        names = [as_text(name) for heading in self._levels for name in _as_list(unpacked(row.cells[heading]))]
        while names and not names[-1]:
            names.pop()
        if not names:
            return
        if not all(names):
            raise BadCell(_("a level of the path is empty, but a lower one is filled in."))
        if not record.tags:
            record.tags = [(*names[:-1], leaf) for leaf in split_tags(names[-1])]
        elif all(isinstance(tag, str) and len(split_levels(tag)) == 1 for tag in record.tags):
            record.tags = [(*names, leaf) for tag in record.tags for leaf in split_tags(str(tag))]
        else:  # the tags are whole paths already
            record.extra.update({heading: row.cells[heading] for heading in self._levels})


def _fill(record: Record, heading: str, role: str, value: Any) -> None:
    if role == "option":
        record.options.append(as_text(value))
    elif value is None or value == "":
        return
    elif role in ("stem", "solution", "answer", "id", "source"):
        setattr(record, role, as_text(value, joiner=", " if role == "answer" else "\n"))
    elif role == "options":
        record.options += _options(unpacked(value))
    elif role == "tags":
        record.tags += _tags(unpacked(value))
    elif role == "extra":
        _check_depth(value)
        if heading == "extra" and isinstance(value, dict):
            record.extra.update(value)
        else:
            record.extra[heading.removeprefix(EXTRA_PREFIX)] = value
    elif role == "machine_tags":
        record.machine_tags += _tags(unpacked(value))
    elif role == "complete":
        record.complete = as_text(value).casefold() in _YES
    elif role == "images":
        _attach(record, unpacked(value))


def as_text(value: Any, joiner: str = "\n") -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list) and not any(isinstance(item, list | dict) for item in value):
        return joiner.join(filter(None, map(as_text, value)))
    if isinstance(value, list | dict):
        raise BadCell(_("text was expected, not an object or nested lists."))
    return cell_text(value)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def unpacked(value: Any) -> Any:
    """A spreadsheet's cell may hold JSON."""
    if isinstance(value, str) and value[:1] in ("[", "{"):
        with suppress(json.JSONDecodeError, RecursionError):
            return DECODER.decode(value)
    return value


def _options(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [as_text(value[letter]) for letter in in_order(list(value))]
    if isinstance(value, list):
        return [item.strip() if isinstance(item, str) else _option(item) for item in value]
    text = as_text(value)
    marks: list[re.Match[str]] = []
    for mark in _OPTION_LETTER.finditer(text):
        if ord(mark[1]) % 32 == len(marks) + 1 and (marks or not mark.start()):  # A, B, C in any case or width
            marks.append(mark)
    if len(marks) > 1:
        ends = [mark.start() for mark in marks[1:]] + [len(text)]
        return [text[mark.end() : end].strip().rstrip(";；,，").strip() for mark, end in zip(marks, ends, strict=True)]
    return split_tags(text)


def _option(item: Any) -> str:
    if isinstance(item, list) and len(item) == 1:  # TAL-SCQ5K wraps each in a list
        item = item[0]
    if isinstance(item, dict):
        item = next((item[key] for key in ("content", "text", "value", "option") if key in item), item)
    return as_text(item)


def _tags(value: Any) -> list[Path | str]:
    if not isinstance(value, list):
        return [text] if (text := as_text(value)) else []
    tags: list[Path | str] = []
    for item in value:
        if isinstance(item, dict):
            item = item.get("path", item.get("name", item))
        if isinstance(item, str) and "->" in item:  # one whole path, whatever its names hold
            item = item.split("->")
        if tag := tuple(filter(None, map(as_text, item))) if isinstance(item, list) else as_text(item):
            tags.append(tag)
    return tags


def _attach(record: Record, images: Any) -> None:
    try:
        for name, content in images.items():
            match = _IMAGE_NAME.fullmatch(name)
            if not match or record.attach(base64.b64decode(content, validate=True), match[1]) != name:
                raise binascii.Error
    except (AttributeError, TypeError, ValueError):
        raise BadCell(_("an image is not as it was exported.")) from None


def _check_depth(value: Any) -> None:
    level = [value]
    for _depth in range(limits.NESTING + 1):
        containers = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, list | dict)]
        if not containers:
            return
        level = [item for container in containers for item in container]
    raise BadCell(too_deep())
