"""One-time links: the first admin's, invitations and password resets. No mail server is needed."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from questionbank.models import Bank
from tagger.accounts.access import banks_of
from tagger.accounts.models import Link, Membership, Role
from tagger.api.models import Token


def set_up_link() -> str | None:
    """The path that creates the site's first admin, unless there is one. Earlier such links stop working."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    Link.objects.filter(purpose=Link.Purpose.SET_UP).delete()
    return _issue(Link.Purpose.SET_UP, days=7)


def invitation_link(*, bank: Bank, role: Role, issuer: User) -> str:
    return _issue(Link.Purpose.INVITE, days=7, bank=bank, role=role, issuer=issuer)


def reset_link(*, user: User, issuer: User) -> str:
    Link.objects.filter(purpose=Link.Purpose.RESET, user=user).delete()
    return _issue(Link.Purpose.RESET, days=1, user=user, issuer=issuer)


def may_reset(issuer: User, user: User) -> bool:
    """A reset link hands over the account, so it must open nothing that its issuer cannot already open."""
    if issuer.is_superuser or user.is_superuser:
        return issuer.is_superuser
    return user.memberships.exists() and not user.memberships.exclude(bank__in=banks_of(issuer, Role.ADMIN)).exists()


def find(token: str) -> Link | None:
    """The link, if it is unused and in date, and its issuer could still issue it."""
    link = Link.objects.filter(digest=_digest(token), expires__gt=timezone.now()).first()
    if link is None:
        return None
    if link.issuer is None:
        allowed = not User.objects.filter(is_superuser=True).exists()
    elif link.user:
        allowed = may_reset(link.issuer, link.user)
    else:
        allowed = banks_of(link.issuer, Role.ADMIN).filter(links=link).exists()
    return link if allowed else None


@transaction.atomic
def redeem(link: Link, user: User) -> bool:
    """Use up the link and save the user with what it grants. False if it was used meanwhile."""
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        return False
    user.is_superuser |= link.purpose == Link.Purpose.SET_UP
    user.save()
    if link.purpose == Link.Purpose.RESET:
        Token.objects.filter(user=user).delete()  # whoever had the old password may have made one
    if link.bank and link.role:
        membership, _created = Membership.objects.get_or_create(bank=link.bank, user=user, defaults={"role": link.role})
        membership.role = max(membership.role, link.role)
        membership.save()
    return True


def _issue(purpose: str, days: int, **fields: Any) -> str:
    token = secrets.token_urlsafe(24)
    Link.objects.create(digest=_digest(token), purpose=purpose, expires=timezone.now() + timedelta(days), **fields)
    return reverse("accounts:link", args=[token])


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
