"""The list of a bank's questions, with its filters and bulk actions."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from questionbank.browsing import Selection
from questionbank.editing import BulkAction
from questionbank.errors import Refused
from questionbank.formats.registry import writable_formats
from questionbank.models import Bank, Import, Origin, Question, Status, Tag
from questionbank.tree import Node, tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.banks import actions
from tagger.banks.answers import IdField, cleaned, number, showing_refusals
from tagger.banks.exports import to_download
from tagger.jobs.models import Job

PAGE = 30
COUNTED = 10_000  # matches past the page shown; finding all of a very large number is not worth the wait
COLUMN = "column."


class FilterForm(forms.Form):
    text = forms.CharField(label=_("Search"), required=False, max_length=200)
    in_solutions = forms.BooleanField(required=False)
    point = IdField(label=_("Knowledge point"))
    status = forms.ChoiceField(label=_("Status"), choices=[("", _("Any")), *Status.choices], required=False)
    origin = forms.ChoiceField(label=_("Origin of tags"), choices=[("", _("Any")), *Origin.choices], required=False)
    teacher = IdField(label=_("Teacher"))
    added_by = IdField(label=_("Import"))
    needs_formula = forms.BooleanField(required=False)
    archived = forms.BooleanField(required=False)


def _selection(query: QueryDict, **more: Any) -> Selection:
    text = forms.CharField(max_length=300, required=False)
    try:
        columns = {
            text.clean(name.removeprefix(COLUMN)): text.clean(query[name])
            for name in query
            if name.startswith(COLUMN) and query[name]
        }
    except forms.ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    return Selection(**cleaned(FilterForm(query)), columns=dict(list(columns.items())[:20]), **more)


def tags_of(bank: Bank, question_ids: list[int]) -> dict[int, list[tuple[Node, str]]]:
    tree, found = tree_of(bank), defaultdict(list)
    tags = Tag.objects.filter(question__in=question_ids).order_by("id")
    for question_id, point_id, origin in tags.values_list("question_id", "point_id", "origin"):
        if node := tree.get(point_id):
            found[question_id].append((node, origin))
    return found


@bank_view(Role.TEACHER)
def question_list(request: BankRequest, bank: Bank) -> HttpResponse:
    selection = Selection(ids=[])
    with showing_refusals(request):
        selection = _selection(request.GET)
    page = max(1, number(request.GET.get("page")))
    start = (page - 1) * PAGE
    matches = list(selection.questions(bank).values_list("id", flat=True)[start : start + COUNTED + 1])
    tags = tags_of(bank, matches[:PAGE])
    rows = Question.objects.filter(id__in=matches[:PAGE]).order_by("id").defer("solution", "original")
    taggers = Exists(Tag.objects.filter(author=OuterRef("pk")))
    context = {
        "rows": [(question, tags[question.pk]) for question in rows],
        "count": start + min(len(matches), COUNTED) if matches else 0,
        "more": len(matches) > COUNTED,
        "page": page,
        "has_next": len(matches) > PAGE,
        "selection": selection,
        "filtered": selection != Selection(),
        "form": FilterForm(initial=asdict(selection), label_suffix=""),
        "point": tree_of(bank).get(selection.point or 0),
        "teachers": User.objects.filter(taggers, pk__in=_people(bank)).order_by("username"),
        "imports": bank.imports.filter(state=Import.State.DONE, of_tree=False).values("pk", "name")[:200],
        "columns": [
            (name, values and sorted(values), selection.columns.get(name, ""))
            for name, values in (bank.columns | {name: bank.columns.get(name) for name in selection.columns}).items()
        ],
        "formats": writable_formats(),
        "jobs": bank.jobs.filter(kind="change_questions", state__in=Job.ACTIVE, user=request.user),
    }
    return render(request, "banks/questions.html", context)


def _people(bank: Bank) -> list[int]:
    return [
        *bank.memberships.values_list("user", flat=True),
        *User.objects.filter(is_superuser=True).values_list("pk", flat=True),
    ]


@require_POST
@bank_view(Role.LEAD)
def change(request: BankRequest, bank: Bank) -> HttpResponse:
    """Act on the ticked questions, or on all that the filters in the URL match."""
    with showing_refusals(request):
        ticked = [number(one) for one in request.POST.getlist("question")]
        everything = "all" in request.POST or (not ticked and request.POST.get("action") == "export")
        selection = _selection(request.GET, ids=None if everything else ticked)
        if not everything and not ticked:
            raise Refused(_("Tick some questions first."))
        if request.POST.get("action") == "export":
            extension = request.POST.get("format", "")
            return to_download(
                actions.export_questions(bank=bank, user=request.user, selection=selection, extension=extension)
            )
        if request.POST.get("action") not in list(BulkAction):
            raise Refused(_("Choose what to do with them."))
        action, point_id = BulkAction(request.POST["action"]), number(request.POST.get("point"))
        done = actions.change(bank=bank, user=request.user, selection=selection, action=action, point_id=point_id)
        if isinstance(done, int):
            messages.success(request, _("Questions changed: %(count)d.") % {"count": done})
    query = request.GET.copy()
    query.pop("page", None)
    return redirect(reverse("banks:questions", args=[bank.pk], query=query))
