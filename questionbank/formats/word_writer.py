"""Writing a Word paper with real equations: the questions, then the answer key on a new page. `word` reads it back."""

import io
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from html import escape
from itertools import count
from string import ascii_uppercase
from typing import BinaryIO, NamedTuple

from django.utils.translation import gettext as _
from lxml import etree
from PIL import Image

from mlcore.markup.segments import Segment
from questionbank.batches import batched
from questionbank.formats import equations
from questionbank.formats.paths import join_levels
from questionbank.formats.portable import UNWRITABLE, to_portable
from questionbank.formats.record import Record
from questionbank.formats.word_package import PICTURE_TYPES, open_document, picture_id

BATCH = 1000
EMU_PER_PIXEL = 9525
MOST_PIXELS = 560  # the width of the page's text

# The marks follow the question's language, not the exporter's, so a paper reads as one piece.
_CHINESE = re.compile("[一-鿿]")
_MARKS = {
    True: ("【答案】", "【解析】", "【知识点】", "【机器标注】"),
    False: ("Answer: ", "Solution: ", "Knowledge points: ", "Machine tags: "),
}
_KEY_HEADINGS = {True: "参考答案", False: "Answer key"}
_UNSEEN = re.compile(r"\\[A-Za-z]+(?![A-Za-z])|[${}]")
_LOOKS = {
    "strong": "<w:b/>",
    "em": "<w:i/>",
    "s": "<w:strike/>",
    "u": '<w:u w:val="single"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
}
_BORDERS = "".join(
    f'<w:{side} w:val="single" w:sz="4"/>' for side in ("top", "left", "bottom", "right", "insideH", "insideV")
)
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?|[A-Za-z]")
# What KaTeX reads and pandoc does not.
_FOR_PANDOC = (
    (re.compile(r"\\(rm|bf|it)(?![A-Za-z]) ?(?:\{([^{}]*)\}|([A-Za-z]+))"), r"{\\math\1{\2\3}}"),
    (re.compile(r"\\(?:rm|bf|it|[lL]arge|[hH]uge|small)(?![A-Za-z])"), " "),
    (re.compile(r"\\(?:space|enspace)(?![A-Za-z])"), "~"),
    (re.compile(r"\\degree(?![A-Za-z])"), r"^{\\circ}"),
    (re.compile(r"\\And(?![A-Za-z])"), r"\\&"),
    (re.compile(r"\\centerdot(?![A-Za-z])"), r"\\cdot"),
)


class _Part(NamedTuple):
    label: str
    text: str
    style: str  # of the paragraph that it starts, or "" if it follows a tab
    in_key: bool = False


def write(records: Iterable[Record], out: BinaryIO) -> None:
    paper, heading = _Paper(), ""
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        with open_document(archive, paper.pictures) as body, tempfile.TemporaryFile("w+", encoding="utf-8") as key:
            for batch in batched(enumerate(records, 1), BATCH):
                heading = heading or _KEY_HEADINGS[_in_chinese(batch[0][1])]
                for in_key, xml in paper.paragraphs(batch):
                    (key if in_key else body).write(xml)
            if key.tell():
                body.write(_paragraph("Heading1", _run(heading, frozenset())))
                key.seek(0)
                shutil.copyfileobj(key, body)
        for name, content in paper.pictures.items():
            archive.writestr(f"word/media/{name}", content, zipfile.ZIP_STORED)


class _Paper:
    def __init__(self) -> None:
        self.pictures: dict[str, bytes] = {}
        self.drawings = count(1)
        self.equations: dict[str, str | None] = {}

    def paragraphs(self, batch: list[tuple[int, Record]]) -> Iterator[tuple[bool, str]]:
        """Each with whether it belongs in the key."""
        parsed = [
            (record, part, etree.fromstring(f"<div>{to_portable(part.text, _formula, _picture)}</div>"))
            for number, record in batch
            for part in _parts(number, record)
        ]
        formulas = {formula.text for *_rest, root in parsed for formula in root.iter("math") if formula.text}
        simple = {latex for latex in formulas if _NUMBER.fullmatch(latex)}
        rest = sorted(formulas - simple)
        self.equations = dict(zip(rest, equations.to_word([_for_pandoc(latex) for latex in rest]), strict=True))
        self.equations |= {latex: f"<m:oMath><m:r><m:t>{latex}</m:t></m:r></m:oMath>" for latex in simple}
        lines: list[tuple[_Part, list[str]]] = []
        for record, part, root in parsed:
            root.text = part.label + (root.text or "")
            if part.style:
                lines.append((part, []))
            lines[-1][1].append(self._content(root, record, frozenset()))
        return ((part.in_key, _paragraph(part.style, "<w:r><w:tab/></w:r>".join(runs))) for part, runs in lines)

    def _content(self, element: etree._Element, record: Record, looks: frozenset[str]) -> str:
        parts = [_run(element.text, looks)]
        for child in element:
            parts += [self._element(child, record, looks), _run(child.tail, looks)]
        return "".join(parts)

    def _element(self, element: etree._Element, record: Record, looks: frozenset[str]) -> str:
        match element.tag:
            case "br":
                return "<w:r><w:br/></w:r>"
            case "math":  # one that cannot be converted stays as LaTeX, which imports again
                return self.equations.get(element.text) or _run(element.text and f"${element.text}$", looks)
            case "img":
                return self._drawing(element.get("src"), record) or _run(element.get("alt"), looks)
            case "table":
                return f"</w:p>{self._table(element, record)}<w:p>"
        return self._content(element, record, looks | {element.tag})

    def _table(self, table: etree._Element, record: Record) -> str:
        rows = []
        spanning: dict[int, tuple[int, int]] = {}  # for a column: the last row that a cell above covers, and its width
        width = 1
        for number, row in enumerate(table):
            cells, column, waiting = "", 0, list(row)[::-1]
            while waiting or spanning.get(column, (-1, 0))[0] >= number:
                last, columns = spanning.get(column, (-1, 0))
                merge, content = "<w:vMerge/>", "<w:p/>"
                if last < number:
                    cell = waiting.pop()
                    columns, height = (max(1, int(cell.get(name, 1))) for name in ("colspan", "rowspan"))
                    spanning[column] = number + height - 1, columns
                    merge = '<w:vMerge w:val="restart"/>' * (height > 1)
                    content = _paragraph("Normal", self._content(cell, record, frozenset()))
                cells += f'<w:tc><w:tcPr><w:gridSpan w:val="{columns}"/>{merge}</w:tcPr>{content}</w:tc>'
                column += columns
            rows.append(f"<w:tr>{cells}</w:tr>")
            width = max(width, column)
        grid = f'<w:gridCol w:w="{min(1400, 9200 // width)}"/>' * width
        properties = f'<w:tblPr><w:tblW w:w="0" w:type="auto"/><w:tblBorders>{_BORDERS}</w:tblBorders></w:tblPr>'
        return f"<w:tbl>{properties}<w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>" if rows else ""

    def _drawing(self, name: str, record: Record) -> str:
        try:
            with Image.open(io.BytesIO(content := record.images[name])) as image:
                size = image.size
                if name.rpartition(".")[2] not in PICTURE_TYPES:
                    image.save(converted := io.BytesIO(), "PNG")
                    name, content = f"{name}.png", converted.getvalue()
        except (KeyError, OSError, ValueError, Image.DecompressionBombError):
            return ""
        self.pictures[name] = content
        width, height = (round(side * EMU_PER_PIXEL * min(1, MOST_PIXELS / max(size))) for side in size)
        identity, extent = f'id="{next(self.drawings)}" name="{name}"', f'cx="{width}" cy="{height}"'
        return (
            f"<w:r><w:drawing><wp:inline><wp:extent {extent}/><wp:docPr {identity}/><a:graphic>"
            '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>'
            f"<pic:nvPicPr><pic:cNvPr {identity}/><pic:cNvPicPr/></pic:nvPicPr>"
            f'<pic:blipFill><a:blip r:embed="{picture_id(name)}"/><a:stretch><a:fillRect/></a:stretch></pic:blipFill>'
            f'<pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {extent}/></a:xfrm><a:prstGeom prst="rect"/></pic:spPr>'
            "</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
        )


def _in_chinese(record: Record) -> bool:
    return bool(_CHINESE.search(record.stem))


def _parts(number: int, record: Record) -> Iterator[_Part]:
    yield _Part(f"{number}. ", record.stem, "Question")
    widest = max(map(_width, record.options), default=0)
    across = 4 if widest <= 14 else 2 if widest <= 34 else 1
    for place, (letter, option) in enumerate(zip(ascii_uppercase, record.options, strict=False)):
        yield _Part(f"{letter}. ", option, "" if place % across else f"Options{across}")
    answer, solution, people, machine = _MARKS[_in_chinese(record)]
    marked = [(answer, record.answer), (solution, record.solution)]
    for mark, paths in ((people, record.tags), (machine, record.machine_tags)):
        marked += [(mark + UNWRITABLE.sub("\ufffd", join_levels(path)), " ") for path in paths]
    for place, (label, text) in enumerate(part for part in marked if part[1]):
        yield _Part(label, text, "Normal", True) if place else _Part(f"{number}. {label}", text, "Question", True)


def _width(text: str) -> int:
    """Roughly, in Latin letters."""
    return (
        100 if "\n" in text or "\\includegraphics" in text else len(_UNSEEN.sub("", text).encode("gb18030", "replace"))
    )


def _paragraph(style: str, runs: str) -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def _formula(latex: str, _display: bool) -> str:
    return f"<math>{escape(latex.strip())}</math>"


def _picture(segment: Segment) -> str:
    label = _("[formula]") if segment.kind == "unconverted" else _("[figure]")
    return f'<img src="{escape(segment.value)}" alt="{escape(label)}"/>'


def _for_pandoc(latex: str) -> str:
    for pattern, replacement in _FOR_PANDOC:
        latex = pattern.sub(replacement, latex)
    return latex


def _run(text: str | None, looks: frozenset[str]) -> str:
    if not text:
        return ""
    look = "".join(xml for tag, xml in _LOOKS.items() if tag in looks and not (tag == "sub" and "sup" in looks))
    return f'<w:r>{look and f"<w:rPr>{look}</w:rPr>"}<w:t xml:space="preserve">{escape(text, False)}</w:t></w:r>'
