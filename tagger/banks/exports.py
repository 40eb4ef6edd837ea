"""Start an export, and fetch it when a worker has written it."""

from django.core.files.storage import default_storage
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from questionbank.browsing import Selection
from questionbank.formats import tree_files
from questionbank.formats.registry import writable_formats
from questionbank.models import Bank
from questionbank.tree import tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.banks import actions
from tagger.banks.answers import number, showing_refusals
from tagger.banks.jobs import EXPORTS_KEPT
from tagger.jobs.models import Job


def to_download(job: Job) -> HttpResponse:
    """The page that shows the job's progress, and then starts the download."""
    return redirect(reverse("banks:exports", args=[job.bank_id], query={"job": job.pk}))


@bank_view(Role.LEAD)
def export_list(request: BankRequest, bank: Bank) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            extension = request.POST.get("format", "")
            if "tree" in request.POST:
                return to_download(actions.export_tree(bank=bank, user=request.user, extension=extension))
            selection = Selection(point=number(request.POST.get("point")) or None)
            return to_download(
                actions.export_questions(bank=bank, user=request.user, selection=selection, extension=extension)
            )
    context = {
        "jobs": bank.jobs.filter(kind="export").select_related("user").order_by("-pk")[:EXPORTS_KEPT],
        "awaited": number(request.GET.get("job")),
        "point": tree_of(bank).get(number(request.GET.get("point"))),
        "formats": writable_formats(),
        "tree_formats": tree_files.WRITES,
    }
    return render(request, "banks/exports.html", context)


@require_POST
@bank_view(Role.ADMIN)
def start_rejected(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    return to_download(actions.export_rejected(get_object_or_404(bank.imports, pk=import_id), request.user))


@bank_view(Role.LEAD)
def download(request: BankRequest, bank: Bank, job_id: int) -> FileResponse:
    return download_response(bank, job_id)


def download_response(bank: Bank, job_id: int) -> FileResponse:
    result = get_object_or_404(bank.jobs, pk=job_id, kind="export", result__has_key="file").result or {}
    return FileResponse(default_storage.open(result["file"]), as_attachment=True, filename=result["name"])
