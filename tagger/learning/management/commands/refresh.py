from typing import Any

from django.core.management import CommandError

from mlcore import recipes
from questionbank.models import Bank
from tagger.jobs.service import run_now
from tagger.learning import versions
from tagger.learning.command import BankCommand


class Command(BankCommand):
    help = "Take new tags and points into the live model without training. A running site does this by itself."

    def run(self, bank: Bank, **options: Any) -> None:
        live = versions.live_version(bank)
        if live and not recipes.find(live.recipe).refreshes:
            raise CommandError(f"The live model's recipe, {live.recipe}, learns only by training.")
        self.stdout.write(f"Model {run_now('refresh', bank=bank)['version']} is live.")
