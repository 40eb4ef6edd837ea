"""The bases of the commands that train and run models."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from mlcore.errors import ModelError
from mlcore.model import Model
from questionbank.errors import Refused
from questionbank.formats.record import Record
from questionbank.models import Bank
from questionbank.reading import read_records
from tagger.learning import files, versions


class BankCommand(BaseCommand):
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bank", default="default", metavar="NAME")

    def handle(self, *args: Any, bank: str, **options: Any) -> None:
        found = Bank.objects.filter(name=bank).first()
        if found is None:
            names = ", ".join(Bank.objects.values_list("name", flat=True)) or "none yet: start with import_bank"
            raise CommandError(f"There is no bank called {bank}. Banks: {names}.")
        try:
            self.run(found, **options)
        except Refused as error:
            raise CommandError(error) from error

    def run(self, bank: Bank, **options: Any) -> None:
        raise NotImplementedError


class ModelCommand(BankCommand):
    """Runs a stored model on a file of questions."""

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)
        parser.add_argument("--model", metavar="V", help="a version, such as 3 (default: the live one)")

    def load_model(self, bank: Bank, name: str | None) -> Model:
        try:
            return files.load(versions.find_version(bank, name).folder)
        except (LookupError, ModelError) as error:
            raise CommandError(error) from error

    def records(self, file: Path) -> Iterator[Record]:
        """Every row of the file. What is wrong with one is reported on standard error."""
        for record in read_records(file):
            for problem in record.problems:
                self.stderr.write(f"Line {record.line}: {problem}")
            yield record
