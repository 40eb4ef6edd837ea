"""The default tagger's network: what it reads, how it is trained, and how much its opinion counts."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from scipy import sparse
from scipy.special import log_expit, logsumexp

from mlcore import logistic
from mlcore.blend.grams import Reading, shape
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.ridge import chunks
from mlcore.blend.trial import Trial
from mlcore.cores import one_torch_thread
from mlcore.model import Progress, State
from mlcore.networks import devices, training
from mlcore.networks.base import Input
from mlcore.networks.labs import RESERVED, UNKNOWN
from mlcore.networks.tree_labs import TreeLabs
from mlcore.questions import Example, Question
from mlcore.ranking import pick
from mlcore.settings import TrainingSettings
from mlcore.tree import indicator

CHAPTERS = 16
MOST_WORDS = 20_000
WORD_SAMPLE = 20_000  # questions that the words are counted in
PASSES = 120_000  # past this many questions seen, a large bank gets fewer epochs
FIRST_MIX = np.array([1.0, 0.15, 0.0])  # of the ranker's log-odds, the network's correction, and a constant


class Reader:
    def __init__(
        self,
        settings: TrainingSettings,
        words: list[str],
        points: np.ndarray,
        lines: sparse.csr_array,
        names: sparse.csr_array,
    ) -> None:
        self.settings, self.points, self.lines, self.names = settings, points, lines, names
        self.words = {word: number for number, word in enumerate(words, len(RESERVED))}
        self.network = TreeLabs(settings, lines, names, lines.shape[0] - len(points))
        self.mix = FIRST_MIX

    @classmethod
    def untrained(
        cls, settings: TrainingSettings, knowledge: Knowledge, examples: Sequence[Example], seed: int
    ) -> Self:
        torch.manual_seed(seed)
        tree = knowledge.tree
        nodes = np.flatnonzero(knowledge.counts_within)
        chapters = nodes[np.argsort(-knowledge.counts_within[nodes], kind="stable")[:CHAPTERS]]
        columns = np.concatenate([knowledge.labels, chapters])
        names = [Question(tree.points[column].name) for column in columns]
        texts = [*names, *(example.question for example in examples[-WORD_SAMPLE:])]
        seen: Counter[str] = Counter()
        for rows in chunks(np.arange(len(texts))):
            reading = Reading([texts[row] for row in rows])
            for word, count in zip(reading.distinct, np.bincount(reading.tokens).tolist(), strict=True):
                seen[_word(word)] += count
        words = [word for word, count in seen.most_common(MOST_WORDS) if count > 2]
        numbers = {word: number for number, word in enumerate(words, len(RESERVED))}
        spelt = indicator(
            [one.tokens for one in _inputs(Reading(names), numbers, settings.length)], len(RESERVED) + len(words)
        )
        spelt = sparse.csr_array(spelt / spelt.sum(1)[:, None], dtype=np.float32)
        return cls(settings, words, tree.ids[knowledge.labels], tree.within[columns][:, nodes], spelt)

    @one_torch_thread()
    def train(
        self, knowledge: Knowledge, examples: Sequence[Example], trial: Trial, seed: int, progress: Progress
    ) -> list[dict[str, float]]:
        """Learn from all but the trial's questions, weigh the network on those, and then learn from them too."""
        inputs = [
            one
            for rows in chunks(np.arange(len(examples)))
            for one in self.inputs(Reading([examples[row].question for row in rows]))
        ]
        tags = knowledge.tree.tags(examples)[:, knowledge.labels]
        complete = np.flatnonzero([example.fully_tagged for example in examples])
        first = np.setdiff1d(complete, trial.rows)
        epochs = min(self.settings.epochs, max(2, PASSES // len(first)))
        finishing = math.ceil(epochs * 2 * len(trial.rows) / len(complete) - 0.1)
        network = self.network.to(devices.best())
        network.start_at(knowledge.counts / knowledge.counts.sum())
        trainer = training.Trainer(network, self.settings, seed)
        held, curve = [inputs[row] for row in trial.rows], []

        def epoch(rows: np.ndarray, number: int) -> float:
            return trainer.epoch(
                [inputs[row] for row in rows], tags[rows], lambda done: progress((number + done) / (epochs + finishing))
            )

        for number in range(epochs):
            loss = epoch(first, number)
            with trainer.averaged():
                score = training.average_precision(network, held, tags[trial.rows])
            curve.append({"epoch": number + 1, "loss": loss, "held_out": score})
        with trainer.averaged():
            terms = self.terms(held, knowledge.tree.ids[knowledge.labels[trial.labels]], trial.log_odds)
        self.mix = logistic.fit(
            terms[trial.usable], trial.right[trial.usable], FIRST_MIX, np.array([0.5, 0.0, -np.inf]), caution=10.0
        )
        for number in range(epochs, epochs + finishing):
            epoch(complete, number)
        network.load_state_dict(trainer.mean, strict=False)
        return curve

    def inputs(self, reading: Reading) -> list[Input]:
        return _inputs(reading, self.words, self.settings.length)

    def labels(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network's labels for these point ids, and which of them it has."""
        labels = np.searchsorted(self.points, points).clip(max=len(self.points) - 1)
        return labels, self.points[labels] == points

    def terms(self, inputs: Sequence[Input], points: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
        """What `mix` weighs, for (questions, candidates). Of a point added since it was trained, it says nothing."""
        labels, known = self.labels(points)
        chances = log_expit(training.logits(self.network, inputs))
        correction = pick(chances, labels) - logsumexp(chances, axis=1, keepdims=True) - log_expit(log_odds)
        return np.stack([log_odds, correction * known, np.ones_like(log_odds)], 2)

    def pull(self, terms: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """The log-odds that the chosen candidates would lose if it thought no better of them than of the others."""
        heard = terms[..., 1] + log_expit(terms[..., 0])
        return np.asarray(self.mix[1] * pick(heard - heard.mean(1, keepdims=True), chosen))

    def shares(self, inputs: Sequence[Input], points: np.ndarray) -> list[np.ndarray]:
        labels, known = self.labels(points)
        return [
            own * row[:, None] for own, row in zip(training.shares(self.network, inputs, labels), known, strict=True)
        ]

    def state(self) -> State:
        shape = {"words": list(self.words), "points": self.points, "lines": self.lines, "names": self.names}
        return {"settings": asdict(self.settings), "shape": shape, "mix": self.mix, "network": self.network.weights()}

    @classmethod
    def restore(cls, state: State) -> Self:
        reader = cls(TrainingSettings(**state["settings"]), **state["shape"])
        reader.mix = state["mix"]
        reader.network.load_weights(state["network"])
        reader.network.to(devices.best())
        return reader


def _word(token: str) -> str:
    return token if len(token) == 1 else shape(token)


def _inputs(reading: Reading, words: dict[str, int], length: int) -> list[Input]:
    numbers = np.array([words.get(_word(token), UNKNOWN) for token in reading.distinct], np.int32)[reading.tokens]
    return [
        Input(numbers[start : min(end, start + length)] if end > start else np.array([UNKNOWN], np.int32))
        for start, end in pairwise(reading.starts.tolist())
    ]
