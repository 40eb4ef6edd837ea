"""Making a backup while the site is in use."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import orjson
from django.apps import apps
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from questionbank.batches import batched
from tagger.backups import FORMAT, MANIFEST, tables
from tagger.learning.models import Learning

LEFT_OUT = {"django_session"}


def write_backup(path: Path, say: Callable[[str], None]) -> dict[str, Any]:
    """The file appears whole or not at all, and only its owner may read it. Returns the manifest."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as out:
            with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive, _snapshot():
                manifest = {
                    "format": FORMAT,
                    "created": timezone.now().isoformat(),
                    "migrations": sorted(MigrationRecorder(connection).applied_migrations()),
                    "files": _copy_files(archive, say),
                    "tables": _copy_tables(archive, say),
                }
                archive.writestr(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
            out.flush()
            os.fsync(out.fileno())
        draft.replace(path)
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as it was at one moment, with no lock that a writer would wait for."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
            try:
                yield
            finally:
                connection.rollback()
        else:
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield


def _copy_tables(archive: ZipFile, say: Callable[[str], None]) -> dict[str, Any]:
    say("Copying the database")
    copied = {}
    for name, table in tables.tables_of(apps).items():
        if name in LEFT_OUT:
            continue
        rows = 0
        with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as member:
            for lines in batched(tables.lines(table)):
                member.write(b"".join(lines))
                rows += len(lines)
        copied[name] = {"columns": list(tables.fields_of(table)), "rows": rows, "last_id": tables.last_id(table)}
    return copied


def _copy_files(archive: ZipFile, say: Callable[[str], None]) -> int:
    """A file is whole before any row names it, so those that the snapshot names are safe to copy."""
    say("Copying models, images and other files")
    # The live models go first: a quick refresh deletes the files of the one before the last.
    live = Learning.objects.exclude(live=None).values_list("live__folder", flat=True)
    copied = set()
    for folder in (*live, ""):
        for name in _files_under(folder):
            if name in copied:
                continue
            try:
                stored = default_storage.open(name)
            except FileNotFoundError:  # pruned since it was listed
                continue
            entry = ZipInfo(f"files/{name}", time.localtime()[:6])  # not compressed: weights and pictures do not shrink
            with stored, archive.open(entry, "w", force_zip64=True) as member:
                shutil.copyfileobj(stored, member)
            copied.add(name)
    return len(copied)


def _files_under(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder}/" if folder else ""
    yield from (prefix + name for name in files)
    for name in folders:
        yield from _files_under(prefix + name)
