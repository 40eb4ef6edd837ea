"""What a file of knowledge points adds to a tree. It never moves or removes a point."""

import json
from collections.abc import Iterator
from pathlib import Path as FilePath
from typing import Any

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.files import cannot_open
from questionbank.formats.record import Path
from questionbank.formats.tree_files import PointRecord, read_tree
from questionbank.importing.plan import Kind, Plan, Step
from questionbank.lookup import BadTag
from questionbank.models import Point, TreeChange
from questionbank.reading import printable
from questionbank.tree import tree_of

DETAILS = ("code", "description", "aliases")


class TreePlan(Plan):
    def read(self, path: FilePath) -> None:
        self._progress(None, _("Reading the file"))
        try:
            self._points = read_tree(path)
        except OSError as error:
            raise cannot_open(path, error) from None
        self.report.rows = len(self._points)
        if not self._points:
            raise UnreadableFile(_("No knowledge point was found in the file."))

    def steps(self) -> Iterator[Step]:
        self._look_at_tree()
        tree = tree_of(self.batch.bank)
        self._details: dict[Path, dict[str, Any]] = {}
        for point in self._points:
            if (path := self._path(point)) is None:
                continue
            details = {name: value for name in DETAILS if (value := getattr(point, name))}
            if pk := self.lookup.ids.get(path):
                details = {name: value for name, value in details.items() if value != getattr(tree[pk], name)}
                if details:
                    self.report.details_before[str(pk)] = {name: getattr(tree[pk], name) for name in details}
                self.report.updated += bool(details)
                self.report.unchanged += not details
            elif path in self._details:
                self._note(Kind.DUPLICATE, point.row, lambda: _("An earlier line has the same path."))
                if "code" in details and details["code"] != self._details[path].get("code"):
                    self._details[path].setdefault("aliases", []).append(details["code"])  # so that it still imports
                continue
            elif point.retired:
                details["retired"] = True
            self._details[path] = details
            self._plan_point(path)
        yield self._current

    def _path(self, point: PointRecord) -> Path | None:
        row = point.row
        if row.warnings:
            self._note(Kind.WARNING, row, lambda: " ".join(row.warnings))
            if not point.path:
                return None
        text = "".join((*point.path, point.code, point.description, *point.aliases))
        if not all(point.path):
            row.problem = row.problem or _("A knowledge point has no name.")
        elif len(point.code) > limits.NAME_CHARS or len(text) > limits.QUESTION_CHARS or printable(text) != text:
            row.problem = _("The code or description is too long, or is not proper text.")
        if not row.problem:
            try:
                return self.lookup.paths(point.path)[0]
            except BadTag as error:
                row.problem = str(error)
        self._note(Kind.REJECTED, row, lambda: row.problem, json.dumps(row.cells if row.text is None else row.text))
        return None

    def finish(self) -> None:
        for path, details in self._details.items():
            if details:
                Point.objects.filter(pk=self.lookup.ids[path]).update(**details)
        if touched := self.report.points + self.report.updated:
            TreeChange.objects.create(
                bank=self.batch.bank,
                author=self.batch.author,
                action=TreeChange.Action.IMPORT,
                path_after=[self.batch.name],
                points=touched,
            )
