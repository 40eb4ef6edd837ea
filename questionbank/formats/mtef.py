"""The records of MTEF 5, in which MathType 4 and later store an equation, as Wiris's MathType SDK documents them."""

import io
from dataclasses import dataclass, field

import olefile

from questionbank import limits

END, LINE, CHAR, TEMPLATE, PILE, MATRIX, EMBELLISHMENT, RULER = range(8)
MOST_BYTES = 100_000


class NotUnderstood(Exception):
    """The equation is damaged, or holds something that would be guessed at."""


@dataclass(slots=True)
class Part:
    kind: int
    code: int = 0  # of a character, template or embellishment; for a matrix, its number of columns
    style: int = 0  # a character's typeface, or a template's variation
    inside: list["Part"] = field(default_factory=list)


def from_object(content: bytes) -> bytes:
    """The MTEF inside the object that Word embeds."""
    try:
        with olefile.OleFileIO(io.BytesIO(content)) as storage:
            if storage.get_size("Equation Native") > MOST_BYTES:
                raise NotUnderstood
            stream = storage.openstream("Equation Native").read()
    except Exception:  # a damaged object makes olefile fail in every way there is
        raise NotUnderstood from None
    header, size = int.from_bytes(stream[:2], "little"), int.from_bytes(stream[8:12], "little")
    return stream[header : header + size]


def parse(data: bytes) -> list[Part]:
    reader = _Reader(data)
    if reader.take(5)[0] != 5:
        raise NotUnderstood
    reader.skip_name()
    reader.byte()
    parts = reader.parts(0)
    if any(data[reader.at :]):  # a record was misread, and what follows it would be lost
        raise NotUnderstood
    return parts


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> bytes:
        self.at += count
        if self.at > len(self.data):
            raise NotUnderstood
        return self.data[self.at - count : self.at]

    def byte(self) -> int:
        return self.take(1)[0]

    def word(self) -> int:
        return int.from_bytes(self.take(2), "little")

    def number(self) -> int:
        return self.word() if (first := self.byte()) == 255 else first

    def skip_name(self) -> None:
        while self.byte():
            pass

    def parts(self, depth: int) -> list[Part]:
        if depth > limits.NESTING:
            raise NotUnderstood
        found = []
        while (kind := self.byte()) != END:
            if kind <= EMBELLISHMENT:
                found.append(self._part(kind, depth + 1))
            else:
                self._skip_setting(kind)
        return found

    def _part(self, kind: int, depth: int) -> Part:
        part, options = Part(kind), self.byte()
        if options & 0x08 and self.take(2) == b"\x80\x80":  # nudged, and by a long way
            self.take(4)
        filled = True
        if kind == CHAR:
            if options & 0x20:  # known only by its place in some font
                raise NotUnderstood
            part.style, part.code, filled = self.number() - 128, self.word(), bool(options & 0x01)
            self.take(bool(options & 0x04) + 2 * bool(options & 0x10))
        elif kind == EMBELLISHMENT:
            part.code, filled = self.byte(), False
        elif kind == TEMPLATE:
            part.code, part.style = self.take(2)
            if part.style & 0x80:
                part.style = part.style & 0x7F | self.byte() << 8
            self.byte()
        elif kind == MATRIX:
            rows, part.code = self.take(5)[3:]
            self.take(rows // 4 + part.code // 4 + 2)  # two bits for each rule between or around them
        else:
            self.take(2 if kind == PILE or options & 0x04 else 0)  # a pile's alignment, or a line's spacing
            if options & 0x02:
                self.at += self.data[self.at : self.at + 1] == bytes([RULER])
                self._skip_setting(RULER)
            filled = kind == PILE or not options & 0x01
        if filled:
            part.inside = self.parts(depth)
        return part

    def _skip_setting(self, kind: int) -> None:
        """Sizes, fonts, colours and spacing, which do not change what an equation says."""
        match kind:
            case 7:
                self.take(3 * self.byte())
            case 8:
                self.number()
                self.byte()
            case 9:
                self.take({100: 3, 101: 2}.get(self.byte(), 1))
            case 15:
                self.number()
            case 16:
                options = self.byte()
                self.take(8 if options & 0x01 else 6)
                if options & 0x04:
                    self.skip_name()
            case 17:
                self.number()
                self.skip_name()
            case 18:
                self._skip_preferences()
            case 19:
                self.skip_name()
            case _ if kind >= 100:
                self.take(self.number())
            case _ if kind > 19:
                raise NotUnderstood

    def _skip_preferences(self) -> None:
        self.byte()
        for _array in ("sizes", "spacing"):
            left = self.byte()
            while left > 0:  # each value is a run of half-bytes that ends in 0xF
                left -= divmod(self.byte(), 16).count(0xF)
        for _style in range(self.byte()):
            if self.number():
                self.byte()
