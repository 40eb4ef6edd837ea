"""Equations are put together here record by record, as MTEF 5 lays them out."""

import io
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlwt.CompoundDoc import XlsDoc

from questionbank.formats.held import Held
from questionbank.formats.mathtype import to_latex
from questionbank.formats.mtef import NotUnderstood
from questionbank.formats.record import Record

# A header, an encoding, a font, preferences with two sizes, one spacing and two styles, a colour, and a size.
START = b"\5\1\0\7\0DSMT7\0\0" + b"\x13Win\0\x11\5Times\0" + b"\x12\0\2\x21\x2f\x45\x8f\1\x41\x50\xf0\2\1\0\0"
START += b"\x10\0\0\0\0\0\0\0\x0f\1\x0a"
EMPTY = b"\1\1"


def char(character, typeface=3, *marks):
    accents = b"".join(bytes([6, 0, mark]) for mark in marks) + b"\0" if marks else b""
    return struct.pack("<BBBH", 2, bool(marks), 128 + typeface, ord(character)) + accents


def text(characters, typeface=3):
    return b"".join(char(character, typeface) for character in characters)


def line(*parts):
    return b"\1\0" + b"".join(text(part) if isinstance(part, str) else part for part in parts) + b"\0"


def template(selector, variation, *slots):
    return bytes([3, 0, selector, variation, 0]) + b"".join(line(s) if isinstance(s, str) else s for s in slots) + b"\0"


def power(exponent):
    return template(28, 0, b"\x0b", EMPTY, exponent)


def equation(*parts):
    return START + line(*parts) + b"\0"


def embedded(mtef):
    """xlwt writes a compound file of one stream, which is given MathType's name for it."""
    XlsDoc().save(out := io.BytesIO(), struct.pack("<HIHI16x", 28, 0x20000, 0, len(mtef)) + mtef)
    at = (file := out.getvalue()).index("Workbook".encode("utf-16-le"))
    return file[:at] + struct.pack("<64sH", "Equation Native".encode("utf-16-le"), 32) + file[at + 66 :]


PILE = b"\4\0\1\1" + line("x>0") + line("y≤1") + b"\0"
MATRIX = b"\5\0\1\1\1\2\2\0\0" + b"".join(map(line, "abcd")) + b"\0"


@pytest.mark.parametrize(
    ("parts", "latex"),
    [
        (
            [template(11, 0, line("−b±", template(10, 0, line("b", power("2")), EMPTY)), "2a")],
            r"\frac{-b±\sqrt{b^{2}}}{2a}",
        ),
        ([template(10, 1, "8", "3")], r"\sqrt[3]{8}"),
        ([text("log", 2), template(27, 0, "2", EMPTY), text("sin", 2), "x"], r"\log _{2}\sin x"),
        (["x", power("2"), power("3")], "x^{2}{}^{3}"),
        ([template(2, 1, PILE, char("{", 22))], r"\left\{ \begin{array}{l} x>0 \\ y≤1 \end{array} \right."),
        (
            [template(4, 3, line(MATRIX), char("\uec07", 22))],
            r"\left| \begin{array}{cc} a & b \\ c & d \end{array} \right|",
        ),
        ([template(9, 0x12, "0,1")], r"\left[ 0,1 \right)"),
        ([template(16, 0x70, "k", "k=1", "n", char("∑", 6))], r"\sum_{k=1}^{n} k"),
        ([template(15, 0x31, "x", "0", "1", char("∫", 6))], r"\int_{0}^{1} x"),
        ([template(23, 0x10, line(text("lim", 2)), "n→∞", EMPTY)], r"\mathop{\lim }\limits_{n→∞}"),
        (
            [template(31, 2, "AB", char("\u20d7", 22)), char("a", 3, 11), char("f", 3, 5)],
            r"\overrightarrow{AB}\vec{a}f'",
        ),
        (["{5%}", text("cm", 1), text("面积", 12)], r"\{5\%\}\mathrm{cm}\text{面积}"),
    ],
)
def test_school_maths(parts, latex):
    assert to_latex(equation(*parts)) == latex


@pytest.mark.parametrize(
    "mtef",
    [
        equation(template(26, 0, "12", "3")),
        equation(template(11, 0, "1")),
        equation(char("\ue98f", 11)),
        equation(char("x", 3, 21)),
        equation("x")[:-2],
        equation("x") + line("y"),
        b"\3" + equation("x")[1:],
        START + b"\1\0" * 5000,
    ],
    ids=["long division", "half", "private sign", "struck out", "cut short", "more after", "version 3", "deep"],
)
def test_what_would_be_a_guess_is_not_converted(mtef):
    assert Held().mathtype(embedded(mtef)) is None


def test_an_embedded_equation_is_converted_and_its_original_kept():
    held = Held()
    record = Record(f"Solve {held.mathtype(embedded(equation('x', power('2'), '=4')))}.")
    assert "<mtef>BQEABwBEU01U" in held.original(record.stem)
    held.fill([record])
    assert (record.stem, record.needs_formula) == ("Solve $x^{2}=4$.", False)


@given(st.lists(st.tuples(st.integers(0, 100), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_equation_is_converted_or_refused(changes):
    data = bytearray(equation(template(2, 1, PILE), MATRIX, power("2"), char("a", 3, 11)))
    for place, value in changes:
        data[len(START) + place] = value
    try:
        latex = to_latex(bytes(data))
    except NotUnderstood:
        return
    assert latex.count(r"\begin") == latex.count(r"\end")
