"""Upload a file, see what it would do, confirm it, and undo it."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from questionbank import limits
from questionbank.formats import tree_files
from questionbank.formats.headings import Role as ColumnRole
from questionbank.formats.registry import readable_extensions
from questionbank.models import Bank, Import, ImportNote
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.banks import actions
from tagger.banks.answers import cleaned, showing_refusals
from tagger.banks.jobs import IMPORT_KINDS
from tagger.jobs.models import Job


class ConfirmForm(forms.Form):
    source = forms.CharField(label=_("Source"), max_length=limits.ID_CHARS, required=False)

    def __init__(self, request: BankRequest, batch: Import) -> None:
        super().__init__(request.POST)
        self.columns = batch.report.get("columns", [])
        for place, column in enumerate(self.columns):
            self.fields[f"role_{place}"] = forms.ChoiceField(
                label=column["heading"], choices=ColumnRole.choices, required=False
            )

    def roles(self) -> dict[str, str]:
        chosen = ((column, self.cleaned_data[f"role_{place}"]) for place, column in enumerate(self.columns))
        return {column["heading"]: role for column, role in chosen if role}


@bank_view(Role.ADMIN)
def import_list(request: BankRequest, bank: Bank) -> HttpResponse:
    if request.method == "POST":
        return _upload(request)
    working = bank.jobs.filter(kind__in=IMPORT_KINDS, state__in=Job.ACTIVE).order_by("pk")
    context = {
        "busy": {job.arguments["import_id"] for job in working},
        "job": next(iter(working), None),
        "page": Paginator(bank.imports.select_related("author"), 20).get_page(request.GET.get("page")),
        "question_files": ",".join(readable_extensions()),
        "tree_files": ",".join(tree_files.READS),
        "most_bytes": limits.FILE_BYTES,
    }
    return render(request, "banks/imports.html", context)


def _upload(request: BankRequest) -> HttpResponse:
    """One file leads to its preview, and several to the list of them."""
    files, batches = request.FILES.getlist("file"), []
    if not files:
        messages.error(request, _("Choose a file first."))
    for file in files:
        with showing_refusals(request):
            batches.append(
                actions.upload(bank=request.bank, user=request.user, file=file, of_tree="of_tree" in request.POST)
            )
    if len(files) == len(batches) == 1:
        return redirect("banks:import", request.bank.pk, batches[0].pk)
    return redirect("banks:imports", request.bank.pk)


@bank_view(Role.ADMIN)
def import_page(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    batch = get_object_or_404(bank.imports, pk=import_id)
    job = actions.jobs_of(batch).first()
    kinds = [(kind, label, count) for kind, label in ImportNote.Kind.choices if (count := batch.report.get(kind))]
    shown = (
        request.GET.get("notes") if request.GET.get("notes") in ImportNote.Kind.values else kinds[0][0] if kinds else ""
    )
    context = {
        "batch": batch,
        "report": batch.report,
        "job": job,
        "busy": job and job.active,
        "unfinished": batch.state in Import.UNFINISHED,
        "roles": ColumnRole.choices,
        "kinds": kinds,
        "shown": shown,
        "page": Paginator(batch.notes.filter(kind=shown).defer("row"), 50).get_page(request.GET.get("page")),
    }
    return render(request, "banks/import.html", context)


@require_POST
@bank_view(Role.ADMIN)
def confirm(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    with showing_refusals(request):
        posted = cleaned(form := ConfirmForm(request, get_object_or_404(bank.imports, pk=import_id)))
        actions.confirm(
            bank=bank,
            user=request.user,
            import_id=import_id,
            source=posted["source"] if "source" in request.POST else None,
            corrections=form.roles(),
            check="check" in request.POST,
        )
    if "listed" in request.POST:
        return redirect("banks:imports", bank.pk)
    return redirect("banks:import", bank.pk, import_id)


@require_POST
@bank_view(Role.ADMIN)
def undo(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    with showing_refusals(request):
        actions.undo(bank=bank, user=request.user, import_id=import_id)
    return redirect("banks:import", bank.pk, import_id)


@require_POST
@bank_view(Role.ADMIN)
def discard(request: BankRequest, bank: Bank, import_id: int) -> HttpResponse:
    with showing_refusals(request):
        actions.discard(bank=bank, user=request.user, import_id=import_id)
    return redirect("banks:imports", bank.pk)
