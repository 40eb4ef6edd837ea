"""Rows of a table, and finding the header in a grid of cells."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.headings import Role, role_of

HEADER_WITHIN = 30  # rows that hold something


@dataclass(slots=True)
class Row:
    cells: dict[str, Any]
    line: int
    sheet: str = ""
    problem: str = ""
    # Of a row that could not be parsed into cells.
    text: str | None = None
    images: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@dataclass(slots=True)
class GridRow:
    cells: list[str]
    line: int
    problem: str = ""
    text: str | None = None
    images: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def header_score(cells: list[str]) -> int:
    """How much a row looks like a header. Single letters count for nothing, since answers are single letters."""
    roles = [role_of(cell) for cell in cells[: limits.COLUMNS] if 1 < len(cell) < 40]
    return sum(role != Role.EXTRA for role in roles) + (Role.STEM in roles)


def under_header(grid: Iterable[GridRow], *, sheet: str = "", fixed_width: bool = False) -> Iterator[Row]:
    """The rows below the header, without titles, empty rows and repeats of the header.

    With `fixed_width`, a row that is wider than the header has been split in the wrong places.
    """
    filled = (row for row in grid if row.problem or any(row.cells))
    top = list(islice(filled, HEADER_WITHIN))
    place = _header_place(top)
    header = [] if place is None else top[place].cells
    headings = _headings(header, len(header))
    for row in chain(top if place is None else top[place + 1 :], filled):
        cells, problem = row.cells, row.problem
        if cells == header and not problem:
            continue
        names = headings
        if len(cells) > len(headings) and any(cells[len(headings) :]):
            names = _headings(header, len(cells))
            if fixed_width and header:
                problem = _(
                    "The row has %(cells)d cells, but the header has %(headings)d. "
                    "Put quotes around a cell that holds the separator."
                ) % {"cells": len(cells), "headings": len(header)}
        elif len(cells) < len(headings):
            cells = cells + [""] * (len(headings) - len(cells))
        yield Row(dict(zip(names, cells, strict=False)), row.line, sheet, problem, row.text, row.images, row.warnings)


def hidden_sheet(rows: Iterator[Row]) -> Iterator[Row]:
    """What its author cannot see is not imported, but it is mentioned."""
    for row in islice(rows, 1):
        yield Row({}, row.line, row.sheet, _("The sheet is hidden, so it was left out."), text="")


def _header_place(top: list[GridRow]) -> int | None:
    if not top:
        return None
    scores = [header_score(row.cells) for row in top]
    widths = [len(set(filter(None, row.cells))) for row in top]  # a merged title counts once
    usual = Counter(widths).most_common(1)[0][0]
    first_full = next(place for place, width in enumerate(widths) if width >= min(usual, 2))
    best = scores.index(max(scores))
    # One telling word further down may be a question's data, as a tag called "Number" is.
    if scores[best] > 1 or (scores[best] and best <= first_full):
        return best
    cells = top[first_full].cells
    return None if any(len(cell) > 40 or "$" in cell or cell.isdigit() for cell in cells) else first_full


def _headings(header: list[str], width: int) -> list[str]:
    if width > limits.COLUMNS:
        raise too_many_columns()
    seen: Counter[str] = Counter()
    headings = []
    for number, cell in enumerate(header + [""] * (width - len(header)), 1):
        name = cell or f"column {number}"
        seen[name] += 1
        headings.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return headings


def too_many_columns() -> UnreadableFile:
    return UnreadableFile(_("The file has more than %(limit)d columns.") % {"limit": limits.COLUMNS})


def row_too_long(line: int) -> UnreadableFile:
    return UnreadableFile(
        _("Line %(line)d is longer than %(limit)d characters.") % {"line": line, "limit": limits.ROW_CHARS}
    )
