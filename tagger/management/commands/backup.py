from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from tagger.backups import summary
from tagger.backups.writing import write_backup


class Command(BaseCommand):
    help = "Write everything that the site holds to one file. The site may be in use meanwhile."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="overwrite the file if it exists")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        if file.is_dir():
            raise CommandError(f"{file} is a folder. Name a file, such as {file / 'knowpoint.zip'}.")
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        if file.exists() and not replace:
            raise CommandError(f"{file} exists. Choose another name, or add --replace.")
        self.stderr.style_func = str
        try:
            manifest = write_backup(file, self.stderr.write)
        except OSError as error:
            raise CommandError(f"No backup was made: {error}") from error
        self.stdout.write(f"Backed up {summary(manifest)} to {file} ({file.stat().st_size / 2**20:,.1f} MB).")
