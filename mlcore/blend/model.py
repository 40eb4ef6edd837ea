"""The recipes `default` and `names`."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import expit

from mlcore import evidence
from mlcore.blend import chapters, guesses, heat, signals
from mlcore.blend.grams import Reading
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.ranker import prior
from mlcore.model import Findings, Model, Progress
from mlcore.questions import Example, Point, Question
from mlcore.ranking import TICK, best, pick
from mlcore.storage import State
from mlcore.suggestions import Prediction, Suggestion
from mlcore.tree import Tree

CHUNK = 128


class NamesModel(Model):
    """The memory and the names, weighed by the ranker's prior. It learns from one question as readily as from none."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.findings = Findings()

    @classmethod
    def train(
        cls, settings: Any, points: Sequence[Point], examples: Sequence[Example], seed: int, progress: Progress
    ) -> Self:
        return cls(Knowledge.learn(Tree(points), examples, progress)[0])

    def refresh(self, points: Sequence[Point], examples: Sequence[Example]) -> Self:
        model = self.train(None, points, examples, 0, lambda done: None)
        model.recipe = self.recipe
        return model

    def log_odds(
        self, questions: Sequence[Question], reading: Reading, labels: np.ndarray, signals: np.ndarray
    ) -> np.ndarray:
        return prior(signals)

    def suggest(self, questions: Sequence[Question], *, top: int = 10, explain: bool = False) -> list[Prediction]:
        chunks = (questions[start : start + CHUNK] for start in range(0, len(questions), CHUNK))
        return [prediction for chunk in chunks for prediction in self._suggest(chunk, top, explain)]

    def _suggest(self, questions: Sequence[Question], top: int, explain: bool) -> list[Prediction]:
        knowledge, reading = self.knowledge, Reading(questions)
        vectors = knowledge.vocabulary.vectors(reading.present)
        recall, matches = knowledge.memory.recall(vectors), knowledge.matches(vectors)
        labels, confidences = np.zeros((len(reading), 0), np.int64), np.zeros((len(reading), 0))
        if len(knowledge.labels):
            labels, said, _ = signals.gather(knowledge, recall, matches)
            confidences = expit(self.log_odds(questions, reading, labels, said))
        found = chapters.likely(knowledge, labels, confidences)
        guessed, chances = guesses.guess(knowledge, matches, confidences.sum(1), top)

        confidences = np.hstack([confidences, chances])
        order = best(confidences, top)
        points, confidences = pick(np.hstack([knowledge.labels[labels], guessed]), order), pick(confidences, order)
        rows = [
            [
                Suggestion(point, value, value >= TICK, guess)
                for point, value, guess in zip(*row, strict=True)
                if value > 0
            ]
            for row in zip(
                knowledge.tree.ids[points].tolist(),
                confidences.tolist(),
                (order >= labels.shape[1]).tolist(),
                strict=True,
            )
        ]
        if explain:
            for number, traces in enumerate(heat.trace(knowledge, reading, vectors, recall.likeness, points)):
                shares = traces.shares.clip(0)
                shares = (shares / shares.sum(2, keepdims=True).clip(1e-9)).sum(0)
                spans = evidence.strongest(reading.spans[number], shares)
                rows[number] = [
                    one._replace(evidence=own, similar=similar)
                    for one, own, similar in zip(rows[number], spans, traces.similar, strict=False)
                ]
        return [
            Prediction(tuple(row), chapter) if length else Prediction(())
            for row, chapter, length in zip(rows, found, reading.lengths, strict=True)
        ]

    def state(self) -> State:
        return {"knowledge": self.knowledge.state()}

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(Knowledge.restore(state["knowledge"]))
