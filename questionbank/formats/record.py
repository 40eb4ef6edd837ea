"""A question on its way in from a file or out to one."""

import hashlib
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any

Path = tuple[str, ...]

UNCONVERTED = "\\unconverted{"


def attachment_name(content: bytes, extension: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}.{extension.lower().lstrip('.')}"


def mention(name: str) -> str:
    """An attachment's place in a text."""
    return f"{UNCONVERTED}{name}}}" if name.endswith((".bin", ".xml")) else f"\\includegraphics{{{name}}}"


@dataclass(slots=True)
class Record:
    """Text is in stored form: prose and LaTeX, with no HTML left in it."""

    stem: str = ""
    options: list[str] = field(default_factory=list)
    answer: str = ""
    solution: str = ""
    # Empty when the file gives none: the question is then known by its content.
    id: str = ""
    # Only in a file that says which source each of its questions is from.
    source: str = ""
    # A tuple is a whole path. A string is as a person wrote it, and is looked up in the bank's tree: it may
    # be a path, a name, a code, or several of them. Writers are given only tuples.
    tags: list[Path | str] = field(default_factory=list)
    machine_tags: list[Path | str] = field(default_factory=list)
    # Whether `tags` are all of the question's points. None means that they are, if there are any.
    complete: bool | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    # The pictures and unconverted formulas that the text names: {name: content}.
    images: dict[str, bytes] = field(default_factory=dict)
    # The markup that the text was converted from, if it was.
    original: str = ""
    needs_formula: bool = False

    # Where it is: the line, row or question number, and the sheet or the file within an archive.
    line: int = 0
    sheet: str = ""
    # Any problem rejects the question. A warning is reported, and the question is imported.
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # From a table: the row as it was read, or its text if it could not be parsed.
    row: dict[str, Any] | str | None = None

    def __reduce__(self) -> tuple[type["Record"], tuple[Any, ...]]:
        """An import pickles every record, and pickle's own way with slots is several times slower."""
        return Record, _VALUES(self)

    def attach(self, content: bytes, extension: str) -> str:
        """Keep a picture or an unconverted formula, and return the name by which the text refers to it."""
        name = attachment_name(content, extension)
        self.images[name] = content
        return name

    def texts(self) -> list[str]:
        return [self.stem, *self.options, self.answer, self.solution]

    def size(self) -> int:
        """Roughly, in characters and bytes."""
        return sum(map(len, self.texts())) + len(self.original) + sum(map(len, self.images.values()))


_VALUES = attrgetter(*(one.name for one in fields(Record)))
