import pytest
from django.contrib.auth.models import User

from questionbank.importing.run import import_file
from tests.banks import lines


@pytest.fixture
def bring(bank, tmp_path):
    """Imports text, bytes or a list of rows into `bank`, and gives the import."""

    def bring(content, name="bank.jsonl", into=bank, **options):
        content = lines(*content) if isinstance(content, list) else content
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return import_file(bank=into, path=path, **options)

    return bring


@pytest.fixture
def teacher(db):
    return User.objects.create_user("teacher")
