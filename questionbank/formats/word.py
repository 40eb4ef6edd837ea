"""Reading a Word paper. This module turns the document into lines; `paper` finds the questions in them."""

import copy
import posixpath
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

from django.utils.translation import gettext as _
from lxml import etree

from questionbank import limits
from questionbank.batches import batched
from questionbank.errors import UnreadableFile
from questionbank.formats import paper, paper_question, stored
from questionbank.formats.files import open_archive
from questionbank.formats.held import BATCH, Held, without_placeholders
from questionbank.formats.paper import Line
from questionbank.formats.record import Record
from questionbank.formats.word_numbering import Numbering, W, value
from questionbank.formats.word_package import NAMESPACES
from questionbank.formats.xml_parts import local_name, member_chunks, parts, read_member

TEXT_BYTES = 300 * limits.MEGABYTE  # of the document's XML
PICTURES_BYTES = 200 * limits.MEGABYTE

M, R = (f"{{{NAMESPACES[prefix]}}}" for prefix in "mr")
_SKIPPED = frozenset(("pPr", "rPr", "del", "moveFrom", "Fallback", "sdtPr", "sdtEndPr", "rt", "oMathParaPr"))
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": "textsuperscript", "subscript": "textsubscript"}
_NUMBERED = re.compile(r"\d{1,4}[.．、](?!\d)\s*\S.{5}")
# The Symbol font draws these in place of the characters with the same codes.
_SYMBOL_FONT = str.maketrans(
    'abcdefghiklmnopqrstuwxyzDFGLPQSWj"$@^-\\\xa2\xa3\xa5\xae\xb0\xb1\xb3\xb4\xb8\xb9\xba\xbb\xbc'
    "\xc6\xc7\xc8\xc9\xca\xcb\xcc\xcd\xce\xcf\xd0\xd6\xd7\xd8\xd9\xda\xdb\xde",
    "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩϕ∀∃≅⊥−∴′≤∞→°±≥×÷≠≡≈…∅∩∪⊃⊇⊄⊂⊆∈∉∠√⋅¬∧∨⇔⇒",
)
_SAME_IN_SYMBOL = frozenset(" !#%&()+,./0123456789:;<=>?[]_{|}")


def read(path: Path) -> Iterator[Record]:
    held = Held()
    with open_archive(path) as archive:
        lines = _Document(archive, held).lines()
    if not lines:
        raise UnreadableFile(_("The document has no text. Save it from Word as an ordinary .docx file."))
    for records in batched(paper.questions(lines, held), BATCH):
        held.fill(records)
        yield from records


class _Document:
    def __init__(self, archive: ZipFile, held: Held) -> None:
        self.archive = archive
        self.held = held
        self.main = next(
            (name for name in archive.namelist() if re.fullmatch(r"word/document[0-9]*\.xml", name)),
            "word/document.xml",
        )
        if self.main not in archive.NameToInfo:
            raise UnreadableFile(_("This is not a Word document. Save it from Word as a .docx file."))
        if archive.getinfo(self.main).file_size > TEXT_BYTES:
            raise self._too_large()
        self.numbering = Numbering(archive)
        self.targets: dict[str, str] = {}
        if (links := f"word/_rels/{posixpath.basename(self.main)}.rels") in archive.NameToInfo:
            for link in parts(member_chunks(archive, links), ["Relationship"]):
                self.targets[link.get("Id")] = link.get("Target", "")
        self.members: dict[str, bytes | None] = {}
        self.unpacked = 0
        self.fields: list[str] = []  # the instructions of the fields that are open

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        blocks = parts(member_chunks(self.archive, self.main), ["p", "tbl", "sdt", "customXml", "altChunk"], "body")
        for count, block in enumerate(blocks):
            lines += self._block(block)
            if max(count, len(lines)) > limits.ROWS:
                raise self._too_large()
        return lines

    def _too_large(self) -> UnreadableFile:
        return UnreadableFile(_("The document is too large to import. Split it into several."))

    def _block(self, block: etree._Element) -> list[Line]:
        name = local_name(block)
        if name == "tbl":
            return self._table(block)
        if name == "altChunk":
            raise UnreadableFile(_("The document holds a web page that only Word can open. Save it again from Word."))
        if name != "p":
            return [line for child in block if local_name(child) not in _SKIPPED for line in self._block(child)]
        properties = block.find(W + "pPr")
        text = self._inline(block)
        if not text.strip() and properties is not None and properties.find(f"{W}rPr/{W}del") is not None:
            return []
        style = self.numbering.style_name(properties)
        kind = "heading" if style.startswith(("heading", "title")) else "question" if style == "question" else ""
        texts = [line.strip() for line in (self.numbering.label(properties) + text).split("\n")]
        return [Line(line, "" if number else kind) for number, line in enumerate(filter(None, texts))]

    def _table(self, table: etree._Element) -> list[Line]:
        """A table of data stays one. A table that only lays out options or questions gives its cells' lines."""
        lines: list[Line] = []
        rows: list[list[stored.Cell]] = []
        above: dict[int, tuple[int, int]] = {}  # for each column, the place in `rows` of its last cell
        for row in _own(table, "tr"):
            rows.append([])
            column = 0
            for cell in _own(row, "tc"):
                lines += (inside := self._block(cell))
                columns = stored.span(value(cell, "tcPr", "gridSpan"))
                merged = cell.find(f"{W}tcPr/{W}vMerge")
                if merged is not None and merged.get(W + "val") != "restart" and column in above and not inside:
                    top, place = above[column]
                    rows[top][place] = rows[top][place]._replace(rows=rows[top][place].rows + 1)
                else:
                    above[column] = len(rows) - 1, len(rows[-1])
                    rows[-1].append(stored.Cell("\n".join(line.text for line in inside), columns))
                column += columns
        if any(_NUMBERED.match(line.text) or paper_question.starts_options(line.text) for line in lines):
            return lines
        return [Line(text)] if (text := stored.table(rows).strip()) else []

    def _inline(self, element: etree._Element) -> str:
        groups = groupby(self._pieces(element), key=lambda piece: piece[0])
        texts = ((style, "".join(text for _style, text in pieces)) for style, pieces in groups)
        return "".join(
            "\n".join(stored.styled(style, line) for line in text.split("\n")) if style else text
            for style, text in texts
        )

    def _pieces(self, element: etree._Element, style: str = "", symbolic: bool = False) -> Iterator[tuple[str, str]]:
        """Runs of text, each with the command that styles it."""
        for child in element:
            name = local_name(child)
            if name == "t":
                yield style, self._characters(child.text or "", symbolic)
            elif name == "r":
                properties = child.find(W + "rPr")
                yield from self._pieces(child, *_look(properties))
            elif name in _CHARACTERS:
                yield style, _CHARACTERS[name]
            elif name in _SKIPPED:
                continue
            elif (special := self._special(child, name)) is not None:
                yield style if name == "sym" else "", special
            else:
                yield from self._pieces(child, style, symbolic)

    def _special(self, element: etree._Element, name: str) -> str | None:
        match name:
            case "oMath":
                return self._equation(element)
            case "object":
                return self._object(element)
            case "drawing" | "pict":
                return self._object(element) if element.find(".//{*}OLEObject") is not None else self._drawing(element)
            case "sym":
                code = element.get(W + "char", "")
                if element.get(W + "font") == "Symbol" and re.fullmatch("[0-9A-Fa-f]{2,4}", code):
                    return self._characters(chr(int(code[-2:], 16)), True)
                return self.held.unconverted(f"{element.get(W + 'font')} {code}".encode(), "txt")
            case "fldChar" | "instrText" | "fldSimple":
                return self._field(element, name)
            case "footnoteReference" | "endnoteReference":
                return self.held.warning(_("A footnote in this question was not imported."))
        return None

    def _characters(self, text: str, symbolic: bool) -> str:
        if not symbolic:
            return without_placeholders(text)
        found = []
        for character in text:
            character = chr(ord(character) - 0xF000) if "\uf020" <= character <= "\uf0ff" else character
            known = ord(character) in _SYMBOL_FONT or character in _SAME_IN_SYMBOL or character > "\xff"
            unknown = f"Symbol {ord(character):X}".encode()
            found.append(
                without_placeholders(character.translate(_SYMBOL_FONT))
                if known
                else self.held.unconverted(unknown, "txt")
            )
        return "".join(found)

    def _field(self, element: etree._Element, name: str) -> str | None:
        """An EQ field draws a formula and has no text of its own. Other fields' results are ordinary runs."""
        kind, instruction = element.get(W + "fldCharType"), element.get(W + "instr", "")
        if kind == "begin":
            self.fields.append("")
        elif name == "instrText" and self.fields:
            self.fields[-1] += element.text or ""
        elif kind == "end" and self.fields:
            instruction = self.fields.pop()
        if instruction.strip()[:3].upper() in ("EQ ", "EQ\\"):
            return self.held.unconverted(instruction.strip().encode(), "txt")
        return None if name == "fldSimple" else ""

    def _equation(self, equation: etree._Element) -> str:
        equation = copy.deepcopy(equation)  # which declares only the namespaces that it uses
        etree.strip_elements(equation, W + "rPr", W + "del", M + "ctrlPr")
        etree.strip_tags(equation, W + "ins")
        if not any(equation.itertext()):
            return ""
        return self.held.word_equation(etree.tostring(equation, encoding="unicode", with_tail=False))

    def _object(self, element: etree._Element) -> str:
        """MathType and Equation Editor 3 store a formula as an embedded object, with a picture of it."""
        embedded = element.find(".//{*}OLEObject")
        if embedded is None or not re.search("Equation|MathType|DSMT", embedded.get("ProgID", "")):
            return self._drawing(element)
        content, _name = self._member(embedded.get(R + "id", ""))
        if content and (converted := self.held.mathtype(content)) is not None:
            return converted
        pictures = [self._member(picture.get(R + "id", "")) for picture in element.iter("{*}imagedata")]
        shown = [self.held.picture(*p) for p in pictures if p[1].lower().endswith((".png", ".jpg", ".jpeg", ".gif"))]
        return self.held.unconverted(content or etree.tostring(element), "bin") + "".join(shown)

    def _drawing(self, element: etree._Element) -> str:
        boxes = [line.text for box in _own(element, "txbxContent") for line in self._block(box)]
        etree.strip_elements(element, W + "txbxContent")
        found = []
        for picture in element.iter("{*}blip", "{*}imagedata"):
            content, name = self._member(
                picture.get(R + "embed") or picture.get(R + "id") or picture.get(R + "link", "")
            )
            found.append(self.held.picture(content, name))
            if content and name.lower().endswith((".wmf", ".emf", ".tif", ".tiff")):
                found.append(
                    self.held.warning(_("Browsers cannot show a WMF, EMF or TIFF picture. It is kept as a file."))
                )
        if not found and (not boxes or element.find(".//{*}wgp") is not None):
            found.append(self.held.drawing())
        return "".join(found) + "".join(f"\n{line}\n" for line in boxes)

    def _member(self, link: str) -> tuple[bytes | None, str]:
        """The content and name of a picture or object. One that is only linked has no content."""
        target = self.targets.get(link, "")
        if target not in self.members:
            name = posixpath.normpath(posixpath.join("word", target)).lstrip("/")
            self.members[target] = content = read_member(self.archive, name)
            self.unpacked += len(content or b"")
            if self.unpacked > PICTURES_BYTES:
                raise self._too_large()
        return self.members[target], target


def _own(element: etree._Element, name: str) -> Iterator[etree._Element]:
    """The outermost descendants called `name`: a table's own rows, say, which content controls may wrap."""
    for child in element:
        if local_name(child) == name:
            yield child
        else:
            yield from _own(child, name)


def _look(properties: etree._Element | None) -> tuple[str, bool]:
    """A run's style, and whether its font is Symbol. Bold and italic are dropped: papers set every variable so."""
    style, symbolic = "", False
    for setting in () if properties is None else properties:
        name, chosen = local_name(setting), setting.get(W + "val")
        if name == "vertAlign":
            style = _SCRIPTS.get(chosen, style)
        elif name in ("u", "em") and chosen != "none":
            style = style or "uline"
        elif name == "strike" and chosen not in ("0", "false"):
            style = style or "sout"
        elif name == "rFonts":
            symbolic = setting.get(W + "ascii") == "Symbol"
    return style, symbolic
