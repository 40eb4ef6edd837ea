"""The admin's page for automatic tagging."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank.models import Bank
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning import versions
from tagger.learning.figures import PRECISIONS
from tagger.learning.models import ModelVersion
from tagger.review import automatic
from tagger.review.models import Reason
from tagger.review.views.inputs import number

KINDS = ("tag_automatically", "take_back")


def _thresholds(live: ModelVersion | None) -> dict[int, dict[str, float]]:
    return {row["precision"]: row for row in live.trained().figures.get("thresholds", [])} if live else {}


def _busy(bank: Bank) -> bool:
    """One job at a time, which also makes a second click harmless."""
    versions.locked(bank)
    return bank.jobs.filter(kind__in=KINDS, state__in=Job.ACTIVE).exists()


@bank_view(Role.ADMIN)
def overview(request: BankRequest, bank: Bank) -> HttpResponse:
    live = versions.live_version(bank)
    thresholds, counts = _thresholds(live), {}
    if live and thresholds:
        counts = automatic.sure_candidates(live, min(row["confidence"] for row in thresholds.values())).aggregate(
            **{
                str(precision): Count("question", distinct=True, filter=Q(confidence__gte=row["confidence"]))
                for precision, row in thresholds.items()
            }
        )
    runs = bank.automatic_runs.select_related("user", "version").annotate(
        tagged=Count("taggings"), sample=Count("taggings", filter=Q(taggings__sampled=True))
    )
    waiting = bank.entries.filter(reason=Reason.FIRST)
    context = {
        "live": live,
        "offers": [(one, thresholds.get(one), counts.get(str(one))) for one in PRECISIONS] if thresholds else [],
        "waiting": waiting.count(),
        "unscored": waiting.exclude(model_number=live.number).count() if live else 0,
        "runs": [(run, *automatic.running_check(run)) for run in runs.order_by("-pk")],
        "job": bank.jobs.filter(kind__in=KINDS).order_by("pk").last(),
    }
    return render(request, "review/automatic.html", context)


@require_POST
@bank_view(Role.ADMIN)
@transaction.atomic
def apply(request: BankRequest, bank: Bank) -> HttpResponse:
    busy, live = _busy(bank), versions.live_version(bank)
    row = _thresholds(live).get(number(request.POST.get("precision")) or 0)
    if not live or not row or live.number != number(request.POST.get("model")):
        messages.warning(request, _("The live model has changed. Look at its figures and choose again."))
    elif not busy and automatic.sure_candidates(live, row["confidence"]).exists():
        run = bank.automatic_runs.create(
            user=request.user, version=live, precision=row["precision"], confidence=row["confidence"]
        )
        enqueue("tag_automatically", bank=bank, user=request.user, run_id=run.pk)
    return redirect("review:automatic", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
@transaction.atomic
def take_back(request: BankRequest, bank: Bank, run_id: int) -> HttpResponse:
    busy, run = _busy(bank), get_object_or_404(bank.automatic_runs, pk=run_id)
    if not busy and not run.taken_back:
        enqueue("take_back", bank=bank, user=request.user, run_id=run.pk)
    return redirect("review:automatic", bank.pk)
