import io
import os
import subprocess
import sys
import threading
from pathlib import Path
from zipfile import ZipFile

import orjson
import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from questionbank.models import Bank, Point, Question
from tagger import demo
from tagger.accounts.models import Membership, Role
from tagger.backups import MANIFEST, tables
from tagger.backups.writing import write_backup
from tagger.jobs.service import enqueue
from tagger.learning.versions import live_version
from tests.api_client import ApiClient

pytestmark = pytest.mark.django_db(transaction=True)
DEMO = Path(demo.__file__).with_name("demo-zh.jsonl")


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


@pytest.fixture
def backup(demo_bank, member, run_jobs, tmp_path):
    enqueue("refresh", bank=demo_bank)
    run_jobs()
    client = ApiClient(member(Role.LEAD).user, demo_bank)
    stored = client.get("suggestions/", status="untagged")["results"][0]
    seen = {name: stored[name] for name in ("question", "revision", "tags_version")}
    client.post("decisions/", seen | {"points": [stored["suggestions"][0]["point"]]}, expect=201)
    call_command("backup", path := tmp_path / "backup.zip")
    return path


def everything():
    return {
        name: list(table._base_manager.order_by("pk").values())
        for name, table in tables.tables_of(apps).items()
        if name != "django_session"
    }


def altered(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = orjson.loads(members[MANIFEST])
    change(members, manifest)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {MANIFEST: orjson.dumps(manifest)}).items():
            archive.writestr(name, content)


def test_a_restore_brings_back_every_row_and_file(backup, bank, settings, tmp_path):
    before, folder = everything(), Path(settings.MEDIA_ROOT, live_version(bank).folder)
    call_command("flush", interactive=False)
    settings.MEDIA_ROOT = tmp_path / "elsewhere"
    call_command("restore", backup)
    assert everything() == before
    for file in folder.iterdir():
        assert Path(settings.MEDIA_ROOT, live_version(bank).folder, file.name).read_bytes() == file.read_bytes()
    assert backup.stat().st_mode & 0o077 == 0


def test_nothing_is_overwritten_unasked(backup):
    Bank.objects.create(name="Since")
    with pytest.raises(CommandError, match="exists"):
        call_command("backup", backup)
    with pytest.raises(CommandError, match="--replace"):
        call_command("restore", backup)
    assert Bank.objects.count() == 2
    call_command("restore", backup, replace=True)
    assert Bank.objects.get().name == "Algebra"


def test_a_different_file_of_the_same_name_is_not_overwritten_unasked(tmp_path):
    default_storage.save("imports/upload.csv", ContentFile(b"then"))
    call_command("backup", path := tmp_path / "backup.zip")
    (file := Path(default_storage.path("imports/upload.csv"))).write_bytes(b"now")
    with pytest.raises(CommandError, match="different file"):
        call_command("restore", path)
    assert file.read_bytes() == b"now"
    call_command("restore", path, replace=True)
    assert file.read_bytes() == b"then"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda members, manifest: manifest.update(format=2), "newer"),
        (lambda members, manifest: manifest["migrations"].append(["review", "0099_later"]), "newer"),
        (lambda members, manifest: members.pop("tables/questionbank_tag.jsonl"), "missing"),
        (lambda members, manifest: members.update({"tables/review_decision.jsonl": b""}), "should have 1"),
        (lambda members, manifest: members.update({"files/../outside": b""}), "outside"),
        (lambda members, manifest: manifest["tables"].pop("questionbank_point"), "refused"),
    ],
    ids=["format", "migration", "table", "rows", "path", "references"],
)
def test_a_bad_backup_changes_nothing(backup, change, said):
    altered(backup, change)
    Bank.objects.create(name="Since")
    before = everything()
    with pytest.raises(CommandError, match=said):
        call_command("restore", backup, replace=True)
    assert everything() == before


def test_a_file_that_is_cut_short_or_missing_is_named(backup):
    backup.write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(CommandError, match="damaged"):
        call_command("restore", backup, replace=True)
    with pytest.raises(CommandError, match="No such file"):
        call_command("restore", backup.with_name("other.zip"))


def test_a_backup_with_an_earlier_schema_is_migrated(backup):
    def before_tokens_and_longer_names(members, manifest):
        manifest["migrations"] = [one for one in manifest["migrations"] if one[0] not in ("api", "sessions")]
        manifest["migrations"].remove(["auth", "0012_alter_user_first_name_max_length"])
        del manifest["tables"]["api_token"]

    before = everything()
    altered(backup, before_tokens_and_longer_names)
    call_command("restore", backup, replace=True)
    assert everything() == before | {"api_token": []}


def test_every_migration_of_ours_can_be_taken_back():
    """A restore takes the empty tables back to the backup's release."""
    migrations = MigrationLoader(None).disk_migrations.values()
    assert all(operation.reversible for migration in migrations for operation in migration.operations)


def test_writers_go_on_and_the_backup_is_of_one_moment(bank, tmp_path):
    def join():
        with transaction.atomic():
            Membership.objects.create(bank=bank, role=1, user=User.objects.create_user(f"user{User.objects.count()}"))
        connection.close()

    def write_meanwhile(step):
        (writer := threading.Thread(target=join)).start()
        writer.join(10)
        assert not writer.is_alive()

    join()
    write_backup(path := tmp_path / "backup.zip", write_meanwhile)
    assert User.objects.count() == 3
    call_command("restore", path, replace=True)
    assert User.objects.count() == Membership.objects.count() == 1


def test_a_sqlite_site_moves_to_this_database_with_its_model(tmp_path):
    """On PostgreSQL, this is the move from one database to the other."""
    inherited = {name: value for name, value in os.environ.items() if not name.endswith(("_URL", "_MODULE"))}

    def there(*words):
        environment = inherited | {"KNOWPOINT_HOME": str(tmp_path / "old")}
        return subprocess.check_output([sys.executable, "-m", "tagger", *words], env=environment, text=True)

    script = f"""
from django.core.management import call_command as run
from questionbank.models import Point
run("import_bank", {str(DEMO)!r})
run("train", "--recipe", "names")
Point.objects.create(pk=10**6, bank_id=1, name="Deleted").delete()
run("backup", {str(tmp_path / "backup.zip")!r})
print("Suggested:")
run("suggest", {str(DEMO)!r}, "--explain")
"""
    expected = there("shell", "-c", script).partition("Suggested:\n")[2]
    call_command("restore", tmp_path / "backup.zip")
    call_command("suggest", DEMO, "--explain", stdout=(out := io.StringIO()))
    assert out.getvalue() == expected
    assert len(expected.splitlines()) == Question.objects.count() > 0
    assert Point.objects.create(bank=Bank.objects.get(), name="New").pk > 10**6
