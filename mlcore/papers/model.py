"""A model that is one network and a calibration of its scores."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from scipy.special import expit, logsumexp

from mlcore import evidence, logistic
from mlcore.model import Findings, Model, Progress, State, between
from mlcore.networks import devices, training
from mlcore.networks.base import Input, Network
from mlcore.questions import Example, Point, Question
from mlcore.ranking import HELD_OUT_TOP, TICK, best, pick
from mlcore.settings import PaperSettings
from mlcore.suggestions import HeldOut, Prediction, Suggestion
from mlcore.tokens import Span
from mlcore.tree import Tree

CHUNK = 256  # questions that are read at a time
MOST_HELD_OUT = 3000
FEWEST_STEPS = 100  # without a gain, before stopping: a small bank's epoch is too short to tell
FINISHING = 0.2  # passes over all the questions, for each pass over those that were not held out


class Encoded(NamedTuple):
    input: Input
    spans: list[Span]
    owners: np.ndarray  # for each of the input's tokens, the span that it stands for, or -1
    known: bool  # whether the model knows anything in it


class NetworkModel(Model):
    settings_type: ClassVar[type[PaperSettings]]

    def __init__(self, settings: Any, points: list[int]) -> None:
        self.settings = settings
        self.points = points  # the id that each of the network's labels stands for
        self.calibration = np.array([1.0, 0.0, 0.0])
        self.findings = Findings()
        self.network: Network

    @abstractmethod
    def prepare(self, points: Sequence[Point], questions: Sequence[Question], seed: int) -> None:
        """Learn to read this bank, and make the untrained network."""

    @abstractmethod
    def encode(self, questions: Sequence[Question]) -> list[Encoded]: ...

    def training_inputs(self, questions: Sequence[Question], progress: Progress) -> list[Input]:
        inputs: list[Input] = []
        for start in range(0, len(questions), CHUNK):
            inputs += [one.input for one in self.encode(questions[start : start + CHUNK])]
            progress(0.0)
        return inputs

    @classmethod
    def train(
        cls, settings: Any, points: Sequence[Point], examples: Sequence[Example], seed: int, progress: Progress
    ) -> Self:
        examples = [example for example in examples if example.fully_tagged]
        examples = [examples[i] for i in np.random.default_rng(seed).permutation(len(examples))]
        used = {point for example in examples for point in example.points}
        labels = Tree(point for point in points if point.id in used)
        questions, tags = [example.question for example in examples], labels.tags(examples)
        held = min(MOST_HELD_OUT, max(1, len(examples) // 10))

        torch.manual_seed(seed)
        model = cls(settings, labels.ids.tolist())
        model.prepare(labels.points, questions[held:], seed)
        network = model.network.to(devices.best())
        network.start_at(tags.sum(0) / len(examples))
        inputs = model.training_inputs(questions, progress)
        trainer = training.Trainer(network, settings, seed)
        patience = max(settings.patience, FEWEST_STEPS * settings.batch // len(examples))
        curve = training.fit(
            trainer,
            (inputs[held:], tags[held:]),
            (inputs[:held], tags[:held]),
            patience,
            between(progress, 0.0, 0.9),
        )

        logits = training.logits(network, inputs[:held])
        ranked = best(logits, HELD_OUT_TOP)
        right = pick(tags[:held].toarray(), ranked)
        # A positive first weight keeps the network's own order.
        model.calibration = logistic.fit(
            _scales(logits, ranked), right, model.calibration, np.array([0.05, -np.inf, -np.inf])
        )
        suggested = zip(examples[:held], model._suggestions(logits, ranked), strict=True)
        model.findings = Findings(
            held_out=[HeldOut(example.id, example.points, tuple(row)) for example, row in suggested],
            report={"curve": curve, "device": network.device.type},
        )
        training.finish(trainer, inputs, tags, math.ceil(len(curve) * FINISHING), between(progress, 0.9, 1.0))
        return model

    def suggest(self, questions: Sequence[Question], *, top: int = 10, explain: bool = False) -> list[Prediction]:
        predictions = []
        for start in range(0, len(questions), CHUNK):
            encoded = self.encode(questions[start : start + CHUNK])
            inputs = [one.input for one in encoded]
            logits = training.logits(self.network, inputs)
            ranked = best(logits, top)
            rows = self._suggestions(logits, ranked)
            if explain:
                rows = list(map(_explained, rows, encoded, training.shares(self.network, inputs, ranked)))
            predictions += [Prediction(tuple(row) if one.known else ()) for one, row in zip(encoded, rows, strict=True)]
        return predictions

    def _suggestions(self, logits: np.ndarray, ranked: np.ndarray) -> list[list[Suggestion]]:
        confidences = expit(_scales(logits, ranked) @ self.calibration)
        return [
            [Suggestion(self.points[label], value, value >= TICK) for label, value in zip(labels, values, strict=True)]
            for labels, values in zip(ranked.tolist(), confidences.tolist(), strict=True)
        ]

    def state(self) -> State:
        return {
            "settings": asdict(self.settings),
            "points": self.points,
            "calibration": self.calibration,
            "network": self.network.weights(),
        }

    @abstractmethod
    def rebuild(self, state: State) -> None:
        """Read as the saved model did, and make the network that its weights fit."""

    @classmethod
    def restore(cls, state: State) -> Self:
        model = cls(cls.settings_type(**state["settings"]), state["points"])
        model.calibration = state["calibration"]
        model.rebuild(state)
        model.network.load_weights(state["network"])
        model.network.to(devices.best())
        return model


def _scales(logits: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    """What a confidence is made from: the label's logit, the strength of all its rivals, and a constant."""
    own = pick(logits, ranked)
    return np.stack([own, np.broadcast_to(logsumexp(logits, axis=1, keepdims=True), own.shape), np.ones_like(own)], 2)


def _explained(suggestions: list[Suggestion], encoded: Encoded, shares: np.ndarray) -> list[Suggestion]:
    by_span = shares @ (encoded.owners[:, None] == np.arange(len(encoded.spans)))
    places = np.array([span[1:] for span in encoded.spans], np.int64).reshape(-1, 2)
    found = evidence.strongest([span.field for span in encoded.spans], places, by_span)
    return [suggestion._replace(evidence=own) for suggestion, own in zip(suggestions, found, strict=True)]
