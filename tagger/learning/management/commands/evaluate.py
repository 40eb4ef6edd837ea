from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

import orjson
from django.core.management import CommandError

from mlcore import metrics
from questionbank.batches import batched
from questionbank.examples import model_question
from questionbank.formats.record import Path, Record
from questionbank.lookup import BadTag, Lookup
from questionbank.models import Bank, Tag
from questionbank.tree import current_tree
from tagger.learning.command import ModelCommand
from tagger.learning.predictions import suggest_plain

TOP = 10


class Command(ModelCommand):
    help = "Score the live model against a file's tags: overall, for each level of the tree, and for each point."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--overall", action="store_true", help="leave out the levels and the points")

    def run(self, bank: Bank, **options: Any) -> None:
        model, tree = self.load_model(bank, options["model"]), current_tree(bank)
        lookup, outcomes, read = Lookup(tree), [], 0
        for records in batched(self.records(options["file"]), 1000):
            read += len(records)
            tagged = [(model_question(one), truth) for one in records if (truth := self.truth(one, lookup))]
            suggested = suggest_plain(model, tree, [question for question, _ in tagged], top=TOP, explain=False)
            for (_, truth), best in zip(tagged, suggested, strict=True):
                ticked = {one["path"] for one in best if one["ticked"]}
                first = best[0]["confidence"] if best else 0.0
                outcomes.append(metrics.Outcome(truth, [one["path"] for one in best], ticked, first))
        if not outcomes:
            raise CommandError("The file has no fully tagged question to score against.")

        # Every point that the bank uses as a tag, or the file does, could have been given.
        used = {
            tree[point].path
            for point in Tag.objects.filter(point__bank=bank).values_list("point", flat=True).distinct()
            if tree.get(point)
        }
        points = metrics.by_point(outcomes)
        report: dict[str, Any] = _rounded(metrics.summary(outcomes, len(used | points.keys())))
        report |= {"questions": len(outcomes), "untagged": read - len(outcomes)}
        if not options["overall"]:
            report["levels"] = [{"level": level, **_rounded(own)} for level, own in metrics.by_level(outcomes).items()]
            ranked = sorted(points.items(), key=lambda item: (-item[1].questions, item[0]))
            report["points"] = [{"path": path, **_rounded(own._asdict())} for path, own in ranked]
        self.stdout.write(_lines(report))

    def truth(self, record: Record, lookup: Lookup) -> set[Path]:
        """Nothing for a question whose tags are partial or cannot be read: it would make right suggestions wrong."""
        if record.problems or record.complete is False:
            return set()
        try:
            return {path for tag in record.tags for path in lookup.paths(tag)}
        except BadTag as error:
            self.stderr.write(f"Line {record.line}: {error}")
            return set()


def _rounded(figures: Mapping[str, float]) -> dict[str, float]:
    """Shares become percentages."""
    plain = {"questions": 0, "edits": 2, "hamming": 6}
    return {
        name: round(value, plain[name]) if name in plain else round(100 * value, 1) for name, value in figures.items()
    }


def _lines(report: dict[str, Any]) -> str:
    """JSON that people can read too: a line for each figure, each level and each point."""

    def text(value: Any) -> str:
        if isinstance(value, list):
            return "[\n" + ",\n".join(f"    {text(row)}" for row in value) + "\n  ]"
        return orjson.dumps(value).decode()

    return "{\n" + ",\n".join(f"  {text(name)}: {text(value)}" for name, value in report.items()) + "\n}"
