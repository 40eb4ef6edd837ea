"""Kernel ridge regression from questions to their tags, with leave-one-out scores in closed form.

Up to REMEMBERED questions it is exact. Past that it is Nyström's approximation: every question is learnt from,
as a mixture of the remembered ones, so time grows linearly and the model does not grow at all.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import blas

from mlcore.blend.grams import Reading
from mlcore.blend.memory import Memory, Recall
from mlcore.blend.vocabulary import Vocabulary
from mlcore.questions import Example

REMEMBERED = 6000
COMMON = 150  # an n-gram is common when more remembered questions than this hold it
PENALTY = 0.7
NUGGET = 0.002  # on the kernel's diagonal, so that two equal questions do not make it singular
CHUNK = 512


class LeftOut(NamedTuple):
    """Some of the examples, each scored as though it had not been learnt from."""

    rows: np.ndarray
    vectors: sparse.csr_array
    recall: Recall


def to_remember(tags: sparse.csr_array) -> np.ndarray:
    """One example of every point, then a second, and so on, taking the latest first."""
    by_label = tags.tocsc()
    turn = np.repeat(by_label.indptr[1:], np.diff(by_label.indptr)) - np.arange(by_label.nnz)
    first_turn = np.full(tags.shape[0], tags.shape[0] + 1)
    np.minimum.at(first_turn, by_label.indices, turn)
    return np.sort(np.argsort(first_turn, kind="stable")[:REMEMBERED])


def chunks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK)]


class Ridge:
    def __init__(self, examples: Sequence[Example], tags: sparse.csr_array, other_keys: np.ndarray) -> None:
        self.examples, self.tags = examples, tags
        self.kept = to_remember(tags)
        self.place = np.full(len(examples), -1)
        self.place[self.kept] = np.arange(len(self.kept))
        present = sparse.vstack([self._present(rows) for rows in chunks(self.kept) or [self.kept]], format="csr")
        self.vocabulary = Vocabulary.learn(present, other_keys)
        self.remembered = self.vocabulary.vectors(present)
        self.split = int((self.vocabulary.counts > COMMON).sum())
        self.dense = self.remembered[:, : self.split].toarray()
        self.holders = self.remembered[:, self.split :].T.tocsr()

    def fit(self, tick: Callable[[float], None]) -> Memory:
        if not len(self.kept):
            nothing = np.zeros((0, 0), np.float32)
            return Memory(nothing, self.holders, nothing, self.tags, self.kept)
        # With K = L·Lᵀ, a question's features are z = L⁻¹·k, and the remembered ones' are the rows of L.
        kernel = self.dense @ self.dense.T + (self.remembered[:, self.split :] @ self.holders).toarray()
        kernel[np.diag_indices_from(kernel)] += NUGGET
        self.root = linalg.cholesky(kernel, lower=True, overwrite_a=True, check_finite=False)
        gram = blas.ssyrk(1.0, self.root, trans=1, lower=1)
        targets = (self.tags[self.kept].T @ self.root).T  # (remembered, labels)
        for rows in chunks(np.flatnonzero(self.place < 0)):
            features = self._features(rows)[2]
            gram = blas.ssyrk(1.0, features, beta=1.0, c=gram, lower=1, overwrite_c=1)
            targets += (self.tags[rows].T @ features.T).T
            tick(rows[-1] / len(self.examples))
        gram[np.diag_indices_from(gram)] += PENALTY
        self.gram_root = linalg.cholesky(gram, lower=True, overwrite_a=True, check_finite=False)
        self.solution = linalg.cho_solve((self.gram_root, True), targets, check_finite=False)

        # A partly tagged question says nothing against its other points, so they get what the rest expect of it.
        partial = np.flatnonzero([not example.complete for example in self.examples])
        for rows in chunks(partial):
            features = self._features(rows)[2]
            targets += features @ (self._left_out(rows, features).clip(0, 1) * (1 - self.tags[rows].toarray()))
        if len(partial):
            self.solution = linalg.cho_solve((self.gram_root, True), targets, check_finite=False)

        weights = linalg.solve_triangular(self.root, self.solution, lower=True, trans="T", check_finite=False)
        ids = np.array([self.examples[row].id for row in self.kept], dtype=np.int64)
        return Memory(self.dense.T @ weights, self.holders, np.ascontiguousarray(weights), self.tags[self.kept], ids)

    def left_out(self, rows: np.ndarray) -> Iterator[LeftOut]:
        """Only for complete examples, and after `fit`."""
        for chunk in chunks(rows):
            vectors, likeness, features = self._features(chunk)
            yield LeftOut(chunk, vectors, Recall(self._left_out(chunk, features), likeness))

    def _present(self, rows: np.ndarray) -> sparse.csr_array:
        return Reading([self.examples[row].question for row in rows]).present

    def _features(self, rows: np.ndarray) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
        """The examples' vectors, their likeness to the other remembered ones, and their (remembered, rows) z."""
        own = self.place[rows]
        vectors = self.remembered[own] if (own >= 0).all() else self.vocabulary.vectors(self._present(rows))
        likeness = (vectors[:, self.split :] @ self.holders).toarray()
        kernel = vectors[:, : self.split].toarray() @ self.dense.T + likeness
        itself = np.flatnonzero(own >= 0), own[own >= 0]
        kernel[itself] += NUGGET
        likeness[itself] = 0
        return vectors, likeness, linalg.solve_triangular(self.root, kernel.T, lower=True, check_finite=False)

    def _left_out(self, rows: np.ndarray, features: np.ndarray) -> np.ndarray:
        whitened = linalg.solve_triangular(self.gram_root, features, lower=True, check_finite=False)
        leverage = (whitened**2).sum(0)[:, None]  # how much of its own score an example supplied
        return np.asarray((features.T @ self.solution - leverage * self.tags[rows].toarray()) / (1 - leverage))
