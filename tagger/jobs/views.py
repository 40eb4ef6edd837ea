from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from questionbank.models import Bank
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.jobs import service
from tagger.jobs.models import Job


def _visible_job(request: BankRequest, job_id: int) -> Job:
    jobs = request.bank.jobs.all()
    return get_object_or_404(jobs if request.role >= Role.ADMIN else jobs.filter(user=request.user), pk=job_id)


@bank_view(Role.ADMIN)
def job_list(request: BankRequest, bank: Bank) -> HttpResponse:
    jobs = Paginator(bank.jobs.select_related("user").order_by("-pk"), 30)
    return render(request, "jobs/list.html", {"page": jobs.get_page(request.GET.get("page"))})


@bank_view(Role.TEACHER)
def progress(request: BankRequest, bank: Bank, job_id: int) -> HttpResponse:
    job = _visible_job(request, job_id)
    return render(request, "jobs/_progress.html", {"job": job}) if job.active else HttpResponseClientRefresh()


@require_POST
@bank_view(Role.TEACHER)
def cancel(request: BankRequest, bank: Bank, job_id: int) -> HttpResponse:
    service.cancel(_visible_job(request, job_id))
    return redirect("jobs:progress", bank.pk, job_id)
