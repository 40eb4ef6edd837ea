"""MathType equations as LaTeX. An equation is converted whole or not at all."""

import re
from itertools import groupby

from questionbank.batches import batched
from questionbank.formats.mtef import CHAR, LINE, MATRIX, PILE, TEMPLATE, NotUnderstood, Part, parse

TEXT, FUNCTION, VECTOR, FAR_EASTERN, MARKER, SPACE = 1, 2, 7, 12, 23, 24  # typefaces

_FENCES = [
    (r"\langle", r"\rangle"),
    ("(", ")"),
    (r"\{", r"\}"),
    ("[", "]"),
    ("|", "|"),
    (r"\|", r"\|"),
    (r"\lfloor", r"\rfloor"),
    (r"\lceil", r"\rceil"),
]
_OPERATORS: dict[str | int, str] = {
    "∫": r"\int", "∬": r"\iint", "∭": r"\iiint", "∮": r"\oint",
    16: r"\sum", 17: r"\prod", 18: r"\coprod", 19: r"\bigcup", 20: r"\bigcap",
}  # fmt: skip
# By a template's selector and variation.
_COVERS = {
    (12, 0): r"\underline",
    (13, 0): r"\overline",
    (31, 1): r"\overleftarrow",
    (31, 2): r"\overrightarrow",
    (31, 3): r"\overleftrightarrow",
    (31, 10): r"\overrightarrow",  # a harpoon, as many Chinese papers draw a vector
    (32, 0): r"\widetilde",
    (33, 0): r"\widehat",
    (34, 0): r"\overparen",
    (37, 30): r"\boxed",
}
_ACCENTS = {
    2: "dot",
    3: "ddot",
    8: "tilde",
    9: "hat",
    11: "vec",
    14: "vec",
    17: "bar",
    19: "overparen",
    29: "underline",
}
_PRIMES = {5: "'", 6: "''", 18: "'''"}
_NEGATED = 10
_SPELLED = {"−": "-", "\\": r"\backslash ", "^": r"\wedge ", "~": r"\sim ", " ": "~", "\t": "~"}
_SPELLED |= {sign: f"\\{sign}" for sign in "{}%#&$_"}
_NAMED = re.compile(r"(?:arc)?(?:sin|cos|tan)|cot|sec|csc|log|l[gn]|lim|max|min|exp|det|gcd")
_WORD = re.compile(rf"{_NAMED.pattern}|[A-Za-z]+|[一-鿿]+|.", re.DOTALL)


def to_latex(mtef: bytes) -> str:
    """Raises `NotUnderstood`."""
    try:
        return _line(parse(mtef)).strip()
    except (LookupError, ValueError):  # a template or an accent that is not known, or lacks a slot
        raise NotUnderstood from None


def _line(parts: list[Part]) -> str:
    pieces: list[str] = []
    for upright, run in groupby(parts, _is_upright):
        if upright:
            pieces += map(_word, _WORD.findall("".join(map(_character, run))))
            continue
        for piece in map(_part, run):
            # LaTeX refuses a second script on one base, where MathType sets it after the first.
            again = piece.startswith(("^", "_")) and bool(pieces) and pieces[-1].startswith(("^", "_", "{}"))
            pieces.append("{}" * again + piece)
    return "".join(pieces)


def _is_upright(part: Part) -> bool:
    return part.kind == CHAR and part.style in (TEXT, FUNCTION, FAR_EASTERN) and not part.inside


def _word(word: str) -> str:
    if _NAMED.fullmatch(word):
        return f"\\{word} "
    if "一" <= word[0] <= "鿿":
        return rf"\text{{{word}}}"
    return rf"\mathrm{{{word}}}" if word.isascii() and word.isalpha() else _SPELLED.get(word, word)


def _character(part: Part) -> str:
    if part.style in (MARKER, SPACE) or 0xEF00 <= part.code <= 0xEF08:
        return " " if part.code in (0x20, 0xEF04, 0xEF05, 0xEF06) else ""
    if not (character := chr(part.code)).isprintable() and not character.isspace():  # such as MathType's private signs
        raise NotUnderstood
    return character


def _part(part: Part) -> str:
    if part.kind == LINE:
        return _line(part.inside)
    if part.kind == TEMPLATE:
        return _template(part.code, part.style, [_part(slot) for slot in part.inside if slot.kind != CHAR], part)
    if part.kind in (PILE, MATRIX):
        columns = part.code or 1
        rows = [" & ".join(cells) for cells in batched(map(_part, part.inside), columns)]
        body = r" \\ ".join(rows)
        shape = "l" if part.kind == PILE else "c" * columns
        return body if len(part.inside) < 2 else rf"\begin{{array}}{{{shape}}} {body} \end{{array}}"
    if part.kind != CHAR:
        raise NotUnderstood
    text = _SPELLED.get(character := _character(part), character)
    if part.style == VECTOR and text.isalpha():
        text = rf"\boldsymbol{{{text}}}"
    for mark in (embellishment.code for embellishment in part.inside):
        if mark == _NEGATED:
            text = rf"\not {text}"
        else:
            text = text + _PRIMES[mark] if mark in _PRIMES else f"\\{_ACCENTS[mark]}{{{text}}}"
    return text


def _template(selector: int, variation: int, slots: list[str], part: Part) -> str:
    if selector < len(_FENCES):
        left, right = (sign if variation & bit else "." for sign, bit in zip(_FENCES[selector], (1, 2), strict=True))
        return rf"\left{left} {''.join(slots)} \right{right} "
    if selector == 9:
        return rf"\left{'()[]'[variation & 3]} {''.join(slots)} \right{'()[]'[variation >> 4 & 3]} "
    if selector == 10:
        inner, *index = slots
        return rf"\sqrt[{index[0]}]{{{inner}}}" if any(index) else rf"\sqrt{{{inner}}}"
    if selector == 11:
        above, below = slots
        return rf"\frac{{{above}}}{{{below}}}"
    if 15 <= selector <= 20:
        # The documentation has the upper limit first, but MathType writes the lower.
        inner, lower, upper = slots
        signs = "".join(chr(sign.code) for sign in part.inside if sign.kind == CHAR)
        return f"{_OPERATORS[signs if selector == 15 else selector]}{_scripts(lower, upper)} {inner}"
    if selector in (21, 22):  # with an operator of the author's choice
        inner, lower, upper, operator = slots
        limits = r"\limits" if variation & 0x40 else ""
        return rf"\mathop{{{operator}}}{limits}{_scripts(lower, upper)} {inner}"
    if selector == 23:
        inner, lower, upper = slots
        return rf"\mathop{{{inner}}}\limits{_scripts(lower, upper)}" if lower or upper else inner
    if selector == 24:
        inner, label = slots
        return rf"\overbrace{{{inner}}}^{{{label}}}" if variation else rf"\underbrace{{{inner}}}_{{{label}}}"
    if selector in (27, 28, 29):
        lower, upper = slots
        return "{}" * (variation & 1) + _scripts(lower, upper)  # before its base, as in some binomials
    [inner] = slots
    return f"{_COVERS[selector, variation]}{{{inner}}}"


def _scripts(lower: str, upper: str) -> str:
    return (lower and f"_{{{lower}}}") + (upper and f"^{{{upper}}}")
