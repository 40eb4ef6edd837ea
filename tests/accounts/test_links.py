"""The first admin, invitations and password resets."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from questionbank.models import Bank
from tagger.accounts.links import set_up_link
from tagger.accounts.models import Link, Membership, Role

PASSWORD = "a long enough phrase"


def join(url, name="王老师", password=PASSWORD):
    return Client().post(url, {"username": name, "password1": password, "password2": password}, follow=True)


def make_link(admin, url, **fields):
    return admin.post(url, fields, follow=True).context["new_link"]["url"]


@pytest.fixture
def admin(member):
    return member(Role.ADMIN)


@pytest.fixture
def invitation(admin, bank):
    return make_link(admin, reverse("members:invite", args=[bank.pk]), role=Role.LEAD)


def test_the_latest_set_up_link_makes_one_admin(db):
    old, link = set_up_link(), set_up_link()
    assert join(old).status_code == 410
    join(link)
    assert User.objects.get().is_superuser
    assert (join(link, "another").status_code, set_up_link()) == (410, None)


def test_an_invitation_works_once_and_leads_to_the_review_page(bank, invitation):
    assert join(invitation).wsgi_request.path == reverse("review:screen", args=[bank.pk])
    membership = Membership.objects.get(user__username="王老师")
    assert (membership.role, membership.user.is_superuser) == (Role.LEAD, False)
    assert join(invitation, "another").status_code == 410


def test_a_refused_form_does_not_use_the_invitation_up(invitation):
    assert "too short" in join(invitation, password="x").text
    assert Client().get(invitation).status_code == 200


def test_a_member_of_another_bank_joins_with_the_account_they_have(bank, member, invitation):
    guest = member(of=Bank.objects.create(name="Other"))
    guest.get(invitation)
    assert not bank.memberships.filter(user=guest.user).exists()
    guest.post(invitation)
    assert bank.memberships.get(user=guest.user).role == Role.LEAD


@pytest.mark.parametrize("end", ["expires", "is withdrawn", "loses its issuer"])
def test_an_invitation_ends(admin, bank, invitation, end):
    if end == "expires":
        Link.objects.update(expires=timezone.now() - timedelta(seconds=1))
    elif end == "is withdrawn":
        admin.post(reverse("members:withdraw", args=[bank.pk, Link.objects.get().pk]))
    else:
        admin.user.memberships.update(role=Role.LEAD)
    assert join(invitation).status_code == 410


def test_a_reset_link_sets_a_password_and_signs_other_browsers_out(admin, bank, member):
    teacher = member()
    link = make_link(admin, reverse("members:reset", args=[bank.pk, teacher.user.memberships.get().pk]))
    Client().post(link, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get(pk=teacher.user.pk).check_password(PASSWORD)
    assert teacher.get(reverse("review:screen", args=[bank.pk])).status_code == 302
    assert Client().get(link).status_code == 410


def test_an_admin_cannot_reset_someone_who_also_belongs_to_another_bank(admin, bank, member):
    membership = member().user.memberships.get()
    Membership.objects.create(bank=Bank.objects.create(name="Other"), user=membership.user, role=Role.ADMIN)
    assert admin.post(reverse("members:reset", args=[bank.pk, membership.pk])).status_code == 403
