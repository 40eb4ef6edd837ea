"""The OpenAPI document is valid, is shown with no CDN, and is true of the running site."""

import os
import subprocess
import sys
from pathlib import Path

from django.contrib.auth.models import User
from django.core.management import call_command
from drf_spectacular.management.commands.spectacular import Command as Spectacular

from tagger.accounts.models import Role
from tagger.jobs.workers import missing_queues
from tests.running_site import until

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,"
    "response_headers_conformance"
)


def test_the_document_is_valid_and_complete(db, tmp_path):
    call_command(Spectacular(), validate=True, fail_on_warn=True, file=tmp_path / "openapi.yaml")
    assert "/api/v1/banks/{bank_id}/suggest/" in (tmp_path / "openapi.yaml").read_text()


def test_the_reference_page_makes_a_request(live_server, open_page, member, api):
    page, asked, complaints = open_page(f"{live_server.url}/tokens/", member()), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.locator(".auth-container input").fill(api(Role.TEACHER).token)
    page.locator(".auth-btn-wrapper .authorize").click()
    page.locator(".auth-btn-wrapper .btn-done").click()
    page.get_by_text("List the banks that you belong to").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert "Algebra" in page.locator(".live-responses-table").inner_text()
    assert all(url.startswith((live_server.url, "data:")) for url in asked)
    assert not complaints


def test_schemathesis_finds_no_fault(site, api, suggested, tmp_path):
    site.run("web", "ask")
    until(lambda: "ask" not in missing_queues())
    client = api()
    User.objects.filter(pk=client.user.pk).update(is_superuser=True)
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.bank_id" = {suggested.pk}\n')
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {client.token}", "--checks", CHECKS, "--no-color", "--seed", "7"),
        *("--max-examples", os.environ.get("KNOWPOINT_FUZZ_EXAMPLES", "12"), "--phases", "fuzzing"),
        *("--generation-database", "none", "--max-redirects", "0"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=400)
    assert result.returncode == 0, result.stdout + result.stderr
    assert client.user.tokens.get().last_used
