"""Upload a file, see what it would do, confirm it, and undo it."""

from django import forms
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

    def roles(self) -> dict[str, str]:
        chosen = ((column, self.cleaned_data[f"role_{place}"]) for place, column in enumerate(self.columns))
        return {column["heading"]: role for column, role in chosen if role}


@bank_view(Role.ADMIN)
def import_list(request: BankRequest, bank: Bank) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            posted = cleaned(UploadForm(request.POST, request.FILES))
            batch = actions.upload(bank=bank, user=request.user, file=posted["file"], of_tree=posted["of_tree"])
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
        form = ConfirmForm(request, get_object_or_404(bank.imports, pk=import_id))
        actions.confirm(
            bank=bank,
            user=request.user,
            import_id=import_id,
            source=cleaned(form)["source"],
            corrections=form.roles(),
            check="check" in request.POST,
        )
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
