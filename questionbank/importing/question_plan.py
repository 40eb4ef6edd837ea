"""Which rows of a file are new questions, corrections, duplicates or rejects."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path as FilePath

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.batches import batched_by_size
from questionbank.browsing import note_columns
from questionbank.duplicates import Copies, NearCopies, asked, fingerprint, unrelated
from questionbank.errors import Refused
from questionbank.formats.cells import as_cells, cell_text
from questionbank.formats.record import Path, Record
from questionbank.formats.registry import reader_for
from questionbank.images import store_images
from questionbank.importing.changes import Entry, Existing, change_for, existing_questions
from questionbank.importing.plan import PAPER_SAMPLES, SAMPLES, Kind, Plan, Progress, Step
from questionbank.lookup import BadTag, too_many_tags
from questionbank.models import Import, Question, Status
from questionbank.models.imports import place
from questionbank.reading import Columns, printable, read_records
from questionbank.spool import Spool

Identity = tuple[str, str]  # of a question in the bank: its source and id
Place = tuple[str, int]  # of one in the file: its sheet and line


class QuestionPlan(Plan):
    def __init__(self, batch: Import, progress: Progress, spool: Spool[list[Record]]) -> None:
        super().__init__(batch, progress)
        self._spool = spool
        self._columns: dict[str, list[str] | None] = {}
        self._tags: dict[Path | str, None] = {}
        self._asked_in_file: set[str] = set()
        self._numbered = False

    def read(self, path: FilePath) -> None:
        columns = Columns({**self.batch.bank.column_roles, **self.batch.column_roles})
        try:
            for records in batched_by_size(read_records(path, columns), Record.size):
                for record in records:
                    if not record.problems:
                        self._tags.update(dict.fromkeys(record.tags + record.machine_tags))
                        self._asked_in_file.add(asked(fingerprint(record.stem, record.options, "", "")))
                self._spool.append(records)
                self.report.rows += len(records)
                self._progress(None, _("Reading the file"))
        finally:
            self.report.columns = [asdict(column) for column in columns.found.values() if _printable(column.heading)]
        self._numbered = reader_for(path).numbered
        if missing := self.batch.column_roles.keys() - columns.found.keys():
            raise Refused(_("The file has no column called “%(heading)s”.") % {"heading": min(missing)})

    def steps(self) -> Iterator[Step]:
        self._look_at_tree()
        self.lookup.learn(self._tags)
        self._identities: dict[Identity, int] = {}
        self._untagged: set[Identity] = set()
        self._times_seen: Counter[Identity] = Counter()
        self._copies: Copies[Identity | Place] = Copies()
        self._near: NearCopies[Identity | Place] = NearCopies()
        self._matched = self._rewritten = done = 0
        self._survey_bank()
        for records in self._spool:
            self._progress(
                done / self.report.rows, _("Adding questions") if self.batch.writer else _("Checking questions")
            )
            yield self._step(records)
            done += len(records)
        if self._rewritten > max(2, self._matched / 2) and not self.batch.source_chosen:
            raise Refused(
                _(
                    "%(count)d rows have the ids of quite different questions from an earlier “%(source)s”. If this is "
                    "another file, give it a source of its own. To replace those questions, name that source."
                )
                % {"count": self._rewritten, "source": self.batch.source}
            )

    def finish(self) -> None:
        bank = self.batch.bank
        bank.refresh_from_db(fields=["column_roles", "columns"])
        bank.column_roles |= self.batch.column_roles
        for name, values in self._columns.items():
            for value in [None] if values is None else values:
                note_columns(bank.columns, {name: value})
        bank.save(update_fields=["column_roles", "columns"])

    def _survey_bank(self) -> None:
        rows = Question.objects.of(self.batch.bank, archived=None).order_by("id")
        sources: dict[str, str] = {}
        fields = ("id", "source", "external_id", "fingerprint", "stem", "status")
        for pk, source, external_id, mark, stem, status in rows.values_list(*fields).iterator(5000):
            self._identities[identity := (sources.setdefault(source, source), external_id)] = pk
            self._copies.add(mark, identity)
            self._near.meet(stem, identity)
            if status == Status.UNTAGGED:
                self._untagged.add(identity)

    def _step(self, records: list[Record]) -> Step:
        self._current = step = Step([], [], [], [])
        entries = [entry for record in records if (entry := self._entry(record))]
        ids = [self._identities.get((entry.source, entry.external_id)) for entry in entries]
        existing = existing_questions([pk for pk in ids if pk])
        for entry, pk in zip(entries, ids, strict=True):
            self._decide(entry, existing.get(pk) if pk else None)
        step.notes.sort(key=lambda note: note.line)
        return step

    def _entry(self, record: Record) -> Entry | None:
        tags: list[Path] = []
        machine_tags: list[Path] = []
        if record.row == "":  # a whole sheet that is left out has no row to mend
            self._note(Kind.WARNING, record, lambda: " ".join(record.problems))
            return None
        if not record.problems:
            try:
                tags = self._paths(record.tags)
                machine_tags = [path for path in self._paths(record.machine_tags) if path not in tags]
            except BadTag as error:
                record.problems.append(str(error))
            if len(tags) + len(machine_tags) > limits.TAGS:
                record.problems.append(too_many_tags())
        if record.problems:
            row = as_cells(record, inline_images=True) if record.row is None else record.row
            self._note(Kind.REJECTED, record, lambda: " ".join(record.problems), json.dumps(row))
            return None
        mark = fingerprint(record.stem, record.options, record.answer, record.solution)
        source, external_id = identity = record.source or self.batch.source, record.id or asked(mark)
        # Papers number each part from 1, so an id may come again for another question.
        self._times_seen[identity] += 1
        if (times := self._times_seen[identity]) > 1:
            while self._times_seen[source, numbered := f"{external_id} ({times})"]:
                times += 1
            self._times_seen[source, external_id := numbered] += 1
        return Entry(record, source, external_id, mark, tags, machine_tags)

    def _paths(self, tags: list[Path | str]) -> list[Path]:
        return list(dict.fromkeys(path for tag in tags for path in self.lookup.paths(tag))) if tags else []

    def _decide(self, entry: Entry, existing: Existing | None) -> None:
        record = entry.record
        if existing and (asked(existing.fingerprint) == asked(entry.fingerprint) or existing.once_said(record)):
            self._matched += 1
            self._update(entry, existing)
        elif (copy := self._copies.find(entry.fingerprint)) is not None:
            self._note(Kind.DUPLICATE, record, lambda: _duplicate(copy, bool(entry.tags) and copy in self._untagged))
        elif not existing:
            self._add(entry)
        else:
            different = unrelated(existing.stem, record.stem)
            # The question with this id is elsewhere in the file, or this is another paper: neither is a correction.
            if asked(existing.fingerprint) in self._asked_in_file or (different and self._numbered):
                self._add(entry._replace(external_id=f"{entry.external_id} ({entry.fingerprint[:8]})"))
                return
            self._matched += 1
            self._rewritten += different
            if different:
                record.warnings.append(
                    _("It replaces a quite different question with the same id: “%(stem)s”")
                    % {"stem": existing.stem[:60]}
                )
            self._update(entry, existing)

    def _add(self, entry: Entry) -> None:
        record = entry.record
        here = (record.sheet, record.line)
        self._copies.add(entry.fingerprint, here)
        if (other := self._near.meet(record.stem, here)) is not None:
            self._note(Kind.SIMILAR, record, lambda: _("Added, but much like %(other)s.") % {"other": _name(other)})
        if record.id and entry.external_id != record.id:
            record.warnings.append(
                _("Another question has the id “%(id)s”, so this one is kept as “%(new)s”.")
                % {"id": record.id, "new": entry.external_id}
            )
        self.report.added += 1
        self.report.tagged += bool(entry.tags)
        self._current.added.append(entry)
        self._accept(entry, entry.tags + entry.machine_tags)

    def _update(self, entry: Entry, existing: Existing) -> None:
        change = change_for(entry, existing, self.lookup.ids)
        if change.tags_withheld:
            entry.record.warnings.append(_("A teacher has decided this question's tags, so the file's are not used."))
        if change.text or change.extra or change.tags:
            self.report.updated += 1
            self._copies.add(entry.fingerprint, (entry.source, entry.external_id))
            self._current.changed.append(change)
            self._accept(entry, entry.tags + entry.machine_tags if change.tags else [])
        else:
            self.report.unchanged += 1
            if change.tags_withheld:
                self._note(Kind.WARNING, entry.record, lambda: entry.record.warnings[-1])

    def _accept(self, entry: Entry, paths: list[Path]) -> None:
        record = entry.record
        if record.warnings:
            self._note(Kind.WARNING, record, lambda: " ".join(record.warnings))
        for path in paths:
            self._plan_point(path)
        note_columns(self._columns, record.extra)
        if len(self.report.samples) < (PAPER_SAMPLES if self._numbered else SAMPLES):
            if not self.batch.writer:  # a preview shows its pictures too
                store_images(self.batch.bank, record.images)
            text = {name: getattr(record, name) for name in ("stem", "options", "answer", "solution", "id")}
            columns = [(name, cell_text(value)[:80]) for name, value in record.extra.items()][:6]
            self.report.samples.append({**text, "columns": columns, "tags": entry.tags})


def _duplicate(other: Identity | Place, lacks_these_tags: bool) -> str:
    message = _("Not added, being the same as %(other)s.") % {"other": _name(other)}
    if lacks_these_tags:
        message += " " + _("To give that question this row's tags, import the file with that source and id.")
    return message


def _name(question: Identity | Place) -> str:
    within, which = question
    if isinstance(which, int):
        return place(within, which)
    return _("question %(id)s of “%(source)s”") % {"id": which, "source": within}


def _printable(text: str) -> bool:
    return printable(text) == text
