import pytest
from django.contrib.auth.models import User

from tagger.jobs.service import enqueue
from tagger.learning import versions


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("root")


@pytest.fixture
def train(run_jobs):
    """Trains as a worker would, for one pass, and gives the version."""

    def train_(bank, recipe="default", live=False, **settings):
        settings = {} if recipe == "names" else {"epochs": 1, **settings}
        job = enqueue("train", bank=bank, recipe=recipe, settings=settings, live=live)
        run_jobs()
        job.refresh_from_db()
        assert job.state == "done", job.error
        return bank.versions.get(job=job)

    return train_


@pytest.fixture
def refresh(run_jobs):
    """Does a quick refresh, and gives the live version."""

    def refresh_(bank):
        enqueue("refresh", bank=bank)
        run_jobs()
        return versions.live_version(bank)

    return refresh_
