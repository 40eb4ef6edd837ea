"""Many questions at once: a page of those suggested for one knowledge point."""

from uuid import uuid4

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Avg, Count, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from questionbank.models import Bank, Question
from questionbank.search import search_points
from questionbank.tree import Node, tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.learning.models import Prediction
from tagger.review import decisions, queue, screens, undoing
from tagger.review.models import Candidate, Entry, Reason
from tagger.review.queue import lane_counts
from tagger.review.views.inputs import number, posted_ticket, token_from

PAGE = 10  # one for each digit key


def _ranked(bank: Bank, candidates: QuerySet[Candidate]) -> list[tuple[Node, int, float]]:
    """Each point with its questions' count and mean confidence, those with the most likely to be confirmed first."""
    tree, counts = tree_of(bank), candidates.values_list("point").annotate(count=Count("*"), mean=Avg("confidence"))
    rows = [(node, count, mean) for point, count, mean in counts if (node := tree.in_use(point))]
    return sorted(rows, key=lambda row: -row[1] * row[2])


@bank_view(Role.TEACHER)
def point_list(request: BankRequest, bank: Bank) -> HttpResponse:
    query, candidates = request.GET.get("q", "").strip(), bank.candidates.all()
    if query:
        found = {below.id for node in search_points(bank, query, limit=30) for below in node.subtree()}
        candidates = candidates.filter(point__in=found)
    page = Paginator(_ranked(bank, candidates), 30).get_page(request.GET.get("page"))
    return render(request, "review/points.html", {"page": page, "query": query, **lane_counts(bank)})


@bank_view(Role.TEACHER)
def review_point(request: BankRequest, bank: Bank, point_id: int) -> HttpResponse:
    node = tree_of(bank).in_use(point_id)
    if node is None:
        raise Http404
    if request.method == "POST":
        return _act(request, node)
    token = uuid4()
    waiting = Entry.objects.filter(
        reason=Reason.FIRST, question__candidates__bank=bank, question__candidates__point=node.id
    )
    with transaction.atomic():
        surest = waiting.order_by("-question__candidates__confidence", "question__candidates__question")
        held = queue.hold(surest, request.user, token, count=PAGE, own=True)
    ids = [entry.pk for entry in held]
    questions, predictions = Question.objects.of(bank).in_bulk(ids), Prediction.objects.in_bulk(ids)
    cards = []
    for question in filter(None, map(questions.get, ids)):
        prediction = predictions.get(question.pk)
        row = screens.suggested_rows(question, prediction, tree_of(bank)).get(node, screens.Row(node))
        row.ticked = True
        ticket = screens.ticket_for(question, token, prediction, [row], Reason.FIRST, blind=False)
        cards.append((question, row, ticket.signed(bank, request.user)))
    context = {"node": node, "cards": cards, "token": token, "left": bank.candidates.filter(point=node.id).count()}
    if not cards:
        context["next"] = next(iter(_ranked(bank, bank.candidates.exclude(point=node.id))), None)
    return render(request, "review/point.html", context | lane_counts(bank))


def _act(request: BankRequest, node: Node) -> HttpResponse:
    bank, user = request.bank, request.user
    url = reverse("review:point", args=[bank.pk, node.id])
    if request.POST.get("action") == "undo":
        count = undoing.undo_page(bank=bank, user=user, page=token_from(request.POST.get("saved")), token=uuid4())
        messages.success(request, _("Questions taken back: %(count)d.") % {"count": count})
        return redirect(url)
    tickets = [posted_ticket(request, text) for text in request.POST.getlist("ticket")]
    if not tickets or any(ticket.reason != Reason.FIRST for ticket in tickets):
        raise BadRequest("These are not the tickets of a page of questions.")
    confirmed = {pk for text in request.POST.getlist("question") if (pk := number(text))}
    settled, stale = decisions.settle_point(bank=bank, user=user, point=node.id, tickets=tickets, confirmed=confirmed)
    messages.success(request, _("Questions settled for this point: %(count)d.") % {"count": settled})
    if stale:
        messages.warning(request, _("Left as they are, because they changed meanwhile: %(count)d.") % {"count": stale})
    return redirect(f"{url}?saved={tickets[0].token}")
