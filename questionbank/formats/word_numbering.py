"""The numbers that Word puts before list paragraphs, which are not in the paragraphs' text."""

import re
from dataclasses import dataclass
from zipfile import ZipFile

from lxml import etree

from questionbank.formats.word_package import NAMESPACES
from questionbank.formats.xml_parts import local_name, member_chunks, parts

W = f"{{{NAMESPACES['w']}}}"
_ROMAN = ((50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"))
_CHINESE = " 一二三四五六七八九"


@dataclass(frozen=True)
class _Level:
    start: int
    form: str
    text: str


@dataclass(frozen=True)
class _Style:
    name: str
    base: str
    list_id: str
    level: str


def value(element: etree._Element | None, *path: str) -> str:
    """The `w:val` of the element at `path`, or an empty string."""
    found = None if element is None else element.find("/".join(W + name for name in path))
    return "" if found is None else found.get(W + "val", "")


class Numbering:
    def __init__(self, archive: ZipFile) -> None:
        self.styles: dict[str, _Style] = {}
        self.designs: dict[str, dict[str, _Level]] = {}
        self.lists: dict[str, tuple[str, dict[str, _Level]]] = {}
        self.restarts: dict[tuple[str, str], int] = {}
        self.counts: dict[str, dict[str, int]] = {}  # lists of one design count together unless one restarts
        for member, names in (("word/styles.xml", ["style"]), ("word/numbering.xml", ["abstractNum", "num"])):
            if member in archive.NameToInfo:
                for element in parts(member_chunks(archive, member), names):
                    self._define(element)

    def style_name(self, properties: etree._Element | None) -> str:
        style = self.styles.get(value(properties, "pStyle"))
        return style.name.lower() if style else ""

    def label(self, properties: etree._Element | None) -> str:
        """The label of the next paragraph, given its `w:pPr`."""
        list_id, level = value(properties, "numPr", "numId"), value(properties, "numPr", "ilvl")
        name = value(properties, "pStyle")
        for _ in range(10):
            if list_id or not (style := self.styles.get(name)):
                break
            list_id, level, name = style.list_id, level or style.level, style.base
        level = level or "0"
        design, overrides = self.lists.get(list_id, ("", {}))
        levels = self.designs.get(design, {}) | overrides
        if level not in levels:
            return ""
        counts = self.counts.setdefault(design, {})
        counts[level] = self.restarts.pop((list_id, level), counts.get(level, levels[level].start - 1) + 1)
        for deeper in [other for other in counts if other > level]:
            del counts[deeper]
        if levels[level].form == "bullet":
            return "• "

        def shown(reference: re.Match[str]) -> str:
            other = str(int(reference[1]) - 1)
            return _written(counts.get(other, levels[other].start), levels[other].form) if other in levels else ""

        label = re.sub(r"%([1-9])", shown, levels[level].text)
        return label + ("\t" if label.isdigit() else " ")

    def _define(self, element: etree._Element) -> None:
        levels = {
            level.get(W + "ilvl", "0"): _Level(
                _integer(value(level, "start")), value(level, "numFmt"), value(level, "lvlText")[:40]
            )
            for level in element.iter(W + "lvl")
        }
        match local_name(element):
            case "style":
                numbered = (value(element, "pPr", "numPr", name) for name in ("numId", "ilvl"))
                style = _Style(value(element, "name"), value(element, "basedOn"), *numbered)
                self.styles[element.get(W + "styleId")] = style
            case "abstractNum":
                self.designs[element.get(W + "abstractNumId")] = levels
            case "num":
                list_id = element.get(W + "numId")
                self.lists[list_id] = value(element, "abstractNumId"), levels
                for override in element.iterfind(W + "lvlOverride"):
                    if start := value(override, "startOverride"):
                        self.restarts[list_id, override.get(W + "ilvl")] = _integer(start)


def _integer(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 7 else 1


def _written(number: int, form: str) -> str:
    if form == "none":
        return ""
    if form.endswith("Letter") and 0 < number <= 26:
        return chr(ord("a" if form.startswith("lower") else "A") + number - 1)
    if form.endswith("Roman") and 0 < number < 90:
        numeral = ""
        for worth, letters in _ROMAN:
            times, number = divmod(number, worth)
            numeral += letters * times
        return numeral.lower() if form.startswith("lower") else numeral
    if form.startswith("decimalEnclosedCircle") and 0 < number <= 20:
        return chr(ord("①") + number - 1)
    if form.startswith(("chinese", "japanese", "taiwanese")) and 0 < number < 100:
        tens, units = divmod(number, 10)
        return ((_CHINESE[tens] if tens > 1 else "") + ("十" if tens else "") + _CHINESE[units]).strip()
    return str(number)
