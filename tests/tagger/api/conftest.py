import pytest

from tagger.accounts.models import Role
from tagger.jobs.service import enqueue
from tests.api_client import ApiClient


@pytest.fixture
def api(bank, member):
    """`api(Role.LEAD).get("questions/")`: a client with a token, whose addresses start at the bank's."""
    return lambda role=Role.ADMIN, **token: ApiClient(member(role).user, bank, **token)


@pytest.fixture
def suggested(demo_bank, run_jobs):
    """The demo bank, with suggestions for its untagged questions."""
    enqueue("refresh", bank=demo_bank)
    run_jobs()
    return demo_bank
