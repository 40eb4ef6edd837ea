import io
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from questionbank.errors import Refused
from questionbank.exporting import export_rejected
from questionbank.formats.headings import Role
from questionbank.formats.paths import join_levels
from questionbank.importing.run import new_import, preview_import
from questionbank.models import Bank, Import, ImportNote
from tagger.jobs.service import run_now

LISTED = 10  # of the notes that need no action


class Command(BaseCommand):
    help = "Import questions and their tags, creating missing knowledge points."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--bank", default="default", help="made if there is none of this name")
        parser.add_argument("--source", default="", help="whose ids the file's are (default: the file's name)")
        parser.add_argument(
            "--column", action="append", default=[], metavar="HEADING=ROLE", help=f"roles: {', '.join(Role.values)}"
        )
        parser.add_argument("--tree", action="store_true", help="the file holds knowledge points, and no questions")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")
        parser.add_argument("--rejected", type=Path, metavar="FILE", help="save the rejected rows, to mend them")

    def handle(
        self,
        file: Path,
        bank: str,
        source: str,
        column: list[str],
        tree: bool,
        dry_run: bool,
        rejected: Path | None,
        **options: Any,
    ) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # names from the file may not fit the terminal
        roles = {heading: role for heading, _sign, role in (pair.rpartition("=") for pair in column)}
        if "" in roles:
            raise CommandError(f"Write --column HEADING=ROLE, with one of these roles: {', '.join(Role.values)}.")
        target, made = Bank.objects.get_or_create(name=bank)
        batch = None
        try:
            batch = new_import(bank=target, name=file.name, source=source, column_roles=roles, of_tree=tree)
            if dry_run:
                preview_import(batch, path=file)
            else:
                run_now("import", bank=target, import_id=batch.pk, path=str(file))
                batch.refresh_from_db()
            self.describe(batch, dry_run)
            if rejected and batch.report["rejected"]:
                self.save_rejected(batch, rejected)
        except (CommandError, Refused) as error:
            raise CommandError(f"{error}{_stem_hint(batch)}") from None
        finally:
            if batch:
                target.imports.filter(pk=batch.pk, state__in=Import.UNFINISHED).delete()
            if made and not target.imports.exists():
                target.delete()
        if not any(batch.report[name] for name in ("added", "points", "updated", "unchanged", "duplicate")):
            raise CommandError("Every row was rejected.")

    def describe(self, batch: Import, dry_run: bool) -> None:
        report = batch.report
        if dry_run:
            for column in report["columns"]:
                self.stdout.write(f"column “{column['heading']}”: {column['role']}")
            for path in report["new_points"][:LISTED]:
                self.stdout.write(f"new point: {join_levels(path)}")
        for kind in ImportNote.Kind:
            notes = batch.notes.filter(kind=kind).defer("row")
            shown = notes if kind in (ImportNote.Kind.REJECTED, ImportNote.Kind.WARNING) else notes[:LISTED]
            count = 0
            for count, note in enumerate(shown.iterator(), 1):  # noqa: B007
                print(f"{kind.label}: {note}", file=sys.stderr)
            if report[kind] > count:
                print(f"{kind.label}: and {report[kind] - count} more", file=sys.stderr)
        counts = {} if batch.of_tree else {f"question{pluralize(report['added'])} added": report["added"]}
        counts[f"new point{pluralize(report['points'])}"] = report["points"]
        counts |= {name: report[name] for name in ("updated", "unchanged", "duplicate", "rejected")}
        summary = ", ".join(f"{count} {name}" for name, count in counts.items())
        self.stdout.write(f"{'Dry run, nothing changed' if dry_run else batch.bank.name}: {summary}.")

    def save_rejected(self, batch: Import, path: Path) -> None:
        try:
            with path.open("wb") as out:
                export_rejected(batch, out)
        except OSError as error:
            raise CommandError(f"The rejected rows cannot be written to {path}: {error.strerror}.") from None


def _stem_hint(batch: Import | None) -> str:
    if batch:
        batch.refresh_from_db(fields=["report"])
    roles = [column["role"] for column in batch.report.get("columns", [])] if batch else []
    return " Add --column HEADING=stem." if roles and Role.STEM not in roles else ""
