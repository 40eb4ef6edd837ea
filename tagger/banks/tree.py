"""The tree of knowledge points, and its editor."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from questionbank import limits, proposals, tree_editing
from questionbank.counts import tag_counts
from questionbank.errors import Refused
from questionbank.models import Bank, Proposal
from questionbank.search import search_points
from questionbank.tree import Node, tree_of
from tagger.accounts.access import BankRequest, bank_view, banks_of
from tagger.accounts.models import Role
from tagger.banks.answers import IdField, cleaned, number, showing_refusals

SIBLINGS = 100  # shown at a time
ONE_POINT = {
    "retire": tree_editing.retire_point,
    "restore": tree_editing.restore_point,
    "requeue": tree_editing.requeue_point,
}
STEPS = {"up": -1, "down": 1, "first": -limits.POINTS, "last": limits.POINTS}


class NewPointForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=limits.NAME_CHARS)
    point = IdField()


class PointForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=limits.NAME_CHARS)
    code = forms.CharField(label=_("Code"), max_length=limits.NAME_CHARS, required=False)
    description = forms.CharField(
        label=_("Description"), max_length=limits.QUESTION_CHARS, required=False, widget=forms.Textarea({"rows": 2})
    )
    aliases = forms.CharField(
        label=_("Other names, one a line"),
        max_length=limits.QUESTION_CHARS,
        required=False,
        widget=forms.Textarea({"rows": 2}),
    )


def _to_tree(bank: Bank, point_id: int | None = None) -> HttpResponse:
    return redirect(reverse("banks:tree", args=[bank.pk], query={"point": point_id} if point_id else None))


def _branch(
    parent: Node | None, siblings: list[Node], start: int, total: Counter[int], trail: list[Node]
) -> dict[str, Any]:
    """Some siblings, opened along the `trail` to the chosen point."""
    if trail:
        start = siblings.index(trail[0]) // SIBLINGS * SIBLINGS
    items = [
        (
            node,
            total[node.id],
            _branch(node, node.children, 0, total, trail[1:]) if trail and node is trail[0] else None,
        )
        for node in siblings[start : start + SIBLINGS]
    ]
    later = start + SIBLINGS if start + SIBLINGS < len(siblings) else None
    return {"parent": parent, "items": items, "earlier": start - SIBLINGS if start else None, "later": later}


@bank_view(Role.TEACHER)
def tree_page(request: BankRequest, bank: Bank) -> HttpResponse:
    tree = tree_of(bank)
    own, total = tag_counts(bank)
    node = above = tree.get(number(request.GET.get("point")))
    trail: list[Node] = []
    while above:
        trail.insert(0, above)
        above = tree.get(above.parent_id or 0)
    context: dict[str, Any] = {"size": len(tree), "branch": _branch(None, tree.roots, 0, total, trail), "chosen": node}
    if node:
        details = {
            "name": node.name,
            "code": node.code,
            "description": node.description,
            "aliases": "\n".join(node.aliases),
        }
        context |= {
            "own": own[node.id],
            "impact": tree_editing.impact(bank, node),
            "form": PointForm(initial=details, label_suffix=""),
        }
    if request.is_admin:
        waiting = bank.proposals.filter(state=Proposal.State.OPEN).select_related("author")[:20]
        context["proposals"] = [(proposal, tree.get(proposal.parent_id or 0)) for proposal in waiting]
        context["others"] = [] if len(tree) else banks_of(request.user, Role.ADMIN).exclude(pk=bank.pk)
    return render(request, "banks/tree.html", context)


@bank_view(Role.TEACHER)
def branch(request: BankRequest, bank: Bank) -> HttpResponse:
    tree = tree_of(bank)
    parent = tree.get(number(request.GET.get("point")))
    siblings = parent.children if parent else [] if request.GET.get("point") else tree.roots
    found = _branch(parent, siblings, number(request.GET.get("start")), tag_counts(bank)[1], [])
    return render(request, "banks/_branch.html", {"branch": found})


@bank_view(Role.TEACHER)
def find(request: BankRequest, bank: Bank) -> HttpResponse:
    """Matching points, as links into the tree or as the choices of a form."""
    query = request.GET.get("find", "").strip()
    context = {"query": query, "nodes": search_points(bank, query, 8), "links": "links" in request.GET}
    return render(request, "banks/_found.html", context)


@bank_view(Role.TEACHER)
def log(request: BankRequest, bank: Bank) -> HttpResponse:
    changes = Paginator(bank.tree_changes.select_related("author"), 50)
    return render(request, "banks/tree_log.html", {"page": changes.get_page(request.GET.get("page"))})


@require_POST
@bank_view(Role.ADMIN)
def add(request: BankRequest, bank: Bank) -> HttpResponse:
    with showing_refusals(request):
        posted = cleaned(NewPointForm(request.POST))
        tree_editing.add_point(bank=bank, author=request.user, name=posted["name"], parent_id=posted["point"])
        messages.success(request, _("The point is added."))
    return _to_tree(bank, number(request.POST.get("point")))


@require_POST
@bank_view(Role.ADMIN)
def edit(request: BankRequest, bank: Bank, point_id: int) -> HttpResponse:
    with showing_refusals(request):
        details = cleaned(PointForm(request.POST))
        details["aliases"] = details["aliases"].splitlines()
        tree_editing.edit_point(bank=bank, author=request.user, point_id=point_id, **details)
        messages.success(request, _("The point is saved."))
    return _to_tree(bank, point_id)


@bank_view(Role.ADMIN)
def change(request: BankRequest, bank: Bank, point_id: int, action: str) -> HttpResponse:
    """A GET shows what the change would touch, and a POST makes it."""
    tree = tree_of(bank)
    if point_id not in tree.nodes or action not in (*ONE_POINT, *STEPS, "move", "merge"):
        raise Http404
    node, given = tree[point_id], request.POST or request.GET
    other = tree.get(number(given.get("point"))) if "top" not in given else None
    with showing_refusals(request):
        if not other and (action == "merge" or (action == "move" and "top" not in given)):
            raise Refused(_("Choose a knowledge point."))
        if request.method == "POST":
            _make(request, action, node, other)
        elif action not in STEPS:
            if action == "move":
                tree_editing.check_move(tree, node, other)
            elif action == "merge" and other:
                tree_editing.check_merge(node, other)
            impact = tree_editing.impact(bank, node)
            if action == "requeue":
                impact = tree_editing.Impact(1, tree_editing.settled_on(bank, node).count())
            return render(
                request, "banks/change_point.html", {"action": action, "node": node, "other": other, "impact": impact}
            )
    return _to_tree(bank, point_id)


def _make(request: BankRequest, action: str, node: Node, other: Node | None) -> None:
    arguments: dict[str, Any] = {"bank": request.bank, "author": request.user, "point_id": node.id}
    if action in STEPS:
        tree_editing.reorder_point(**arguments, steps=STEPS[action])
        return
    if action == "move":
        tree_editing.move_point(**arguments, parent_id=other.id if other else None)
    elif action == "merge" and other:
        tree_editing.merge_point(**arguments, into_id=other.id)
    else:
        ONE_POINT[action](**arguments)
    messages.success(request, _("The change is made."))


@require_POST
@bank_view(Role.ADMIN)
def answer(request: BankRequest, bank: Bank, proposal_id: int) -> HttpResponse:
    proposal = get_object_or_404(bank.proposals, pk=proposal_id)
    with showing_refusals(request):
        if "decline" in request.POST:
            proposals.decline_proposal(proposal=proposal)
        else:
            posted = cleaned(NewPointForm(request.POST))
            proposals.accept_proposal(
                proposal=proposal, author=request.user, name=posted["name"], parent_id=posted["point"]
            )
            messages.success(request, _("The point is added."))
    return _to_tree(bank)


@require_POST
@bank_view(Role.ADMIN)
def copy(request: BankRequest, bank: Bank) -> HttpResponse:
    original = get_object_or_404(banks_of(request.user, Role.ADMIN), pk=number(request.POST.get("original")))
    with showing_refusals(request):
        tree_editing.copy_tree(bank=bank, author=request.user, original=original)
        messages.success(request, _("The tree is copied."))
    return _to_tree(bank)
