"""Formulas, pictures and warnings that a reader has met, standing in its text as placeholders until the end.

That lets pandoc convert many formulas in one run, keeps a formula's insides away from the patterns that find
numbers and options, and gives each picture or warning to whichever question its place turns out to be in.
"""

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.utils.translation import gettext as _

from mlcore.markup.segments import split
from questionbank import limits
from questionbank.batches import batched
from questionbank.formats import equations, mathtype, mtef
from questionbank.formats.record import Record

PLACEHOLDER = re.compile("\ufdd0([0-9]+)\ufdd1")  # Unicode keeps these two for a program's own use
BATCH = 500

_DATA_URI = re.compile(r"data:image/([a-z]+)[^,]{0,100};base64,(.*)", re.DOTALL | re.IGNORECASE)


class _Item(NamedTuple):
    kind: str  # text, mathml, word, mathtype, picture, unconverted, warning or problem
    text: str = ""  # for a picture or an unconverted formula, its extension
    content: bytes = b""


class Held:
    def __init__(self) -> None:
        self._items: list[_Item] = []
        self._numbers: dict[_Item, int] = {}
        self._latex: dict[_Item, str | None] = {}
        self._converted = 0

    def text(self, stored: str) -> str:
        """Text that is already in stored form."""
        return self._hold(_Item("text", stored))

    def latex(self, formula: str, display: bool = False) -> str:
        return self.text(_delimit(formula, display))

    def mathml(self, xml: str) -> str:
        return self._hold(_Item("mathml", xml))

    def word_equation(self, xml: str) -> str:
        return self._hold(_Item("word", xml))

    def mathtype(self, embedded: bytes) -> str | None:
        """The equation in an object that Word embeds, or None if it cannot be converted."""
        try:
            data = mtef.from_object(embedded)
            return self._hold(_Item("mathtype", _delimit(mathtype.to_latex(data)), data))
        except mtef.NotUnderstood:
            return None

    def unconverted(self, content: bytes, extension: str) -> str:
        return self._hold(_Item("unconverted", extension, content))

    def warning(self, message: str) -> str:
        return self._hold(_Item("warning", message))

    def problem(self, message: str) -> str:
        return self._hold(_Item("problem", message))

    def picture(self, content: bytes | None, name: str) -> str:
        """A picture under the name or address that the file gives it. Without content, its place is marked."""
        if embedded := _DATA_URI.match(name):
            content, name = decode_base64(embedded[2]), f"image.{embedded[1]}"
        if not content:
            message = _("The picture “%(name)s” is not inside the file, so only its place is shown.")
            name = re.sub(r"[{}$\\\s]", "", name[:500])
            return self.text(rf"\includegraphics{{{name}}}") + self.warning(message % {"name": name})
        if len(content) > limits.IMAGE_BYTES:
            message = _("A picture is larger than %(limit)d MB. Make it smaller.")
            return self.problem(message % {"limit": limits.IMAGE_BYTES // limits.MEGABYTE})
        extension = re.search(r"\.([A-Za-z0-9]{1,5})$", name)
        return self._hold(_Item("picture", extension[1] if extension else "bin", content))

    def drawing(self) -> str:
        message = _("A drawing could not be imported, so only its place is shown. Insert it as a picture instead.")
        return self.text(r"\includegraphics{}") + self.warning(message)

    def is_picture(self, text: str) -> bool:
        """Whether `text` holds pictures and nothing else."""
        kinds = {self._items[int(number)].kind for number in PLACEHOLDER.findall(text)}
        return kinds == {"picture"} and not PLACEHOLDER.sub("", text).strip()

    def original(self, text: str) -> str:
        """`text` with each equation as the file had it."""
        return PLACEHOLDER.sub(lambda match: self._source(self._items[int(match[1])]), text)

    def release(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records, filled in a batch at a time. Their reader must hold nothing across two of them."""
        for batch in batched(records, BATCH):
            self.fill(batch)
            self._items, self._numbers, self._latex, self._converted = [], {}, {}, 0
            yield from batch

    def fill(self, records: list[Record]) -> None:
        """Put in place everything that the records' placeholders stand for."""
        for kind, convert in (("mathml", equations.from_mathml), ("word", equations.from_word)):
            new = [item for item in self._items[self._converted :] if item.kind == kind]
            self._latex.update(zip(new, convert([item.text for item in new]), strict=True))
        self._converted = len(self._items)
        for record in records:
            record.stem = self._filled(record.stem, record)
            record.options = [self._filled(option, record) for option in record.options]
            record.answer = self._filled(record.answer, record)
            record.solution = self._filled(record.solution, record)
            record.tags, record.machine_tags = (
                [self._filled(tag, record) if isinstance(tag, str) else tag for tag in tags]
                for tags in (record.tags, record.machine_tags)
            )
            record.extra = {
                name: self._filled(value, record) if isinstance(value, str) else value
                for name, value in record.extra.items()
            }

    def _source(self, item: _Item) -> str:
        if item.kind == "mathtype":
            return f"<mtef>{base64.b64encode(item.content).decode()}</mtef>"
        return item.text if item.kind in ("text", "mathml", "word") else f"[{item.kind}]" if item.content else ""

    def _hold(self, item: _Item) -> str:
        number = self._numbers.setdefault(item, len(self._items))
        if number == len(self._items):
            self._items.append(item)
        return f"\ufdd0{number}\ufdd1"

    def _filled(self, text: str, record: Record) -> str:
        if "\ufdd0" not in text:
            return text
        text = escape_prose(text, "$")  # or a price could pair with the delimiter of a formula put in below
        return self._replaced(text, record).strip()

    def _replaced(self, text: str, record: Record) -> str:
        return PLACEHOLDER.sub(lambda match: self._stored(int(match[1]), record), text)

    def _stored(self, number: int, record: Record) -> str:
        kind, text, content = item = self._items[number]
        if kind in ("mathml", "word"):
            if (latex := self._latex[item]) is not None:
                return _delimit(latex)
            kind, text, content = "unconverted", "xml", text.encode()
        if kind == "unconverted":
            record.needs_formula = True
            return rf"\unconverted{{{record.attach(content, text)}}}"
        if kind == "picture":
            return rf"\includegraphics{{{record.attach(content, text)}}}"
        if kind in ("text", "mathtype"):
            return self._replaced(text, record)
        if text not in (notes := record.warnings if kind == "warning" else record.problems):
            notes.append(text)
        return ""


def without_placeholders(text: str) -> str:
    """Text from a file, which must not be able to forge one."""
    return text.replace("\ufdd0", "\ufffd")


def escape_prose(text: str, characters: str) -> str:
    """`text` with a backslash before each of `characters` that is outside its formulas and markup."""
    if not any(character in text for character in characters):
        return text
    escapes = {ord(character): f"\\{character}" for character in characters}
    parts, done = [], 0
    for kind, start, end, _value in split(text):
        if kind == "text":
            parts += [text[done:start], text[start:end].translate(escapes)]
            done = end
    return "".join(parts) + text[done:]


def decode_base64(text: str) -> bytes | None:
    try:
        return base64.b64decode(text)
    except (binascii.Error, ValueError):
        return None


def _delimit(formula: str, display: bool = False) -> str:
    formula = formula.strip()
    if formula.endswith("\\"):  # a final space or line break, whose backslash would escape the delimiter
        formula = formula.rstrip("\\ ")
    if not formula:
        return ""
    if display:
        return rf"\[{formula}\]"
    # With a digit after it, as it may have, `$1+$` would read as a price.
    dollars = f"${formula}$"
    return dollars if split(dollars + "0")[0] == ("formula", 1, len(formula) + 1, "inline") else rf"\({formula}\)"
