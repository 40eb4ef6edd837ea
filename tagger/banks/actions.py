"""What an admin or a lead sets going in a bank. The pages and the API both call these, and any may raise `Refused`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from questionbank.browsing import Selection
from questionbank.editing import BulkAction, change_questions
from questionbank.errors import Conflict, Refused
from questionbank.formats.registry import writer_for
from questionbank.formats.tree_files import tree_extension
from questionbank.importing.run import correct_import, new_import
from questionbank.importing.turns import lock_bank
from questionbank.models import Bank, Import
from questionbank.tree import tree_of
from tagger.banks.jobs import IMPORT_KINDS
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue

AT_ONCE = 2_000  # a change to more questions than this is left to a worker


def upload(
    *,
    bank: Bank,
    user: User,
    file: File,
    of_tree: bool = False,
    source: str = "",
    column_roles: Mapping[str, str] | None = None,
    preview: bool = True,
) -> Import:
    """Keep the file, and queue its preview or else the import itself."""
    batch = new_import(
        bank=bank,
        name=file.name or "",
        upload=file,
        author=user,
        of_tree=of_tree,
        source=source,
        column_roles=column_roles,
    )
    enqueue("preview_import" if preview else "import", bank=bank, user=user, import_id=batch.pk)
    return batch


@transaction.atomic
def confirm(
    *,
    bank: Bank,
    user: User,
    import_id: int,
    source: str | None = None,
    corrections: Mapping[str, str] | None = None,
    check: bool = False,
) -> Job:
    """Import what was previewed. With `check`, or after any correction of the source or columns, preview it again."""
    batch = _idle(bank, import_id)
    if batch.state not in Import.UNFINISHED or not batch.file:
        raise Refused(_("That file has been imported already."))
    corrected = correct_import(batch, source=source, column_roles=corrections or {})
    ready = "rows" in batch.report and not corrected and not check
    return enqueue("import" if ready else "preview_import", bank=bank, user=user, import_id=batch.pk)


@transaction.atomic
def undo(*, bank: Bank, user: User, import_id: int) -> Job:
    if _idle(bank, import_id).state != Import.State.DONE:
        raise Refused(_("Only a finished import can be undone."))
    return enqueue("undo_import", bank=bank, user=user, import_id=import_id)


@transaction.atomic
def discard(*, bank: Bank, user: User, import_id: int) -> None:
    """Forget a file that was not imported."""
    batch = _idle(bank, import_id)
    if batch.state not in Import.UNFINISHED:
        raise Refused(_("That file has been imported already."))
    batch.file.delete(save=False)
    batch.delete()


def jobs_of(batch: Import) -> QuerySet[Job]:
    """Newest first."""
    return batch.bank.jobs.filter(kind__in=IMPORT_KINDS, arguments__import_id=batch.pk).order_by("-pk")


def _idle(bank: Bank, import_id: int) -> Import:
    """The import, unless a job has it: a button pressed twice acts once."""
    lock_bank(bank)
    batch = get_object_or_404(bank.imports, pk=import_id)
    if jobs_of(batch).filter(state__in=Job.ACTIVE).exists():
        raise Conflict(_("That file is being worked on. Wait until that has finished."))
    return batch


def export_questions(*, bank: Bank, user: User, selection: Selection, extension: str) -> Job:
    node = tree_of(bank).get(selection.point or 0)
    name = f"{bank.name} {node.name[:60] if node else ''} {timezone.localdate()}{writer_for(extension).writes}"
    return _export(bank, user, name, selection=asdict(selection))


def export_tree(*, bank: Bank, user: User, extension: str) -> Job:
    return _export(bank, user, _("%(bank)s tree") % {"bank": bank.name} + tree_extension(extension))


def export_rejected(batch: Import, user: User) -> Job:
    return _export(batch.bank, user, _("%(file)s rejected") % {"file": PurePath(batch.name).stem}, rejected_by=batch.pk)


def _export(bank: Bank, user: User, name: str, **arguments: Any) -> Job:
    return enqueue("export", bank=bank, user=user, name=" ".join(name.replace("/", " ").split()), **arguments)


def change(
    *, bank: Bank, user: User, selection: Selection, action: BulkAction, point_id: int | None = None
) -> Job | int:
    """Do one thing to the selected questions. Gives how many they were or, if they are many, the job that does it."""
    node = tree_of(bank).get(point_id or 0)
    if action in (BulkAction.TAG, BulkAction.UNTAG) and not node:
        raise Refused(_("Choose a knowledge point."))
    questions, point_id = selection.questions(bank), node.id if node else None
    if questions[AT_ONCE:].exists():
        arguments = {"selection": asdict(selection), "action": action, "point_id": point_id}
        return enqueue("change_questions", bank=bank, user=user, **arguments)
    return change_questions(bank=bank, questions=questions, action=action, author=user, point_id=point_id)
