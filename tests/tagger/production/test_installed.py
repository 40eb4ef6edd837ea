"""The wheel, used from outside the checkout."""

import re
import stat
import subprocess
import sys
import time
from pathlib import Path

import boto3
import pytest
import requests
import yaml
from django.conf import settings
from django.db import connection
from django.utils import translation

from tagger import demo
from tagger.accounts.models import Role
from tagger.addresses import machine_names
from tagger.api import tokens
from tagger.processes import NAMES
from tests.running_site import database_url, free_port, until

SERVICES = yaml.safe_load((settings.BASE_DIR / "deploy" / "compose.yaml").read_text())["services"]
DEMO = Path(demo.__file__).with_name("demo-en.jsonl")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")


@pytest.fixture
def knowpoint(installed, outside, start, tmp_path):
    def run(*words, **environment):
        everything = outside | {"PYTHONPATH": str(installed), "HOME": str(tmp_path)} | environment
        return start(installed / "bin" / "knowpoint", *words, environment=everything)

    return run


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False
        yield session


@linux
def test_the_command_serves_pages_static_files_and_translations(knowpoint, http, tmp_path):
    port = free_port()
    server = knowpoint("--port", port, "--only", "web")
    link = next(found[1] for line in server.stdout if (found := re.search(r"link: (\S+)", line)))
    site = f"http://127.0.0.1:{port}"
    with translation.override("zh-hans"):
        advice = translation.gettext("No account, or a forgotten password? Your admin can send you a link.")
    assert advice in http.get(site, headers={"Accept-Language": "zh-CN"}).text

    http.get(link)
    account = {"username": "head", "password1": "only-for-tests", "password2": "only-for-tests"}
    http.post(link, account | {"csrfmiddlewaretoken": http.cookies["csrftoken"]})
    files = re.findall(r'"(/static/[^"]+)"', http.get(f"{site}/api/").text)
    assert any("swagger" in file for file in files) and any("katex" in file for file in files)
    for file in files:
        assert "immutable" in http.get(site + file).headers["Cache-Control"], file

    (key,) = tmp_path.rglob("knowpoint/secret-key")
    assert stat.S_IMODE(key.parent.stat().st_mode) == 0o700
    with pytest.raises(requests.ConnectionError):  # it listens on 127.0.0.1 alone
        http.get(f"http://127.0.0.2:{port}", timeout=5)


@linux
def test_one_flag_opens_the_site_under_the_machines_own_names(knowpoint, http):
    port = free_port()
    knowpoint("--network", "--port", port, "--only", "web").stdout.readline()
    for name, status in [*((name, 200) for name in machine_names()), ("elsewhere.example", 400)]:
        assert http.get(f"http://127.0.0.2:{port}/sign-in/", headers={"Host": name}).status_code == status


def test_help_lists_the_products_commands_and_those_for_developers_are_refused(knowpoint):
    listed = [line.split()[0] for line in knowpoint("help").communicate()[0].splitlines() if line]
    assert {"import_bank", "serve"} <= set(listed) and not {"benchmark", "flush"} & set(listed)
    assert knowpoint("test").wait() == 1


def test_the_compose_file_runs_every_process():
    for profile in ("cpu", "gpu"):
        chosen = [one.get("command", []) for one in SERVICES.values() if profile in one.get("profiles", [profile])]
        started = [name for words in chosen if "--only" in words for name in words[words.index("--only") + 1 :]]
        assert sorted(started) == sorted(NAMES)


@pytest.mark.django_db(transaction=True)
@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs DATABASE_URL and CELERY_BROKER_URL")
def test_the_compose_files_processes_share_only_postgresql_redis_and_s3(knowpoint, s3, http, bank, member, tmp_path):
    port, address = free_port(), "https://maths.example"
    shared = s3 | {"DATABASE_URL": database_url(), "CELERY_BROKER_URL": settings.CELERY_BROKER_URL}
    for name in ("web", "worker", "train-cpu", "beat"):
        home = str(tmp_path / name)
        process = knowpoint(
            *SERVICES[name]["command"], "--port", port, KNOWPOINT_HOME=home, KNOWPOINT_URL=address, **shared
        )
        if name == "web":
            assert address in process.stdout.readline()
    site, token = f"http://127.0.0.1:{port}", tokens.issue(user=member(Role.ADMIN).user, name="tests")
    http.headers.update({"Host": "maths.example", "X-Forwarded-Proto": "https", "Authorization": f"Bearer {token}"})
    until(lambda: http.get(f"{site}/health/workers/").ok)

    def call(method, path, **options):
        response = http.request(method, f"{site}/api/v1/banks/{bank.pk}/{path}", **options)
        assert response.ok, response.text
        return response

    def finish(job):
        while job["active"]:
            time.sleep(0.1)
            job = call("GET", f"jobs/{job['id']}/").json()
        assert job["state"] == "done", job

    finish(call("POST", "imports/", files={"file": (DEMO.name, DEMO.read_bytes())}).json()["job"])
    finish(call("POST", "models/", json={"recipe": "names", "live": True}).json())
    until(lambda: call("GET", "suggestions/?status=untagged").json()["results"][0]["suggestions"])
    asked = call("POST", "suggest/", json={"questions": [{"stem": "Solve the equation $2x+3=7$."}]})
    assert asked.json()["results"][0]["suggestions"]
    finish(export := call("POST", "exports/", json={"format": "jsonl"}).json())
    assert len(call("GET", f"exports/{export['id']}/file/").content.splitlines()) == len(DEMO.read_bytes().splitlines())
    assert not list(tmp_path.glob("*/files/*"))

    def succeeds(*words, **environment):
        process = knowpoint(*words, **environment)
        output = process.communicate()[0]
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, words)
        return output

    succeeds("backup", "all.zip", **shared)
    boto3.Session().client("s3").create_bucket(Bucket="second")
    moved = s3 | {"KNOWPOINT_S3_BUCKET": "second", "KNOWPOINT_HOME": str(tmp_path / "moved")}
    succeeds("restore", "all.zip", **moved)
    assert '"confidence"' in succeeds("suggest", DEMO, "--bank", bank.name, **moved)
