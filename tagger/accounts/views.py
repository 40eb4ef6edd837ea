"""A user's own pages: their banks, and the one-time links that they are sent."""

from typing import cast

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from questionbank.models import Bank
from tagger.accounts import links
from tagger.accounts.access import banks_of


class BankForm(forms.ModelForm):
    class Meta:
        model = Bank
        fields = ["name"]
        labels = {"name": _("Name of the bank")}


@login_required
def home(request: HttpRequest) -> HttpResponse:
    banks = banks_of(cast(User, request.user))
    return redirect("review:screen", banks[0].pk) if len(banks) == 1 else redirect("accounts:banks")


@login_required
def bank_list(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    if request.method == "POST" and not user.is_superuser:
        raise PermissionDenied
    form = BankForm(request.POST or None)
    if form.is_valid():
        return redirect("banks:imports", form.save().pk)
    return render(request, "accounts/banks.html", {"banks": banks_of(user), "form": form})


@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    link = links.find(token)
    if link is None:
        return render(request, "accounts/link_expired.html", status=410)
    if link.bank and isinstance(request.user, User):
        if request.method == "POST" and links.redeem(link, request.user):
            return redirect("review:screen", link.bank.pk)
        return render(request, "accounts/link.html", {"link": link})
    data = request.POST or None
    form: SetPasswordForm | UserCreationForm
    form = SetPasswordForm(link.user, data) if link.user else UserCreationForm(data)
    if form.is_valid() and links.redeem(link, user := form.save(commit=False)):
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect("home")
    return render(request, "accounts/link.html", {"link": link, "form": form})
