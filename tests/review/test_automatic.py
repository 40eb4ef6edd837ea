import pytest

from questionbank.examples import model_examples
from questionbank.models import Origin, Status, Tag
from tagger.accounts.models import Role
from tagger.jobs.models import Job
from tagger.jobs.running import claim, perform
from tagger.review import automatic, queue
from tagger.review.models import AutomaticRun, Entry, Reason


@pytest.fixture
def admin(office, teacher, monkeypatch):
    """95% needs a confidence of 0.8, which the first three questions have."""
    monkeypatch.setattr(automatic, "LEAST_SAMPLE", 1)
    monkeypatch.setattr(queue, "CHECKING_SHARE", 1)
    office.version.figures = {"held_out": 200, "thresholds": [{"precision": 95, "confidence": 0.8, "coverage": 0.42}]}
    office.version.save()
    return teacher(Role.ADMIN)


def post(who, url, **fields):
    response = who.client.post(url, fields, follow=True)
    for job in Job.objects.filter(state=Job.State.QUEUED).exclude(kind="suggest"):
        perform(claim(job.pk))
    return response


def apply(who, model=1):
    return post(who, who.office.url("apply_automatic"), precision=95, model=model)


def machine_tagged():
    return set(Tag.objects.filter(origin=Origin.MACHINE).values_list("question", flat=True))


def test_the_page_shows_coverage_and_changes_nothing(admin):
    assert "95% 42% 3 / 6" in admin.open("automatic").text
    assert not machine_tagged()


def test_sure_questions_get_machine_tags_that_teach_no_model(office, admin):
    apply(admin)
    assert machine_tagged() == {question.pk for question in office.waiting[:3]}
    assert office.fresh(office.waiting[0]).status == Status.AUTOMATIC
    assert {example.id for example in model_examples(office.bank)} == {question.pk for question in office.tagged}
    apply(admin)
    assert AutomaticRun.objects.count() == 1


def test_guesses_and_open_questions_are_left_to_teachers(office, admin, teacher):
    teacher().open()
    office.suggest(office.waiting[1], {"Circles": 0.9}, guess=True)
    apply(admin)
    assert machine_tagged() == {office.waiting[2].pk}


def test_figures_of_another_model_are_not_applied(admin):
    assert "live model has changed" in apply(admin, model=2).text
    assert not machine_tagged()


def test_only_an_admin_applies(admin, teacher):
    assert apply(teacher(Role.LEAD)).status_code == 403


def test_the_sample_is_a_running_check_and_taking_back_spares_the_teachers_work(office, admin, teacher):
    apply(admin)
    ann, run = teacher(), AutomaticRun.objects.get()
    check = ann.open()
    assert "drawn as a check" in check.text
    ann.save(check, "Circles")
    assert automatic.running_check(run) == (1, 0)

    post(admin, office.url("take_back", run.pk))
    assert (machine_tagged(), office.tags(check.question)) == (set(), {"Circles"})
    assert Entry.objects.filter(reason=Reason.FIRST).count() == 5
    assert "Taken back" in admin.open("automatic").text
