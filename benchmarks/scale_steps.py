"""The steps of benchmarks/scale.py. Each runs inside the scratch site, through its `shell` command."""

import io
import json
import time
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

from django.contrib.auth.models import User
from django.core.files import File
from django.core.management import call_command
from django.db import connection, transaction

from benchmarks.jobs import do_queued
from benchmarks.site import PASSWORD
from questionbank.batches import batched
from questionbank.browsing import Selection
from questionbank.editing import BulkAction
from questionbank.models import Bank, Origin, Question, Tag
from tagger.accounts.models import Membership, Role
from tagger.banks import actions
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.jobs.workers import missing_queues
from tagger.learning.models import Learning
from tagger.learning.versions import live_version
from tagger.review.models import Decision, Reason

TEACHERS = 10


def answer(value: object) -> None:
    print(json.dumps(value))


def counting_queries(step: Callable[..., object]) -> Callable[..., int]:
    @wraps(step)
    def counted(*given: object, **options: object) -> int:
        count = 0

        def execute(run: Callable[..., object], *query: object) -> object:
            nonlocal count
            count += 1
            return run(*query)

        with connection.execute_wrapper(execute):
            step(*given, **options)
        return count

    return counted


def _admin() -> dict:
    return {"bank": Bank.objects.get(pk=1), "user": User.objects.get(username="admin")}


@counting_queries
def command(*words: str) -> None:
    call_command(*words, stdout=io.StringIO())


@transaction.atomic
def add_decisions() -> None:
    """As though ten teachers had chosen every tag."""
    bank, chosen = Bank.objects.get(), defaultdict(list)
    User.objects.create_superuser("admin", password=PASSWORD)
    teachers = [User.objects.create_user(f"teacher{number}") for number in range(TEACHERS)]
    Membership.objects.bulk_create(Membership(bank=bank, user=user, role=Role.TEACHER) for user in teachers)
    Learning.objects.update(schedule=Learning.Schedule.NEVER)
    Tag.objects.update(origin=Origin.TEACHER, author=teachers[0])
    Question.objects.filter(status="complete").update(reviewed=True)
    for question, point in Tag.objects.values_list("question", "point"):
        chosen[question].append(point)
    untagged = {"tags": [], "rejected": [], "complete": False, "reviewed": False}
    for batch in batched(chosen.items()):
        Decision.objects.bulk_create(
            Decision(
                bank=bank,
                question_id=question,
                user=teachers[question // 2 % TEACHERS],
                action=Decision.Action.SAVE,
                reason=Reason.FIRST,
                token=uuid4(),
                revision=1,
                tags_version=0,
                tags_before=untagged,
                shown=[[points[0] + step, 0.6 - step / 10, not step] for step in range(question % 3, 6)],
                chosen=points,
            )
            for question, points in batch
        )


@counting_queries
def queued_jobs(*kinds: str) -> None:
    """Of these kinds, or else all that lead to stored suggestions."""
    do_queued(*kinds or ("suggest", "suggest_more"))


def _done(job: Job | int) -> int:
    return queued_jobs(job.kind) if isinstance(job, Job) else 0


def tag_automatically() -> int:
    bank, user = _admin().values()
    trained = live_version(bank).trained()  # the bank may be too hard for any precision to be on offer
    trained.figures["thresholds"] = [{"precision": 90, "confidence": 0.9, "coverage": 0.1}]
    trained.save(update_fields=["figures"])
    run = bank.automatic_runs.create(user=user, version=live_version(bank), precision=90, confidence=0.9)
    return _done(enqueue("tag_automatically", **_admin(), run_id=run.pk))


def take_back() -> int:
    return _done(enqueue("take_back", **_admin(), run_id=1))


def export() -> int:
    return _done(actions.export_questions(**_admin(), selection=Selection(), extension=".xlsx"))


def requeue() -> int:
    return _done(actions.change(**_admin(), selection=Selection(), action=BulkAction.REQUEUE))


def preview(path: str) -> int:
    with Path(path).open("rb") as file:
        actions.upload(**_admin(), file=File(file, Path(path).name))
    return queued_jobs("preview_import")


def confirm() -> int:
    return _done(actions.confirm(**_admin(), import_id=_admin()["bank"].imports.first().pk))


def undo() -> int:
    return _done(actions.undo(**_admin(), import_id=_admin()["bank"].imports.first().pk))


def wait_for_workers() -> None:
    while missing_queues():
        time.sleep(0.2)


def visits() -> tuple[dict[str, str], list[str]]:
    """The admin's credentials, and every address that can be read."""
    from benchmarks.scale_requests import Visitor

    visitor = Visitor(**_admin())
    return {"api": visitor.token, "page": visitor.client.cookies["sessionid"].value}, [*visitor.readable().values()]


def requests() -> tuple[dict[str, tuple[float, int]], list[str]]:
    """Each request's milliseconds and queries, and the addresses that no request reached."""
    from benchmarks.scale_requests import Visitor

    import_module("tagger.wsgi")  # start as a web process does
    visitor = Visitor(**_admin())
    # A check of automatic tags comes by chance and takes other queries, which would pass for growth or hide it.
    with patch("tagger.review.queue.CHECKING_SHARE", 0):
        for part in (visitor.end_jobs, visitor.read, visitor.write, visitor.end_jobs):
            part()
    return visitor.timed, sorted(visitor.routes.keys() - visitor.reached)
