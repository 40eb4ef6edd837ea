"""Excel 97-2003 workbooks."""

import io
from collections.abc import Iterator
from pathlib import Path

import xlrd
from django.utils.translation import gettext as _

from questionbank.errors import Refused
from questionbank.formats.files import damaged
from questionbank.formats.rows import GridRow, Row, hidden_sheet, under_header
from questionbank.formats.sheets import LOCAL_FORMATS, displayed, fill_merged, scripted

_POSITIONS = {1: "superscript", 2: "subscript"}


def rows(path: Path) -> Iterator[Row]:
    content = path.read_bytes()
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, on_demand=True, logfile=io.StringIO()
        )
        pictures = b"\x89PNG\r\n" in content or b"JFIF\0" in content or "Equation Native".encode("utf-16-le") in content
        for number in range(book.nsheets):
            sheet = book.sheet_by_index(number)
            merges = [(top + 1, bottom, left) for top, bottom, left, _right in sheet.merged_cells]
            grid = (GridRow(_cells(book, sheet, line), line + 1) for line in range(sheet.nrows))
            found = under_header(fill_merged(grid, merges), sheet=sheet.name if book.nsheets > 1 else "")
            for row in hidden_sheet(found) if sheet.visibility else found:
                if pictures and not row.problem:
                    pictures = False
                    row.warnings.append(
                        _(
                            "The pictures and equations in this workbook are not imported. "
                            "Save it as .xlsx to keep them."
                        )
                    )
                yield row
            book.unload_sheet(number)
    except Refused:
        raise
    except Exception:  # a damaged file makes xlrd fail in every way there is
        raise damaged() from None


def _cells(book: xlrd.Book, sheet: xlrd.sheet.Sheet, line: int) -> list[str]:
    cells = []
    for column, cell in enumerate(sheet.row(line)):
        if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
            key = book.xf_list[cell.xf_index].format_key
            code = LOCAL_FORMATS.get(key) or book.format_map[key].format_str or "General"
            text = displayed(cell.value, code, bool(book.datemode))
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            text = "TRUE" if cell.value else "FALSE"
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            text = xlrd.error_text_from_code[cell.value]
        elif runs := sheet.rich_text_runlist_map.get((line, column)):
            ends = [start for start, _font in runs[1:]] + [len(cell.value)]
            text = cell.value[: runs[0][0]] + "".join(
                scripted(cell.value[start:end], _POSITIONS.get(book.font_list[font].escapement, ""))
                for (start, font), end in zip(runs, ends, strict=True)
            )
        else:
            text = cell.value
        cells.append(text.strip())
    while cells and not cells[-1]:
        cells.pop()
    return cells
