"""Opening the text files and archives that people send."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import chardet
from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]


@contextmanager
def open_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """The file as text, in whichever usual encoding it was saved, with every line ending as a newline."""
    with path.open("rb") as file:
        sample = file.read(4 * limits.MEGABYTE)
    encoding = chardet.detect(sample, include_encodings=ENCODINGS, max_bytes=len(sample) or 1)["encoding"]
    not_text = _("The file is not text in UTF-8, UTF-16, GBK or Windows-1252. Save it again as UTF-8.")
    if encoding is None:
        raise UnreadableFile(not_text)
    try:
        with path.open(encoding=encoding) as text:
            yield text
    except UnicodeError:
        raise UnreadableFile(not_text) from None


def read_text(path: Path) -> str:
    with open_text(path) as text:
        return text.read()


def open_archive(path: Path) -> zipfile.ZipFile:
    """A zip file that is within the limits. `zipfile` never gives more of a member than its stated size."""
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        raise damaged() from None
    members = archive.infolist()
    if len(members) > limits.ARCHIVE_MEMBERS or sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
        archive.close()
        raise UnreadableFile(
            _("The file unpacks to more than %(size)d MB or %(count)d parts. Split it into several.")
            % {"size": limits.UNPACKED_BYTES // limits.MEGABYTE, "count": limits.ARCHIVE_MEMBERS}
        )
    return archive


def damaged() -> UnreadableFile:
    return UnreadableFile(
        _("The file is damaged, protected by a password, or not what its extension says. Save it again.")
    )


def cannot_open(path: Path, error: OSError) -> UnreadableFile:
    return UnreadableFile(_("“%(name)s” cannot be opened: %(cause)s.") % {"name": path, "cause": error.strerror})
