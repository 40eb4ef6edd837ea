"""The admin's page of a bank's members."""

from django import forms
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank.models import Bank
from tagger.accounts import links
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Membership, Role


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int)


def _posted_role(request: BankRequest) -> Role:
    form = RoleForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    return Role(form.cleaned_data["role"])


def _other_member(request: BankRequest, member_id: int) -> Membership:
    """Admins cannot change themselves, so that a bank never loses its last one by a slip."""
    return get_object_or_404(request.bank.memberships.exclude(user=request.user), pk=member_id)


@bank_view(Role.ADMIN)
def member_list(request: BankRequest, bank: Bank) -> HttpResponse:
    context = {
        "members": bank.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": bank.links.filter(expires__gt=timezone.now()).order_by("expires"),
        "roles": Role.choices,
        "new_link": request.session.pop("new_link", None),
    }
    return render(request, "accounts/members.html", context)


def _show_link_once(request: BankRequest, path: str, advice: str) -> HttpResponse:
    request.session["new_link"] = {"url": request.build_absolute_uri(path), "advice": advice}
    return redirect("members:list", request.bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def invite(request: BankRequest, bank: Bank) -> HttpResponse:
    path = links.invitation_link(bank=bank, role=_posted_role(request), issuer=request.user)
    return _show_link_once(request, path, _("Send this link to one colleague. It works once, within 7 days."))


@require_POST
@bank_view(Role.ADMIN)
def withdraw(request: BankRequest, bank: Bank, link_id: int) -> HttpResponse:
    bank.links.filter(pk=link_id).delete()
    return redirect("members:list", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def change_role(request: BankRequest, bank: Bank, member_id: int) -> HttpResponse:
    member = _other_member(request, member_id)
    member.role = _posted_role(request)
    member.save()
    messages.success(request, _("The role is changed."))
    return redirect("members:list", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def remove(request: BankRequest, bank: Bank, member_id: int) -> HttpResponse:
    _other_member(request, member_id).delete()
    messages.success(request, _("The member is removed. Their decisions are kept."))
    return redirect("members:list", bank.pk)


@require_POST
@bank_view(Role.ADMIN)
def reset_password(request: BankRequest, bank: Bank, member_id: int) -> HttpResponse:
    user = _other_member(request, member_id).user
    if not links.may_reset(request.user, user):
        raise PermissionDenied(_("This member also belongs to a bank that you do not manage. Ask the site's admin."))
    advice = _("Send this link to %(name)s. It sets a new password once, within a day.") % {"name": user}
    return _show_link_once(request, links.reset_link(user=user, issuer=request.user), advice)
