from argparse import ArgumentParser
from typing import Any

import orjson
from django.core.management import CommandError

from mlcore.suggestions import Suggestion
from questionbank.batches import batched
from questionbank.examples import model_question
from questionbank.models import Bank
from questionbank.tree import Node, current_tree
from tagger.learning.command import ModelCommand
from tagger.learning.predictions import in_use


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
        # Points that have left the tree since the model was trained must not shorten the list.
        spare = min(top, len(tree.merged) + sum(node.retired for node in tree))
        for records in batched(self.records(options["file"]), 1000):
            predictions = model.suggest(
                [model_question(record) for record in records], top=top + spare, explain=explain
            )
            for record, prediction in zip(records, predictions, strict=True):
                best = list(in_use(prediction.suggestions, tree).items())[:top]
                line = {"id": record.id or str(record.line), "suggestions": [_plain(*one, explain) for one in best]}
                self.stdout.write(orjson.dumps(line).decode())


def _plain(node: Node, suggestion: Suggestion, explain: bool) -> dict[str, Any]:
    plain = {"path": node.path, "confidence": round(suggestion.confidence, 6), "ticked": suggestion.ticked}
    if suggestion.guess:
        plain["guess"] = True
    if explain:
        plain["evidence"] = [span._asdict() for span in suggestion.evidence]
    return plain
