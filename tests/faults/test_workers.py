"""Workers that are killed, and what goes wrong around a model's files."""

from pathlib import Path

import psutil
from django.core.files import File
from django.core.files.storage import default_storage

from mlcore.storage import ARRAYS
from questionbank.importing.run import import_file, new_import
from questionbank.models import Question
from questionbank.tree_editing import merge_point
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning import versions
from tagger.learning.models import Prediction
from tagger.review.entries import request_scoring
from tests.running_site import ended, until

SLOW = {"epochs": 40}  # long enough to be caught in the middle


def well_under_way(job):
    until(Job.objects.filter(pk=job.pk, state="running", share_done__gt=0.3).exists)


def stored_folders(bank):
    return {f"models/{bank.pk}/{name}" for name in default_storage.listdir(f"models/{bank.pk}")[0]}


def test_a_killed_training_starts_again_and_a_point_is_merged_during_it(site, school, run_jobs):
    bank, points = school.bank, school.points
    site.run("train")
    job = enqueue("train", bank=bank, recipe="default", settings=SLOW)
    well_under_way(job)
    site.kill("train")
    assert school.served_by() == school.good

    Job.objects.update(share_done=None)
    school.let_leases_end()
    site.run("train")
    well_under_way(job)
    merged, kept = points["Linear equations"], points["Quadratic equations"]
    merge_point(bank=bank, author=None, point_id=merged, into_id=kept)
    assert bank.versions.count() == 1
    assert (ended(job).state, job.attempts_left) == ("done", 1)
    assert school.served_by() == bank.versions.get(recipe="default")
    assert versions.learning_of(bank).refresh_due

    run_jobs()
    stored = Prediction.objects.filter(version=school.served_by())
    assert merged in {suggestion.point for one in stored for suggestion in one.read().suggestions}
    offered = set(bank.candidates.values_list("point", flat=True))
    assert kept in offered
    assert merged not in offered


def test_a_killed_import_shows_nothing_and_then_all_of_it_once(site, school):
    bank, before = school.bank, Question.objects.count()
    with school.file_of(6000).open("rb") as file:
        batch = new_import(bank=bank, name="more.jsonl", upload=File(file))
    site.run("io")
    job = enqueue("import", bank=bank, import_id=batch.pk)
    until(batch.questions.exists, every=0.005)
    site.kill("io")
    assert Question.objects.of(bank).count() == before

    school.let_leases_end()
    site.run("io")
    assert (ended(job).state, job.attempts_left) == ("done", 1)
    assert Question.objects.count() == Question.objects.of(bank).count() == before + 6000


def test_a_killed_batch_of_suggestions_is_finished_by_another_worker(site, school):
    bank = school.bank
    import_file(bank=bank, path=school.file_of(2500))
    unscored = bank.entries.filter(model_number=0)
    site.run("suggest")
    until(lambda: 0 < unscored.count() < 1700 and bank.jobs.filter(state="running").exists(), every=0.005)
    site.kill("suggest")
    assert unscored.exists()

    school.let_leases_end()
    site.run("suggest")
    until(lambda: not bank.jobs.filter(state__in=Job.ACTIVE).exists())
    assert not unscored.exists()
    assert set(bank.jobs.values_list("state", flat=True)) == {"done"}


def test_a_model_that_does_not_fit_on_the_disk_fails_its_job_and_leaves_nothing(site, school):
    site.start("train")
    # The kernel refuses to write past this size, as it does on a full disk. The worker's children inherit the limit.
    psutil.Process(site.running["train"].pid).rlimit(psutil.RLIMIT_FSIZE, (12_000_000, 12_000_000))
    large = {"epochs": 1, "dimensions": 1024, "hidden": 400, "length": 8}
    job = ended(enqueue("train", bank=school.bank, recipe="basic", settings=large))
    assert job.state == "failed"
    assert job.error.startswith("The model could not be saved. Is the disk full?")
    assert school.served_by() == school.good
    assert stored_folders(school.bank) == {school.good.folder}


def test_the_last_good_model_takes_the_place_of_a_damaged_one(site, school, run_jobs):
    bank = school.bank
    enqueue("train", bank=bank, recipe="names", settings={})
    run_jobs()
    newer = versions.live_version(bank)
    arrays = Path(default_storage.path(f"{newer.folder}/{ARRAYS}"))
    arrays.write_bytes(arrays.read_bytes()[:-8] + b"damaged!")

    site.run("suggest")
    request_scoring(bank)
    until(lambda: not bank.jobs.filter(state__in=Job.ACTIVE).exists())
    assert school.served_by() == school.good
    assert set(bank.entries.values_list("model_number", flat=True)) == {school.good.number}
    newer.refresh_from_db()
    assert "damaged" in newer.fault
    assert versions.learning_of(bank).training_due
