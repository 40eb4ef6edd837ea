"""Excel workbooks: every visible sheet, each cell as it is displayed, with the pictures that lie on it."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO
from xml.parsers import expat

from django.utils.translation import gettext as _
from lxml import etree
from xlrd.formatting import std_format_strings

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.cells import as_table
from questionbank.formats.files import damaged, open_archive
from questionbank.formats.record import Record, attachment_name, mention
from questionbank.formats.rows import GridRow, Row, hidden_sheet, under_header
from questionbank.formats.sheets import LOCAL_FORMATS, fill_merged
from questionbank.formats.xlsx_cells import CellReader, column_number, put

_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_OBJECT = re.compile(
    rb'oleObject [^<>]*?:id="([^"]+)"[^<>]*><[^<>]*objectPr.{0,600}?col>(\d+)<.{0,100}?row>(\d+)<', re.S
)
_CELL_PICTURE = re.compile(r'=(?:_xlfn\.)?DISPIMG\("(\w+)",\s*\d\)')  # how WPS puts a picture inside a cell
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp")


def rows(path: Path) -> Iterator[Row]:
    with open_archive(path) as archive:
        try:
            yield from _Workbook(archive).rows()
        except (
            LookupError,
            ValueError,
            EOFError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
            expat.ExpatError,
            etree.LxmlError,
        ):
            raise damaged() from None


def write(records: Iterable[Record], out: BinaryIO) -> None:
    write_rows(as_table(records, inline_images=False), out)


def write_rows(table: Iterable[tuple[list[str], dict[str, bytes]]], out: BinaryIO) -> None:
    """The first row is the header. Every cell is text, so none is ever run as a formula or read as a date."""
    import xlsxwriter

    with xlsxwriter.Workbook(out, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Knowpoint")
        heading, text = book.add_format({"bold": True}), book.add_format({"num_format": "@", "valign": "top"})
        sheet.freeze_panes(1, 0)
        for line, (cells, images) in enumerate(table):
            for column, cell in enumerate(cells):
                if not line:
                    wide = cell in ("stem", "solution", "knowledge_points", "description")
                    sheet.set_column(column, column, 60 if wide else 16, text)
                if cell.startswith("<r>") and cell.endswith("</r>"):  # which the library would take for its own XML
                    sheet.write_rich_string(line, column, cell[:1], cell[1:2], cell[2:])
                elif cell:
                    sheet.write_string(line, column, cell, None if line else heading)
            for name, content in images.items():
                if name.endswith(_PICTURES) and content.startswith((b"\x89PNG", b"\xff\xd8", b"GIF8", b"BM")):
                    sheet.insert_image(line, len(cells) - 1, name, {"image_data": io.BytesIO(content)})


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self.names = set(archive.namelist())
        self.part = self.links_of_kind("", "officeDocument")[0]
        self.root = self.xml(self.part)
        self.date1904 = any(one.get("date1904") in ("1", "true") for one in self.root.iterfind("{*}workbookPr"))
        self.formats: list[str] = []
        for styles in map(self.xml, self.links_of_kind(self.part, "styles")):
            codes = std_format_strings | LOCAL_FORMATS
            codes |= {int(one.get("numFmtId", 0)): one.get("formatCode") for one in styles.iterfind("{*}numFmts/*")}
            self.formats = [
                codes.get(int(one.get("numFmtId", 0))) or "General" for one in styles.iterfind("{*}cellXfs/*")
            ]
        self.strings: list[str] = []
        for part in self.links_of_kind(self.part, "sharedStrings"):
            list(self.read_cells(part))
        self.cell_pictures: dict[str, str] = {}
        for part in self.links_of_kind(self.part, "cellImage"):
            links = self.links(part)
            for picture in self.xml(part).iterfind(".//{*}pic"):
                for title, blip in zip(picture.iterfind(".//{*}cNvPr"), picture.iterfind(".//{*}blip"), strict=False):
                    self.cell_pictures[title.get("name")] = links[_attribute(blip, "embed")][1]

    def rows(self) -> Iterator[Row]:
        links, sheets = self.links(self.part), self.root.findall("{*}sheets/{*}sheet")
        for sheet in sheets:
            kind, part = links[_attribute(sheet, "id")]
            if kind == "worksheet":
                merges, attachments = self.survey(part)
                grid = fill_merged(self.attach(self.read_cells(part), attachments), merges)
                found = under_header(grid, sheet=sheet.get("name") if len(sheets) > 1 else "")
                yield from found if sheet.get("state", "visible") == "visible" else hidden_sheet(found)

    def read_cells(self, part: str) -> Iterator[GridRow]:
        with self.archive.open(part) as stream:
            yield from CellReader(self.strings, self.formats, self.date1904).read(stream)

    def survey(self, part: str) -> tuple[set[tuple[int, int, int]], dict[int, dict[tuple[int, str | bytes], None]]]:
        """A sheet's merged cells, and what lies on each line: the name of a part, or an equation's XML."""
        merges, links = set(), self.links(part)
        attachments: dict[int, dict[tuple[int, str | bytes], None]] = defaultdict(dict)
        with self.archive.open(part) as stream:
            text = b""
            while chunk := stream.read(limits.MEGABYTE):
                text = text[-1000:] + chunk
                merges |= {
                    (int(top), int(end), column_number(left.decode())) for left, top, end in _MERGE.findall(text)
                }
                for link, column, row in _OBJECT.findall(text):
                    attachments[int(row) + 1][int(column), links[link.decode()][1]] = None
                if len(merges) > 2 * limits.ROWS:
                    raise damaged()
        for drawing in self.links_of_kind(part, "drawing"):
            pictures = self.links(drawing)
            for corner in self.xml(drawing).iterfind(".//{*}from"):
                line, column = int(corner.findtext("{*}row")) + 1, int(corner.findtext("{*}col"))
                anchor = corner.getparent()
                equations = [etree.tostring(one) for one in anchor.iterfind(".//{*}oMath")]
                blips = [_attribute(blip, "embed") for blip in anchor.iterfind(".//{*}pic//{*}blip")]
                for thing in equations + [pictures[blip][1] for blip in blips if blip in pictures]:
                    attachments[line][column, thing] = None
        return merges, attachments

    def attach(
        self, grid: Iterable[GridRow], attachments: dict[int, dict[tuple[int, str | bytes], None]]
    ) -> Iterator[GridRow]:
        """What lies on an empty row goes with the row above."""
        waiting = sorted(attachments, reverse=True)
        last = None
        for row in grid:
            if self.cell_pictures:
                for column, cell in enumerate(row.cells):
                    if (match := _CELL_PICTURE.fullmatch(cell)) and match[1] in self.cell_pictures:
                        row.cells[column] = ""
                        self.place(row, column, self.cell_pictures[match[1]])
            if not row.cells:
                continue
            if last:
                while waiting and waiting[-1] < row.line:
                    for column, thing in attachments[waiting.pop()]:
                        self.place(last, column, thing)
                yield last
            last = row
        if last:
            for line in reversed(waiting):
                for column, thing in attachments[line]:
                    self.place(last, column, thing)
            yield last

    def place(self, row: GridRow, column: int, thing: str | bytes) -> None:
        if isinstance(thing, bytes):
            content, extension = thing, "xml"
        else:
            with self.archive.open(thing) as stream:
                content, extension = (
                    stream.read(limits.IMAGE_BYTES + 1),
                    re.sub(r"[^a-z0-9]", "", thing.lower().rpartition(".")[2])[:8] or "bin",
                )
        name = attachment_name(content, extension)
        # In an export, the text already says where the picture goes.
        if named := re.search(name[:32] + r"\.[a-z0-9]{1,8}", "\n".join(row.cells)):
            name = named[0]
        elif column < len(row.cells):
            put(row, column, mention(name))
        if extension in ("xml", "bin"):
            row.warnings.append(_("An equation lies over this row. It is kept, but has to be typed in."))
        row.images[name] = content

    def xml(self, part: str) -> Any:
        if self.archive.getinfo(part).file_size > 20 * limits.MEGABYTE:
            raise UnreadableFile(_("The workbook has too many styles or pictures. Split it into several."))
        return etree.fromstring(self.archive.read(part), etree.XMLParser(resolve_entities=False))

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and name of each part that this one refers to, by the id that it uses."""
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self.names:
            return {}
        return {
            link.get("Id"): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in self.xml(listing)
            if link.get("TargetMode") != "External"
        }

    def links_of_kind(self, part: str, kind: str) -> list[str]:
        return [target for found, target in self.links(part).values() if found == kind]


def _attribute(element: Any, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")
