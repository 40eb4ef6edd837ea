"""The one gate to a bank's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control
from django_htmx.middleware import HtmxDetails

from questionbank.models import Bank
from tagger.accounts.models import Membership, Role

View = Callable[..., HttpResponseBase]


class BankRequest(HttpRequest):
    """A request that has passed `bank_view`. Templates read its `bank`, `is_lead` and `is_admin`."""

    user: User
    htmx: HtmxDetails
    bank: Bank
    role: Role
    is_lead: bool
    is_admin: bool


def banks_of(user: User, least: Role = Role.TEACHER) -> QuerySet[Bank]:
    banks = Bank.objects.order_by("name")
    return banks if user.is_superuser else banks.filter(memberships__user=user, memberships__role__gte=least)


def leads(user: User, bank: Bank) -> bool:
    return banks_of(user, Role.LEAD).filter(pk=bank.pk).exists()


def bank_view(least: Role) -> Callable[[View], View]:
    """Turn the URL's `bank_id` into the view's `bank`, for members who have at least the given role."""

    def decorate(view: View) -> View:
        @wraps(view)
        def gate(request: BankRequest, bank_id: int, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                # A redirect would swap the sign-in page over the teacher's unsaved work.
                return HttpResponse(status=401) if request.htmx else redirect_to_login(request.get_full_path())
            request.bank, request.role = bank_and_role(request.user, bank_id)
            if request.role < least:
                raise PermissionDenied
            request.is_lead, request.is_admin = request.role >= Role.LEAD, request.role >= Role.ADMIN
            response = view(request, request.bank, **arguments)
            if not response.has_header("Cache-Control"):
                patch_cache_control(response, no_store=True)  # schools share computers
            return response

        return gate

    return decorate


def bank_and_role(user: User, bank_id: int) -> tuple[Bank, Role]:
    if user.is_superuser:
        return get_object_or_404(Bank, pk=bank_id), Role.ADMIN
    try:
        membership = Membership.objects.select_related("bank").get(user=user, bank_id=bank_id)
    except Membership.DoesNotExist:
        raise Http404 from None
    return membership.bank, Role(membership.role)
