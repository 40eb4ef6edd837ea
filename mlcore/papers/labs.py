"""The recipes basic, lab, lbs and labs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import torch

from mlcore.model import State
from mlcore.networks.base import Input
from mlcore.networks.labs import FORMULA, RESERVED, UNKNOWN, Labs
from mlcore.papers import word_vectors, words
from mlcore.papers.model import Encoded, NetworkModel
from mlcore.papers.tangent import FormulaVectors
from mlcore.questions import Point, Question
from mlcore.settings import LabsSettings

MOST_WORDS = 72_904  # the paper's
SAMPLE = 20_000  # questions that word vectors are learnt from


class LabsModel(NetworkModel):
    settings_type = LabsSettings
    settings: LabsSettings
    network: Labs
    formulas: FormulaVectors | None = None

    def prepare(self, points: Sequence[Point], questions: Sequence[Question], seed: int) -> None:
        pretrained = word_vectors.read(self.settings.vectors) if self.settings.vectors else {}
        if pretrained:
            self.settings = replace(self.settings, dimensions=len(next(iter(pretrained.values()))))
        seen = Counter((word.text, word.formula) for question in questions for word in self.read(question))
        # A word seen once is left unknown, which teaches the network what to do with the unknown ones to come.
        own = [
            text for (text, formula), count in seen.most_common() if not formula and (count > 1 or text in pretrained)
        ]
        self._build(list(dict.fromkeys([*own, *reversed(pretrained)]))[:MOST_WORDS])
        self.network.words.requires_grad_(not pretrained)
        sample = ([word.text for word in self.read(question) if not word.formula] for question in questions[:SAMPLE])
        first = pretrained or word_vectors.learn(list(sample), self.settings.dimensions, seed)
        for word in first.keys() & self.vocabulary.keys():
            self.network.words.weight.data[self.vocabulary[word]] = torch.tensor(first[word])
        if self.settings.formulas == "embed":
            self.formulas = FormulaVectors.learn(
                (text for text, whole in seen if whole), self.settings.dimensions, seed
            )

    def _build(self, vocabulary: list[str]) -> None:
        self.vocabulary = {word: number for number, word in enumerate(vocabulary, len(RESERVED))}
        self.network = Labs(self.settings, len(RESERVED) + len(vocabulary), len(self.points))

    def read(self, question: Question) -> list[words.Word]:
        return list(islice(words.read(question, self.settings.formulas), self.settings.length))

    def encode(self, questions: Sequence[Question]) -> list[Encoded]:
        return [self._encode(self.read(question)) for question in questions]

    def _encode(self, read: list[words.Word]) -> Encoded:
        tokens = np.array(
            [FORMULA if word.formula else self.vocabulary.get(word.text, UNKNOWN) for word in read] or [UNKNOWN]
        )
        whole = [self.formulas.of(word.text) for word in read if word.formula] if self.formulas else []
        known = any(
            token != UNKNOWN and (word.formula or word.text.isalnum())
            for token, word in zip(tokens, read, strict=False)
        )
        return Encoded(
            Input(tokens, np.array(whole) if whole else None),
            [word.span for word in read],
            np.arange(len(tokens)),
            known,
        )

    def state(self) -> State:
        formulas = self.formulas.grams if self.formulas else None
        return super().state() | {"vocabulary": list(self.vocabulary), "formulas": formulas}

    def rebuild(self, state: State) -> None:
        self._build(state["vocabulary"])
        if state["formulas"] is not None:
            self.formulas = FormulaVectors(state["formulas"])
