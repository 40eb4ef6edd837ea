from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from mlcore import recipes
from questionbank.models import Bank
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning import versions
from tagger.learning.examples import tagged_count
from tagger.learning.forms import ScheduleForm, TrainingForm
from tagger.learning.jobs import too_few_message


@bank_view(Role.ADMIN)
def model_list(request: BankRequest, bank: Bank) -> HttpResponse:
    name = request.POST.get("recipe") or request.GET.get("recipe") or recipes.DEFAULT
    if name not in recipes.RECIPES:
        raise Http404
    form = TrainingForm(name, request.POST or None, superuser=request.user.is_superuser)
    if form.is_valid():
        arguments = {"settings": form.changed_settings(), "seed": form.cleaned_data["seed"]}
        arguments |= {"recipe": name, "live": "live" in request.POST}
        if not bank.jobs.filter(kind="train", state__in=Job.ACTIVE, arguments=arguments).exists():
            enqueue("train", bank=bank, user=request.user, **arguments)
        return redirect("learning:models", bank.pk)
    learning, tagged = versions.learning_of(bank), tagged_count(bank)
    missing = recipes.RECIPES[name].minimum - tagged
    trained = bank.versions.filter(refresh=0).select_related("author").order_by("-number")
    context = {
        "learning": learning,
        "live_figures": learning.live.trained().figures if learning.live else None,
        "page": Paginator(trained, 20).get_page(request.GET.get("page")),
        "jobs": _jobs_to_show(bank),
        "recipes": recipes.RECIPES,
        "recipe": name,
        "summary": recipes.RECIPES[name].summary,
        "form": form,
        "schedule_form": ScheduleForm(instance=learning),
        "tagged": tagged,
        "too_few": too_few_message(missing) if missing > 0 else "",
    }
    return render(request, "learning/models.html", context)


def _jobs_to_show(bank: Bank) -> list[Job]:
    """The trainings under way, and the latest job of each kind if it failed."""
    latest = (bank.jobs.filter(kind=kind).order_by("pk").last() for kind in ("train", "refresh", "suggest"))
    failed = [job for job in latest if job and job.state == Job.State.FAILED]
    return [*bank.jobs.filter(kind="train", state__in=Job.ACTIVE).order_by("pk"), *failed]


@require_POST
@bank_view(Role.ADMIN)
def put_live(request: BankRequest, bank: Bank, number: int) -> HttpResponse:
    versions.put_live(get_object_or_404(bank.versions, number=number, refresh=0), refresh_due=True)
    messages.success(request, _("Model %(number)d is live. Its suggestions are on their way.") % {"number": number})
    return redirect("learning:models", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def set_schedule(request: BankRequest, bank: Bank) -> HttpResponse:
    form = ScheduleForm(request.POST, instance=versions.learning_of(bank))
    if form.is_valid():
        form.instance.save(update_fields=["schedule"])
        messages.success(request, _("The schedule is saved."))
    return redirect("learning:models", bank.pk)
