"""Stored text as safe HTML that remembers where each part came from, for `static/markup/` to render and shade."""

import re
from collections.abc import Callable
from html import escape

from mlcore.markup.repair import join, repair
from mlcore.markup.segments import Segment, split

MARK = "\ue000"  # static/markup/formulas.js replaces it with a colour that names the symbol after it
MAX_NESTING = 20

_STRUCTURE = frozenset(("open", "close", "table", "row", "cell", "endtable", "span"))
_FIXED = {"blank": '<span class="blank"></span>', "break": "<br>"}
_SHOWN = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_UNPRINTABLE = re.compile(f"[\0\ud800-\udfff{MARK}]")
_REMOTE = re.compile(r"(?:[A-Za-z][A-Za-z0-9+.-]*:)?//")
# Exporters of Chinese banks flatten paragraphs into two spaces. A newline and a space keep the offsets.
_LOST_LINE = re.compile(r"(?<=[。．，；：？！])  (?! )")


def to_html(text: str, field: str = "", image_url: Callable[[str], str | None] | None = None) -> str:
    """One `<div class="markup">`. Give `field` (`stem`, `options.0`, ...) if evidence will be painted on it.

    `image_url` gives the address of a stored attachment from its name, or None. Remote images are never loaded.
    """
    text = _UNPRINTABLE.sub("\ufffd", text)
    name = f' data-field="{escape(field)}"' if field else ""

    def leaf(segment: Segment) -> str:
        kind, start, end, value = segment
        if kind == "text":
            prose = _LOST_LINE.sub("\n ", text[start:end])
            if prose == "  " and text.endswith("$$", 0, start) and text.startswith("$$", end):
                prose = "\n "
            return f'<span data-at="{start}">{_escape(prose)}</span>'
        if kind == "symbol":
            return f'<span data-at="{start}" data-to="{end}">{escape(value)}</span>'
        if kind == "formula":
            return _formula(text[start:end], segment, heat=bool(field))
        return _FIXED.get(kind) or _attachment(segment, image_url)

    return f'<div class="markup"{name}>{nest(text, split(text), leaf)}</div>'


def nest(text: str, segments: list[Segment], leaf: Callable[[Segment], str]) -> str:
    """Styles and tables as elements, around what `leaf` writes for every other segment."""
    page = _Page()
    for segment in segments:
        if segment.kind in _STRUCTURE:
            page.structure(segment.kind, segment.value)
        else:
            page.add(leaf(segment), blank=text[segment.start : segment.end].isspace())
    return page.finish()


def _escape(text: str) -> str:
    # An HTML parser drops a raw carriage return, which would shift every offset after it.
    return escape(text).replace("\r", "&#13;")


def _formula(latex: str, segment: Segment, heat: bool) -> str:
    pieces = repair(latex)
    symbols = ""
    if heat:
        places = " ".join(f"{piece.start} {piece.end}" for piece in pieces if piece.drawn)
        symbols = f' data-at="{segment.start}" data-to="{segment.end}" data-symbols="{places}"'
    tex = escape(join(pieces, MARK if heat else ""))
    return f'<span class="formula" data-size="{segment.value}" data-tex="{tex}"{symbols}>{_escape(latex)}</span>'


def _attachment(segment: Segment, image_url: Callable[[str], str | None] | None) -> str:
    name = segment.value
    address = image_url(name) if image_url and name and not _REMOTE.match(name) else None
    if address and segment.kind == "image" and name.endswith(_SHOWN):
        return f'<img src="{escape(address)}" alt="" loading="lazy">'
    link = f' href="{escape(address)}"' if address else ""
    look = "unconverted" if segment.kind == "unconverted" else "missing-figure"
    return f'<a class="{look}" title="{escape(name)}"{link}></a>'


class _Page:
    """Output whose elements always nest properly, whatever order the source opens and closes them in."""

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.open: list[str] = []
        self.cell = 0  # where in `parts` the current cell starts

    def add(self, html: str, blank: bool = False) -> None:
        if self.open[-1:] == ["table"]:  # a row starts with its first content, so a final \\ adds none
            if blank:
                return
            self._start("tr")
            self._start("td")
        self.parts.append(html)

    def structure(self, kind: str, value: str) -> None:
        if kind in ("open", "table", "span"):
            if len(self.open) < MAX_NESTING:
                self.add("")
                if kind == "span" and self.parts[self.cell : self.cell + 1] == ["<td>"]:
                    self.parts[self.cell] = '<td {}="{}">'.format(*value.split("="))
                self._start({"open": value, "table": "table", "span": "span"}[kind])
        elif kind == "close":
            if self.open[-1:] == [value]:
                self._end_within(len(self.open) - 1)
        elif "table" in self.open:
            table = len(self.open) - 1 - self.open[::-1].index("table")
            if kind == "cell":
                self.add("")
                self._end_within(table + 2)
                self._start("td")
            else:
                self._end_within(table + (kind == "row"))

    def finish(self) -> str:
        self._end_within(0)
        return "".join(self.parts)

    def _start(self, tag: str) -> None:
        if tag == "td":
            self.cell = len(self.parts)
        self.open.append(tag)
        self.parts.append(f"<{tag}>")

    def _end_within(self, depth: int) -> None:
        while len(self.open) > depth:
            self.parts.append(f"</{self.open.pop()}>")
