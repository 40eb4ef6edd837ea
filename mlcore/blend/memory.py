"""The memory of tagged questions: what kernel ridge regression (see ridge.py) leaves to score new ones with."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Recall(NamedTuple):
    scores: np.ndarray  # (questions, labels)
    likeness: np.ndarray  # (questions, remembered), over the rare n-grams


@dataclass
class Memory:
    """A score is Σ_i k(question, i)·weights[i], taken in two parts.

    A common n-gram occurs in too many remembered questions to visit, so its part is summed beforehand.
    A rare one leads straight to the few that hold it.
    """

    common: np.ndarray  # (common n-grams, labels)
    holders: sparse.csr_array  # (rare n-grams, remembered)
    weights: np.ndarray  # (remembered, labels)
    tags: sparse.csr_array  # (remembered, labels)
    questions: np.ndarray  # the remembered questions' ids

    def recall(self, vectors: sparse.csr_array) -> Recall:
        likeness = (vectors[:, len(self.common) :] @ self.holders).toarray()
        return Recall(vectors[:, : len(self.common)] @ self.common + likeness @ self.weights, likeness)
