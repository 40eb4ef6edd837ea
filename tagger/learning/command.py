"""The bases of the commands that train and run models."""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from mlcore import recipes
from mlcore.errors import ModelError
from mlcore.model import Model
from questionbank.errors import Refused
from questionbank.formats.record import Record
from questionbank.models import Bank
from questionbank.reading import read_records
from tagger.learning import files, versions
from tagger.learning.examples import material
from tagger.learning.models import GUESSING_RECIPE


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
        except (Refused, ModelError) as error:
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
        """The named version, or the live one. Until a bank has trained one, guesses from its tree and tags of today."""
        if name:
            try:
                return files.load(versions.find_version(bank, name).folder)
            except LookupError as error:
                raise CommandError(error) from error
        learning = versions.learning_of(bank)
        if learning.live is None or (learning.refresh_due and learning.live.recipe == GUESSING_RECIPE):
            self.stderr.write("No model is trained yet, so these are guesses from the points' names and any tags.")
            return recipes.train(GUESSING_RECIPE, *material(bank))
        if learning.refresh_due and recipes.find(learning.live.recipe).refreshes:
            self.stderr.write("Tags or the tree have changed since the live model was made: `refresh` takes them in.")
        return versions.serving(bank)[1]  # type: ignore[index]

    def records(self, file: Path) -> Iterator[Record]:
        """Every row of the file. What is wrong with one is reported on standard error."""
        for record in read_records(file):
            for problem in record.problems:
                self.stderr.write(f"Line {record.line}: {problem}")
            yield record
