"""Putting a backup in place of what a site holds. The database changes in one transaction, or not at all."""

import hashlib
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import orjson
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import StateApps

from questionbank.batches import batched_by_size
from questionbank.models import Bank
from tagger.backups import FORMAT, MANIFEST, BackupError, tables

NEWER = "This backup was made by a newer Knowpoint. Upgrade to restore it."


def restore_backup(path: Path, say: Callable[[str], None], *, replace: bool) -> dict[str, Any]:
    """Returns the manifest."""
    try:
        with ZipFile(path) as archive:
            manifest = _manifest(archive)
            if not replace and (Bank.objects.exists() or User.objects.exists()):
                raise BackupError("This site already has banks or accounts. --replace deletes them, and then restores.")
            say("Checking the files")
            files = _files_to_write(archive, replace=replace)
            # SQLite can only alter tables in a transaction if its checks were switched off before.
            with connection.constraint_checks_disabled(), transaction.atomic():
                say("Restoring the database")
                _restore_tables(archive, manifest)
                say("Restoring models, images and other files")
                for name in files:
                    default_storage.delete(name)
                    with archive.open(f"files/{name}") as member:
                        default_storage.save(name, File(member))
    except (BadZipFile, zlib.error, EOFError, orjson.JSONDecodeError) as error:
        raise BackupError(f"{path} is damaged, or is not a backup ({error}). Nothing was changed.") from error
    except DatabaseError as error:
        raise BackupError(f"The database refused the backup, and is as it was: {error}") from error
    return manifest


def _manifest(archive: ZipFile) -> dict[str, Any]:
    manifest = orjson.loads(archive.read(MANIFEST)) if MANIFEST in archive.namelist() else None
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format"), int):
        raise BadZipFile("it has no manifest")
    if manifest["format"] > FORMAT:
        raise BackupError(NEWER)
    if not {"created", "migrations", "files", "tables"} <= manifest.keys():
        raise BadZipFile("its manifest is incomplete")
    if missing := {f"tables/{name}.jsonl" for name in manifest["tables"]}.difference(archive.namelist()):
        raise BadZipFile(f"{min(missing)} is missing")
    return manifest


def _files_to_write(archive: ZipFile, *, replace: bool) -> list[str]:
    """Reads each, so that damage is found before anything is written. A move of database finds most already there."""
    wanted = []
    for entry in archive.infolist():
        folder, _slash, name = entry.filename.partition("/")
        if folder != "files" or entry.is_dir():
            continue
        if name.startswith("/") or ".." in name.split("/"):
            raise BadZipFile(f"{entry.filename} is outside the site's files")
        content = _digest(archive.open(entry))
        if default_storage.exists(name):
            if _digest(default_storage.open(name)) == content:
                continue
            if not replace:
                raise BackupError(f"This site already has a different file called {name}. --replace overwrites it.")
        wanted.append(name)
    return wanted


def _digest(file: IO[bytes]) -> bytes:
    found = hashlib.sha256()
    with file:
        while chunk := file.read(2**20):
            found.update(chunk)
    return found.digest()


def _restore_tables(archive: ZipFile, manifest: dict[str, Any]) -> None:
    """The empty tables go back to the backup's release, take its rows, and then migrate as that site would have."""
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables.tables_of(apps))))
    then = tables.tables_of(_migrate_back({(app, name) for app, name in manifest["migrations"]}))
    for name, about in manifest["tables"].items():
        rows = 0
        with archive.open(f"tables/{name}.jsonl") as member:
            for lines in batched_by_size(member, len):
                tables.insert(then[name], about["columns"], lines)
                rows += len(lines)
        if rows != about["rows"]:
            raise BadZipFile(f"{name} has {rows} rows, and should have {about['rows']}")
        if about["last_id"]:
            tables.set_last_id(then[name], about["last_id"])
    connection.check_constraints()
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def _migrate_back(applied: set[tuple[str, str]]) -> StateApps:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    if not applied <= graph.nodes.keys():
        raise BackupError(NEWER)
    in_order = dict.fromkeys(node for leaf in graph.leaf_nodes() for node in graph.forwards_plan(leaf))
    later = [(graph.nodes[node], True) for node in reversed(in_order) if node not in applied]
    return executor.migrate(targets=[], plan=later).apps
