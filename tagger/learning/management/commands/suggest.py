from argparse import ArgumentParser
from typing import Any

import orjson
from django.core.management import CommandError

from questionbank.batches import batched
from questionbank.examples import model_question
from questionbank.models import Bank
from questionbank.tree import current_tree
from tagger.learning.command import ModelCommand
from tagger.learning.predictions import suggest_plain


class Command(ModelCommand):
    help = "Print the live model's suggestions for a file of questions, one JSON line each. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--top", type=int, default=10, metavar="K", help="suggestions for each question")
        parser.add_argument("--explain", action="store_true", help="add the evidence for each suggestion")

    def run(self, bank: Bank, **options: Any) -> None:
        top, explain = options["top"], options["explain"]
        if top < 1:
            raise CommandError("--top must be at least 1.")
        model, tree = self.load_model(bank, options["model"]), current_tree(bank)
        for records in batched(self.records(options["file"]), 1000):
            questions = [model_question(record) for record in records]
            for record, best in zip(
                records, suggest_plain(model, tree, questions, top=top, explain=explain), strict=True
            ):
                self.stdout.write(orjson.dumps({"id": record.id or str(record.line), "suggestions": best}).decode())
