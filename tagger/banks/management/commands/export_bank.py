import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, BinaryIO

from django.core.management import BaseCommand, CommandError
from django.template.defaultfilters import pluralize

from questionbank.browsing import Selection
from questionbank.errors import Refused
from questionbank.exporting import export_questions, export_tree
from questionbank.formats.registry import writer_for
from questionbank.lookup import Lookup
from questionbank.models import Bank, Status
from questionbank.tree import tree_of


class Command(BaseCommand):
    help = "Export a bank's questions, in the format of the file's extension."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--bank", default="default")
        parser.add_argument("--tree", action="store_true", help="export the knowledge points, and no questions")
        parser.add_argument("--point", default="", help="only questions on or below this point: a path, name or code")
        parser.add_argument("--status", default="", choices=Status.values, help="only questions in this state")

    def handle(self, file: Path, bank: str, tree: bool, point: str, status: str, **options: Any) -> None:
        if not (
            found := Bank.objects.get_or_create(name=bank)[0]
            if bank == "default"
            else Bank.objects.filter(name=bank).first()
        ):
            raise CommandError(f"There is no bank called “{bank}”.")
        try:
            # Written aside first, so that a failure leaves an earlier export of that name whole.
            with tempfile.TemporaryDirectory(dir=file.parent) as folder:
                with (aside := Path(folder, "export")).open("wb") as out:
                    count = (
                        export_tree(bank=found, name=file.name, out=out)
                        if tree
                        else self.questions(found, file.name, point, status, out)
                    )
                aside.replace(file)
        except Refused as error:
            raise CommandError(error) from None
        except OSError as error:
            raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
        print(f"Exported {count} {'point' if tree else 'question'}{pluralize(count)} to {file}.", file=sys.stderr)

    def questions(self, bank: Bank, name: str, point: str, status: str, out: BinaryIO) -> int:
        point_id = None
        if point:
            lookup = Lookup(tree_of(bank))
            paths = lookup.paths(point)
            if len(paths) != 1 or not (point_id := lookup.ids.get(paths[0])):
                raise CommandError(f"“{point}” is not one point of the bank's tree.")
        questions = Selection(point=point_id, status=status).questions(bank)
        return export_questions(bank=bank, questions=questions, known=writer_for(name), out=out)
