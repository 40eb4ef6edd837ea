"""Any file of questions as checked records. Nothing here touches the database."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.batches import batched_by_size
from questionbank.errors import UnreadableFile
from questionbank.formats.cells import cell_text
from questionbank.formats.checks import tidy
from questionbank.formats.columns import Layout
from questionbank.formats.files import cannot_open
from questionbank.formats.html import convert_records
from questionbank.formats.record import Record
from questionbank.formats.registry import Format, reader_for
from questionbank.formats.rows import Row, too_many_columns


@dataclass
class Column:
    heading: str
    role: str
    example: str = ""


@dataclass
class Columns:
    """The roles that a person has `chosen` by heading, and the columns `found` as the file is read."""

    chosen: Mapping[str, str] = field(default_factory=dict)
    found: dict[str, Column] = field(default_factory=dict)


def read_records(path: Path, columns: Columns | None = None) -> Iterator[Record]:
    """Every question in the file, those with `problems` too. Raises `UnreadableFile`, perhaps after the last."""
    try:
        known = reader_for(path)
    except OSError as error:
        raise cannot_open(path, error) from None
    records = _from_table(known, path, columns or Columns()) if known.table else known.module.read(path)
    count = 0
    for count, record in enumerate(records, 1):
        if count > limits.ROWS:
            raise UnreadableFile(
                _("The file has more than %(limit)d rows. Split it into several.") % {"limit": limits.ROWS}
            )
        tidy(record)
        yield record
    if not count:
        raise UnreadableFile(_("No question was found in the file."))


def _from_table(known: Format, path: Path, columns: Columns) -> Iterator[Record]:
    layouts: dict[tuple[str, ...], Layout] = {}
    blank: set[str] = set()  # the columns that have no example yet
    first_problem, stem_found = "", False

    stemless_sheets: set[str] = set()

    def record_of(row: Row) -> Record | None:
        nonlocal first_problem, stem_found
        headings = tuple(row.cells)
        if (layout := layouts.get(headings)) is None:
            if len(columns.found.keys() | set(headings)) > limits.COLUMNS:
                raise too_many_columns()
            if len(layouts) > 1000:
                layouts.clear()
            layout = layouts[headings] = Layout(headings, columns.chosen)
            stem_found |= layout.has_stem
            blank.update(row.cells.keys() - columns.found.keys())
            for heading, role in layout.roles.items():
                columns.found.setdefault(heading, Column(heading, role.value))
        record = layout.record(row)
        if row.problem:
            first_problem = first_problem or _("Line %(line)d: %(cause)s") % {"line": row.line, "cause": row.problem}
        elif not layout.has_stem and row.sheet:  # instructions, or a list of points: once is enough to say so
            if row.sheet in stemless_sheets:
                return None
            stemless_sheets.add(row.sheet)
            record.problems, record.row = [_("The sheet has no column for the stem, so it was left out.")], ""
        elif not layout.has_stem:
            record.problems = [_("No column holds the question's stem.")]
        for heading in [heading for heading in blank if row.cells.get(heading)]:
            columns.found[heading].example = _example(row.cells[heading])
            blank.remove(heading)
        return record

    for batch in batched_by_size(filter(None, map(record_of, known.module.rows(path))), Record.size):
        convert_records(batch)
        yield from batch
    if columns.found and not stem_found:
        raise UnreadableFile(
            _("No column is known to hold the stem. Say which of these does: %(headings)s.")
            % {"headings": printable(", ".join(f"“{heading[:40]}”" for heading in list(columns.found)[:20]))}
        )
    if first_problem and not stem_found:
        raise UnreadableFile(first_problem)


def printable(text: str) -> str:
    """Text from a file that any database can store, for a message."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _example(value: object) -> str:
    try:
        return printable(cell_text(value)[:80])
    except TypeError:  # nested too deep, or not proper text: its row is rejected for that
        return ""
