import itertools
import os
import shutil
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis import settings

from questionbank.importing.run import import_file
from questionbank.models import Bank
from tagger import demo
from tagger.accounts.models import Membership, Role
from tagger.jobs import running
from tagger.jobs.models import Job
from tests.gate import Gate
from tests.running_site import RunningSite

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """`-m django_db` chooses every test that uses the database, through a fixture too."""
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) and not item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.django_db(transaction="transactional_db" in item.fixturenames))
        if "live_server" in item.fixturenames:
            item.add_marker(pytest.mark.scripts)


@pytest.fixture(scope="session")
def gate(live_server):
    gate = Gate(live_server.thread.httpd.get_app())
    live_server.thread.httpd.set_app(gate)
    return gate


@pytest.fixture(autouse=True)
def requests_end_with_the_test(request):
    """A closing page still sends requests, which would collide with the emptying of the database."""
    if "live_server" not in request.fixturenames:
        yield
        return
    request.getfixturevalue("transactional_db")  # so that it is torn down after this
    with request.getfixturevalue("gate").opened():
        yield


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH, or the one that KNOWPOINT_CHROMIUM names."""
    from playwright.sync_api import sync_playwright

    names = [os.environ.get("KNOWPOINT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    # Playwright keeps an event loop running in this thread, which Django takes for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture
def open_page(browser):
    """`open_page(url, client)` gives a Chromium page, signed in as that `member`. A script error fails the test."""
    contexts, errors = [], []

    def open_(url, client=None, **context_options):
        contexts.append(context := browser.new_context(**context_options))
        if client:
            context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": origin(url)}])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        return page

    def origin(url):
        return "/".join(url.split("/")[:3])

    yield open_
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def site(transactional_db):
    """Real processes on this test's database and files: `site.run("web", "suggest")`, `site.url`, `site.kill("io")`."""
    site = RunningSite()
    yield site
    for name in list(site.running):
        site.kill(name)


@pytest.fixture
def bank(db):
    return Bank.objects.create(name="Algebra")


@pytest.fixture
def demo_bank(bank):
    """`bank`, holding the English demo: a small tree, tagged questions enough to train on, and some untagged."""
    import_file(bank=bank, path=Path(demo.__file__).with_name("demo-en.jsonl"))
    bank.refresh_from_db()
    return bank


@pytest.fixture
def member(bank):
    """Makes a signed-in client, with its `.user`: `member(Role.LEAD)`, or `member(of=another_bank)`."""
    numbers = itertools.count(1)

    def sign_in(role=Role.TEACHER, of=bank):
        client = Client()
        client.user = User.objects.create_user(f"{role.name.lower()}{next(numbers)}")
        Membership.objects.create(bank=of, user=client.user, role=role)
        client.force_login(client.user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def run_jobs(db):
    """Does the queued jobs in this process as a worker would, and those that they queue."""

    def run():
        while queued := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
            running.perform(running.claim(queued.pk))

    return run
