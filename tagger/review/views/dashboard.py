from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank.models import Bank
from questionbank.tree import tree_of
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.review import statistics
from tagger.review.models import Policy
from tagger.review.queue import lane_counts
from tagger.review.views.inputs import number

# The plotted area of the line chart, in the units of its viewBox.
LEFT, WIDTH, TOP, HEIGHT = 44, 460, 10, 160


class PolicyForm(forms.ModelForm):
    class Meta:
        model = Policy
        fields = ["second_review"]


def _policy_form(bank: Bank, data: Any = None) -> PolicyForm:
    return PolicyForm(data, instance=Policy.objects.filter(bank=bank).first() or Policy(bank=bank))


def _line(shares: list[float]) -> str:
    step = WIDTH / (len(shares) - 1)
    return " ".join(f"{LEFT + i * step:.0f},{TOP + (1 - share) * HEIGHT:.0f}" for i, share in enumerate(shares))


@bank_view(Role.TEACHER)
def dashboard(request: BankRequest, bank: Bank) -> HttpResponse:
    counts, reviews, work = statistics.progress(bank), statistics.recent_reviews(bank), statistics.work(bank)
    total, start, segments = sum(counts.values()), 0.0, []
    for status, count in counts.items():
        width = 100 * count / (total or 1)
        segments.append(
            {
                "status": status.value,
                "label": status.label,
                "count": count,
                "x": f"{start:.2f}%",
                "width": f"{width:.2f}%",
            }
        )
        start += width
    steps, seconds = statistics.acceptance(reviews), sum(row["seconds"] for row in work)
    chapter = tree_of(bank).in_use(number(request.GET.get("chapter")) or 0)
    context = {
        "total": total,
        "segments": segments,
        "steps": steps,
        "work": work if request.is_lead else [row for row in work if row["user"] == request.user],
        "most_saved": max((row["saved"] for row in work), default=0) or 1,
        "seconds": seconds,
        "agreement": sum(row["agreements"] for row in work) / seconds if seconds else None,
        "chapter": chapter,
        "coverage": statistics.coverage(bank, chapter),
        "confusions": statistics.confusions(bank, reviews),
        "policy_form": _policy_form(bank),
    }
    if len(steps) > 1:
        context["first_kept"] = _line([step.first_kept for step in steps])
        context["unchanged"] = _line([step.unchanged for step in steps])
    return render(request, "review/dashboard.html", context | lane_counts(bank))


@require_POST
@bank_view(Role.LEAD)
def set_policy(request: BankRequest, bank: Bank) -> HttpResponse:
    form = _policy_form(bank, request.POST)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
    return redirect("review:dashboard", bank.pk)
