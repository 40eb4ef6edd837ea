import os
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from mlcore import recipes
from questionbank.models import Bank
from tagger.jobs.service import run_now
from tagger.learning import versions
from tagger.learning.command import BankCommand
from tagger.learning.examples import still_needed
from tagger.learning.reasons import too_few_message
from tagger.learning.service import training_arguments


class Command(BankCommand):
    help = "Train a model on the bank's tagged questions. It goes live if it is the first, or passes the check."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--recipe", choices=recipes.RECIPES, help="(default: the bank's own)")
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a recipe's setting")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--live", action="store_true", help="put the model live without the check")

    def run_from_argv(self, argv: list[str]) -> None:
        os.nice(10)  # the site may be serving teachers meanwhile
        super().run_from_argv(argv)

    def run(self, bank: Bank, **options: Any) -> None:
        if not all("=" in change for change in options["set"]):
            raise CommandError("Write each setting as --set KEY=VALUE.")
        settings = dict(change.split("=", 1) for change in options["set"])
        arguments = training_arguments(bank, options["recipe"], settings, options["seed"], options["live"])
        missing = still_needed(bank, arguments["recipe"])
        if missing and arguments["recipe"] == recipes.DEFAULT and versions.only_guesses(bank):
            version = run_now("refresh", bank=bank)["version"]
            self.stdout.write(f"{too_few_message(missing)} Until then, model {version} is live: it guesses from names.")
            return
        result = run_now("train", bank=bank, **arguments)
        outcome = "It went live." if result["live"] else "It did not go live."
        self.stdout.write(f"Trained model {result['version']}. {outcome} {result['reason']}")
