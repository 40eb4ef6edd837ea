"""The bank's work that is too long for a request."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext_lazy as _

from questionbank.browsing import Selection
from questionbank.editing import BulkAction, change_questions
from questionbank.errors import Refused
from questionbank.exporting import export_questions, export_rejected, export_tree
from questionbank.formats.registry import writer_for
from questionbank.importing import turns
from questionbank.importing.run import preview_import, run_import
from questionbank.importing.undo import undo_import
from tagger.jobs.kinds import job_kind
from tagger.jobs.models import Job
from tagger.jobs.running import JobFailed, Run

IMPORT_KINDS = ("preview_import", "import", "undo_import")
EXPORTS_KEPT = 20


@contextmanager
def _refusals_fail() -> Iterator[None]:
    try:
        yield
    except Refused as error:
        raise JobFailed(str(error)) from None


def _clear(job: Job) -> None:
    turns.clear_abandoned(job.bank, also=job.bank.imports.filter(pk=job.arguments["import_id"]).first())


@job_kind("preview_import", queue="io", label=_("Checking a file"))
@_refusals_fail()
def preview(run: Run, import_id: int) -> None:
    preview_import(run.job.bank.imports.get(pk=import_id), progress=run.progress)


@job_kind("import", queue="io", label=_("Import"), clean_up=_clear)
@_refusals_fail()
def carry_out(run: Run, import_id: int, path: str = "") -> None:
    run_import(run.job.bank.imports.get(pk=import_id), path=Path(path) if path else None, progress=run.progress)


@job_kind("undo_import", queue="io", label=_("Undoing an import"), clean_up=_clear)
@_refusals_fail()
def undo(run: Run, import_id: int) -> None:
    undo_import(run.job.bank.imports.get(pk=import_id))


@job_kind("change_questions", queue="io", label=_("Changing questions"))
@_refusals_fail()
def change(run: Run, selection: dict[str, Any], action: str, point_id: int | None) -> int:
    bank = run.job.bank
    questions = Selection(**selection).questions(bank)
    return change_questions(
        bank=bank,
        questions=questions,
        action=BulkAction(action),
        author=run.job.user,
        point_id=point_id,
        progress=run.progress,
    )


@job_kind("export", queue="io", label=_("Export"))
@_refusals_fail()
def export(
    run: Run, name: str, selection: dict[str, Any] | None = None, rejected_by: int | None = None
) -> dict[str, Any]:
    """Export the selected questions, the rows that an import rejected, or else the tree."""
    bank = run.job.bank
    with tempfile.TemporaryFile() as out:
        if selection is not None:
            questions = Selection(**selection).questions(bank)
            count = export_questions(
                bank=bank, questions=questions, known=writer_for(name), out=out, progress=run.progress
            )
        elif rejected_by:
            batch = bank.imports.get(pk=rejected_by)
            name, count = name + export_rejected(batch, out), batch.report.get("rejected", 0)
        else:
            count = export_tree(bank=bank, name=name, out=out)
        run.check()
        stored = default_storage.save(f"exports/{bank.pk}/{secrets.token_hex(8)}", File(out))
    for old in bank.jobs.filter(kind="export", result__has_key="file").order_by("-pk")[EXPORTS_KEPT - 1 :]:
        default_storage.delete((old.result or {}).pop("file"))
        old.save(update_fields=["result"])
    return {"name": name, "file": stored, "count": count}
