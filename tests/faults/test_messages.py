"""A broker that restarts, and messages that come twice."""

import subprocess
from contextlib import contextmanager
from datetime import timedelta

import pytest
from django.core.files import File
from django.urls import reverse
from django.utils import timezone

from questionbank.importing.run import new_import
from tagger.accounts.models import Role
from tagger.celery import EMBEDDED_BROKER, app
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.jobs.workers import missing_queues
from tagger.learning.models import Learning
from tests.running_site import Visitor, ended, free_port, until

EXPORT = {"name": "all.jsonl", "selection": {}}


@contextmanager
def redis_on(port):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as redis:
        try:
            yield
        finally:
            redis.kill()


@pytest.mark.skipif(EMBEDDED_BROKER, reason="needs CELERY_BROKER_URL to name Redis")
def test_pages_answer_while_redis_is_down_and_jobs_go_on_when_it_is_back(site, school, member):
    port, bank = free_port(), school.bank
    site.environment["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}"
    Learning.objects.update(schedule="never", refresh_due=False)
    failed = Job.objects.create(kind="export", bank=bank, arguments=EXPORT, language="en", state="failed")
    admin, retry = Visitor(site, member(Role.ADMIN)), reverse("jobs:retry", args=[bank.pk, failed.pk])
    with redis_on(port):
        site.run("web", "io", "beat")
        admin.post(retry)
        assert ended(bank.jobs.last()).state == "done"
    admin.post(retry)
    waiting = bank.jobs.get(state="queued")
    with redis_on(port):
        assert (ended(waiting).state, waiting.attempts_left) == ("done", 2)


@pytest.mark.skipif(not EMBEDDED_BROKER, reason="needs the embedded broker")
def test_a_job_outlives_the_loss_of_the_embedded_brokers_messages(site, school):
    """That broker is a file, not a process, so the most that a restart can do is lose what it held."""
    job = enqueue("export", bank=school.bank, **EXPORT)
    site.forget_messages()
    Job.objects.update(deadline=timezone.now())  # a minute passes
    site.run("io", "beat")
    assert (ended(job).state, job.attempts_left) == ("done", 2)


def test_a_task_delivered_many_times_is_done_once(site, school):
    with school.file_of(300).open("rb") as file:
        batch = new_import(bank=school.bank, name="more.jsonl", upload=File(file))
    job = enqueue("import", bank=school.bank, import_id=batch.pk)
    for _again in range(5):
        app.send_task("tagger.jobs.tasks.work", [job.pk], queue="io", ignore_result=True)
    last = enqueue("export", bank=school.bank, **EXPORT)
    site.run("io")
    ended(last)
    assert (ended(job).state, job.attempts_left, batch.questions.count()) == ("done", 2, 300)


def test_two_beats_catch_up_on_a_missed_night_with_one_training(site, school):
    Learning.objects.update(recipe="names", last_training=timezone.now() - timedelta(days=3))
    site.commands["second beat"] = site.commands["beat"]
    site.run("io", "beat", "second beat")
    until(school.bank.jobs.filter(kind="train").exists)
    assert missing_queues() == ["suggest", "train", "ask"]
    site.run("train")
    assert ended(school.bank.jobs.get(kind="train")).state == "done"
    # A job that only the sweep can send shows that the beats have been round again.
    ended(Job.objects.create(kind="export", bank=school.bank, arguments=EXPORT, language="en"))
    assert [school.bank.jobs.filter(kind=kind).count() for kind in ("train", "refresh")] == [1, 1]
