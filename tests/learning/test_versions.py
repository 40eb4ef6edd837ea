"""Refreshes, rollback, pruning and damage."""

from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from mlcore.questions import Question as Asked
from mlcore.storage import MANIFEST
from questionbank import tags
from questionbank.importing.run import import_file
from questionbank.models import Bank, Question
from questionbank.tree import current_tree
from questionbank.tree_editing import add_point, copy_tree
from tagger.jobs import running
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue
from tagger.learning import files, service, versions
from tagger.learning.models import Learning, Prediction, Verdict
from tagger.learning.predictions import suggest_plain
from tagger.review import scoring


def first_for(bank, stem):
    [[best]] = suggest_plain(versions.serving(bank)[1], current_tree(bank), [Asked(stem)], top=1, explain=False)
    return best


def damage(version):
    Path(default_storage.path(f"{version.folder}/{MANIFEST}")).write_text("{")
    files.load.cache_clear()


def test_a_tree_alone_gives_guesses_and_the_first_decision_improves_them(bank, refresh, admin, tmp_path):
    _circles, sequences = (add_point(bank=bank, author=None, name=name) for name in ("Circles", "Sequences"))
    (tmp_path / "one.jsonl").write_text('{"stem": "Circles come in rows of 2, 4, 6. What is the tenth term?"}')
    import_file(bank=bank, path=tmp_path / "one.jsonl")
    asked = "Circles come in rows of 3, 6, 9. What is the fifth term?"
    refresh(bank)
    assert (first_for(bank, asked)["path"], first_for(bank, asked)["guess"]) == (("Circles",), True)
    tags.set_tags(question=Question.objects.get(), point_ids=[sequences], author=admin)
    refresh(bank)
    assert first_for(bank, asked)["path"] == ("Sequences",)


def test_a_point_added_today_is_suggested_today(demo_bank, train, refresh):
    trained = train(demo_bank)
    point = add_point(bank=demo_bank, author=None, name="Matrix determinants")
    assert str(refresh(demo_bank)) == f"{trained}.1"
    model, asked = versions.serving(demo_bank)[1], [Asked("Work out the determinant of this matrix.")]
    assert point in [one.point for one in model.suggest(asked, top=5)[0].suggestions]


def test_a_rollback_drops_the_refreshes_and_brings_back_the_old_suggestions(demo_bank, train, refresh, run_jobs):
    first = train(demo_bank, "names")
    refresh(demo_bank)
    train(demo_bank, "names")
    refresh(demo_bank)
    service.roll_back(first)
    run_jobs()
    assert versions.live_version(demo_bank) == first
    assert {one.version for one in Prediction.objects.all()} == {first}
    assert [str(one) for one in demo_bank.versions.exclude(folder="").order_by("pk")] == ["1", "2"]


def test_old_files_are_deleted_and_their_rows_kept(demo_bank, train):
    made = [train(demo_bank, "names") for _ in range(versions.KEPT + 1)]
    files.delete_unused(demo_bank)
    assert [default_storage.exists(one.folder) for one in made] == [False] + [True] * versions.KEPT
    assert demo_bank.versions.count() == versions.KEPT + 1


def test_a_training_that_published_and_then_died_is_not_done_twice(demo_bank, train, run_jobs):
    version = train(demo_bank, "names")
    Job.objects.filter(kind="train").update(state="queued", result=None)
    run_jobs()
    assert demo_bank.versions.get() == version
    assert demo_bank.jobs.get(kind="train").result["version"] == "1"


def test_a_damaged_refresh_gives_way_to_its_parent(demo_bank, train, refresh):
    parent = train(demo_bank, "names")
    damage(refresh(demo_bank))
    assert versions.serving(demo_bank)[0] == parent
    assert versions.learning_of(demo_bank).refresh_due


def test_with_no_good_model_left_the_job_says_why_and_the_next_training_goes_live(demo_bank, train, run_jobs):
    damage(train(demo_bank))
    job = enqueue("suggest", bank=demo_bank)
    run_jobs()
    job.refresh_from_db()
    assert (job.state, "damaged" in job.error) == ("failed", True)
    assert Prediction.objects.count() == 12
    assert train(demo_bank).verdict == Verdict.NO_RIVAL


def test_an_encoder_that_cannot_be_loaded_fails_the_job_and_the_live_model_stays(demo_bank, train, run_jobs, tmp_path):
    live = train(demo_bank, "names")
    job = enqueue("train", bank=demo_bank, recipe="bdlan", settings={"encoder": str(tmp_path)})
    run_jobs()
    job.refresh_from_db()
    assert job.error.startswith(f"The encoder {tmp_path} cannot be loaded")
    assert versions.live_version(demo_bank) == live


def test_a_bank_started_from_another_suggests_its_own_points_from_the_others_questions(demo_bank, train, tmp_path):
    Learning.objects.create(bank=demo_bank, settings={"epochs": 1})
    second, third = Bank.objects.create(name="Second"), Bank.objects.create(name="Third")
    copy_tree(bank=second, author=None, original=demo_bank)
    copy_tree(bank=third, author=None, original=second)
    (tmp_path / "one.jsonl").write_text('{"stem": "Solve the equation $4x+1=9$."}')
    import_file(bank=third, path=tmp_path / "one.jsonl")
    assert versions.learning_of(third).settings == {"epochs": 1}
    assert train(third).examples == 45
    best = Prediction.objects.get(question__bank=third).read().suggestions[0]
    assert (current_tree(third)[best.point].name, best.similar) == ("Linear equations", ())


@pytest.fixture
def small_steps(monkeypatch):
    for name, value in {"HEAD": 1, "ROUNDS": 1, "ROTATION": 0, "CHUNK": 3}.items():
        monkeypatch.setattr(scoring, name, value)


def test_the_head_of_the_queue_comes_first_and_workers_share_the_rest(demo_bank, train, small_steps, monkeypatch):
    first = train(demo_bank, "names")
    train(demo_bank, "names")
    head = demo_bank.entries.order_by("lesson").first()
    service.roll_back(first)

    def take_a_job():
        if job := Job.objects.filter(state="queued").first():
            running.perform(running.claim(job.pk))

    take_a_job()
    done = set(Prediction.objects.filter(version=first).values_list("question", flat=True))
    assert head.pk in done
    assert len(done) <= 3

    # Before each worker has stored anything, another comes looking for work.
    chunks, predict = [], scoring.predict

    def predict_slowly(version, model, questions):
        chunks.append([question.pk for question in questions])
        take_a_job()
        return predict(version, model, questions)

    monkeypatch.setattr(scoring, "predict", predict_slowly)
    take_a_job()
    assert len(chunks) >= 3
    assert sorted([*done, *(pk for chunk in chunks for pk in chunk)]) == sorted(
        one.pk for one in demo_bank.entries.all()
    )


def test_a_refresh_scores_only_the_head_of_the_queue(demo_bank, train, refresh, small_steps):
    train(demo_bank, "names")
    child = refresh(demo_bank)
    assert 1 <= Prediction.objects.filter(version=child).count() <= 3
