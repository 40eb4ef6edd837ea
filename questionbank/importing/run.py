"""Previewing and carrying out an import. The page, the command and the API all come through here."""

import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

from django.contrib.auth.base_user import AbstractBaseUser
from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from questionbank import limits, signals
from questionbank.errors import Refused
from questionbank.formats.checks import too_long_id
from questionbank.formats.headings import Role
from questionbank.formats.record import Record
from questionbank.formats.registry import candidates
from questionbank.formats.tree_files import check_tree_file
from questionbank.images import store_images
from questionbank.importing import rewriting, turns
from questionbank.importing.plan import Plan, Progress, Report
from questionbank.importing.question_plan import QuestionPlan
from questionbank.importing.rewriting import Rewrite, rewrite
from questionbank.importing.tree_plan import TreePlan
from questionbank.importing.writing import add_points, add_questions, question_rows, rewrite_for
from questionbank.models import Bank, Import, ImportNote
from questionbank.reading import printable
from questionbank.spool import Spool
from questionbank.tree import mark_changed


def new_import(
    *,
    bank: Bank,
    name: str,
    upload: File | None = None,
    author: AbstractBaseUser | None = None,
    source: str = "",
    column_roles: Mapping[str, str] | None = None,
    of_tree: bool = False,
) -> Import:
    """Note a file to be imported. Without an `upload` to keep, the later steps must be given its path."""
    name = printable(name)[-limits.ID_CHARS :]
    batch = Import(bank=bank, name=name, source=name, of_tree=of_tree, author_id=author.pk if author else None)
    _choose(batch, source, column_roles or {})
    if upload:
        (check_tree_file if of_tree else candidates)(name, upload.size)
        batch.file.save(f"upload{Path(name).suffix.lower()}", upload, save=False)
    batch.save()
    return batch


def correct_import(batch: Import, *, source: str | None, column_roles: Mapping[str, str]) -> bool:
    """Take a person's word on the source (None leaves it) and the columns. Returns whether the preview is outdated."""
    before = batch.source, batch.source_chosen
    shown = {column["heading"]: column["role"] for column in batch.report.get("columns", [])}
    corrections = {heading: role for heading, role in column_roles.items() if role != shown.get(heading)}
    _choose(batch, source, corrections)
    batch.state = Import.State.NEW
    batch.save()
    return bool(corrections) or before != (batch.source, batch.source_chosen)


def _choose(batch: Import, source: str | None, column_roles: Mapping[str, str]) -> None:
    if source is not None:
        if len(source) > limits.ID_CHARS:
            raise Refused(too_long_id())
        batch.source, batch.source_chosen = printable(source) or batch.name, bool(source)
    if not set(column_roles.values()) <= set(Role.values):
        raise Refused(_("A column's role must be one of: %(roles)s.") % {"roles": ", ".join(Role.values)})
    batch.column_roles |= column_roles


def import_file(*, bank: Bank, path: Path, source: str = "", of_tree: bool = False) -> Import:
    """Import a file on this machine with the guessed columns."""
    batch = new_import(bank=bank, name=path.name, source=source, of_tree=of_tree)
    run_import(batch, path=path)
    return batch


def _quiet(share_done: float | None, note: str) -> None:
    pass


def preview_import(batch: Import, *, path: Path | None = None, progress: Progress = _quiet) -> Report:
    """Fill in the import's report and notes with what it would do. The bank stays as it is."""
    with _planned(batch, path, progress) as plan:
        for step in plan.steps():
            ImportNote.objects.bulk_create(step.notes)
        batch.report = asdict(plan.report)
        batch.save(update_fields=["report"])
    return plan.report


def run_import(batch: Import, *, path: Path | None = None, progress: Progress = _quiet) -> Report:
    """Import the whole file or none of it. `progress` may raise to cancel. Safe to call again after a crash."""
    turns.clear_abandoned(batch.bank, also=batch)
    batch.refresh_from_db()
    if batch.state in (Import.State.DONE, Import.State.UNDONE):
        return Report(**batch.report)
    with _planned(batch, path, progress) as plan, Spool[list[Rewrite]]() as changes:
        _wait_for_turn(batch, progress)
        try:
            _write_hidden(plan, changes)
            _publish(plan, changes, progress)
        except BaseException:
            batch.refresh_from_db(fields=["state"])
            with suppress(turns.Overtaken):
                turns.discard(batch)
            raise
    batch.file.delete()
    return plan.report


@contextmanager
def _planned(batch: Import, path: Path | None, progress: Progress) -> Iterator[Plan]:
    """The file, read. A refusal is kept on the import, with the columns that were found."""
    batch.notes.all().delete()
    batch.error, batch.report = "", {}
    batch.save(update_fields=["error", "report"])
    with Spool[list[Record]]() as spool:
        plan = TreePlan(batch, progress) if batch.of_tree else QuestionPlan(batch, progress, spool)
        try:
            with _on_disk(batch, path) as local:
                plan.read(local)
            yield plan
        except Refused as error:
            batch.error, batch.report = printable(str(error)), {"columns": plan.report.columns}
            batch.save(update_fields=["error", "report"])
            raise


@contextmanager
def _on_disk(batch: Import, path: Path | None) -> Iterator[Path]:
    if path:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        local = Path(folder, f"upload{Path(batch.name).suffix}")
        with batch.file.open("rb") as stored, local.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield local


def _wait_for_turn(batch: Import, progress: Progress) -> None:
    while True:
        turns.clear_abandoned(batch.bank)
        with suppress(turns.Busy), transaction.atomic():
            return turns.take_turn(batch, Import.State.WRITING)
        progress(None, _("Waiting for another import to finish"))
        time.sleep(0.5)


def _write_hidden(plan: Plan, changes: Spool[list[Rewrite]]) -> None:
    batch = plan.batch
    for step in plan.steps():
        for entry in (*step.added, *(change.entry for change in step.changed)):
            if entry.record.images:
                store_images(batch.bank, entry.record.images)
        rows = question_rows(batch, step.added)
        with turns.while_writing(batch):
            add_points(batch.bank, step.new_points, plan.lookup.ids, batch)
            add_questions(batch, step.added, rows, plan.lookup.ids)
            ImportNote.objects.bulk_create(step.notes)
        if step.changed:
            changes.append([rewrite_for(change, plan.lookup.ids) for change in step.changed])


def _publish(plan: Plan, changes: Spool[list[Rewrite]], progress: Progress) -> None:
    batch, bank, rewrites = plan.batch, plan.batch.bank, chain.from_iterable(changes)
    for done in range(0, 0 if batch.of_tree else plan.report.updated - rewriting.AT_ONCE, rewriting.PIECE):
        progress(done / plan.report.updated, _("Changing questions"))
        with turns.while_writing(batch):
            rewrite(batch, islice(rewrites, rewriting.PIECE))
            if not done:
                mark_changed(bank)
        turns.give_way()
    with turns.while_writing(batch):
        progress(1, _("Finishing"))
        turns.lock_bank(bank)
        plan.finish()
        batch.state, batch.report = Import.State.DONE, asdict(plan.report)
        batch.save(update_fields=["state", "report"])
        if plan.report.points or plan.report.details_before:
            mark_changed(bank)
        rewrite(batch, rewrites)
        if plan.report.added:
            signals.questions_added.send(Bank, bank=bank, questions=batch.questions.all())
