"""A bank in the plain JSONL form, for experiments and benchmarks that run without the site and its importer."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mlcore import metrics
from mlcore.errors import ModelError
from mlcore.model import Model
from mlcore.questions import Example, Point, Question

Row = dict[str, Any]


def rows(file: Path) -> list[Row]:
    try:
        with file.open("rb") as lines:
            return [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError) as error:
        raise ModelError(f"{file} cannot be read as JSONL: {error}") from error


@dataclass
class Bank:
    name: str
    points: list[Point]  # the tree that the training tags make
    train: list[Example]
    test: list[Example]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From a folder that holds train.jsonl and test.jsonl."""
        return cls.of(folder.resolve().name, rows(folder / "train.jsonl"), rows(folder / "test.jsonl"))

    @classmethod
    def of(cls, name: str, train: Iterable[Row], test: Iterable[Row]) -> Self:
        ids: dict[tuple[str, ...], int] = {}

        def example(number: int, row: Row) -> Example:
            paths = [tuple(path) for path in row.get("knowledge_points", ())]
            for path in paths:
                for depth in range(1, len(path) + 1):
                    ids.setdefault(path[:depth], len(ids))
            question = Question(row["stem"], tuple(row.get("options", ())), row.get("solution", ""))
            return Example(number, question, frozenset(ids[path] for path in paths))

        learnt = [example(number, row) for number, row in enumerate(train)]
        points = [Point(id, ids.get(path[:-1]), path[-1]) for path, id in ids.items()]
        return cls(
            name, points, learnt, [one for number, row in enumerate(test) if (one := example(number, row)).points]
        )

    def score(self, model: Model, examples: Sequence[Example] | None = None) -> dict[str, float]:
        """The model's figures on the test questions, or on others."""
        examples = self.test if examples is None else examples
        predictions = model.suggest([example.question for example in examples])
        outcomes = [
            metrics.outcome(one.points, own.suggestions) for one, own in zip(examples, predictions, strict=True)
        ]
        return metrics.summary(
            outcomes, len({point for example in [*self.train, *examples] for point in example.points})
        )
