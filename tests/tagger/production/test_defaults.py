import subprocess
import sys

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from tagger.addresses import site_url
from tagger.home import stored_secret_key
from tagger.jobs.models import Presence
from tagger.jobs.workers import DUTIES


def test_djangos_deployment_checks_pass_behind_https(outside, tmp_path):
    environment = outside | {"KNOWPOINT_HOME": str(tmp_path), "KNOWPOINT_URL": "https://maths.example"}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    assert "no issues (0 silenced)" in subprocess.check_output(command, env=environment, text=True)


def test_each_site_makes_a_key_of_its_own_and_keeps_it(tmp_path_factory):
    one, other = tmp_path_factory.mktemp("one"), tmp_path_factory.mktemp("other")
    assert stored_secret_key(one) == stored_secret_key(one) != stored_secret_key(other)
    assert (one / "secret-key").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("typed", ["https://maths.example", " HTTPS://Maths.Example/ ", "https://maths.example:443"])
def test_the_sites_address_as_it_is_typed(typed):
    assert site_url(typed) == "https://maths.example"


@pytest.mark.parametrize("typed", ["maths.example", "https://school.example/maths/"])
def test_an_address_that_cannot_work_is_refused(typed):
    with pytest.raises(SystemExit, match="KNOWPOINT_URL"):
        site_url(typed)


def test_behind_a_proxy_a_guesser_locks_out_only_their_own_address(db, client, settings):
    settings.AXES_CLIENT_IP_CALLABLE = "tagger.addresses.behind_proxy"
    User.objects.create_user("lin", password="right-password")

    def sign_in(password, forwarded):
        form = {"username": "lin", "password": password}
        return client.post("/sign-in/", form, headers={"X-Forwarded-For": forwarded}).status_code

    for attempt in range(settings.AXES_FAILURE_LIMIT):
        sign_in("wrong", f"203.0.113.{attempt}, 198.51.100.1")
    assert sign_in("right-password", "198.51.100.1") == 429
    assert sign_in("right-password", "198.51.100.2") == 302


def test_health_names_what_is_missing(db, client):
    def health(path):
        response = client.get(path)
        return response.status_code, response.json()["missing"]

    Presence.objects.bulk_create(Presence(queue=name, seen=timezone.now()) for name in DUTIES if name != "train")
    assert health("/health/") == (200, [])
    assert health("/health/workers/") == (503, ["train"])
    Presence.objects.create(queue="train", seen=timezone.now())
    assert health("/health/workers/") == (200, [])
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE {Presence._meta.db_table} RENAME TO lost")
    assert health("/health/") == (503, ["database"])
