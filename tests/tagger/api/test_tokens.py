import re

import pytest
from django.test import Client

from tagger.accounts.links import reset_link
from tagger.accounts.models import Role
from tagger.api import tokens
from tagger.api.models import Token


def banks(token, scheme="Bearer"):
    return Client().get("/api/v1/banks/", headers={"Authorization": f"{scheme} {token}"})


def make_token(client):
    return re.search(r"kp_[\w-]+", client.post("/tokens/", {"name": "Moodle"}).text)[0]


def test_a_token_is_shown_once_and_works_until_it_is_revoked(member, bank):
    teacher = member()
    secret = make_token(teacher)
    assert banks(secret).json()["results"] == [{"id": bank.pk, "name": "Algebra"}]
    assert secret not in teacher.get("/tokens/").text + str(list(Token.objects.values()))
    assert Token.objects.get().last_used

    member(Role.ADMIN).post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert banks(secret).status_code == 200
    teacher.post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert banks(secret).status_code == 401


def test_a_token_follows_its_owner(api):
    client = api(Role.TEACHER)
    client.get("")
    client.user.memberships.all().delete()
    client.get("", expect=404)
    client.user.is_active = False
    client.user.save()
    client.get("/api/v1/banks/", expect=401)


@pytest.mark.parametrize(("scheme", "said"), [("Token", "Bearer TOKEN"), ("Bearer", "unknown")])
def test_a_wrong_header_is_told_why(db, scheme, said):
    response = banks("kp_wrong", scheme)
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert said in response.json()["detail"]


def test_a_browsers_session_does_not_open_the_api(member):
    assert member(Role.ADMIN).get("/api/v1/banks/").status_code == 401


def test_a_read_only_token_changes_nothing_but_may_ask(api, bank):
    client = api(read_only=True)
    client.get("points/")
    client.post("points/", {"name": "Sets"}, expect=403)
    client.post("suggest/", {"questions": [{"stem": "1 + 1"}]}, expect=503)
    assert not bank.points.exists()


def test_a_password_reset_revokes_only_that_users_tokens(member, client):
    admin, teacher = member(Role.ADMIN).user, member().user
    for user in (admin, teacher):
        tokens.issue(user=user, name="tests")
    password = "chalk-and-compass"
    client.post(reset_link(user=teacher, issuer=admin), {"new_password1": password, "new_password2": password})
    assert (admin.tokens.count(), teacher.tokens.count()) == (1, 0)
