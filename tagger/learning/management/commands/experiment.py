from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from mlcore.errors import ModelError
from mlcore.experiments import command


class Command(BaseCommand):
    help = command.__doc__
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        command.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.stdout.write(str(command.run(**options)))
        except ModelError as error:
            raise CommandError(error) from error
