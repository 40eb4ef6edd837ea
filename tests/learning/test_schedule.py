from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import F

from questionbank.importing.run import import_file
from questionbank.tree_editing import add_point
from tagger.jobs import service
from tagger.jobs.models import Job
from tagger.learning import schedule, versions
from tagger.learning.models import Learning


@pytest.mark.parametrize(
    ("period", "now", "slot"),
    [
        ("nightly", "2027-03-10 17:59", "2027-03-09 18:00"),
        ("nightly", "2027-03-10 18:00", "2027-03-10 18:00"),
        ("hourly", "2027-03-10 17:59", "2027-03-10 17:00"),
        ("weekly", "2027-03-10 17:59", "2027-03-05 18:00"),
    ],
)
def test_the_night_is_the_sites_own(settings, period, now, slot):
    settings.TIME_ZONE = "Asia/Shanghai"
    now, slot = (datetime.fromisoformat(text).replace(tzinfo=UTC) for text in (now, slot))
    assert schedule.last_slot(period, now) == slot


def started():
    """What beat starts now. It stays queued."""
    last = Job.objects.order_by("pk").last()
    schedule.follow_changes()
    return sorted(Job.objects.filter(pk__gt=last.pk if last else 0).values_list("kind", flat=True))


def wait(**time):
    Learning.objects.update(last_training=F("last_training") - timedelta(**time))
    Job.objects.update(**{name: F(name) - timedelta(**time) for name in ("created", "started", "finished")})


@pytest.fixture
def settled(demo_bank, train):
    """A bank whose live model knows all its tags."""
    Learning.objects.create(bank=demo_bank, recipe="names")
    train(demo_bank, "names")
    return demo_bank


@pytest.fixture
def committed(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


def test_an_empty_bank_starts_nothing_and_a_tree_alone_only_guesses(bank):
    assert started() == []
    add_point(bank=bank, author=None, name="Circles")
    assert started() == ["refresh"]
    assert started() == []


def test_the_first_training_does_not_wait_for_the_night(demo_bank):
    assert started() == ["refresh", "train"]
    assert demo_bank.jobs.get(kind="train").arguments["recipe"] == "default"
    assert started() == []


def test_nothing_is_trained_unless_something_changed(settled, committed, tmp_path):
    (tmp_path / "new.jsonl").write_text('{"stem": "An untagged question"}')
    with committed():
        import_file(bank=settled, path=tmp_path / "new.jsonl")
    wait(days=2)
    assert started() == []


def test_a_change_is_refreshed_at_once_and_trained_when_its_time_has_passed(settled, committed, run_jobs):
    with committed():
        add_point(bank=settled, author=None, name="Vectors")
    assert started() == ["refresh"]
    run_jobs()
    wait(days=9)  # the machine was off
    assert started() == ["train"]
    run_jobs()
    assert started() == []


def test_a_bank_that_trains_only_when_asked_still_refreshes(settled):
    Learning.objects.update(schedule="never", refresh_due=True, training_due=True)
    wait(days=2)
    assert started() == ["refresh"]


def test_a_model_is_retrained_early_once_the_tagged_questions_have_doubled(settled, refresh):
    settled.versions.update(examples=20)
    Learning.objects.update(training_due=True)
    refresh(settled)
    assert started() == ["train"]


def test_a_failed_training_is_tried_again_after_an_hour(settled, run_jobs):
    Learning.objects.update(training_due=True, settings={"no such": 1})
    wait(days=1)
    assert started() == ["train"]
    run_jobs()
    assert started() == []
    wait(minutes=61)
    assert started() == ["train"]


def test_a_cancelled_training_waits_for_the_next_night(settled):
    Learning.objects.update(training_due=True)
    wait(days=1)
    assert started() == ["train"]
    service.cancel(settled.jobs.last())
    assert started() == []
    wait(days=1)
    assert started() == ["train"]


def test_a_trial_of_another_recipe_does_not_stand_in_for_the_retraining(demo_bank, train):
    train(demo_bank)
    Learning.objects.update(training_due=True)
    assert not train(demo_bank, "names").passed
    assert versions.learning_of(demo_bank).training_due
