from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from mlcore import recipes
from questionbank.models import Bank
from tagger.jobs.service import run_now
from tagger.learning.command import BankCommand
from tagger.learning.forms import MOST_SEED


class Command(BankCommand):
    help = "Train a model on the bank's tagged questions. A bank's first goes live."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--recipe", choices=recipes.RECIPES, default=recipes.DEFAULT)
        parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a recipe's setting")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--live", action="store_true", help="put the model live even if the bank has one")

    def run(self, bank: Bank, **options: Any) -> None:
        if not 0 <= options["seed"] <= MOST_SEED:
            raise CommandError(f"The seed must be between 0 and {MOST_SEED}.")
        if not all("=" in change for change in options["set"]):
            raise CommandError("Write each setting as --set KEY=VALUE.")
        settings = dict(change.split("=", 1) for change in options["set"])
        arguments = {name: options[name] for name in ("recipe", "seed", "live")}
        result = run_now("train", bank=bank, settings=settings, **arguments)
        outcome = "It is live." if result["live"] else "It is not live: use --live, or the Models page."
        self.stdout.write(f"Trained model {result['version']}. {outcome}")
