from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from questionbank.models import Bank
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.jobs import service, workers
from tagger.jobs.kinds import routine_kinds
from tagger.jobs.models import Job


def _visible_job(request: BankRequest, job_id: int) -> Job:
    return get_object_or_404(service.visible_jobs(request.bank, request.user, request.role), pk=job_id)


@bank_view(Role.ADMIN)
def job_list(request: BankRequest, bank: Bank) -> HttpResponse:
    ended = bank.jobs.exclude(state__in=Job.ACTIVE).filter(~Q(kind__in=routine_kinds()) | Q(state=Job.State.FAILED))
    context = {
        "active": bank.jobs.filter(state__in=Job.ACTIVE).order_by("pk"),
        "page": Paginator(ended.select_related("user").order_by("-pk"), 30).get_page(request.GET.get("page")),
        "missing": [workers.DUTIES[queue] for queue in workers.missing_queues()],
    }
    return render(request, "jobs/list.html", context)


@bank_view(Role.TEACHER)
def progress(request: BankRequest, bank: Bank, job_id: int) -> HttpResponse:
    job = _visible_job(request, job_id)
    return render(request, "jobs/_progress.html", {"job": job}) if job.active else HttpResponseClientRefresh()


@require_POST
@bank_view(Role.TEACHER)
def cancel(request: BankRequest, bank: Bank, job_id: int) -> HttpResponse:
    service.cancel(_visible_job(request, job_id))
    return redirect("jobs:progress", bank.pk, job_id)


@require_POST
@bank_view(Role.ADMIN)
def retry(request: BankRequest, bank: Bank, job_id: int) -> HttpResponse:
    service.retry(_visible_job(request, job_id), request.user)
    return redirect("jobs:list", bank.pk)
