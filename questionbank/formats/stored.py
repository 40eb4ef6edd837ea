"""Writing styles and tables in the stored form that `mlcore.markup.segments` reads."""

from typing import NamedTuple

from questionbank.formats.held import escape_prose

BLANK = r"\uline{~~~~~~}"
MOST_SPAN = 100


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def styled(command: str, text: str) -> str:
    """`text` under a command of `segments.STYLES`. Underlined white space is an answer blank."""
    if not (inner := text.strip()):
        return BLANK if command == "uline" and text else text
    if inner.count("{") != inner.count("}"):
        inner = escape_prose(inner, "{}")
    start = text.index(text.lstrip()[0])
    return f"{text[:start]}\\{command}{{{inner}}}{text[len(text.rstrip()) :]}"


def table(rows: list[list[Cell]]) -> str:
    """A table on a line of its own. A cell that another spans over is left out, as in HTML."""
    rows = [row for row in rows if row]
    if not rows:
        return ""
    width = min(MOST_SPAN, max(sum(cell.columns for cell in row) for row in rows))
    body = r" \\ ".join(" & ".join(map(_cell, row)) for row in rows)
    return f"\n\\begin{{tabular}}{{{'c' * width}}} {body} \\end{{tabular}}\n"


def span(number: str | None) -> int:
    """How many rows or columns an attribute says that a cell covers."""
    return min(MOST_SPAN, max(1, int(number))) if number and number.isdecimal() and len(number) < 9 else 1


def _cell(cell: Cell) -> str:
    text = r"\newline ".join(line.strip() for line in escape_prose(cell.text, "&").splitlines() if line.strip())
    if cell.rows > 1:
        text = rf"\multirow{{{cell.rows}}}{{*}}{{{text}}}"
    return rf"\multicolumn{{{cell.columns}}}{{c}}{{{text}}}" if cell.columns > 1 else text
