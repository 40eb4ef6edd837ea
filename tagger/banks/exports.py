"""Start an export, and fetch it when a worker has written it."""

from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank.browsing import Selection
from questionbank.formats import tree_files
from questionbank.formats.registry import writable_formats, writer_for
from questionbank.models import Bank
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.banks.answers import showing_refusals
from tagger.banks.jobs import EXPORTS_KEPT
from tagger.jobs.service import enqueue


def _start(request: BankRequest, name: str, **arguments: Any) -> HttpResponse:
    enqueue("export", bank=request.bank, user=request.user, name=" ".join(name.replace("/", " ").split()), **arguments)
    return redirect("banks:exports", request.bank.pk)


def start_questions(request: BankRequest, selection: Selection) -> HttpResponse:
    extension = writer_for(request.POST.get("format", "")).writes
    return _start(request, f"{request.bank.name} {timezone.localdate()}{extension}", selection=asdict(selection))


@bank_view(Role.LEAD)
def export_list(request: BankRequest, bank: Bank) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            return start_questions(request, Selection())
    context = {
        "jobs": bank.jobs.filter(kind="export").select_related("user").order_by("-pk")[:EXPORTS_KEPT],
        "formats": writable_formats(),
        "tree_formats": tree_files.WRITES,
    }
    return render(request, "banks/exports.html", context)


@require_POST
@bank_view(Role.LEAD)
def start_tree(request: BankRequest, bank: Bank) -> HttpResponse:
    extension = next((one for one in tree_files.WRITES if one == request.POST.get("format")), tree_files.WRITES[0])
    return _start(request, _("%(bank)s tree") % {"bank": bank.name} + extension)


@require_POST
@bank_view(Role.ADMIN)
def start_rejected(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    batch = get_object_or_404(bank.imports, pk=import_id)
    return _start(request, _("%(file)s rejected") % {"file": PurePath(batch.name).stem}, rejected_by=batch.pk)


@bank_view(Role.LEAD)
def download(request: BankRequest, bank: Bank, job_id: int) -> FileResponse:
    result = get_object_or_404(bank.jobs, pk=job_id, kind="export", result__has_key="file").result or {}
    return FileResponse(default_storage.open(result["file"]), as_attachment=True, filename=result["name"])
