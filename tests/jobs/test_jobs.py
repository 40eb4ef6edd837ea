import errno
import threading
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from tagger.accounts.models import Role
from tagger.jobs import running, service, workers
from tagger.jobs.kinds import KINDS, Kind
from tagger.jobs.models import Job, Presence


@pytest.fixture
def declare(monkeypatch):
    """Declares a kind of job called "work"."""
    return lambda work, clean_up=None, routine=False: monkeypatch.setitem(
        KINDS, "work", Kind(work, "io", "Some work", clean_up, routine)
    )


def raising(error):
    def work(run):
        raise error

    return work


def let_time_pass():
    Job.objects.update(deadline=timezone.now())
    service.recover()


def test_of_workers_that_claim_a_job_together_one_gets_it(transactional_db, bank):
    job, start, claims = Job.objects.create(kind="work", bank=bank), threading.Barrier(6), []

    def claim():
        start.wait()
        claims.append(running.claim(job.pk))
        connection.close()

    threads = [threading.Thread(target=claim) for _ in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(map(bool, claims)) == [False] * 5 + [True]


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (running.JobFailed("The file is empty."), "The file is empty."),
        (OSError(errno.ENOSPC, "No space left on device"), "The disk is full."),
        (MemoryError(), "ran out of memory"),
        (Job.DoesNotExist(), "has been deleted"),
        (KeyError("stem"), "Something unexpected went wrong.\nKeyError: 'stem'"),
    ],
)
def test_a_failure_is_told_in_plain_words_and_cleaned_up_once(bank, declare, run_jobs, error, reason):
    cleaned = []
    declare(raising(error), cleaned.append)
    job = service.enqueue("work", bank=bank)
    run_jobs()
    let_time_pass()
    assert cleaned == [job]
    assert reason in Job.objects.get(state="failed").error
    with pytest.raises(CommandError, match=reason):
        service.run_now("work", bank=bank)


def test_a_job_whose_workers_keep_dying_fails_after_three_attempts(bank, declare):
    declare(lambda run: None)
    job = service.enqueue("work", bank=bank)
    for _attempt in range(3):
        assert running.claim(job.pk)
        let_time_pass()
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", "The process doing this job was stopped, or ran out of memory.")


def test_a_worker_that_lost_its_lease_can_neither_publish_nor_end_the_job(bank, declare):
    published = []
    declare(lambda run: run.check() or published.append(run.job.owner))
    job = service.enqueue("work", bank=bank)
    slow = running.claim(job.pk)
    let_time_pass()
    quick = running.claim(job.pk)
    running.perform(slow)
    assert Job.objects.get().state == "running"
    running.perform(quick)
    assert (Job.objects.get().state, published) == ("done", [quick.owner])


def test_cancelling_ends_a_waiting_job_at_once_and_a_running_one_at_its_next_step(bank, member, declare, run_jobs):
    client, steps = member(Role.ADMIN), []

    def work(run):
        client.post(reverse("jobs:cancel", args=[bank.pk, run.job.pk]))
        run.progress(0.5, "Half")
        steps.append("after")

    declare(work)
    service.cancel(service.enqueue("work", bank=bank))
    assert Job.objects.get().state == "cancelled"
    service.enqueue("work", bank=bank)
    run_jobs()
    assert ([job.state for job in Job.objects.all()], steps) == (["cancelled"] * 2, [])


def test_trying_again_twice_makes_one_new_job(bank, member, declare, run_jobs):
    declare(lambda run, size: 1 / 0)
    job = service.enqueue("work", bank=bank, size=3)
    run_jobs()
    url = reverse("jobs:retry", args=[bank.pk, job.pk])
    assert member(Role.LEAD).post(url).status_code == 403
    client = member(Role.ADMIN)
    client.post(url)
    client.post(url)
    again = Job.objects.get(state="queued")
    assert (again.arguments, again.user) == ({"size": 3}, client.user)


def test_a_commands_job_is_not_handed_to_a_worker(bank, declare):
    declare(raising(running.JobFailed("No.")))
    with pytest.raises(CommandError):
        service.run_now("work", bank=bank)
    service.retry(Job.objects.get())
    assert Job.objects.count() == 1


def test_the_page_shows_progress_and_time_left(bank, member, declare):
    declare(lambda run: None)
    running.Run(running.claim(service.enqueue("work", bank=bank).pk)).progress(0.25, "Reading")
    Job.objects.update(started=timezone.now() - timedelta(minutes=1))
    page = member(Role.ADMIN).get(reverse("jobs:list", args=[bank.pk])).text
    assert 'value="0.25"' in page
    assert "Reading · about 3 min left" in page


def test_the_page_says_which_workers_are_missing(bank, member, declare):
    declare(lambda run: None)
    service.enqueue("work", bank=bank)
    Job.objects.update(created=timezone.now() - timedelta(minutes=1))
    Presence.objects.bulk_create(Presence(queue=queue, seen=timezone.now()) for queue in workers.DUTIES)
    client, url = member(Role.ADMIN), reverse("jobs:list", args=[bank.pk])
    assert "No worker" not in client.get(url).text
    Presence.objects.filter(queue="io").update(seen=timezone.now() - timedelta(minutes=1))
    assert "No worker is running for: imports and exports." in client.get(url).text
    assert "No worker is running for this job." in client.get(url).text


def test_routine_jobs_that_went_well_are_not_listed_and_soon_forgotten(bank, member, declare, run_jobs):
    declare(lambda run: None, routine=True)
    service.enqueue("work", bank=bank)
    run_jobs()
    assert "Some work" not in member(Role.ADMIN).get(reverse("jobs:list", args=[bank.pk])).text
    service.forget_routine()
    assert Job.objects.update(finished=timezone.now() - timedelta(days=1)) == 1
    service.forget_routine()
    assert not Job.objects.exists()


def test_a_teacher_sees_only_their_own_jobs(bank, member, declare):
    declare(lambda run: None)
    mine, other = member(), member()
    url = reverse("jobs:progress", args=[bank.pk, service.enqueue("work", bank=bank, user=mine.user).pk])
    assert (mine.get(url).status_code, other.get(url).status_code) == (200, 404)
