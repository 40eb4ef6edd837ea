"""Finding a point from the review screen: search, the tree, similar questions, and proposing a new one."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank import limits, proposals
from questionbank.errors import Refused
from questionbank.models import Bank, Question
from questionbank.search import search_points
from questionbank.tree import tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.review.views.inputs import number

RESULTS = 8
SIMILAR = 3


@bank_view(Role.TEACHER)
def search(request: BankRequest, bank: Bank) -> HttpResponse:
    query = request.GET.get("q", "")[: limits.NAME_CHARS]
    return render(request, "review/_options.html", {"nodes": search_points(bank, query, limit=RESULTS)})


@bank_view(Role.TEACHER)
def browse(request: BankRequest, bank: Bank) -> HttpResponse:
    tree = tree_of(bank)
    parent = tree.in_use(number(request.GET.get("under")) or 0)
    nodes = [node for node in (parent.children if parent else tree.roots) if not node.retired]
    return render(request, "review/_options.html", {"nodes": nodes, "parent": parent, "browsing": True})


@bank_view(Role.TEACHER)
def similar(request: BankRequest, bank: Bank, point_id: int) -> HttpResponse:
    """The model's nearest neighbours, if they still carry the point."""
    ids = [pk for text in request.GET.get("ids", "").split(",")[:10] if (pk := number(text))]
    node = tree_of(bank).get(point_id)
    found = Question.objects.of(bank).filter(tags__point=node.id).in_bulk(ids) if node else {}
    return render(request, "review/_similar.html", {"questions": [found[pk] for pk in ids if pk in found][:SIMILAR]})


class ProposalForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARS)
    note = forms.CharField(max_length=2000, required=False)


@require_POST
@bank_view(Role.TEACHER)
def propose(request: BankRequest, bank: Bank) -> HttpResponse:
    form = ProposalForm(request.POST)
    try:
        if not form.is_valid():
            raise Refused(_("Give the point a name."))
        proposals.propose(
            bank=bank,
            author=request.user,
            parent_id=number(request.POST.get("parent")),
            question=Question.objects.of(bank).filter(pk=number(request.POST.get("question")) or 0).first(),
            **form.cleaned_data,
        )
    except Refused as error:
        return render(request, "review/_warning.html", {"warning": error})
    news = _("Proposed to the admin. If it is accepted, this question gets it as a tag.")
    return render(request, "review/_warning.html", {"news": news})
