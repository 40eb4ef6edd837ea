"""Which module reads and writes which files.

A table's module offers `rows(path) -> Iterator[Row]`, and its columns become records in `columns`.
A document's module offers `read(path) -> Iterator[Record]`.
A module that is listed as writing offers `write(records: Iterable[Record], out: BinaryIO) -> None`.
A reader raises `UnreadableFile` when the whole file is at fault, and notes one question's faults on its record.
"""

from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import Refused, UnreadableFile


@dataclass(frozen=True)
class Format:
    name: str
    module_name: str
    reads: tuple[str, ...] = ()
    writes: str = ""
    table: bool = False
    numbered: bool = False  # its ids are only places on the page, which any other paper has too
    most_bytes: int = limits.DOCUMENT_BYTES
    # For formats that share an extension: the file's first few kilobytes hold one of these.
    marks: tuple[bytes, ...] = ()

    @property
    def module(self) -> ModuleType:
        """Imported on first use, so that the web process never loads the libraries behind it."""
        return import_module(f"questionbank.formats.{self.module_name}")


FORMATS = [
    Format("Excel 97", "xls", (".xls", ".xlsx"), table=True, marks=(b"\xd0\xcf\x11\xe0",)),
    Format("Excel", "xlsx", (".xlsx", ".xlsm", ".xls"), ".xlsx", table=True),
    Format("CSV", "delimited", (".csv", ".tsv"), ".csv", table=True, most_bytes=limits.FILE_BYTES),
    Format("JSONL", "jsonl", (".jsonl", ".ndjson"), ".jsonl", table=True, most_bytes=limits.FILE_BYTES),
    Format("JSON", "json_document", (".json",), table=True, most_bytes=limits.FILE_BYTES),
    Format("Word", "word", (".docx",), numbered=True),
    Format("Word", "word_writer", writes=".docx"),
    Format("QTI 2.1", "qti", (".xml", ".zip"), marks=(b"assessmentItem", b"questestinterop", b"qti-assessment-item")),
    Format("Moodle XML", "moodle", (".xml",)),
    Format("Moodle XML", "moodle_writer", writes=".xml"),
    Format("GIFT", "gift", (".gift", ".txt")),
    Format("LaTeX", "latex", (".tex",), numbered=True),
]


def readable_extensions() -> list[str]:
    return list(dict.fromkeys(extension for known in FORMATS for extension in known.reads))


def writable_formats() -> list[Format]:
    return [known for known in FORMATS if known.writes]


def candidates(name: str, size: int) -> list[Format]:
    """The formats that a file of this name and size could be in."""
    found = [known for known in FORMATS if Path(name).suffix.lower() in known.reads]
    if not found:
        raise UnreadableFile(
            _("“%(name)s” is not a kind of file that can be imported. Save it as one of: %(extensions)s.")
            % {"name": name, "extensions": ", ".join(readable_extensions())}
        )
    if size > (most := max(known.most_bytes for known in found)):
        raise UnreadableFile(
            _("The file is larger than %(limit)d MB. Split it into several.") % {"limit": most // limits.MEGABYTE}
        )
    return found


def reader_for(path: Path) -> Format:
    """The first candidate whose mark the file has, or else the last."""
    found = candidates(path.name, path.stat().st_size)
    with path.open("rb") as file:
        head = file.read(8192).replace(b"\0", b"")  # which lets UTF-16 match too
    return next((known for known in found if any(mark in head for mark in known.marks)), found[-1])


def writer_for(name: str) -> Format:
    writers = {known.writes: known for known in writable_formats()}
    return writers[ending_of(name, writers)]


def ending_of(name: str, extensions: Collection[str]) -> str:
    for extension in extensions:
        if name.lower().endswith(extension):
            return extension
    raise Refused(
        _("The name of an export must end in one of: %(extensions)s.") % {"extensions": ", ".join(extensions)}
    )
