"""What old and new Excel files have in common: how cells are displayed, and merged cells."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from xlfmt import format_value

from questionbank.formats import stored
from questionbank.formats.rows import GridRow

# Formats that Excel shows in the reader's own language and does not spell out in the file.
LOCAL_FORMATS = {
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd h:mm",
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    30: "yyyy-mm-dd",
    31: 'yyyy"年"m"月"d"日"',
    **dict.fromkeys((32, 34, 55), 'h"时"mm"分"'),
    **dict.fromkeys((33, 35, 56), 'h"时"mm"分"ss"秒"'),
}


@lru_cache(maxsize=4096)
def displayed(number: float, number_format: str, date1904: bool) -> str:
    """A number as its cell shows it. General keeps every digit, however narrow the column."""
    if number_format.lower() not in ("general", "@"):
        try:
            return str(format_value(number, number_format, date1904=date1904)).strip()
        except (ArithmeticError, LookupError, ValueError):
            pass  # Excel shows ##### for it
    return f"{number:.15g}"


def scripted(text: str, position: str) -> str:
    """A run of a cell's text. Read plainly, a raised 2 would turn x² into x2."""
    return stored.styled(f"text{position}", text) if position in ("superscript", "subscript") else text


def fill_merged(grid: Iterable[GridRow], merges: Iterable[tuple[int, int, int]]) -> Iterator[GridRow]:
    """Repeat a cell in each row that it is merged over. A merge is its first line, last line and column."""
    starting = defaultdict(list)
    for first, last, column in merges:
        if last > first:
            starting[first].append((last, column))
    carried: dict[int, tuple[int, str]] = {}
    for row in grid:
        if carried and any(row.cells):
            for column, (last, text) in carried.items():
                if row.line <= last:
                    row.cells += [""] * (column + 1 - len(row.cells))
                    row.cells[column] = text
        for last, column in starting.get(row.line, ()):
            if column < len(row.cells):
                carried[column] = (last, row.cells[column])
        yield row
