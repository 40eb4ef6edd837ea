"""Upload a file, see what it would do, confirm it, and undo it."""

from django import forms
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from questionbank import limits
from questionbank.formats import tree_files
from questionbank.formats.headings import Role as ColumnRole
from questionbank.formats.registry import readable_extensions
from questionbank.importing.run import new_import
from questionbank.importing.turns import lock_bank
from questionbank.models import Bank, Import, ImportNote
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.banks.answers import cleaned, showing_refusals
from tagger.banks.jobs import IMPORT_KINDS
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue

UNFINISHED = (Import.State.NEW, Import.State.FAILED)


class UploadForm(forms.Form):
    file = forms.FileField(label=_("File"))
    of_tree = forms.BooleanField(required=False)


class ConfirmForm(forms.Form):
    source = forms.CharField(label=_("Source"), max_length=limits.ID_CHARS, required=False)

    def __init__(self, request: BankRequest, batch: Import) -> None:
        super().__init__(request.POST)
        self.columns = batch.report.get("columns", [])
        for place, column in enumerate(self.columns):
            self.fields[f"role_{place}"] = forms.ChoiceField(
                label=column["heading"], choices=ColumnRole.choices, required=False
            )

    def corrections(self) -> dict[str, str]:
        chosen = ((column, self.cleaned_data[f"role_{place}"]) for place, column in enumerate(self.columns))
        return {column["heading"]: role for column, role in chosen if role and role != column["role"]}


def _jobs(batch: Import) -> QuerySet[Job]:
    return batch.bank.jobs.filter(kind__in=IMPORT_KINDS, arguments__import_id=batch.pk).order_by("-pk")


def _idle(bank: Bank, import_id: int, states: tuple[str, ...]) -> Import | None:
    """The import, if it is in one of the states and no job has it: a button pressed twice acts once."""
    lock_bank(bank)
    batch = get_object_or_404(bank.imports, pk=import_id)
    return batch if batch.state in states and not _jobs(batch).filter(state__in=Job.ACTIVE).exists() else None


@bank_view(Role.ADMIN)
def import_list(request: BankRequest, bank: Bank) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            posted = cleaned(UploadForm(request.POST, request.FILES))
            upload = posted["file"]
            batch = new_import(
                bank=bank, name=upload.name, upload=upload, author=request.user, of_tree=posted["of_tree"]
            )
            enqueue("preview_import", bank=bank, user=request.user, import_id=batch.pk)
            return redirect("banks:import", bank.pk, batch.pk)
        return redirect("banks:imports", bank.pk)
    context = {
        "page": Paginator(bank.imports.select_related("author"), 20).get_page(request.GET.get("page")),
        "question_files": ",".join(readable_extensions()),
        "tree_files": ",".join(tree_files.READS),
        "most_bytes": limits.FILE_BYTES,
    }
    return render(request, "banks/imports.html", context)


@bank_view(Role.ADMIN)
def import_page(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    batch = get_object_or_404(bank.imports, pk=import_id)
    job = _jobs(batch).first()
    kinds = [(kind, label, count) for kind, label in ImportNote.Kind.choices if (count := batch.report.get(kind))]
    shown = (
        request.GET.get("notes") if request.GET.get("notes") in ImportNote.Kind.values else kinds[0][0] if kinds else ""
    )
    context = {
        "batch": batch,
        "report": batch.report,
        "job": job,
        "busy": job and job.active,
        "unfinished": batch.state in UNFINISHED,
        "roles": ColumnRole.choices,
        "kinds": kinds,
        "shown": shown,
        "page": Paginator(batch.notes.filter(kind=shown).defer("row"), 50).get_page(request.GET.get("page")),
    }
    return render(request, "banks/import.html", context)


@require_POST
@bank_view(Role.ADMIN)
def confirm(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    """Import what was previewed. After any correction, preview again instead."""
    with showing_refusals(request), transaction.atomic():
        if (batch := _idle(bank, import_id, UNFINISHED)) and batch.file:
            source = cleaned(form := ConfirmForm(request, batch))["source"]
            corrected = form.corrections() or source != (batch.source if batch.source_chosen else "")
            batch.source, batch.source_chosen = source or batch.name, bool(source)
            batch.column_roles |= form.corrections()
            batch.state = Import.State.NEW
            batch.save()
            ready = "rows" in batch.report and not corrected and "check" not in request.POST
            enqueue("import" if ready else "preview_import", bank=bank, user=request.user, import_id=batch.pk)
    return redirect("banks:import", bank.pk, import_id)


@require_POST
@bank_view(Role.ADMIN)
def undo(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    with transaction.atomic():
        if _idle(bank, import_id, (Import.State.DONE,)):
            enqueue("undo_import", bank=bank, user=request.user, import_id=import_id)
    return redirect("banks:import", bank.pk, import_id)


@require_POST
@bank_view(Role.ADMIN)
def discard(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    with transaction.atomic():
        if batch := _idle(bank, import_id, UNFINISHED):
            batch.file.delete(save=False)
            batch.delete()
    return redirect("banks:imports", bank.pk)
