"""What a file would change in a bank, worked out without changing it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path as FilePath
from typing import Any, NamedTuple

from questionbank.formats.record import Path, Record
from questionbank.formats.rows import Row
from questionbank.importing.changes import Change, Entry
from questionbank.lookup import Lookup
from questionbank.models import Import, ImportNote
from questionbank.reading import printable
from questionbank.tree import current_tree

Progress = Callable[[float | None, str], None]
Kind = ImportNote.Kind

LISTED = 1000  # of each kind of note but rejections, and of new points; the rest are only counted
SAMPLES = 5
PAPER_SAMPLES = 40  # a paper has no columns to check, only how it was cut into questions


@dataclass
class Report:
    rows: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    duplicate: int = 0
    similar: int = 0
    warning: int = 0
    tagged: int = 0
    points: int = 0
    new_points: list[Path] = field(default_factory=list)
    samples: list[dict[str, Any]] = field(default_factory=list)
    columns: list[dict[str, str]] = field(default_factory=list)
    # For undoing: the details of points that a tree's file replaced, by id. Then what the undoing did.
    details_before: dict[str, dict[str, Any]] = field(default_factory=dict)
    undone: dict[str, int] = field(default_factory=dict)


class Step(NamedTuple):
    """The next few hundred rows."""

    new_points: list[Path]  # parents first
    added: list[Entry]
    changed: list[Change]
    notes: list[ImportNote]


class Plan(ABC):
    """First `read` the whole file, then take the `steps`."""

    def __init__(self, batch: Import, progress: Progress) -> None:
        self.batch, self.report, self._progress = batch, Report(), progress
        self._current = Step([], [], [], [])

    @abstractmethod
    def read(self, path: FilePath) -> None: ...

    @abstractmethod
    def steps(self) -> Iterator[Step]: ...

    @abstractmethod
    def finish(self) -> None:
        """Write what the steps do not hold, in the transaction that shows the import."""

    def _look_at_tree(self) -> None:
        self.lookup = Lookup(current_tree(self.batch.bank))
        self._planned: set[Path] = set(self.lookup.ids)

    def _plan_point(self, path: Path) -> None:
        if path and path not in self._planned:
            self._plan_point(path[:-1])
            self._planned.add(path)
            self._current.new_points.append(path)
            self.report.points += 1
            if self.report.points <= LISTED:
                self.report.new_points.append(path)

    def _note(self, kind: str, record: Record | Row, message: Callable[[], str], row: str = "") -> None:
        setattr(self.report, kind, count := getattr(self.report, kind) + 1)
        if count <= LISTED or kind == Kind.REJECTED:
            where = {"sheet": printable(record.sheet), "line": record.line}
            self._current.notes.append(
                ImportNote(batch=self.batch, kind=kind, message=printable(message()), row=row, **where)
            )
