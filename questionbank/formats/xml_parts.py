"""XML read one part at a time, so that memory follows the largest question and not the file."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from django.utils.translation import gettext as _
from lxml import etree

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.files import open_text

CHUNK = 65_536
PART_BYTES = 60 * limits.MEGABYTE
PART_MARKUP = 1_000_000  # tags and attributes

_DECLARATION = re.compile(r"\A[\s\ufeff]*(?=<)(?:<\?xml[^>]*>)?")
_LEGACY = re.compile(rb"<\?xml[^>]*encoding=.(?!utf)", re.IGNORECASE)
_TOO_DEEP = etree.XPath(f"boolean({'/'.join('*' * limits.NESTING)})")


def file_chunks(path: Path) -> Iterator[bytes]:
    """The file for the parser. Editors change the encoding and leave "UTF-8" declared, so that one is not trusted."""
    with path.open("rb") as file:
        if _LEGACY.match(head := file.read(CHUNK)):
            yield from chain([head], iter(lambda: file.read(CHUNK), b""))
            return
    with open_text(path) as text:
        yield _DECLARATION.sub(lambda head: "\n" * head[0].count("\n"), text.read(CHUNK)).encode()
        while chunk := text.read(CHUNK):
            yield chunk.encode()


def member_chunks(archive: ZipFile, name: str) -> Iterator[bytes]:
    try:
        with archive.open(name) as member:
            while chunk := member.read(CHUNK):
                yield chunk
    except (BadZipFile, ZlibError, EOFError, RuntimeError, NotImplementedError):
        raise UnreadableFile(
            _("“%(name)s” inside the file is damaged or protected by a password.") % {"name": name}
        ) from None


def read_member(archive: ZipFile, name: str) -> bytes | None:
    """A picture or an object in the archive. One that is too large is cut just past the limit."""
    if name not in archive.NameToInfo:
        return None
    content = bytearray()
    for chunk in member_chunks(archive, name):
        content += chunk
        if len(content) > limits.IMAGE_BYTES:
            break
    return bytes(content)


def parts(chunks: Iterable[bytes], names: Iterable[str], parent: str = "") -> Iterator[etree._Element]:
    """Each element with one of `names` in any namespace, and if `parent` is given, directly under one of that name.

    It is emptied when the next is asked for.
    """
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names],
        resolve_entities=False,
        huge_tree=True,  # a picture in base64 is longer than libxml2 allows by default; the limits here stand in
        remove_comments=True,
        remove_pis=True,
    )
    size = markup = 0
    try:
        for chunk in chunks:
            size += len(chunk)
            markup += chunk.count(b"<") + chunk.count(b"=")
            if size > PART_BYTES or markup > PART_MARKUP:
                raise UnreadableFile(_("One question, paragraph or table in the file is too large to import."))
            parser.feed(chunk)
            for _event, element in parser.read_events():
                holder = element.getparent()
                if not parent or (holder is not None and local_name(holder) == parent):
                    _check(element)
                    yield element
                    element.clear()
                    while holder is not None and element.getprevious() is not None:
                        del holder[0]
                    size = markup = 0
        parser.close()
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(_("The XML is not well formed: %(cause)s.") % {"cause": error.msg}) from None


def local_name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _check(element: etree._Element) -> None:
    if _TOO_DEEP(element):
        raise UnreadableFile(_("The XML is nested more than %(limit)d deep.") % {"limit": limits.NESTING})
    if next(element.iter(etree.Entity), None) is not None:
        raise UnreadableFile(
            _("Line %(line)d uses an XML entity, which cannot be imported. Export the file again.")
            % {"line": element.sourceline}
        )
