"""A failed, cancelled or killed import leaves no half bank."""

import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.conf import settings
from django.utils import timezone

from questionbank.counts import tag_counts
from questionbank.importing.run import new_import, run_import
from questionbank.importing.turns import Busy
from questionbank.models import Import, Point, Question
from questionbank.tree_editing import add_point
from tests.banks import contents, lines, paths, row
from tests.running_site import database_url

MANY = [row(0, "The first, changed", "Old")] + [row(n, f"Question {n}", "Old", f"New/{n % 7}") for n in range(1, 1100)]

# Dies as in a power cut, with one chunk written.
KILLED = """
import os, signal, sys, django, pathlib
django.setup()
from questionbank.importing.run import new_import, run_import
from questionbank.models import Bank, Question

def die(share, note):
    if Question.objects.count() > 1:
        os.kill(os.getpid(), signal.SIGKILL)

run_import(new_import(bank=Bank.objects.get(), name="bank.jsonl"), path=pathlib.Path(sys.argv[1]), progress=die)
"""


@pytest.fixture
def many(bring, tmp_path):
    bring([row(0, "The first", "Old")])
    (path := tmp_path / "bank.jsonl").write_text(lines(*MANY))
    return path


def seen(bank):
    return contents(bank), paths(bank), sum(tag_counts(bank)[0].values())


@pytest.mark.parametrize("at", ["Reading the file", "Adding questions", "Finishing"])
def test_nothing_is_seen_before_the_end_or_left_by_a_cancelled_import(bank, many, at):
    before, batch, written = seen(bank), new_import(bank=bank, name=many.name), []

    def cancel(share, note):
        assert seen(bank) == before
        if note == at and share != 0:
            written.append(Question.objects.count() - 1)
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run_import(batch, path=many, progress=cancel)
    assert written == [{"Reading the file": 0, "Adding questions": 499, "Finishing": 1099}[at]]
    assert (seen(bank), Question.objects.count(), Point.objects.count()) == (before, 1, 1)
    assert run_import(batch, path=many).added == 1099


def test_a_killed_import_is_never_seen_and_the_next_clears_it_away(transactional_db, bank, bring, many):
    before = seen(bank)
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tagger.settings", "DATABASE_URL": database_url()}
    assert subprocess.call([sys.executable, "-c", KILLED, many], env=environment, cwd=settings.BASE_DIR) == -9
    assert (Question.objects.count(), seen(bank)) == (500, before)
    with pytest.raises(Busy):
        add_point(bank=bank, author=None, name="New")

    Import.objects.update(touched_at=timezone.now() - timedelta(minutes=1))
    assert bring(MANY).report["added"] == 1099
    assert Question.objects.count() == len(contents(bank)) == 1100
    assert "interrupted" in bank.imports.get(state="failed").error
