"""Every address in the URLconf, as nobody, as each role, and as the admin of another bank.

A bank's address that is not named here is expected to be for its admins alone.
"""

from uuid import uuid4

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.test import Client

from benchmarks.routes import routes, things_in
from questionbank.browsing import Selection
from questionbank.models import Bank, Question
from questionbank.proposals import propose
from tagger.accounts.links import invitation_link
from tagger.accounts.models import Role
from tagger.api import tokens
from tagger.backups import tables
from tagger.banks import actions
from tagger.jobs.service import enqueue
from tagger.learning.versions import live_version
from tagger.review import decisions
from tagger.review.models import Reason
from tagger.review.tickets import Ticket

OPEN = {"accounts:sign_in", "accounts:sign_out", "accounts:link", "set_language", "health", "workers_health"}
OPEN |= {"api:unknown"}
TEACHERS = """
    review:screen review:second_look review:keep_lease review:end_lease review:search review:browse review:similar
    review:propose review:points review:point review:question review:history review:dashboard
    banks:questions banks:question banks:image banks:tree banks:branch banks:find_point banks:tree_log
    jobs:progress jobs:cancel
    api:banks-detail api:suggest-list api:suggestions-list api:images-detail api:points-search
    GET+api:points-list GET+api:points-detail GET+api:questions-list GET+api:questions-detail
    api:decisions-list api:decisions-flag api:jobs-list api:jobs-detail api:jobs-cancel
    review:revert api:decisions-revert
"""
LEADS = """
    review:disagreements review:policy
    banks:exports banks:download
    banks:change_questions banks:add_question banks:preview_question banks:edit_question
    api:questions-list api:questions-detail api:questions-change
    api:exports-list api:exports-tree api:exports-detail api:exports-file
"""
# For an id that is not there, these do nothing or show nothing.
NEVER_404 = {"members:withdraw", "review:similar", "banks:edit_point"}
LEAST = dict.fromkeys(LEADS.split(), Role.LEAD) | dict.fromkeys(TEACHERS.split(), Role.TEACHER)
REQUESTS = [(route, method) for route in routes() for method in route.api_methods or ("GET", "POST")]
IN_A_BANK = [(route, method) for route, method in REQUESTS if "bank_id" in route.parameters]


@pytest.fixture
def teacher(member):
    return member(Role.TEACHER)


@pytest.fixture
def things(demo_bank, teacher, member, run_jobs):
    """One of everything that an address can name."""
    bank, admin = demo_bank, member(Role.ADMIN).user
    enqueue("refresh", bank=bank)
    actions.export_questions(bank=bank, user=admin, selection=Selection(), extension=".jsonl")
    run_jobs()
    question = Question.objects.filter(status="untagged").first()
    ticket = Ticket(uuid4(), question.pk, question.revision, question.tags_version, Reason.FIRST, False, None, [])
    decisions.save(bank=bank, user=teacher.user, ticket=ticket, points=[bank.points.first().pk])
    propose(bank=bank, author=teacher.user, name="Missing")
    invitation_link(bank=bank, role=Role.TEACHER, issuer=admin)
    bank.automatic_runs.create(user=admin, version=live_version(bank), precision=90, confidence=0.9)
    bank.images.create(name="figure.png", file=default_storage.save("images/figure.png", ContentFile(b"figure")))
    return things_in(bank)


def send(client, route, method, values):
    """Pages go by the client's session, and the API by a token."""
    if not route.api_methods:
        return getattr(client, method.lower())(route.url(values), {"unexpected": "1"})
    if hasattr(client, "user") and not hasattr(client, "token"):
        client.token = tokens.issue(user=client.user, name="tests")
    headers = {"Authorization": f"Bearer {client.token}"} if hasattr(client, "token") else {}
    return client.generic(method, route.url(values), "{}", "application/json", headers=headers)


def stored():
    kept = {
        name: table for name, table in tables.tables_of(apps).items() if name not in ("api_token", "django_session")
    }
    return {name: list(tables.lines(table)) for name, table in kept.items()}


def test_the_lists_name_only_addresses_that_exist():
    assert {name.rpartition("+")[2] for name in LEAST} | OPEN <= {route.name for route, _method in REQUESTS}


def test_nobody_is_sent_to_sign_in(things):
    before, let_in = stored(), []
    for route, method in REQUESTS:
        response = send(Client(), route, method, things)
        turned_away = response.status_code in (401, 405) or response.get("Location", "").startswith("/sign-in/?next=")
        if route.name not in OPEN and not turned_away:
            let_in.append((method, route.name, response.status_code))
    assert let_in == []
    assert stored() == before


@pytest.mark.parametrize("role", Role)
def test_each_role_gets_what_it_should_and_no_more(things, teacher, member, role):
    client, wrong = teacher if role == Role.TEACHER else member(role), []
    client.token = tokens.issue(user=client.user, name="tests")
    for route, method in IN_A_BANK:
        with transaction.atomic():
            response = send(client, route, method, things)
            transaction.set_rollback(True)
        least = LEAST.get(f"{method}+{route.name}") or LEAST.get(route.name, Role.ADMIN)
        if response.status_code != 405 and (response.status_code == 403) != (role < least):
            wrong.append((method, route.name, response.status_code))
        assert "default-src 'self'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]
        if response.status_code == 200:
            assert {"no-store", "private"} & set(response["Cache-Control"].split(", ")), route.name
    assert wrong == []


def test_another_banks_admin_finds_nothing(things, member):
    client = member(Role.ADMIN, of=Bank.objects.create(name="Other"))
    before = stored()
    found = [
        (method, route.name)
        for route, method in IN_A_BANK
        if send(client, route, method, things).status_code not in (404, 405)
    ]
    assert found == []
    assert stored() == before


@pytest.mark.parametrize("ids", ["the other bank's", "too large for the database"])
def test_foreign_ids_under_ones_own_bank_find_nothing(things, member, ids):
    own = Bank.objects.create(name="Other")
    if ids == "too large for the database":
        things = {name: 10**30 if isinstance(value, int) else value for name, value in things.items()}
    client, values, found = member(Role.ADMIN, of=own), things | {"bank_id": own.pk}, []
    client.token, before = tokens.issue(user=client.user, name="tests"), stored()
    for route, method in IN_A_BANK:
        if len(route.parameters) > 1 and (ids == "the other bank's" or not route.api_methods):
            response = send(client, route, method, values)
            if response.status_code not in (404, 405) and route.name not in NEVER_404:
                found.append((method, route.name, response.status_code))
    assert found == []
    assert stored() == before


def test_no_page_takes_a_post_without_its_csrf_token(things, member):
    client = Client(enforce_csrf_checks=True)
    client.cookies = member(Role.ADMIN).cookies
    pages = [route for route, method in REQUESTS if method == "POST" and not route.name.startswith("api:")]
    assert [route.name for route in pages if client.post(route.url(things)).status_code != 403] == []
