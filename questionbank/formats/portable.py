"""Stored text as plain HTML for other programs: with repaired LaTeX, and no classes or offsets of ours."""

import re
from collections.abc import Callable
from html import escape

from mlcore.markup.html import nest
from mlcore.markup.repair import repaired
from mlcore.markup.segments import Segment, split

#: What XML 1.0 cannot hold.
UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_portable(text: str, formula: Callable[[str, bool], str], picture: Callable[[Segment], str]) -> str:
    """Well-formed XHTML. `formula` is given repaired LaTeX and whether it is displayed; both return markup."""
    text = UNWRITABLE.sub("\ufffd", text)

    def leaf(segment: Segment) -> str:
        kind, start, end, value = segment
        if kind == "formula":
            return formula(repaired(text[start:end]), value == "display")
        if kind in ("image", "unconverted"):
            return picture(segment)
        if kind == "blank":
            return "<u>" + "\xa0" * 10 + "</u>"
        return escape({"text": text[start:end], "symbol": value, "break": "\n"}[kind], False).replace("\n", "<br/>")

    return nest(text, split(text), leaf)
