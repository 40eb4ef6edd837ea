"""The page where people make and revoke their own tokens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from tagger.api import tokens
from tagger.api.models import Token


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ["name", "read_only"]


@never_cache
@login_required
def token_list(request: HttpRequest) -> HttpResponse:
    user, form, secret = cast(User, request.user), TokenForm(request.POST or None), ""
    if form.is_valid():
        # Shown in this answer and not after a redirect, so that no session or cookie ever holds it.
        secret, form = tokens.issue(user=user, **form.cleaned_data), TokenForm()
    return render(request, "api/tokens.html", {"tokens": user.tokens.order_by("-pk"), "form": form, "secret": secret})


@require_POST
@login_required
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    if cast(User, request.user).tokens.filter(pk=token_id).delete()[0]:
        messages.success(request, _("The token is revoked."))
    return redirect("tokens:list")


app_name = "tokens"
urlpatterns = [
    path("", token_list, name="list"),
    path("<int:token_id>/revoke/", revoke, name="revoke"),
]
