"""All that has happened to one question's tags."""

from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank.errors import Refused
from questionbank.models import Bank, Question
from questionbank.tree import Node, tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.review import undoing
from tagger.review.models import Decision
from tagger.review.views.inputs import number

Action = Decision.Action


@bank_view(Role.TEACHER)
def history(request: BankRequest, bank: Bank, question_id: int) -> HttpResponse:
    question, tree = get_object_or_404(Question.objects.of(bank, archived=None), pk=question_id), tree_of(bank)

    def nodes(points: Any) -> list[Node]:
        return list(dict.fromkeys(filter(None, map(tree.get, points))))

    decisions = list(question.decisions.select_related("user", "version").order_by("pk"))
    revertible = [] if question.archived else undoing.revertible(decisions, request.user, is_lead=request.is_lead)
    events: list[dict[str, Any]] = [
        {
            "time": decision.created,
            "user": decision.user,
            "label": decision.get_action_display(),
            "decision": decision,
            "points": nodes(
                [decision.shown[0][0]] if decision.action == Action.REJECT and decision.shown else decision.chosen
            ),
            "before": nodes(tag[0] for tag in decision.tags_before["tags"]),
            "offered": nodes(point for point, _confidence, ticked in decision.shown if ticked),
            "may_revert": decision in revertible,
        }
        for decision in decisions
    ]
    for tagging in question.automatic_taggings.select_related("run__user"):
        label = _("Tagged automatically, then taken back") if tagging.run.taken_back else _("Tagged automatically")
        events.append(
            {"time": tagging.run.created, "user": tagging.run.user, "label": label, "points": nodes(tagging.points)}
        )
    for revision in question.earlier.select_related("replaced_by"):
        events.append({"time": revision.replaced_at, "user": revision.replaced_by, "label": _("Text edited")})
    events.sort(key=lambda event: event["time"], reverse=True)
    tags = [(node, tag) for tag in question.tags.order_by("pk") if (node := tree.get(tag.point_id))]
    return render(request, "review/history.html", {"question": question, "events": events, "tags": tags})


@require_POST
@bank_view(Role.TEACHER)
def revert(request: BankRequest, bank: Bank, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(bank.decisions, pk=decision_id)
    try:
        seen = number(request.POST.get("tags_version")) or 0
        undoing.revert(decision=decision, user=request.user, seen_version=seen, token=uuid4())
    except Refused as error:
        messages.warning(request, str(error))
    else:
        messages.success(request, _("The question has its earlier tags again."))
    return redirect("review:history", bank.pk, decision.question_id)
