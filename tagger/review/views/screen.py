"""One question at a time."""

from collections.abc import Collection
from typing import Any
from uuid import UUID, uuid4

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from questionbank.errors import Refused
from questionbank.models import Bank, Import, Question
from questionbank.tree import tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.review import decisions, screens, undoing
from tagger.review.models import Entry, Reason
from tagger.review.queue import Lane, Order, Queue, hold, lane_counts, release, renew
from tagger.review.tickets import Ticket
from tagger.review.views.inputs import number, posted_leases, posted_ticket, token_from

MOST_CHAPTERS = 300


def _queue(request: BankRequest, lane: Lane) -> Queue:
    if lane == Lane.DISAGREEMENTS and not request.is_lead:
        raise PermissionDenied
    given = request.GET
    order = Order(given["order"]) if given.get("order") in Order.values else Queue.order
    return Queue(request.bank, request.user, lane, order, number(given.get("chapter")), number(given.get("import")))


@bank_view(Role.TEACHER)
def review(request: BankRequest, bank: Bank, lane: Lane) -> HttpResponse:
    queue = _queue(request, lane)
    if request.method == "POST":
        return _act(request, queue)
    return _show(request, queue, *_take(queue, own=True))


@bank_view(Role.TEACHER)
def open_question(request: BankRequest, bank: Bank, question_id: int) -> HttpResponse:
    get_object_or_404(Question.objects.of(bank), pk=question_id)
    return _act(request, None) if request.method == "POST" else _reopen(request, None, question_id)


def _take(queue: Queue | None, *, own: bool = False) -> tuple[int | None, UUID, Entry | None]:
    """The next question's id, its lease and its entry."""
    token = uuid4()
    entry = queue.take(token, own=own) if queue else None
    return entry.pk if entry else None, token, entry


def _act(request: BankRequest, queue: Queue | None) -> HttpResponse:
    """Do what the teacher asked and show the next question, or say why not and show the same one with their ticks."""
    action = request.POST.get("action", "save")
    if queue and action == "undo":
        return _undo(request, queue)
    if queue and action == "unskip":
        queue.skips().delete()
    if queue and action in ("unskip", "spare"):
        return _show(request, queue, *_take(queue))
    ticket = posted_ticket(request, request.POST.get("ticket", ""))
    if action == "look-again":
        return _show(request, queue, ticket.question, ticket.token, Entry.objects.filter(pk=ticket.question).first())
    ticks = [point for text in request.POST.getlist("point") if (point := number(text))]
    outcome: dict[str, Any]
    try:
        # One transaction for the decision and the next lease is one wait for the disk.
        with transaction.atomic():
            outcome = _decide(request, action, ticket, ticks)
            following = _take(queue)
    except decisions.Gone as error:
        outcome, following = {"warning": error}, _take(queue)
    except decisions.Stale as error:
        warning = _("%(reason)s Nothing was changed, and your ticks are kept: check them and save again, or skip.")
        return _reopen(request, queue, ticket.question, ticks, blind=ticket.blind, warning=warning % {"reason": error})
    except Refused as error:
        return _reopen(request, queue, ticket.question, ticks, blind=ticket.blind, warning=error)
    if queue is None:
        url = reverse("review:history", args=[request.bank.pk, ticket.question])
        return HttpResponseClientRedirect(url) if request.htmx else redirect(url)
    return _show(request, queue, *following, **outcome)


def _decide(request: BankRequest, action: str, ticket: Ticket, ticks: list[int]) -> dict[str, Any]:
    common: dict[str, Any] = {"bank": request.bank, "user": request.user, "ticket": ticket}
    if action == "skip":
        decisions.skip(**common)
        return {"status": _("Skipped.")}
    if action == "flag":
        decisions.flag(**common, comment=request.POST.get("comment", ""))
        return {"status": _("Flagged for a second look."), "step": 0 if ticket.reason == Reason.FLAGGED else -1}
    if not ticks and action != "save-empty":
        raise Refused(_("Tick a point, or confirm that the question has none."))
    decisions.save(**common, points=ticks)
    return {"status": _("Saved."), "step": -1}


def _undo(request: BankRequest, queue: Queue) -> HttpResponse:
    token = token_from(request.POST.get("token"))
    try:
        question_id, ticks = undoing.undo_last(bank=request.bank, user=request.user, token=token)
    except Refused as error:
        # Only the notice is swapped, so the ticks on the screen stay.
        return render(request, "review/_warning.html", {"warning": error})
    release(request.user, *posted_leases(request))
    return _reopen(request, queue, question_id, ticks, blind=True, status=_("Undone."), step=ticks is not None)


def _reopen(
    request: BankRequest,
    queue: Queue | None,
    question_id: int,
    ticks: Collection[int] | None = None,
    *,
    blind: bool = False,
    **context: Any,
) -> HttpResponse:
    """Show this very question. With `blind`, one that waits for a second review is shown as one."""
    token, entries = uuid4(), request.bank.entries.filter(pk=question_id)
    with transaction.atomic():
        held = hold(entries, request.user, token, count=1, own=True)
    entry = entries.first()
    if entry and not held:
        context.setdefault("warning", _("A colleague has this question open too. The first to save decides."))
    return _show(request, queue, question_id, token, entry, ticks, may_be_blind=blind, reopened=True, **context)


def _show(
    request: BankRequest,
    queue: Queue | None,
    question_id: int | None,
    token: UUID,
    entry: Entry | None,
    ticks: Collection[int] | None = None,
    *,
    may_be_blind: bool = True,
    **context: Any,
) -> HttpResponse:
    bank = request.bank
    context |= {"queue": queue, "token": token}
    if question_id and (question := Question.objects.of(bank).filter(pk=question_id).first()):
        second = entry is not None and entry.reason == Reason.SECOND and entry.first_reviewer != request.user.pk
        screen = screens.build(bank, question, entry, token, blind=second and may_be_blind, ticks=ticks)
        context |= {"screen": screen, "ticket": screen.ticket.signed(bank, request.user)}
    elif queue:
        context |= {"skipped": queue.skips().count(), "others": queue.entries().count()}
        context["no_questions"] = not Question.objects.of(bank).exists()
    if request.htmx:
        return render(request, "review/_screen.html", context)
    if queue:
        context |= lane_counts(bank) | _filters(bank) | {"left": queue.waiting()}
    return render(request, "review/screen.html", context)


def _filters(bank: Bank) -> dict[str, Any]:
    """The chapters offered are the tree's upper levels, as many of them as fit in a list."""
    chapters = [node for node in tree_of(bank) if not node.retired and (node.children or len(node.path) == 1)]
    depth = 3
    while depth > 1 and sum(len(node.path) <= depth for node in chapters) > MOST_CHAPTERS:
        depth -= 1
    return {
        "chapters": [
            (node.id, "\u2003" * (len(node.path) - 1) + node.name) for node in chapters if len(node.path) <= depth
        ],
        "imports": bank.imports.filter(state=Import.State.DONE).values_list("pk", "name"),
        "orders": Order.choices,
    }


@require_POST
@bank_view(Role.TEACHER)
def keep_lease(request: BankRequest, bank: Bank) -> HttpResponse:
    renew(request.user, *posted_leases(request))
    lane = request.POST.get("lane")
    return JsonResponse({"left": _queue(request, Lane(lane)).waiting()} if lane in Lane.values else {})


@require_POST
@bank_view(Role.TEACHER)
def end_lease(request: BankRequest, bank: Bank) -> HttpResponse:
    release(request.user, *posted_leases(request))
    return HttpResponse(status=204)
