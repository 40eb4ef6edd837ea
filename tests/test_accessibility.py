"""Every page, in Chinese on an upright tablet: axe-core finds nothing serious, and nothing overflows sideways."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth.models import User
from django.test.signals import template_rendered
from django.urls import resolve, reverse

from tagger.accounts.links import invitation_link
from tagger.accounts.models import Role
from tagger.jobs.service import enqueue
from tagger.review.models import Decision
from tests.running_site import until

TEMPLATES = Path(__file__).parent.parent / "templates"
TABLET = {"viewport": {"width": 768, "height": 1024}, "has_touch": True, "locale": "zh-CN"}
# These have the very markup of 404.html, and bases are not pages.
NOT_VISITED = {"403.html", "403_csrf.html", "accounts/locked_out.html", "banks/base.html", "review/_base.html"}


@pytest.fixture
def rendered():
    names = set()

    def note(template, **signal):
        names.add(template.name)

    template_rendered.connect(note)
    yield names
    template_rendered.disconnect(note)


def faults(page):
    violations = Axe().run(page).response["violations"]
    found = [(one["id"], one["nodes"][0]["html"]) for one in violations if one["impact"] in ("serious", "critical")]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append(("overflows sideways", ""))
    return [(page.url, *one) for one in found]


def test_every_page(live_server, demo_bank, member, run_jobs, open_page, rendered):
    admin, pk = member(Role.ADMIN), demo_bank.pk
    member()
    User.objects.filter(pk=admin.user.pk).update(is_superuser=True)
    enqueue("refresh", bank=demo_bank)
    run_jobs()

    page = open_page(live_server + reverse("review:screen", args=[pk]) + "?order=confidence", admin, **TABLET)
    found = []
    for key, opened in (("m", ".similar .markup"), ("b", "#options li"), ("f", "dialog[open]"), ("?", "dialog[open]")):
        page.keyboard.press(key)
        page.wait_for_selector(opened)
        found += faults(page)
        page.keyboard.press("Escape")
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    decision = until(Decision.objects.first)
    page.wait_for_selector("#status:not(:empty)")

    waiting = [
        reverse("review:history", args=[pk, decision.question_id]),
        reverse("banks:change_point", args=[pk, demo_bank.points.first().pk, "retire"]),
        reverse("accounts:sign_in"),
        invitation_link(bank=demo_bank, role=Role.TEACHER, issuer=admin.user),
    ]
    seen = {resolve(path).view_name for path in waiting} | {"api:document"}  # which is JSON
    waiting += [reverse("accounts:link", args=["used"]), "/nowhere/"]
    while waiting:
        page.goto(live_server + waiting.pop())
        found += faults(page)
        for link in page.evaluate("[...document.links].map((link) => link.href)"):
            path = urlsplit(link).path
            if link.startswith(live_server.url) and (name := resolve(path).view_name) not in seen:
                seen.add(name)
                waiting.append(path)

    assert found == []
    pages = {str(path.relative_to(TEMPLATES)) for path in TEMPLATES.rglob("*.html") if "{% extends" in path.read_text()}
    assert pages - NOT_VISITED <= rendered
