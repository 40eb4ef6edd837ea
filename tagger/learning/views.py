from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mlcore import recipes
from questionbank.errors import Refused
from questionbank.models import Bank
from questionbank.tree import tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.jobs.models import Job
from tagger.learning import charts, schedule, service, versions
from tagger.learning.examples import tagged_count
from tagger.learning.forms import ScheduleForm, TrainingForm
from tagger.learning.models import Learning
from tagger.learning.reasons import too_few_message

CHARTED = 60  # the latest trainings
KEPT_BY_HAND = 2


@bank_view(Role.ADMIN)
def model_list(request: BankRequest, bank: Bank) -> HttpResponse:
    learning = versions.learning_of(bank)
    name = request.POST.get("recipe") or request.GET.get("recipe") or learning.recipe
    if name not in recipes.RECIPES:
        raise Http404
    chosen = learning.settings if name == learning.recipe else {}
    form = TrainingForm(name, chosen, request.POST or None, superuser=request.user.is_superuser)
    if form.is_valid():
        try:
            _train_or_choose(request, name, form)
            return redirect("learning:models", bank.pk)
        except Refused as error:
            form.add_error(None, str(error))
    tagged, trained = tagged_count(bank), bank.versions.filter(refresh=0).order_by("-number")
    missing = recipes.RECIPES[name].minimum - tagged
    context = {
        **_live_model(learning),
        "page": Paginator(trained, 20).get_page(request.GET.get("page")),
        "chart": charts.over_time(list(trained[:CHARTED])[::-1]),
        "jobs": _jobs_to_show(bank),
        "recipes": list(recipes.RECIPES),
        "recipe": name,
        "summary": recipes.RECIPES[name].summary,
        "form": form,
        "schedule_form": ScheduleForm(instance=learning),
        "next_training": schedule.next_slot(learning.schedule),
        "time_zone": settings.TIME_ZONE,
        "tagged": tagged,
        "too_few": too_few_message(missing) if missing > 0 else "",
    }
    return render(request, "learning/models.html", context)


def _train_or_choose(request: BankRequest, recipe: str, form: TrainingForm) -> None:
    what: dict[str, Any] = {"bank": request.bank, "user": request.user, "recipe": recipe, "settings": form.settings()}
    if "choose" in request.POST:
        service.choose_recipe(**what)
        messages.success(request, _("Scheduled trainings will use this recipe and these settings."))
    else:
        service.request_training(**what, seed=form.cleaned_data["seed"], live="live" in request.POST)


def _live_model(learning: Learning) -> dict[str, Any]:
    bank, live = learning.bank, learning.live
    if live is None:
        return {"learning": learning, "refreshes": True}
    return {
        "learning": learning,
        "figures": live.trained().figures,
        "refreshes": recipes.find(live.recipe).refreshes,
        "unscored": bank.entries.filter(reason="first").exclude(model_number=live.number).count(),
        "broken": bank.versions.filter(number__gte=live.number, refresh=0).exclude(fault="").order_by("pk").last(),
    }


def _jobs_to_show(bank: Bank) -> list[Job]:
    """The trainings under way, and the latest job of each kind if it failed."""
    latest = (bank.jobs.filter(kind=kind).order_by("pk").last() for kind in ("train", "refresh", "suggest"))
    failed = [job for job in latest if job and job.state == Job.State.FAILED]
    return [*bank.jobs.filter(kind="train", state__in=Job.ACTIVE).order_by("pk"), *failed]


@bank_view(Role.ADMIN)
def version_page(request: BankRequest, bank: Bank, number: int) -> HttpResponse:
    version, tree = get_object_or_404(bank.versions, number=number, refresh=0), tree_of(bank)
    context = {
        "version": version,
        "figures": version.figures,
        "learning": versions.learning_of(bank),
        "refreshes": bank.versions.filter(number=number, refresh__gt=0).count(),
        "chart": charts.learning_curve(version),
        "weakest": [(node, row) for row in version.figures.get("weakest", []) if (node := tree.get(row["point"]))],
    }
    return render(request, "learning/version.html", context)


@require_POST
@bank_view(Role.ADMIN)
def put_live(request: BankRequest, bank: Bank, number: int) -> HttpResponse:
    try:
        service.roll_back(get_object_or_404(bank.versions, number=number, refresh=0))
        messages.success(request, _("Model %(number)d is live. Its suggestions are on their way.") % {"number": number})
    except Refused as error:
        messages.error(request, str(error))
    return redirect("learning:models", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def prune(request: BankRequest, bank: Bank) -> HttpResponse:
    count = versions.prune(bank, KEPT_BY_HAND)
    messages.success(request, _("Versions whose files were deleted: %(count)d.") % {"count": count})
    return redirect("learning:models", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def set_schedule(request: BankRequest, bank: Bank) -> HttpResponse:
    form = ScheduleForm(request.POST, instance=versions.learning_of(bank))
    if form.is_valid():
        form.instance.save(update_fields=["schedule"])
        messages.success(request, _("The schedule is saved."))
    return redirect("learning:models", bank.pk)
