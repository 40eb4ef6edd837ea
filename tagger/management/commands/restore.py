from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from tagger.backups import BackupError, summary
from tagger.backups.restoring import restore_backup


class Command(BaseCommand):
    help = "Fill this site from a backup, made on either database by this or any earlier release."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="delete the banks and accounts that the site has")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        self.stderr.style_func = str
        try:
            manifest = restore_backup(file, self.stderr.write, replace=replace)
        except BackupError as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Nothing was restored: {error}") from error
        self.stdout.write(f"Restored {summary(manifest)}, as of {manifest['created'][:16].replace('T', ' ')} UTC.")
