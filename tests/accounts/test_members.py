import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from questionbank.models import Bank
from tagger.accounts.models import Role


def test_an_admin_changes_a_role_and_removes_a_member(bank, member):
    admin, teacher = member(Role.ADMIN), member()
    membership, disputes = teacher.user.memberships.get(), reverse("review:disagreements", args=[bank.pk])
    assert teacher.get(disputes).status_code == 403
    admin.post(reverse("members:role", args=[bank.pk, membership.pk]), {"role": Role.LEAD})
    assert teacher.get(disputes).status_code == 200
    admin.post(reverse("members:remove", args=[bank.pk, membership.pk]))
    assert teacher.get(disputes).status_code == 404


def test_admins_cannot_demote_themselves(bank, member):
    admin = member(Role.ADMIN)
    url = reverse("members:role", args=[bank.pk, admin.user.memberships.get().pk])
    assert admin.post(url, {"role": Role.TEACHER}).status_code == 404


@pytest.mark.parametrize("role", [Role.TEACHER, Role.LEAD])
def test_others_cannot_invite(bank, member, role):
    assert member(role).post(reverse("members:invite", args=[bank.pk]), {"role": Role.ADMIN}).status_code == 403


def test_only_the_sites_admin_makes_a_bank(member):
    admin = member(Role.ADMIN)
    assert admin.post(reverse("accounts:banks"), {"name": "New"}).status_code == 403
    User.objects.update(is_superuser=True)
    admin.post(reverse("accounts:banks"), {"name": "New"})
    assert Bank.objects.filter(name="New").exists()


def test_sign_in_is_locked_for_one_name_after_repeated_failures(db, settings):
    def sign_in(name, password):
        return Client().post(reverse("accounts:sign_in"), {"username": name, "password": password}).status_code

    for name in ("ann", "bob"):
        User.objects.create_user(name, password="right")
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in("ann", "wrong")
    assert (sign_in("ann", "right"), sign_in("bob", "right")) == (429, 302)
