import pytest

from tests.review.office import Office, Teacher


@pytest.fixture
def office(bank, tmp_path):
    return Office(bank, tmp_path)


@pytest.fixture
def teacher(office, member):
    """`teacher()` or `teacher(Role.LEAD)` gives someone at the review screen, without a browser."""
    return lambda *role: Teacher(member(*role), office)
